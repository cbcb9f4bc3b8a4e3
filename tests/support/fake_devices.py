"""Devices that the tests lack. Each is a real driver under another name: see fake_device/layer.c."""

import harness


def fake_device(platform, name, driver_version, device_id=0):
    """The environment for a program that sees this device through spvmend's layer.

    `spvmend run` would put its layer between the driver and the fake, so the program runs without it.
    """
    layers = harness.need(harness.TEST_PROGRAMS / "libfake-device.so"), harness.LIB / "libspvmend-opencl-layer.so"
    return {
        "OPENCL_LAYERS": ":".join(map(str, layers)),
        "FAKE_CL_PLATFORM": platform,
        "FAKE_CL_DEVICE": name,
        "FAKE_CL_DRIVER_VERSION": driver_version,
        "FAKE_CL_DEVICE_ID": hex(device_id),
    }


def intel_gpu(name, device_id, driver_version="26.09.37435.1", platform="Intel(R) OpenCL Graphics"):
    return fake_device(platform, name, driver_version, device_id)


def rocm(build):
    return fake_device("AMD Accelerated Parallel Processing", "gfx1030", f"{build} (HSA1.1,LC)", 0x73BF)


def run_module_as(device, driver, module, buffer, env=None, **options):
    """Returns the outcome, and the module as the driver got it."""
    received, log = harness.scratch_file(b""), harness.scratch_file("")
    env = device | {"FAKE_CL_IL": received, "SPVMEND_LOG": log} | (env or {})
    outcome = harness.run_kernel(driver, module, buffer, env=env, **options)
    outcome.events = harness.read_log(log)
    return outcome, received.read_bytes()


def plan_command(api="opencl", platform="", suffix="", vulkan_id=0, version="1.0", vendor_id=0, device_id=0):
    program = harness.need(harness.LIB / "plan-for")
    return [program, api, platform, suffix, vulkan_id, version, vendor_id, device_id]


def plan_for(env=None, **device):
    """The driver's name, its facts and the quirks that are on, for a device that is only described."""
    done = harness.run(*plan_command(**device), env=env)
    assert done.stderr == ""
    driver, facts, quirks = done.stdout.splitlines()
    return driver, set(facts.split()), set(quirks.split())
