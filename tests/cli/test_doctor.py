import json

import pytest
from faults import halves_check, sines_check
from harness import LAVAPIPE_22, POCL_3, POCL_7, PREFIXES, ROOT, need, spvmend


def doctor(*arguments, env):
    return json.loads(spvmend("doctor", "--json", *arguments, env=env, check=False).stdout)


def test_shows_loaders_devices_quirks_and_near_misses(config_folder):
    (config_folder / "mine.db").write_text("[quirk no-sin]\ndisables = pocl-vector-sin\n")
    found = doctor(env=POCL_3.env | LAVAPIPE_22.env)
    assert [file["path"].rsplit("/")[-1] for file in found["databases"]] == ["quirks.db", "mine.db"]
    assert found["databases"][0]["serial"] > 0
    assert [(loader["api"], loader["loads_layer"]) for loader in found["loaders"]] == [
        ("opencl", True),
        ("vulkan", True),
    ]
    pocl, lavapipe = found["devices"]
    assert (pocl["driver"], pocl["driver_version"], pocl["interception"]) == ("pocl", "3.1", "layer")
    reasons = {quirk["id"]: quirk["reason"] for quirk in pocl["near_misses"]}
    assert "driver-version >=7.0" in reasons["pocl-local-reload"] and "this is 3.1" in reasons["pocl-local-reload"]
    assert "mine.db:1" in reasons["pocl-vector-sin"]
    assert "lavapipe-unpack-half" in [quirk["id"] for quirk in lavapipe["quirks"]]


def test_no_driver_is_no_error():
    text = spvmend("doctor").stdout
    assert "no device; install a driver" in text and "probe" not in text


def test_a_variable_alone_is_not_called_mending(config_folder):
    (config_folder / "a.db").write_text("[quirk mine]\nvariable = POCL_PREGION_VALUE_REMAT=0\n")
    command = doctor("--disable", "all", "--enable", "mine", "--", "sh", "-c", sines_check(), env=POCL_3.env)["command"]
    assert [(fix["quirk"], fix["outcome"], fix["programs"]) for fix in command["fixes"]] == [("mine", "set", 1)]
    assert "mended" not in command["advice"] and "nothing about its results" in command["advice"]


def test_proof_fails_when_the_files_are_there_but_the_layer_is_not_used():
    done = spvmend("doctor", env=LAVAPIPE_22.env | {"VK_LOADER_LAYERS_DISABLE": "~implicit~"}, check=False)
    assert done.returncode == 1 and "FAILS: the loader did not use spvmend's layer" in done.stdout


def test_a_loader_without_layers_gets_the_advice_to_preload():
    env = POCL_3.env | {
        "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/",
        "LD_LIBRARY_PATH": need(PREFIXES / "cuda-loader/targets/x86_64-linux/lib"),
    }
    found = doctor("--", "sh", "-c", sines_check(), env=env)
    assert not found["loaders"][0]["loads_layer"]
    assert {device["interception"] for device in found["devices"]} == {"preload"}
    command = found["command"]
    assert (command["status"], command["programs"]) == (1, 0)
    assert "cuda-loader" in command["advice"] and "--preload" in command["advice"]
    assert doctor("--preload", "--", "sh", "-c", sines_check(), env=env)["command"]["status"] == 0


def test_says_whether_a_commands_code_arrived():
    command = doctor("--", "sh", "-c", f"echo noise; {halves_check()}", env=LAVAPIPE_22.env)["command"]
    assert (command["status"], command["programs"], command["quirks"]) == (0, 1, ["lavapipe-unpack-half"])
    assert any("libvulkan_lvp" in path for path in command["libraries"])
    assert "loaded no OpenCL, Vulkan or Level Zero loader" in spvmend("doctor", "--", "true").stdout


@pytest.mark.long
def test_sees_the_loader_that_a_conda_environment_brings():
    python = need(PREFIXES / "openmm/bin/python")
    script = ROOT / "tests/openmm_forces.py"
    command = doctor("--", python, script, "single", "NoCutoff", env=POCL_7.env)["command"]
    assert any(path.startswith(str(PREFIXES / "openmm")) and "libOpenCL" in path for path in command["libraries"])
    assert command["entrances"] == ["opencl-layer"] and "pocl-local-reload" in command["quirks"]
