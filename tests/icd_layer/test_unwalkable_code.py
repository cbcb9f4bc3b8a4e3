"""Code whose words cannot be walked reaches the driver as it is, and the program gets the driver's own answer."""

import re

import harness
import numpy as np
import pytest
from fake_devices import fake_device, run_module_as
from harness import POCL_7, ROOT

DAMAGES = {
    "cut inside an instruction": lambda module: module[:-28],
    "an instruction of no words": lambda module: module[:20] + bytes(4) + module[20:],
    "half a header": lambda module: module[:12],
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_the_driver_gets_the_same_bytes(damage):
    module = DAMAGES[damage](harness.assemble((ROOT / "probes/local-reload.spvasm").read_text(), "spv1.0"))
    buffer = np.arange(8, dtype=np.int32)
    bare = harness.run_kernel(POCL_7, module, buffer, items=8, check=False)
    assert bare.status == harness.CODE_REFUSED

    same_pocl = fake_device("Portable Computing Language", "cpu", "7.1")
    mended, received = run_module_as(same_pocl, POCL_7, module, buffer, items=8, check=False)
    assert received == module
    assert mended.status == bare.status
    assert "spvmend: a module goes to the driver unmended" in mended.stderr
    assert re.findall(r"OpenCL error -?\d+", mended.stderr) == re.findall(r"OpenCL error -?\d+", bare.stderr)
