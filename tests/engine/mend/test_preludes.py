"""Preludes, those of macros above all, and how fixes for source go together."""

import re

import numpy as np
import pytest
from harness import (
    CODE_REFUSED,
    INTEL_CPU,
    OPENCL_DRIVERS,
    POCL_3,
    POCL_7,
    ROOT,
    RUSTICL,
    run_kernel,
    scratch_file,
    spvmend,
)

PATCHES = [
    "abs-diff",
    "convert-sat-nan",
    "guard-rounding",
    "mad-sat",
    "split-convert-rte",
    "split-convert-sat",
    "vector-sin",
]
STANDARDS = {
    POCL_3: ["CL1.1", "CL1.2"],
    POCL_7: ["CL1.1", "CL3.0"],
    INTEL_CPU: ["CL1.1", "CL1.2", "CL2.0", "CL3.0"],
    RUSTICL: ["CL1.1", "CL3.0"],
}
# Results show whether a call reached the prelude: there is no fault to lean on, so the quick driver serves.
MARKING = """// uses = hadd {|m}{ul|ad}24
// define = @ spvmend_marked_@
SPVMEND_FUNCTION int spvmend_marked_hadd(int a_, int b_) { return 1000 + hadd(a_, b_); }
"""
MARKED = 1003


def forced(*patches):
    return ["--patch", ",".join(patches)]


def kernel(body):
    return f"kernel void k(global int *w) {{ {body} }}\n"


@pytest.fixture
def run_marked(config_folder):
    (config_folder / "marking.cl").write_text(MARKING)

    def run_marked(source, options="", driver=INTEL_CPU, **more):
        buffer = np.array([2, 4, 0], np.int32)
        return run_kernel(driver, source, buffer, mended=forced("marking"), options=f"-Werror {options}", **more)

    return run_marked


CALL = kernel("w[0] = hadd(w[0], w[1]);")
JOIN = "#define JOIN_(a, b) a##b\n#define JOIN(a, b) JOIN_(a, b)\n"
OWN_FUNCTION = "int hadd(int a, int b) { return a * b; }\n"


@pytest.mark.parametrize(
    ("source", "options", "result"),
    [
        pytest.param(CALL, "", MARKED, id="call"),
        pytest.param("\ufeff// a remark\r\n" + CALL.replace(" ", "\r\n"), "", MARKED, id="bom-and-crlf"),
        pytest.param("#define JOIN(a, b) a##b\n" + CALL.replace("hadd", "JOIN(ha, dd)"), "", MARKED, id="pasted"),
        pytest.param(CALL.replace("hadd", "ha\\\r\ndd"), "", MARKED, id="spliced"),
        pytest.param(CALL.replace("hadd", "MEAN"), "-DMEAN=hadd", MARKED, id="named-by-an-option"),
        pytest.param(kernel("""w[2] = '"'; w[0] = hadd(w[0], w[1]); /* " */"""), "", MARKED, id="after-a-quote"),
        pytest.param(kernel("struct { int hadd; } s = {w[1]}; w[0] = hadd(w[0], s.hadd);"), "", MARKED, id="member"),
        pytest.param("int twice(int hadd) { return 2 * hadd; }\n" + kernel("w[0] = hadd(w[0], twice(2));"), "", MARKED,
                     id="variable"),
        pytest.param("float hadd(float a) { return a; }\n" + kernel("w[0] = hadd(w[0], w[1]) + hadd(9.0f);"), "",
                     MARKED + 9, id="own-function"),
        pytest.param(f"#ifndef __OPENCL_VERSION__\n{OWN_FUNCTION}#endif\n{CALL}", "", MARKED, id="hosts-function"),
        pytest.param("__attribute__((overloadable)) int hadd(int a) { return hadd(a, 4); }\n" +
                     kernel("w[0] = hadd(w[0]);"), "", MARKED, id="own-overload"),
        pytest.param("#define hadd(a, b) ((a) - (b))\n" + CALL, "", -2, id="own-macro"),
        pytest.param("#ifdef FAST\n#define hadd(a, b) 0\n#endif\n" + CALL, "", MARKED, id="own-macro-that-is-off"),
        pytest.param("#ifndef hadd\n#define hadd(a, b) 5\n#endif\n" + CALL, "", 5, id="own-fallback"),
        pytest.param("#if !defined (hadd)\n#define hadd(a, b) 5\n#endif\n" + CALL, "", 5, id="own-fallback-by-defined"),
        pytest.param("#define MEAN \\\n hadd\n" + CALL.replace("hadd", "MEAN"), "", MARKED, id="in-a-macro"),
        pytest.param(JOIN + "#define OP_hadd 6\n" + kernel("w[0] = JOIN(OP_, hadd);"), "", 6, id="pasted-late"),
        pytest.param(CALL, "-D hadd=max", 4, id="own-macro-by-option"),
    ],
)  # fmt: skip
def test_a_program_keeps_its_meaning(run_marked, source, options, result):
    assert run_marked(source, options).values[0] == result


def test_a_function_that_hides_the_built_in_still_does(run_marked):
    assert run_marked(OWN_FUNCTION + CALL, driver=RUSTICL).values[0] == 8


def test_a_function_keeps_its_name_from_a_macro_with_operands():
    source = "int convert_int_sat(int a, int b) { return a + b; }\n" + kernel("w[0] = convert_int_sat(3, 4);")
    assert run_kernel(INTEL_CPU, source, np.zeros(1, np.int32), mended=[]).values[0] == 7


def test_a_kernel_keeps_its_name(config_folder):
    (config_folder / "renaming.cl").write_text("// uses = k\n// define = @ spvmend_@\n")
    source = "#if 1\nkernel void __attribute__((vec_type_hint(int))) k(global int *w) { w[0] = 5; }\n#endif"
    assert run_kernel(INTEL_CPU, source, np.zeros(1, np.int32), mended=forced("renaming")).values[0] == 5


def test_a_call_in_an_included_file_is_mended(run_marked, tmp_path):
    (tmp_path / "mean.h").write_text("int mean(int a, int b) { return hadd(a, b); }\n")
    source = '# include "mean.h"\n' + CALL.replace("hadd", "mean")
    assert run_marked(source, f"-I {tmp_path}").values[0] == MARKED


def test_a_function_in_an_included_file_stays_the_programs(run_marked, tmp_path):
    (tmp_path / "own.h").write_text(OWN_FUNCTION)
    assert run_marked('#include "own.h"\n' + CALL, f"-I {tmp_path}", RUSTICL).values[0] == 8


def test_each_name_of_a_group_is_defined(config_folder):
    (config_folder / "marking.cl").write_text(MARKING)
    text = spvmend("rewrite", scratch_file(CALL, ".cl"), "--patch", "marking").stdout
    assert re.findall(r"#define (\w+) spvmend_marked_\1\n", text) == ["hadd", "ul24", "ad24", "mul24", "mad24"]


LAYERS = {
    "macros.cl": MARKING,
    "tenfold.cl": """// uses = hadd
// overloads = yes
SPVMEND_FUNCTION int spvmend_tenfold(int a_, int b_) { return 10 * hadd(a_, b_) + rhadd(a_, b_); }
SPVMEND_OVERLOAD(int, hadd, (int a_, int b_)) { return spvmend_tenfold(a_, b_); }
""",
    "zero.rule": "match = OpenCL.s_rhadd(a: int, b)\nreplace = ISub(OpenCL.s_add_sat(a, b), IAdd(a, b))\n",
    "one-more.cl": """// uses = add_sat
// overloads = yes
SPVMEND_OVERLOAD(int, add_sat, (int a_, int b_)) { return a_ + b_ + 1; }
""",
}


@pytest.mark.parametrize("driver", OPENCL_DRIVERS, ids=str)
def test_preludes_and_rules_reach_one_another(config_folder, driver):
    for name, text in LAYERS.items():
        (config_folder / name).write_text(text)
    patches = [name.split(".")[0] for name in LAYERS]
    flags = ["--disable", "all", *forced(*patches)]
    outcome = run_kernel(driver, CALL, np.array([2, 4], np.int32), mended=flags, options="-Werror")
    assert (outcome.values[0], outcome.patches) == (1031, set(patches))


@pytest.mark.parametrize("order", [1, -1])
def test_a_guard_against_nan_cancels_no_other_fix(order):
    source = kernel("w[0] = convert_int_sat_rte(0x1p40f); w[1] = convert_long_sat_rte(as_float(w[1]));")
    buffer = np.array([0, np.nan], np.float32).view(np.int32)
    flags = ["--disable", "all", *forced(*["convert-wide-sat-nan", "split-convert-rte"][::order])]
    assert list(run_kernel(POCL_3, source, buffer, mended=flags).values) == [2**31 - 1, 0]


@pytest.mark.parametrize("driver", [POCL_3, RUSTICL, INTEL_CPU, pytest.param(POCL_7, marks=pytest.mark.long)], ids=str)
@pytest.mark.parametrize("order", [1, -1], ids=["full-first", "wide-first"])
def test_the_two_guards_against_nan_go_together(driver, order):
    patches = ["convert-sat-nan", "convert-wide-sat-nan"][::order]
    source = kernel("w[0] = convert_uint_sat(as_float(w[0])); w[1] = convert_long2_sat((float2)(as_float(w[1]))).y;")
    outcome = run_kernel(driver, source, np.full(2, 0x7FC00000, np.int32), mended=forced(*patches), options="-Werror")
    assert (list(outcome.values), outcome.patches) == ([0, 0], set(patches))


@pytest.mark.parametrize("driver", OPENCL_DRIVERS, ids=str)
def test_a_build_log_keeps_its_line_numbers(driver):
    source = "\ufeff\r\n\r\n" + kernel("w[0] = mad_sat(1, 2, 3);\r\nw[1] = missing;")
    outcome = run_kernel(driver, source, np.zeros(2, np.int32), mended=forced("mad-sat"), check=False)
    assert outcome.status == CODE_REFUSED
    assert re.search(r":4:8: .*'missing'", outcome.stderr), outcome.stderr


EVERY_PRELUDE = """
kernel void k(global float *w)
{
    local float shared[1];
    float own;
    w[0] = abs_diff((char)w[0], (char)-128) + mad_sat((int2)((int)w[1]), 2, 3).y;
    w[1] = convert_uchar2_sat_rtn((float2){w[1], w[2]}).y + convert_int_sat(convert_int_sat(convert_short_rte(w[2])));
    w[2] = floor(w[2]) + sincos(w[3], &own) + sincos(w[3], shared) + own + shared[0];
    sincos(w[3], w + 3);
}
"""


@pytest.mark.parametrize(
    ("driver", "standard"), [(driver, each) for driver in OPENCL_DRIVERS for each in STANDARDS[driver]], ids=str
)
def test_every_prelude_builds_under_werror(driver, standard):
    """With macros that a program may well define, and on either side of volatile-local, which wraps sincos too."""
    patches = ["volatile-local", *PATCHES] if standard in ("CL1.1", "CL2.0") else [*PATCHES, "volatile-local"]
    options = f"-Werror -cl-std={standard} -DT=float -DN=4 -Da=1 -Dtype=int -Dname=k"
    buffer = np.array([127, 5, 2.5, 0], np.float32)
    outcome = run_kernel(driver, EVERY_PRELUDE, buffer, mended=forced(*patches), options=options)
    assert outcome.patches >= set(patches)
    assert outcome.values == pytest.approx([268, 4, 4, 1])


def test_a_fix_builds_where_only_private_pointers_do():
    """PoCL 3.1 declares the generic overloads in OpenCL C 2.0, but has no generic pointers."""
    source = kernel("float2 cosine; w[0] = sincos((float2)(w[0], 1e20f), &cosine).x + cosine.x;")
    outcome = run_kernel(POCL_3, source, np.zeros(1, np.int32), mended=[], options="-cl-std=CL2.0")
    assert (outcome.values[0], outcome.patches) == (1, {"vector-sin"})


def test_a_prelude_does_not_turn_doubles_on_in_opencl_c_1_1():
    source = kernel("w[0] = sizeof(1.0) + mad_sat(0, 0, 0) + (int)floor(sin(0.0f));")
    buffer, options = np.zeros(1, np.int32), "-cl-std=CL1.1"
    bare = run_kernel(INTEL_CPU, source, buffer, options=options)
    mended = run_kernel(INTEL_CPU, source, buffer, options=options, mended=forced(*PATCHES))
    assert mended.values[0] == bare.values[0]


def test_the_documented_example_works(config_folder):
    example = re.search(r"```c\n(.*?)```", (ROOT / "docs/source.md").read_text(), re.DOTALL)[1]
    (config_folder / "example.cl").write_bytes(("\ufeff" + example.replace("\n", "\r\n")).encode())
    spvmend("check", config_folder)
    source = "kernel void k(global float *w) { w[0] = native_exp((float2)(w[0])).y - exp((float2)(w[0])).y; }"
    outcome = run_kernel(INTEL_CPU, source, np.array([20.7], np.float32), mended=forced("example"), options="-Werror")
    assert (outcome.values[0], outcome.patches) == (0, {"example"})


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("int f();", 1, "a prelude starts with '// uses"),
        ("// uses = ,", 1, "a prelude starts with '// uses"),
        ("// uses = sin\n// use = cos", 2, "unknown key 'use'"),
        ("// uses = sin\n// changes-results = perhaps", 2, "yes or no"),
        ("// summary = Mine\n// uses = sin() cos", 2, "'sin()' is not a name"),
        ("// uses = vload{2|3", 1, "is not a name"),
        ("// uses = vload{2{|_rte}}", 1, "is not a name"),
        ("// uses = {|}\n// define = @ my_@", 1, "is not a name"),
        ("// uses = vload*\n// define = @ my_@", 1, "is not a name"),
        ("// uses = " + "a" * 201, 1, "up to 200 characters"),
        ("// uses = x" + "{a|b}" * 11, 1, "limit of 1024 names"),
        ("// uses = sin\n// define = my_@", 2, "must start with '@'"),
        ("// respell = local volatile", 1, "a word, a colon and its new text"),
        ("// uses = sin\n// overloads = yes\n// define = @ my_@", 1, "cannot go with overloads"),
    ],
)
def test_a_bad_header_is_reported(tmp_path, header, line, message):
    path = tmp_path / "mine.cl"
    path.write_text(header + "\n")
    done = spvmend("check", path, check=False)
    assert done.returncode == 1
    assert re.match(rf"{re.escape(str(path))}:{line}: .*{re.escape(message)}", done.stderr)
