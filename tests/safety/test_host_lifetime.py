"""Threads, forks, reloading and long runs, through real loaders."""

import pytest
from harness import POCL_3, PREFIXES, ROOT, TEST_PROGRAMS, need, read_log, run
from hosts import OPENCL_SOURCE, ROUTES, SOURCE, VULKAN, host_command, layer_env, run_host
from hosts import visible_quirk as visible_quirk
from sanitized import FIXED_ADDRESSES, build_sanitized

pytestmark = pytest.mark.usefixtures("visible_quirk")


def mended_count(log, route):
    """How many programs the log shows as changed. A prelude counts only once it is built."""
    return sum("least" in each["patches"] for each in read_log(log, "build" if route is OPENCL_SOURCE else "program"))


def build_for_threads():
    entrances = ["spvmend-opencl-layer", "spvmend-vulkan-layer", "spvmend-preload"]
    return build_sanitized("threads", "thread", *entrances, "safety-opencl", "safety-vulkan")


def race(route, build, env):
    env = route.driver.env | env | {"TSAN_OPTIONS": f"suppressions={ROOT}/tests/safety/drivers.supp"}
    # Through `env`, as a sanitized preload cannot load into setarch.
    assignments = [f"{name}={value}" for name, value in env.items()]
    done = run(*FIXED_ADDRESSES, "env", *assignments, *host_command(route, "threads", 50, build))
    assert (done.stdout, done.stderr) == ("800\n", "")


@pytest.mark.parametrize("route", ROUTES, ids=str)
def test_sixteen_threads_are_clean_under_thread_sanitizer(route, tmp_path):
    build = build_for_threads()
    race(route, build, layer_env(build) | {"SPVMEND_LOG": tmp_path / "log", "SPVMEND_DUMP": tmp_path / "dump"})
    assert mended_count(tmp_path / "log", route) == (16 if route is OPENCL_SOURCE else 800)
    # The log's system calls order the threads, which could hide a race.
    race(route, build, layer_env(build))


def test_sixteen_threads_are_clean_under_the_preload(tmp_path):
    build = build_for_threads()
    preload = build / "lib/spvmend/libspvmend-preload.so"
    race(OPENCL_SOURCE, build, {"LD_PRELOAD": preload, "SPVMEND_LOG": tmp_path / "log"})
    assert mended_count(tmp_path / "log", OPENCL_SOURCE) == 16


# Intel's driver hangs in such a child, with or without us.
@pytest.mark.parametrize("route", [OPENCL_SOURCE, VULKAN], ids=str)
def test_child_forked_while_other_threads_are_in_the_layer_can_create_programs(route):
    assert run_host(route, "forks", 200).stderr == ""


def test_thread_cancelled_while_the_database_is_read_leaves_no_lock_held():
    assert run_host(OPENCL_SOURCE, "cancel", 3).stdout == "4\n"


@pytest.mark.parametrize("route", ROUTES, ids=str)
def test_hundred_thousand_programs_do_not_grow_the_heap(route):
    done = run_host(route, "growth", 100_000)
    growth, made = map(int, done.stdout.split())
    print(f"{route}: the heap grew by {growth} bytes")
    assert made >= 100_000 and done.stderr == ""
    assert growth < 50_000, "that is half a byte for each program"


@pytest.mark.parametrize("loader", ["libOpenCL.so.1", PREFIXES / "tools/lib/libOpenCL.so.1"], ids=["system", "current"])
def test_opencl_loader_can_be_unloaded_and_loaded_again(loader, tmp_path):
    loader = loader if isinstance(loader, str) else need(loader)
    env = POCL_3.env | layer_env() | {"SPVMEND_LOG": tmp_path / "log"}
    done = run(TEST_PROGRAMS / "safety-reload", loader, 5, SOURCE, env=env)
    assert int(done.stdout) >= 1, "the loader never left, so nothing was tested"
    assert mended_count(tmp_path / "log", OPENCL_SOURCE) == 5 and done.stderr == ""
