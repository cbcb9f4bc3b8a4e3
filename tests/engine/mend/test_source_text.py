"""Which sources get which fix, as `spvmend rewrite` shows with no driver."""

import re

import pytest
from harness import ROOT, run, scratch_file, spvmend

JOIN = "#define JOIN_(a, b) a##b\n#define JOIN(a, b) JOIN_(a, b)\n"
SHIPPED = sorted({path.stem for path in (ROOT / "patches").glob("*") if path.suffix in (".rule", ".cl")})


def rewritten(source, *patches, options=""):
    flags = ["--patch", ",".join(patches), f"--options={options}"]
    return spvmend("rewrite", scratch_file(source, ".cl"), *flags, text=False).stdout.decode()


def overloaded(text):
    return set(re.findall(r"^(?:SPVMEND_RANK )?SPVMEND_OVERLOAD\(\w+, \(?(\w+)", text, re.MULTILINE))


def kernel(body):
    return f"kernel void k(global int *w) {{ {body} }}\n"


def preprocessed(text, *flags):
    command = ["clang-15", "--target=spir64", "-cl-std=CL1.2", "-cl-no-stdinc", "-E", "-P", *flags]
    return " ".join(run(*command, scratch_file(text, ".cl")).stdout.split())


@pytest.mark.parametrize(
    ("source", "options"),
    [
        pytest.param('// mad_sat \\\n mad_sat\n/* mad_sat */ constant char s[] = "\\" mad_sat";', "", id="comments"),
        pytest.param(kernel("int my_mad_sat, mad_sat2, Mad_sat;"), "", id="other-names"),
        pytest.param("#define NAME(n) step_##n\n" + kernel("NAME(mad)(); NAME(_sat)();"), "", id="other-pastes"),
        pytest.param(JOIN + kernel("int mad, _sat; JOIN(a, b);"), "", id="pieces-that-reach-no-macro"),
        pytest.param("#ifndef __OPENCL_VERSION__\n#include <nowhere.h>\n#endif\n", "", id="hosts-header"),
        pytest.param(kernel("w[0] = sin(1.0f);"), "", id="no-vector"),
        pytest.param(kernel(""), "-I /some/mad_sat-include", id="folder"),
        pytest.param("", "", id="empty"),
    ],
)
def test_a_source_that_cannot_need_a_fix_stays_as_it_is(source, options):
    assert rewritten(source, "mad-sat", "vector-sin", options=options) == source


@pytest.mark.parametrize(
    ("source", "options"),
    [
        pytest.param(kernel("""w[2] = '"'; mad_sat(1, 2, 3); /* " */"""), "", id="after-a-quote"),
        pytest.param("#if 0\ndon't\n#endif\n" + kernel("mad_sat(1, 2, 3);"), "", id="after-a-lone-quote"),
        pytest.param("// a remark\r" + kernel("mad_\\ \rsat(1, 2, 3);"), "", id="old-line-ends"),
        pytest.param(kernel("F(1, 2, 3);"), "-D 'F(a, b, c)=mad_sat(a, b, c)'", id="option"),
        pytest.param(
            f"{JOIN}#ifdef VENDOR\n#define END _sat\n#else\n#define END 24\n#endif\nJOIN(mad, END)", "", id="side"
        ),
        pytest.param("#ifdef VENDOR\n#define F(a) mad##a\n#endif\nF(_sat)", "", id="macro-of-another-side"),
    ],
)
def test_a_source_that_can_gets_that_fix_alone(source, options):
    assert overloaded(rewritten(source, "mad-sat", "abs-diff", options=options)) == {"mad_sat"}


def test_an_include_costs_only_what_it_uses(tmp_path):
    (tmp_path / "a.h").write_text('#ifndef A_H\n#define A_H\n#include "a.h"\n#define F abs_diff\n#endif\n')
    text = rewritten('#include "a.h"\n#include <a.h>\n', "mad-sat", "abs-diff", options=f'-I "{tmp_path}"')
    assert overloaded(text) == {"abs_diff"}


def test_no_shipped_patch_defines_a_macro_of_the_programs_kind():
    source = '#include "unknown.h"\nlocal constant'
    text = rewritten(source, *SHIPPED)
    assert {"mad_sat", "sin", "convert_int_sat", "native_exp", "work_group_all"} <= overloaded(text)
    assert not re.findall(r"^ *# *(?:define|undef) +(?!SPVMEND_)\w+", text, re.MULTILINE)
    assert rewritten(text, *SHIPPED) == text


def test_the_default_fixes_are_cpp_for_opencl_too():
    source = kernel("float2 c; w[0] = convert_int_sat_rte(sincos(sin((float2)(w[1])), &c).x) + mad_sat(w[0], 2, 3);")
    text = rewritten(source, "vector-sin", "split-convert-sat", "guard-rounding", "mad-sat")
    assert len(overloaded(text)) == 4
    run("clang-15", "--target=spir64", "-cl-std=CLC++", "-Werror", "-fsyntax-only", scratch_file(text, ".clcpp"))


def test_what_a_rule_writes_is_mended_in_either_order():
    for patches in (["split-convert-rte", "guard-rounding"], ["guard-rounding", "split-convert-rte"]):
        done = spvmend("rewrite", scratch_file(kernel("convert_int_rte(1.0f);"), ".cl"), "--patch", ",".join(patches))
        assert "found nothing" not in done.stderr and overloaded(done.stdout) == {"convert_int_rte"}


def test_a_rule_that_cannot_be_printed_takes_no_other_with_it(config_folder):
    (config_folder / "odd.rule").write_text("match = OpenCL.s_abs_diff(a: int, b)\nreplace = BitReverse(a)\n")
    source = kernel("abs_diff(1, 2);")
    assert rewritten(source, "odd") == source
    assert rewritten(source, "odd", "abs-diff") == rewritten(source, "abs-diff") != source


def test_a_prelude_alone_serves_source_where_both_have_one_name(config_folder):
    (config_folder / "mad-sat.cl").write_text("// uses = mad_sat\n/* mine */\n")
    text = rewritten(kernel("mad_sat(1, 2, 3);"), "mad-sat")
    assert "/* mine */" in text and not overloaded(text)


@pytest.mark.parametrize("stray", [kernel("w[0] = 1;"), "// summary = A probe\n// right = 1\n" + kernel("")])
def test_a_stray_file_hides_no_patch(config_folder, stray):
    (config_folder / "abs-diff.cl").write_text(stray)
    (config_folder / "volatile-local.cl").write_text(stray)
    text = rewritten(kernel("local int a; abs_diff(1, 2);"), "abs-diff", "volatile-local")
    assert overloaded(text) == {"abs_diff"} and "volatile local" in text


def test_words_are_respelled_in_includes_and_options_and_lines_stay(config_folder, tmp_path):
    (config_folder / "loud.cl").write_text("// format = 3\n// respell = quiet: LOUD\n")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/once.h").write_text('#pragma once\n#include "plain.h"\nonce quiet __LINE__ // end')
    (tmp_path / "in/plain.h").write_text("plain __LINE__\n")
    (tmp_path / "in/twice.h").write_bytes(b"\xef\xbb\xbf#define T(quiet_) quiet\r\ntwice T(1) __LINE__\r\n")
    source = """#include "in/once.h"
#include <in/once.h> /* a comment
that goes on */
second __LINE__
#ifdef NEVER
#include "in/twice.h"
#endif
first __LINE__ BY_OPTION
#include "in/twice.h"
#define OWN(quiet) quiet
#define JOINED(a) quiet##a
last __LINE__ "quiet" OWN(1) JOINED(ly)
"""
    flags = [f"-I{tmp_path}", "-DBY_OPTION=quiet"]
    bare = preprocessed(source, *flags)
    mended = preprocessed(rewritten(source, "loud", options=" ".join(flags)), *flags)
    assert bare.count(" quiet ") == 3 and mended[mended.index("plain") :] == bare.replace(" quiet ", " LOUD ")


def test_a_word_that_is_also_pasted_cannot_be_respelled():
    source = "#define F(space) void f_##space(space int *p);\nF(local)\n"
    done = spvmend("rewrite", scratch_file(source, ".cl"), "--patch", "volatile-local", check=False)
    assert (done.returncode, done.stdout) == (1, "") and "'##'" in done.stderr


@pytest.mark.parametrize(
    "source",
    [
        "#define A0 x x\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(60)) + "A60",
        "#define F(x) x\n" + "F(" * 5000 + ")" * 5000,
        "#include __FILE__\n#if " + "(" * 100000 + "\n" + "#if 1\n" * 100000,
    ],
    ids=["wide", "deep", "nested"],
)
def test_a_source_past_a_limit_is_still_mended(source):
    done = spvmend("rewrite", scratch_file(source, ".cl"), "--patch", "abs-diff", timeout=60)
    assert overloaded(done.stdout) == {"abs_diff"} and re.search("past the limit|cannot be read", done.stderr)


def test_a_source_in_utf_16_is_refused_by_name():
    done = spvmend("rewrite", scratch_file("mad_sat".encode("utf-16"), ".cl"), "--patch", "mad-sat", check=False)
    assert done.returncode == 1 and "UTF-16" in done.stderr
