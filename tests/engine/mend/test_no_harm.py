"""A program means the same with overloads before it, and its calls of the built-in still reach them."""

import numpy as np
import pytest
from harness import INTEL_CPU, POCL_3, POCL_7, RUSTICL, run_kernel

# No driver has a fault in hadd, so a mark shows which calls were mended.
MARKING = "match = OpenCL.s_hadd(a: int, b)\nreplace = IAdd(same(a, OpenCL.s_max(b, a)), 1000)\n"
MARK = 1000
OVERLOADABLE = "__attribute__((overloadable))"
# PoCL 7.1's builds are the slowest, and it declares built-ins as PoCL 3.1 does.
DRIVERS = [POCL_3, RUSTICL, INTEL_CPU, pytest.param(POCL_7, marks=pytest.mark.long)]
JOIN = "#define JOIN_(a, b) a##b\n#define JOIN(a, b) JOIN_(a, b)\n"


@pytest.fixture
def both(config_folder, tmp_path):
    """The results of some expressions, bare and mended, where a is 2 and b is 4."""
    (config_folder / "marking.rule").write_text(MARKING)

    def both(driver, before, expressions, options="", files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        body = "".join(f"w[{index}] = {each};\n" for index, each in enumerate(expressions))
        source = f"{before}\nkernel void k(global int *w) {{ int a = w[0], b = w[1];\n{body}}}"
        buffer = np.array([2, 4] + [0] * len(expressions), np.int32)
        runs = (
            run_kernel(driver, source, buffer, mended=flags, options=f"-Werror -I {tmp_path} {options}")
            for flags in (None, ["--patch", "marking"])
        )
        return [[int(value) for value in run.values[: len(expressions)]] for run in runs]

    return both


def marked(values, *indices):
    return [value + MARK * (index in indices) for index, value in enumerate(values)]


@pytest.mark.parametrize("driver", [*DRIVERS[:3], POCL_7], ids=str)
def test_the_preprocessor_sees_nothing_of_us(both, driver):
    before = f"""{JOIN}#define QUOTE_(x) #x
#define QUOTE(x) QUOTE_(x)
#define OP hadd
#define OP_hadd 7
#define OP__cl_hadd 8
#include "fallback.h"
#undef convert_int_sat
#define convert_int_sat(x) 99
constant char name[] = QUOTE(OP);
struct has {{ int hadd; }};
int twice(int hadd) {{ return 2 * hadd; }}
"""
    header = "#ifndef hadd\n#define IS_MACRO 0\n#else\n#define IS_MACRO 1\n#endif\n"
    calls = ["hadd(a, b)", "OP(a, b)", "(hadd)(a, b)", "ha\\\r\ndd(a, b)", "MEAN(a, b)"]
    others = [
        "JOIN(OP_, OP)",
        "sizeof(name)",
        "IS_MACRO",
        "__LINE__",
        "__COUNTER__",
        "((struct has){a}).hadd",
        "twice(b)",
    ]
    others += ["convert_int_sat(1.5f)", "convert_int_sat_rte(1.5f)", "v0 + x_", "hadd(2u, 4u)"]
    options = "-D MEAN=hadd -Dv0=5 -Dx_=6"
    bare, mended = both(driver, before, calls + others, options, {"fallback.h": header})
    assert mended == marked(bare, *range(len(calls)))


@pytest.mark.parametrize("driver", DRIVERS, ids=str)
def test_a_name_that_is_only_pasted_in_an_included_file_is_mended(both, driver):
    files = {
        "deep/outer.h": '\ufeff#pragma once\r\n#include "inner.h"\r\n',
        "deep/inner.h": f"{JOIN}#define MEAN JOIN(ha, dd)\n",
    }
    before = "#define QUOTE_(x) #x\n#define QUOTE(x) QUOTE_(x)\n#include QUOTE(FOLDER/outer.h)"
    assert both(driver, before, ["MEAN(a, b)"], "-DFOLDER=deep", files) == [[3], [3 + MARK]]


OWN = "float hadd(float a, float b, float c) { return a * b + c; }"
SPELLINGS = {
    "plain": OWN,
    "included": '#include "own.h"',
    "by-a-macro": f"{JOIN}#define MAKE(name) {OWN.replace('hadd', 'name')}\nMAKE(JOIN(h, add))",
    "in-brackets": OWN.replace("hadd", "(hadd)"),
    "under-an-option": f"#if WANTED > 1\n{OWN}\n#endif",
}


@pytest.mark.parametrize(
    ("driver", "spelling"),
    [(each, "included") for each in (POCL_3, POCL_7, INTEL_CPU)] + [(RUSTICL, each) for each in SPELLINGS],
    ids=str,
)
def test_a_function_of_the_same_name_stays_the_programs(both, driver, spelling):
    """On Rusticl it hides the built-in. Elsewhere it joins it, and the built-in is still mended."""
    calls = ["hadd(a, b, a)"] + (["hadd(a, b)"] if driver != RUSTICL else [])
    bare, mended = both(driver, SPELLINGS[spelling], calls, "-DWANTED=2", {"own.h": OWN})
    assert bare[0] == 10 and mended == marked(bare, 1)


@pytest.mark.parametrize("driver", DRIVERS, ids=str)
def test_an_overload_that_replaces_the_built_in_still_does(both, driver):
    before = f"{OVERLOADABLE} int hadd(int a, int b) {{ return a * b; }}"
    bare, mended = both(driver, before, ["hadd(a, b)", "hadd((long)a, (long)b)"])
    # Rusticl takes any function with a built-in's mangled name for that built-in.
    assert mended == bare if driver == RUSTICL else (bare, mended) == ([8, 3], [8, 3 + MARK])


def test_a_fix_never_calls_the_programs_own_function(both):
    before = f"{OVERLOADABLE} int max(int a, int b) {{ return 50; }}"
    assert both(INTEL_CPU, before, ["hadd(a, b)", "max(a, b)"]) == [[3, 50], [3, 50]]


@pytest.mark.parametrize(
    "before",
    [
        "enum { OTHER, hadd = 9 };",
        "typedef int hadd;",
        "kernel void hadd(global int *w) { w[0] = 0; }",
    ],
    ids=["enumerator", "type", "kernel"],
)
def test_what_else_hides_the_built_in_still_does(both, before):
    bare, mended = both(RUSTICL, before, ["a + b" if "kernel" in before else "sizeof(hadd)"])
    assert mended == bare


@pytest.mark.parametrize("driver", [RUSTICL, INTEL_CPU], ids=str)
def test_a_function_for_the_host_hides_nothing(both, driver):
    before = f"""#if defined(__CUDACC__)
#include <cuda_runtime.h>
#elif !defined(__OPENCL_VERSION__)
{OVERLOADABLE} int hadd(int a, int b) {{ return 0; }}
#endif
#ifdef FAST
#define hadd(a, b) 0
#endif"""
    assert both(driver, before, ["hadd(a, b)"]) == [[3], [3 + MARK]]


@pytest.mark.parametrize("driver", DRIVERS, ids=str)
def test_a_macro_from_an_option_takes_no_other_built_in_with_it(both, driver):
    """PoCL's own macro replaces the option's, with a warning."""
    bare, mended = both(driver, "", ["hadd(a, b)", "min(a, b)", "max(a, b)"], "-w -Dmax=min")
    assert mended == marked(bare, 0)


def test_an_unclear_overload_is_left_with_a_warning(config_folder):
    (config_folder / "marking.rule").write_text(MARKING)
    source = f"""typedef int T;
        {OVERLOADABLE} T hadd(T a, T b) {{ return 8; }}
        kernel void k(global int *w) {{ *w = hadd(2, 4); }}"""
    outcome = run_kernel(INTEL_CPU, source, np.zeros(1, np.int32), mended=["--patch", "marking"], check=False)
    assert outcome.values[0] == 8 and "overloads hadd for types that it names itself" in outcome.stderr
