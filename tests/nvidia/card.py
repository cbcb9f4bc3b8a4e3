"""NVIDIA's drivers. pytest collects this folder's files only when they are named:

    python3 -m pytest -rP tests/nvidia/check_*.py

The checks require right results under spvmend, and print what was wrong without it.
"""

import drivers
from harness import Driver

VULKAN, OPENCL = (Driver(**vars(each)) for each in (drivers.NVIDIA_VULKAN, drivers.NVIDIA_OPENCL))


def require_mended(bare, mended):
    print(f"wrong when bare: {len(bare)}", *bare[:1])
    assert not mended, "\n".join(map(str, mended))
