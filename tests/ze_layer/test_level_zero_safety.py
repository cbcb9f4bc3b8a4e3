"""Threads, forks, long runs and shortages of memory on Level Zero. The loader is real, and the driver a mock."""

import pytest
from harness import BUILD, LIB, need, read_log, run, scratch_file
from hosts import OPENCL_SPIRV
from hosts import visible_quirk as visible_quirk
from sanitized import FIXED_ADDRESSES, build_sanitized
from test_level_zero import MOCK, loader_env
from test_out_of_memory import failing, failures

pytestmark = pytest.mark.usefixtures("visible_quirk")
ENTRANCE = "lib/spvmend/libspvmend-level-zero.so"


def run_host(scenario, count, env, build=BUILD):
    env = {"ZE_ENABLE_ALT_DRIVERS": need(MOCK), "LD_PRELOAD": build / ENTRANCE} | env
    # Through `env`, as a sanitized preload cannot load into setarch.
    assignments = [f"{name}={value}" for name, value in env.items()]
    host = [build / "tests/safety-level-zero", scenario, count, scratch_file(OPENCL_SPIRV.code)]
    return run(*FIXED_ADDRESSES, "env", *assignments, *host)


def mended_count(log):
    return sum("least" in each["patches"] for each in read_log(log, "program"))


def test_sixteen_threads_are_clean_under_thread_sanitizer(tmp_path):
    build = build_sanitized("threads", "thread", "spvmend-level-zero", "safety-level-zero")
    # The log's system calls order the threads, which could hide a race.
    for env in ({"SPVMEND_LOG": tmp_path / "log"}, {}):
        done = run_host("threads", 50, env, build)
        assert (done.stdout, done.stderr) == ("800\n", "")
    assert mended_count(tmp_path / "log") == 800


def test_sixteen_threads_that_only_the_auditor_can_reach(tmp_path):
    env = loader_env("symbolic") | {"SPVMEND_LOG": tmp_path / "log"}
    run_host("threads", 50, env)
    assert mended_count(tmp_path / "log") == 0
    done = run_host("threads", 50, env | {"LD_AUDIT": LIB / "libspvmend-audit.so"})
    assert (done.stdout, done.stderr, mended_count(tmp_path / "log")) == ("800\n", "", 800)


def test_child_forked_while_other_threads_create_modules_can_create_one():
    assert run_host("forks", 200, {}).stderr == ""


def test_hundred_thousand_modules_do_not_grow_the_heap():
    done = run_host("growth", 100_000, {})
    growth, made = map(int, done.stdout.split())
    print(f"the heap grew by {growth} bytes")
    assert made >= 100_000 and done.stderr == ""
    assert growth < 50_000, "that is half a byte for each module"


@pytest.mark.parametrize("lasts", [False, True], ids=["once", "for-good"])
def test_module_is_mended_or_else_as_it_was_with_a_warning(lasts, tmp_path):
    def run_once(number):
        env = failing(number, 10**9 if lasts else None) | {"MOCK_ZE_FOLDER": tmp_path}
        return run_host("create", 1, env | {"LD_PRELOAD": f"{env['LD_PRELOAD']}:{BUILD / ENTRANCE}"})

    def received():
        return (tmp_path / "0.spv").read_bytes()

    run_host("create", 1, {"MOCK_ZE_FOLDER": tmp_path, "SPVMEND_DISABLE": "all"})
    original = received()
    run_once(10**9)
    mended, seen = received(), set()
    for number, done in failures(run_once):
        is_warned = "spvmend: " in done.stderr and "memory" in done.stderr
        assert received() == mended or (received() == original and is_warned), (number, done.stderr)
        seen.add(received())
    assert mended != original and original in seen
