"""The reader finds every instruction, takes nothing else for one, and leaves the rest byte for byte."""

import re

import pytest
from harness import scratch_file, spvmend
from ptx_code import HEAD, MAX_OF_NEGATION, compile_ptx, kernel, rewrite_ptx, try_rewrite, without_marker

NEG, MENDED = "neg.s32 r1, r0;", "{ sub.s32 r1, 0, r0; }"


@pytest.fixture(autouse=True)
def rules(config_folder):
    (config_folder / "by-sub.ptxrule").write_text("match = neg.s32 d, a\nreplace = sub.s32 $d, 0, $a\n")
    (config_folder / "again.ptxrule").write_text(
        "match = sub.s32 d, a, b\nreg t = .b32\nreplace = mov.b32 $t, $b; sub.s32 $d, $a, $t\n"
    )


def test_only_instructions_change():
    around = [
        "HERE",
        f"// {NEG}\nHERE /* {NEG} }} */ HERE",
        f'.pragma "{NEG} }}"; HERE',
        "label: HERE $L__2:HERE",
        "{ { .reg .b32 t; HERE } HERE } ; HERE",
        ".loc 1 2 3\nHERE .loc 1 2 3 HERE",
        ".loc 1 2 3, function_name $L__info+4, inlined_at 1 5 6\nHERE",
        ".local .b32 table[2] = {1, {2}}; HERE",
        ".from_the_future 1, 2\nHERE",
        "future.op::sub.v2 {r1, r2}|p, [w0, {r3}], (r4); HERE",
        "shape: .callprototype (.param .b32 _) _ (.param .b32 _); HERE",
        "call.uni (a),\nf,\n(b, c); HERE",
        f"#define NEGATE {NEG}\nHERE",
    ]
    before = ".extern .func (.param .b32 r) f(.param .b32 a);\n.global .b8 t[2] = {1, 2};\n"
    before += '.file 1 "a/*b\\"\n.weak .func g() .pragma "nounroll"; { HERE }\n'
    after = f'.section .debug_str {{ .b8 1 }}\n.metadata_section {{ .metadata 0 {{ "{NEG}" }} }}\n\0\0{NEG}'
    code = kernel("\n".join(around)).replace(".entry", before + ".entry") + after
    for text in code, code.replace("\n", "\r\n"):
        mended = rewrite_ptx(text.replace("HERE", NEG), "by-sub")
        assert without_marker(mended) == text.replace("HERE", MENDED)


def test_an_instruction_may_be_spread_out():
    assert MENDED in rewrite_ptx(kernel("neg /* , */ .s32\n r1 // ;\n , r0\n ;"), "by-sub")


@pytest.mark.parametrize("near_miss", ["neg.s64 w1, w0;", "neg.s32.x r1, r0;", "neg.s32 r1;", "neg.s32 r1, r0, r2;"])
def test_near_misses_stay(near_miss):
    assert rewrite_ptx(kernel(near_miss), "by-sub") == kernel(near_miss)


@pytest.mark.parametrize("flags", [[], ["-O0", "-g"], ["-march=sm_90", "-gline-tables-only"]])
def test_what_clang_makes(flags):
    code = compile_ptx(MAX_OF_NEGATION, *flags)
    expected, count = re.subn(r"neg\.s32\s+(\S+), (\S+);", r"{ sub.s32 \1, 0, \2; }", code)
    assert count and without_marker(rewrite_ptx(code, "by-sub")) == expected


def test_each_patch_is_applied_once_and_sees_the_one_before():
    at_once = rewrite_ptx(kernel(NEG), "by-sub", "again")
    assert at_once.count("mov.b32") == 1
    assert rewrite_ptx(rewrite_ptx(kernel(NEG), "by-sub"), "again") == at_once
    for copy in at_once + "\n\0", at_once.replace("\n", "\r\n"):
        assert rewrite_ptx(copy, "again", "by-sub") == copy


def test_the_marker_lapses_when_code_is_added():
    linked = rewrite_ptx(kernel(NEG), "by-sub", "again") + f".func f() {{ .reg .b32 r<2>; {NEG} }}"
    mended = rewrite_ptx(linked, "by-sub", "again")
    assert "neg" not in mended and mended.count("// spvmend") == 1
    assert "mov.b32 %spvmend2_t, %spvmend1_t;" in mended


@pytest.mark.parametrize(
    "code, cause",
    [
        ("", "does not start with .version"),
        ("\ufeff" + kernel(NEG), "byte-order mark"),
        (".version\n.target sm_52", "has no number"),
        (kernel(NEG)[:-3], "cut short"),
        (kernel(NEG)[:-12], "cut short"),
        (kernel(NEG) + "/* ", "cut short"),
        (kernel(NEG) + '.file 1 "a', "cut short"),
        (HEAD + ".entry k(", "cut short"),
        (HEAD + ".entry k() " + "{" * 1_000_000, "cut short"),
        (kernel(NEG) + "}", "not open"),
        (kernel("{ neg.s32 r1, r0 }"), "has no ';'"),
        (kernel("@ 1 ret;"), "no predicate"),
        (kernel("12;"), "neither a directive"),
    ],
    ids=range(13),
)
def test_broken_code_is_refused(code, cause):
    done, output = try_rewrite(code, "by-sub")
    assert done.returncode == 1 and cause in done.stderr and not output


def test_size_limit():
    path = scratch_file(kernel(NEG), ".ptx")
    with path.open("r+b") as file:
        file.truncate((256 << 20) + 1)
    done = spvmend("rewrite", path, "-o", path, "--patch=by-sub", check=False)
    assert done.returncode == 1 and "limit of 256 MiB" in done.stderr
