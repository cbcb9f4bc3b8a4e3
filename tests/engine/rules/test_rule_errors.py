"""What `spvmend check` says about a bad rule file, and the language's limits."""

import re

import pytest
from harness import scratch_file, spvmend
from rule_texts import make_module

ADD = "match = IAdd(a: int, b)"


def check(text):
    """The errors, each as "line: message"."""
    path = scratch_file(text, ".rule")
    done = spvmend("check", path, check=False)
    errors = re.findall(rf"{re.escape(str(path))}:(\d+: (?!warning).*)", done.stdout + done.stderr)
    assert done.returncode == bool(errors)
    return errors


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("# nothing", 1, "the file has no rule"),
        (f";{ADD}", 2, "no 'replace'"),
        (f"{ADD}; {ADD}; replace = a", 1, "no 'replace'"),
        ("replace = 1", 1, "must come between"),
        (f"{ADD}; replace = a; where = 1", 3, "must come between"),
        (f"{ADD}; replce = a", 2, "unknown key 'replce'"),
        (f"format = 99; {ADD}; something new", 1, "format"),
        (f"changes-results = maybe; {ADD}; replace = a", 1, "yes or no"),
        ("match = a; replace = a", 1, "must start with an instruction"),
        ("match = SSign(x: int); replace = x", 1, "unknown instruction 'SSign'; extended ones start with"),
        ("match = Load(p: any); replace = 1", 1, "OpLoad is not an expression"),
        ("match = IAdd(a: int); replace = a", 1, "IAdd takes 2 operands, not 1"),
        ("match = IAdd(a: uint, b); replace = a", 1, "unknown type 'uint'"),
        ("match = IAdd(a: int32x5, b); replace = a", 1, "unknown type 'int32x5'"),
        ("match = IAdd(a, b); replace = a", 1, "needs a type"),
        ("match = IAdd(a: float, b); replace = a", 1, "can never match"),
        ("match = IAdd(a: int, 0.5); replace = a", 1, "whole number"),
        ("match = ConvertFToS(x: float); replace = 1", 1, "needs a result type"),
        (f"{ADD} @Fast; replace = a", 1, "unknown decoration 'Fast'"),
        ("match = FConvert(x: float): float @FPRoundingMode(Scope.Subgroup); replace = 1", 1, "rounding mode"),
        (f"{ADD}; replace = c", 2, "unknown name 'c'"),
        (f"{ADD}; replace = A", 2, "unknown name 'A'"),
        (f"{ADD}; let a = 1; replace = a", 2, "already defined"),
        (f"{ADD}; let n = Not(n); replace = a", 2, "unknown name 'n'"),
        (f"{ADD}; let bits = 1; replace = a", 2, "cannot be the name"),
        (f"{ADD}; let inf = 1; replace = a", 2, "cannot be the name"),
        (f"{ADD}; replace = Not(a", 2, "expected ')'"),
        (f"{ADD}; replace = Not(a))", 2, "expected the end of the line"),
        (f"{ADD}; replace = 18446744073709551616", 2, "more than 64 bits"),
        (f"{ADD}; replace = a + b", 2, "use an instruction"),
        (f"{ADD}; replace = 1 / (bits - 16)", 2, "division by zero (when the rule matches int16)"),
        (f"{ADD}; replace = 1.5 << 1", 2, "needs integers"),
        (f"{ADD}; replace = 0.5", 2, "the number cannot be int8"),
        (f"{ADD}; replace = ISub(a,;  FNegate(b))", 3, "operand 1 of FNegate is int8, but must be float"),
        (f"{ADD}; replace = IEqual(a, b)", 2, "the replacement is bool, but the matched instruction gives int8"),
        (f"{ADD}; replace = UConvert(UConvert(a): wide): result", 2, "no type int128 (when the rule matches int64)"),
        (f"{ADD}; replace = UConvert(a)", 2, "needs a result type"),
        (f"{ADD}; replace = a: int32", 2, "use a conversion"),
        (f"{ADD}; replace = Not(a): float32", 2, "Not gives int8 here, not float32"),
        (f"{ADD}; replace = Select(IEqual(a, b), 1, 0)", 2, "Select"),
        (f"{ADD}; replace = a @NoContraction", 2, "only an instruction"),
        (f"{ADD}; replace = same(a)", 2, "IAdd takes 2 operands"),
        (f"{ADD}; replace = pair(a, b)", 2, "a pair can only be"),
        (f"{ADD}; let c = IAddCarry(a, b); replace = a", 2, "gives a struct"),
        (f"{ADD}; replace = splat(a)", 2, "splat takes a scalar, not int8x2"),
        (f"{ADD}; where = lanes > 1; replace = splat(CompositeExtract(a, 2))", 3, "no component 2"),
        (f"{ADD}; replace = if(kernel, a, IEqual(a, b))", 2, "int8 or bool"),
        (f"{ADD}; replace = if(kernel, a, 0.5)", 2, "the number cannot be int8"),
        (f"{ADD}; where = a; replace = a", 2, "expected a number"),
        (f"{ADD}; where = bits == 24; replace = a", 1, "never met"),
        (f"{ADD}; let n = Not(a); where = constant(n); replace = a", 3, "only a name from the pattern"),
        (f"{ADD}; store a = b; replace = a", 2, "needs a pointer"),
        (f"{ADD}; when = bits > 8; replace = a", 2, "'when' needs a bool"),
        (f"{ADD}; when = a; replace = a", 2, "'when' needs a bool, not int8"),
        (f"{ADD}; when = IEqual(a, b); when = IEqual(a, 1); replace = a", 3, "only one 'when'"),
        (f"{ADD}; when = IEqual(a, b); replace each = a", 2, "'when' cannot go with 'each'"),
        ("match = IAddCarry(a: int, b); replace each = pair(a, b)", 2, "'each' needs"),
        (f"{ADD}; for n = 1 | 2; replace = n", 2, "'for' must come before"),
        (f"{ADD}; replace = a; for n = 1 | 2", 3, "'for' must come before"),
        (f"for n, m = 1, 2 | 3; {ADD}; replace = n", 1, "one value for each name"),
        (f"for n = 1, 2; {ADD}; replace = n", 1, "one value for each name"),
        (f"for n = 1 2; {ADD}; replace = n", 1, "expected the end of the line"),
        (f"for n, n = 1, 2; {ADD}; replace = n", 1, "already defined"),
        (f"for bits = 1; {ADD}; replace = a", 1, "cannot be the name"),
        (f"for n = 1 | 2; {ADD}; let n = a; replace = n", 3, "already defined"),
        (f"for op = Not | Nod | Nob; {ADD}; replace = op(a)", 3, "unknown instruction 'Nod'"),
        (f"for op = Not | FNegate | GLSL.FAbs; {ADD}; replace = op(a)", 3, "operand 1 of FNegate"),
        (f"for n = 1 | 2; {ADD}; where = n > 2; replace = a", 2, "never met"),
        (f"for n = 1 | 2; {ADD}; replace = n; {ADD}; replace = n", 5, "unknown name 'n'"),
    ],
)
def test_an_error_names_its_line_and_cause(text, line, message):
    (error,) = check(text.replace(";", "\n"))
    assert error.startswith(f"{line}: ") and message in error


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_bad_rule_is_reported_once(line_end):
    lines = [
        "\ufeffmatch = Nothing(a)",
        "replace = a",
        "",
        ADD,
        "let n = c",
        "replace = n",
        ADD,
        "replace = Not(",
        "d)",
    ]
    assert [error.split(":")[0] for error in check(line_end.join(lines))] == ["1", "5", "9"]


def test_every_badly_typed_rule_is_reported():
    assert [error.split(":")[0] for error in check(f"{ADD}\nreplace = FNegate(a)\n" * 2)] == ["2", "4"]


def test_a_file_in_utf16_gets_a_message_that_says_so():
    (error,) = check(f"{ADD}\nreplace = a\n".encode("utf-16"))
    assert "UTF-16" in error


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda n: f"{ADD}\nreplace = {'Not(' * n}a{')' * n}", 32),
        (lambda n: f"match = {'Not(' * n}a: int{')' * n}\nreplace = a", 32),
        (lambda n: f"{ADD}\nreplace = {'(' * n}a{')' * n}", 32),
        (lambda n: f"{ADD}\nreplace = 1{' + 1' * n}", 32),
        (lambda n: f"{ADD}\nreplace = {'-' * n}1", 32),
        (lambda n: f"match = {'|'.join(['Not'] * n)}(a: int)\nreplace = a", 32),
        (lambda n: ADD + "".join(f"\nlet n{i} = {i}" for i in range(n - 2)) + "\nreplace = a", 64),
        (lambda n: f"for n = {'|'.join(['1'] * n)}\n{ADD}\nreplace = n", 256),
        (lambda n: f"for {','.join(f'n{i}' for i in range(n))} = {','.join('1' * n)}\n{ADD}\nreplace = a", 8),
    ],
    ids=["expression", "pattern", "brackets", "sum", "signs", "alternatives", "names", "repeats", "repeated names"],
)
def test_a_limit_is_where_the_manual_puts_it(make, limit):
    assert check(make(limit)) == []
    for size in (limit + 1, 100_000):
        (error,) = check(make(size))
        assert f"limit of {limit}" in error


def test_a_file_may_have_4_mib():
    text = f"{ADD}\nreplace = a\n#".ljust(4 << 20)
    assert check(text) == []
    (error,) = check(text + " ")
    assert "4 MiB" in error


def test_the_checker_gives_up_on_too_many_combinations():
    operands = ", ".join(f"n{i}: int" for i in range(16))
    (error,) = check(f"match = OpenCL.printf({operands})\nreplace = 1")
    assert "limit of 200000 combinations" in error


@pytest.mark.parametrize("replacement", ["Not(", "FNegate(a)"], ids=["syntax", "type"])
def test_a_bad_rule_changes_no_module(config_folder, replacement):
    (config_folder / "mine.rule").write_text(f"{ADD}\nreplace = {replacement}")
    module = make_module("uint uint", "%r = OpIAdd %uint %a %b")
    path = scratch_file(module)
    done = spvmend("rewrite", path, "-o", path, "--patch", "mine", check=False)
    assert path.read_bytes() == module
    assert "mine.rule:2: " in done.stderr or "the rule at line 1" in done.stderr
