"""The format of .ptxrule files."""

import pytest
from harness import spvmend
from ptx_code import kernel, rewrite_ptx

REPLACE = "replace = mine.s32 $d, $a\n"
RULE = "match = neg.s32 d, a\n" + REPLACE
IDENTITY = ".func (.param .b32 out) f(.param .b32 in) { ld.param.b32 r0, [in]; st.param.b32 [out], r0; ret; }\n"


@pytest.fixture
def apply(config_folder):
    def mend(rules, code):
        (config_folder / "mine.ptxrule").write_bytes(rules.encode())
        return rewrite_ptx(code, "mine")

    return mend


@pytest.mark.parametrize(
    "condition, body, holds",
    [
        ("feeds = max.*", "NEG max.s32 r2, r3, r1;", True),
        ("feeds = max.*", "NEG max.s32 r2, r3, r0;", False),
        ("feeds = max.*", "NEG max.s32 r1, r3, r0;", False),
        ("feeds = min.* max.*", "max.s32 r2, r3, r4; NEG mov.b64 w0, {r1, r1}; mov.b64 {r5, r4}, w0;", True),
        ("feeds = max.*", "NEG st.local.u32 [w0], r1; ld.u32 r2, [w1+4]; max.s32 r2, r2, 1;", True),
        ("feeds = max.*", "NEG st.global.u32 [w0], r1; ld.global.u32 r2, [w0]; max.s32 r2, r2, 1;", False),
        ("feeds = max.*", "NEG ld.shared.u32 r2, [r1]; max.s32 r2, r2, 1;", False),
        ("feeds = max.*", "NEG st.param.b32 [a], r1; call (b), f, (a); ld.param.b32 r2, [b]; max.s32 r2, r2, 1;", True),
        ("feeds = max.*", "NEG st.param.b32 [a], r1; call g, (a); } .func g(.reg .b32 x) { max.s32 r2, x, 1;", True),
        ("feeds = max.*", "NEG } .entry other() { max.s32 r2, r1, 1;", False),
        ("feeds = max.* > min.*", "NEG max.s32 r2, r1, 1; min.s32 r3, r2, 5;", True),
        ("feeds = max.* > min.*", "NEG min.s32 r2, r1, 1; max.s32 r3, r2, 5;", False),
        ("feeds = max.* > max.*", "NEG max.s32 r2, r1, 1;", False),
        ("feeds = max.* > max.*", "again: NEG max.s32 r2, r1, r2; @p bra again;", True),
        ("from = mul.hi.*", "mul.hi.u32 r2, r3, r4; not.b32 r0, r2; NEG", True),
        ("from = mul.hi.*", "NEG mul.hi.u32 r2, r1, r0;", False),
        ("with = abs.*", "NEG abs.s32 r5, r6;", True),
        ("with = abs.*", "NEG } .entry other() { abs.s32 r5, r6;", False),
        ("with = abs.*\nfeeds = max.*", "NEG abs.s32 r5, r6;", False),
    ],
)
def test_conditions(apply, condition, body, holds):
    code = kernel(body.replace("NEG", "neg.s32 r1, r0;")) + IDENTITY
    assert ("mine.s32 r1, r0;" in apply(f"match = neg.s32 d, a\n{condition}\n{REPLACE}", code)) == holds


def test_each_and_the_first_rule_that_fits(apply):
    rules = "match = $op.s$n d, a, -1\neach op = min, max\neach n = 16 32\nreplace = first.$op.b$n $d, $a\n"
    rules += "match = m*.s32 d, a, b\nreplace = second.s32 $d, $b\n"
    mended = apply(rules, kernel("min.s16 h0, h1, -1; max.s32 r0, r1, - 0x1U; max.s32 r0, r1, 1; max.s64 w0, w1, -1;"))
    assert "{ first.min.b16 h0, h1; } { first.max.b32 r0, r1; } { second.s32 r0, 1; } max.s64 w0, w1, -1;" in mended


def test_a_guard_covers_the_whole_replacement(apply):
    mended = apply(RULE, kernel("@p neg.s32 r1, r0; @ !q neg.s32 r1, r0;"))
    for guard in "@!p", "@q":
        assert f"{{ {guard} bra %spvmend1_$skip; mine.s32 r1, r0; %spvmend1_$skip: }}" in mended


def test_a_file_as_people_save_it(apply):
    saved = "\ufeffFormat=3\r\n\r\n  MATCH\t=\tneg.s32  d , a ; # why\r\nReplace =\xa0mine.s32 $d, $a;  \r\n"
    assert apply(saved, kernel("neg.s32 r1, r0;")) == apply(RULE, kernel("neg.s32 r1, r0;"))


@pytest.mark.parametrize(
    "text, line, cause",
    [
        ("", 1, "holds no rule"),
        ("format = 99\n" + RULE, 1, "newer than this spvmend"),
        ("changes-results = maybe\n" + RULE, 1, "yes or no"),
        (RULE + "neg.s32\n", 3, "key = value"),
        (RULE + "feed = max.*\n", 3, "unknown key 'feed'"),
        (REPLACE, 1, "must start with 'match'"),
        ("match = neg.s32 d, a\n" + RULE, 1, "has no 'replace'"),
        ("match = NEG.S32 d, a\n" + REPLACE, 1, "lower case"),
        ("match = neg.s32 d, d\n" + REPLACE, 1, "named twice"),
        ("match = neg.s32 d, [a]\n" + REPLACE, 1, "not a name or an integer"),
        ("match = neg.$t d, a\n" + REPLACE, 1, "'$t' is not named by each"),
        ("match = neg.s32 " + ",".join(f"a{i}" for i in range(17)), 1, "limit of 16"),
        (RULE + "replace = mov.b32 $d, $x\n", 3, "'$x' is not named"),
        (RULE + "replace = mov.b32 $d, {$a\n", 3, "not PTX"),
        (RULE + "replace = ret; } .func g() { ret\n", 3, "not PTX"),
        (RULE + "replace = ret; // why\n", 3, "starts with '#'"),
        (RULE + "reg = .b32\n", 3, "reg NAME"),
        (RULE + "reg x = b32\n", 3, "not a type"),
        (RULE + "feeds =\n", 3, "no value"),
        (RULE + "feeds = max.* >\n", 3, "opcode is missing"),
        (RULE + "feeds = max.*\n" * 9, 11, "limit of 8"),
        (RULE + "".join(f"each v{i} = a b c d e f\n" for i in range(4)), 1, "limit of 1024 rules"),
    ],
    ids=range(22),
)
def test_errors_name_their_line(tmp_path, text, line, cause):
    (tmp_path / "bad.ptxrule").write_text(text)
    done = spvmend("check", tmp_path / "bad.ptxrule", check=False)
    said = done.stdout + done.stderr
    assert done.returncode == 1 and f"bad.ptxrule:{line}: " in said and cause in said
