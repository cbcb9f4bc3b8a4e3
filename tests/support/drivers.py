"""The real drivers that the tests and the benchmark use. Needs only the standard library."""

import os
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
PREFIXES = Path(os.environ.get("SPVMEND_TEST_PREFIXES", CACHE / "spvmend-test"))


@dataclass(frozen=True)
class Driver:
    name: str
    api: str
    manifest: Path
    takes_spirv: bool = True

    def __str__(self) -> str:
        return self.name

    @property
    def env(self) -> dict[str, str]:
        variable = "OCL_ICD_VENDORS" if self.api == "opencl" else "VK_DRIVER_FILES"
        return {variable: str(self.manifest), "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}


POCL_3 = Driver("pocl-3.1", "opencl", Path("/etc/OpenCL/vendors/pocl.icd"), takes_spirv=False)
RUSTICL = Driver("rusticl-22.3", "opencl", Path("/etc/OpenCL/vendors/rusticl.icd"), takes_spirv=False)
POCL_7 = Driver("pocl-7.1", "opencl", PREFIXES / "pocl/etc/OpenCL/vendors/pocl.icd")
INTEL_CPU = Driver("intel-cpu", "opencl", PREFIXES / "intel/etc/OpenCL/vendors/intel-ocl-cpu.icd")
LAVAPIPE_22 = Driver("lavapipe-22.3", "vulkan", Path("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"))
LAVAPIPE_26 = Driver("lavapipe-26.2", "vulkan", PREFIXES / "lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json")
DRIVERS = [POCL_3, RUSTICL, POCL_7, INTEL_CPU, LAVAPIPE_22, LAVAPIPE_26]
