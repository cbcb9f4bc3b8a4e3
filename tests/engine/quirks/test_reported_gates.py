"""Quirks from other projects' reports match the devices that their sources name, and no others."""

import pytest
from harness import ROOT, TEST_PROGRAMS, need, run

# VkDriverId and vendor.
AMDVLK, RADV, NVIDIA, ANV = (2, 0x1002), (3, 0x1002), (4, 0x10DE), (6, 0x8086)
QUALCOMM, ARM, TURNIP, PANVK, NVK = (8, 0x5143), (9, 0x13B5), (18, 0x5143), (20, 0x13B5), (24, 0x10DE)


@pytest.mark.parametrize(
    ("driver", "version", "device", "expected"),
    [
        (RADV, "25.2.8", 0, {"radv-float-negate": "on", "radv-float-abs": "on", "vulkan-int-float-int": "off"}),
        (RADV, "25.3.0", 0, {"radv-float-negate": None, "radv-float-abs": None}),
        (AMDVLK, "2.0.300", 0, {"radv-float-negate": None, "vulkan-signed-compare": "off"}),
        (NVIDIA, "575.64.3", 0, {"nvidia-unsigned-to-float": "on", "nvidia-narrow-clamp": "off"}),
        (NVIDIA, "580.0.0", 0, {"nvidia-unsigned-to-float": None, "nvidia-flat-local-id": "off"}),
        (NVK, "25.0.0", 0, {"nvidia-unsigned-to-float": None, "nvidia-narrow-clamp": None}),
        (ARM, "46.0.0", 0, {"arm-scalar-select": "on", "arm-pack-4x8": "off"}),
        (ARM, "47.0.0", 0, {"arm-scalar-select": None}),
        (PANVK, "25.0.0", 0, {"arm-scalar-select": None, "arm-pack-4x8": None}),
        (ANV, "25.0.0", 0x5917, {"intel-gen9-half-broadcast": "off", "anv-coarse-sin": "off"}),
        (ANV, "25.0.0", 0x56A0, {"intel-gen9-half-broadcast": None, "anv-half-saturate": "off"}),
        (QUALCOMM, "512.800.0", 0, {"qualcomm-clamp-nan": "off", "vulkan-int-float-int": None}),
        (TURNIP, "25.0.0", 0, {"qualcomm-clamp-nan": None}),
    ],
)
def test_gates(driver, version, device, expected):
    done = run(need(TEST_PROGRAMS / "matching-quirks"), ROOT / "quirks.db", driver[0], version, driver[1], device)
    found = dict(line.split() for line in done.stdout.splitlines())
    assert {quirk: found.get(quirk) for quirk in expected} == expected
