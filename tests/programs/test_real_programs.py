"""Programs that have no need of a fix still work under spvmend, with the shipped database."""

import hashlib
import re
import sys

import pytest
from harness import OPENCL_DRIVERS, POCL_3, need
from reaching import ONLY_PATCHES, driver_env, run_logged

SUM_OF_SQUARES = """
import numpy as np, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
numbers = cl.array.to_device(queue, np.arange(1000, dtype=np.int64))
print(cl.array.dot(numbers, numbers).get())
"""


@pytest.mark.parametrize("driver", OPENCL_DRIVERS, ids=str)
def test_clinfo_sees_the_same_device(driver):
    def lines(run):
        # These follow the machine's load.
        steady = re.sub(rb".*(_MEM_SIZE|_MEM_ALLOC_SIZE|_CLOCK_FREQUENCY).*\n", b"", run.stdout)
        return re.sub(rb" spvmend-\w{16}", b"", steady).splitlines()

    bare, mended = (
        run_logged(need("/usr/bin/clinfo"), "--raw", mended=flags, env=driver_env(driver)) for flags in (None, [])
    )
    assert lines(mended) == lines(bare)
    assert mended.events("device") and not mended.events("warning")


def test_pyopencls_own_reduction():
    run = run_logged(sys.executable, "-c", SUM_OF_SQUARES, mended=[], env=driver_env() | ONLY_PATCHES)
    assert int(run.stdout) == sum(x * x for x in range(1000))
    assert any("volatile-local" in each["patches"] for each in run.events("build")) and not run.events("warning")


@pytest.mark.long
def test_hashcat_passes_its_self_test(tmp_path):
    digest = hashlib.md5(b"42").hexdigest()
    command = [need("/usr/bin/hashcat"), "--quiet", "--potfile-disable", "-m", 0, "-a", 3, digest, "?d?d"]
    # No vectors and no tuning, to save time. The self-test still runs.
    command += ["--backend-vector-width", 1, "-n", 1, "-u", 1, "-T", 1, "--force"]
    # hashcat ignores HOME.
    folders = {"XDG_CACHE_HOME": tmp_path, "XDG_DATA_HOME": tmp_path}
    run = run_logged(*command, mended=[], env=driver_env(POCL_3) | folders)
    assert run.stdout.decode().strip() == f"{digest}:42"
    assert "self-test" not in run.stderr and not run.events("warning")
    assert any(each["patches"] for each in run.events("build"))
