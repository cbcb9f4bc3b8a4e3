"""Each of our allocations fails in turn."""

import itertools

import numpy as np
import pytest
from harness import LIB, TEST_PROGRAMS, read_log, run, run_kernel, scratch_file
from hosts import INPUT, MENDED, OPENCL_SOURCE, ORIGINAL, ROUTES, VULKAN, Route, layer_env, run_host, spirv_patches
from hosts import visible_quirk as visible_quirk
from sanitized import FIXED_ADDRESSES, OPTIONS, build_for_fuzzing
from seeds import module_seeds

pytestmark = pytest.mark.usefixtures("visible_quirk")
PRELOAD = Route("preload", OPENCL_SOURCE.driver)
FAILED = "an allocation failed\n"


def failing(first, last=None):
    return {
        "LD_PRELOAD": TEST_PROGRAMS / "libfailing-allocator.so",
        "FAIL_FIRST": first,
        "FAIL_LAST": last or first,
        # The shipped patches get their turn below, without a driver's start for each allocation.
        "SPVMEND_DISABLE": "all",
        "SPVMEND_ENABLE": "visible",
        "MESA_SHADER_CACHE_DISABLE": "false",
    }


def failures(run_once, step=1):
    """Runs with allocation 1 failing, and then later ones, until there is no such allocation."""
    for number in itertools.count(1, step):
        outcome = run_once(number)
        if FAILED not in outcome.stderr:
            assert number > 20, "the allocator did not see our allocations"
            print(f"{number - 1} allocations")
            return
        yield number, outcome


@pytest.mark.parametrize(
    ("lasts", "step"),
    [(False, 13), (True, 29), pytest.param(False, 1, marks=pytest.mark.long)],
    ids=["once", "for-good", "each"],
)
@pytest.mark.parametrize("route", [*ROUTES, PRELOAD], ids=str)
def test_program_runs_mended_or_else_as_it_was_with_a_warning(route, lasts, step):
    def run_once(number):
        env = failing(number, 10**9 if lasts else None)
        if route is PRELOAD:
            env["LD_PRELOAD"] = f"{env['LD_PRELOAD']}:{LIB}/libspvmend-preload.so"
        else:
            env |= layer_env()
        return run_kernel(route.driver, route.code, np.array(INPUT, np.int32), env=env, check=False)

    results = set()
    for number, outcome in failures(run_once, step):
        assert outcome.status == 0, (number, outcome.stderr)
        is_warned = "spvmend: " in outcome.stderr and "memory" in outcome.stderr
        assert outcome.values[0] == MENDED or (outcome.values[0] == ORIGINAL and is_warned), (number, outcome.stderr)
        results.add(outcome.values[0])
    assert ORIGINAL in results


def test_shortage_never_brings_on_a_disabled_quirk_or_spoils_the_log(tmp_path):
    (tmp_path / "off.db").write_text("[quirk off]\ndisables = visible\n")
    env = {"SPVMEND_DB": tmp_path / "off.db", "SPVMEND_ENABLE": "", "SPVMEND_DISABLE": "", "SPVMEND_DUMP": tmp_path}
    env["SPVMEND_LOG"] = log = tmp_path / "log"
    assert list(failures(lambda number: run_host(VULKAN, "create", 1, env=failing(number) | env)))
    assert not [each for each in read_log(log) if "visible" in each.get("quirks", [])]


@pytest.mark.parametrize("step", [11, pytest.param(1, marks=pytest.mark.long)])
def test_fix_that_memory_ran_out_for_is_there_for_later_programs(tmp_path, step):
    def run_once(number):
        return run_host(OPENCL_SOURCE, "build", 2, env=failing(number) | {"SPVMEND_DUMP": tmp_path / str(number)})

    # Without its settings, the first allocation, the layer can never know what the user has turned off.
    for number, _ in itertools.islice(failures(run_once, step), 1, None):
        dumps = [path.read_text() for path in (tmp_path / str(number)).glob("*.after.cl")]
        assert any("min(" in dump for dump in dumps), number


def test_every_patch_gives_its_whole_result_or_names_the_problem():
    program = build_for_fuzzing("safety-starve") / "tests/safety-starve"
    modules = [scratch_file(module) for module in module_seeds()]
    done = run(*FIXED_ADDRESSES, program, ",".join(spirv_patches()), *modules, env=OPTIONS)
    print(f"{done.stdout.strip()} trials")
    assert int(done.stdout) > 1000
