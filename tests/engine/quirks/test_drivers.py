"""Drivers, their facts and shared faults are data."""

import json
import re

import numpy as np
import pytest
from fake_devices import plan_command, plan_for
from faults import SINES, SINES_INPUT, SINES_RIGHT
from harness import POCL_7, ROOT, need, run, run_kernel, spvmend

POCL = {"platform": "Portable Computing Language", "suffix": "POCL", "version": "7.1"}
INTEL_GPU = {"platform": "Intel(R) OpenCL Graphics", "suffix": "INTEL"}


@pytest.mark.parametrize(
    ("device", "driver", "fact"),
    [
        (POCL, "pocl", None),
        (POCL | {"platform": "Mine"}, "pocl", None),
        ({"platform": "Mine", "suffix": "MINE"}, "unknown", None),
        ({"platform": "Intel(R) OpenCL", "suffix": "INTEL"}, "intel-cpu", "no-rebuild"),
        (INTEL_GPU, "intel-gpu", None),
        ({"platform": "NVIDIA CUDA", "version": "575.1"}, "nvidia", "ptx-binaries"),
        ({"platform": "NVIDIA CUDA", "version": "580.1"}, "nvidia", "work-group-functions"),
        ({"api": "vulkan", "vulkan_id": 4, "version": "580.1"}, "nvidia", None),
        ({"api": "vulkan", "platform": "NVIDIA CUDA"}, "unknown", None),
    ],
)
def test_a_driver_is_known_by_its_row(device, driver, fact):
    name, facts, _ = plan_for(**device)
    assert name == driver and (fact in facts if fact else not facts)


@pytest.mark.parametrize("name", ["Mine", "Intel(R) OpenCL"])
def test_pocl_gets_its_fixes_under_any_name(name):
    outcome = run_kernel(POCL_7, SINES, SINES_INPUT, mended=[], env={"POCL_PLATFORM_NAME_OVERRIDE": name})
    assert np.array_equal(outcome.values, SINES_RIGHT) and "pocl-vector-sin" in outcome.quirks


def test_the_a770s_quirk_is_for_its_whole_chip_and_no_other():
    chip = {*range(0x4F80, 0x4F85), 0x5690, 0x5691, 0x5692, 0x56A0, 0x56A1, 0x56A2, 0x56AF, 0x56BE, 0x56BF, 0x56C0}
    chip.add(0x56C2)
    tried = {id + step for id in chip for step in (-1, 0, 1)}
    assert {id for id in tried if "intel-a770-atomic-add" in plan_for(**INTEL_GPU, device_id=id)[2]} == chip
    assert "intel-gpu-mul-extended" in plan_for(**INTEL_GPU)[2]


def test_a_drop_in_teaches_a_driver_and_joins_a_shipped_fault(config_folder):
    (config_folder / "a.db").write_text(
        "[driver novel]\nplatform = Novel *\nvulkan-id = 99\n"
        "[facts old-novel]\ndriver = novel\ndriver-version = <2\nfacts = no-rebuild\n"
        "[quirk novel-mad-sat]\nfault = mad-sat\ndriver = novel\n"
        "[quirk shy]\nfault = mad-sat\ndriver = novel\ndefault = off\nsummary = Mine\n"
    )
    assert spvmend("check", config_folder).stderr == ""
    assert plan_for(platform="Novel CL") == ("novel", {"no-rebuild"}, {"novel-mad-sat"})
    assert plan_for(api="vulkan", vulkan_id=99, version="2.0")[:2] == ("novel", set())
    listed = {quirk["id"]: quirk for quirk in json.loads(spvmend("list", "--json").stdout)["quirks"]}
    assert listed["novel-mad-sat"]["summary"] == listed["rusticl-mad-sat"]["summary"]
    assert (listed["shy"]["summary"], listed["shy"]["patch"], listed["shy"]["fault"]) == ("Mine", "mad-sat", "mad-sat")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[quirk a]\nfault = nope", "1: unknown fault 'nope'"),
        ("[driver a]\npatch = mad-sat", "2: 'patch' is not a key of a [driver] section"),
        ("[quirk a]\nfacts = no-rebuild", "2: 'facts' is not a key of a [quirk] section"),
        ("[facts a]\ndriver = nope", "2: driver: 'nope' is not"),
        ("[cure a]\ncost = dear", "2: cost: 'dear' is not low or high"),
        ("[quirk a]\nvulkan-extension = maintenance8", "starts with VK_"),
    ],
)
def test_errors_in_the_new_sections(tmp_path, text, message):
    (tmp_path / "a.db").write_text(text)
    done = spvmend("check", tmp_path / "a.db", check=False)
    assert done.returncode == 1 and message in done.stderr


def test_the_manual_has_every_key_feature_and_fact():
    manual = run("man", "--warnings", "-l", ROOT / "docs/spvmend-quirks.5", env={"MANWIDTH": 2000, "LC_ALL": "C"})
    code = "".join((ROOT / "engine/quirks" / name).read_text() for name in ("keys.c", "device.c", "facts.c"))
    names = re.findall(r'(?:\.name = |^    \{?)"([a-z0-9-]+)"(?:,$|, (?:ROLE|FACT)_|,\s+ROLE_)', code, re.M)
    assert len(names) > 45 and manual.stderr == ""
    assert [name for name in names if name not in manual.stdout] == []


ENTRIES = {
    "other devices": lambda n: f"[quirk q{n}]\ndriver = radv\npatch = mad-sat\n",
    "all on": lambda n: f"[quirk q{n}]\ndriver = pocl\npatch = mad-sat\n",
    "each disables one": lambda n: f"[quirk q{n}]\npatch = mad-sat\ndisables = q{n // 2}\n",
    "all disable one": lambda n: f"[quirk q{n}]\ndriver = radv\ndisables = pocl-abs-diff\n",
}


@pytest.mark.parametrize("kind", ENTRIES)
def test_ten_times_the_entries_cost_at_most_twelve_times_the_instructions(kind, tmp_path):
    def instructions(count):
        (tmp_path / "many.db").write_text("".join(map(ENTRIES[kind], range(count))))
        counter = [need("/usr/bin/valgrind"), "--tool=callgrind", f"--callgrind-out-file={tmp_path}/out"]
        env = {"SPVMEND_DB": tmp_path / "many.db", "SPVMEND_LOG": tmp_path / "log"}
        return int(re.search(r"Collected : (\d+)", run(*counter, *plan_command(**POCL), env=env).stderr)[1])

    none, few, many = map(instructions, (0, 500, 5000))
    print(kind, none, few, many, (many - none) / (few - none))
    assert many - none <= 12 * (few - none)
