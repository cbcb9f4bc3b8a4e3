"""NVIDIA's drivers. pytest collects this folder's files only when they are named:

    python3 -m pytest -rP tests/nvidia/check_*.py

The checks require right results under spvmend, and print what was wrong without it.
"""

import os
from pathlib import Path

from harness import Driver

VULKAN_MANIFEST = os.environ.get("SPVMEND_TEST_NVIDIA_VULKAN", "/usr/share/vulkan/icd.d/nvidia_icd.json")
OPENCL_MANIFEST = os.environ.get("SPVMEND_TEST_NVIDIA_OPENCL", "/etc/OpenCL/vendors/nvidia.icd")
VULKAN = Driver("nvidia-vulkan", "vulkan", Path(VULKAN_MANIFEST))
OPENCL = Driver("nvidia-opencl", "opencl", Path(OPENCL_MANIFEST), takes_spirv=False)


def require_mended(bare, mended):
    print(f"wrong when bare: {len(bare)}", *bare[:1])
    assert not mended, "\n".join(map(str, mended))
