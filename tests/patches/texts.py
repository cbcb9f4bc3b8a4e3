"""What each patch makes of its probes, and of near misses, as text. Needs no driver.

A patch's inputs are the probes of its quirks, and any texts/PATCH.*.spvasm, .cl or .ptx. Near misses are made by
changing an instruction that the patch rewrote into a similar one. texts/PATCH.misses may give better ones,
each a line of `old => new && old => new`.
"""

import difflib
import functools
import hashlib
import json
import re
from pathlib import Path

from harness import ROOT, run, scratch_file, spvmend

TEXTS = Path(__file__).parent / "texts"
GRAMMAR = Path("/usr/include/spirv/unified1")
GRAMMAR_OF_SET = {"OpenCL.std": "extinst.opencl.std.100", "GLSL.std.450": "extinst.glsl.std.450"}
NO_HOME = {"HOME": "", "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "", "SPVMEND_DB": ""}
SIBLINGS_TRIED, MISSES_KEPT, SOURCE_LINES_SHOWN, MODULE_LINES_SHOWN = 10, 3, 30, 60
UNCHANGED, WARNED = "unchanged", "warned of"
STEADY = "Without its marker, a second rewrite changes nothing."


@functools.cache
def listing():
    return json.loads(spvmend("list", "--json", env=NO_HOME).stdout)


def patch_names():
    files = [path for path in (ROOT / "patches").iterdir() if path.suffix in (".c", ".rule", ".cl", ".ptxrule")]
    return sorted({path.stem.replace("_", "-") for path in files})


def inputs_of(patch):
    quirks = [quirk for quirk in listing()["quirks"] if patch in quirk.get("patch", "").split()]
    probes = {
        path for quirk in quirks for name in quirk["probe"].split() for path in (ROOT / "probes").glob(f"{name}.*")
    }
    return sorted(probes) + sorted(path for path in TEXTS.glob(f"{patch}.*.*"))


def rewrite(patch, code, suffix):
    """What came out, and a word for what happened."""
    output = scratch_file(b"", suffix)
    done = spvmend("rewrite", scratch_file(code, suffix), "-o", output, "--patch", patch, env=NO_HOME, check=False)
    if done.returncode != 0:
        return code, "refused"
    result = output.read_bytes()
    return result, "changed too" if result != code else WARNED if "has no cure" in done.stderr else UNCHANGED


def written_misses(patch, text):
    path = TEXTS / f"{patch}.misses"
    for line in path.read_text().splitlines() if path.exists() else []:
        changes = [[side.strip() for side in change.split("=>")] for change in line.split("&&")]
        if all(old in text for old, _ in changes):
            yield changes


def edited(text, changes):
    return functools.reduce(lambda whole, change: whole.replace(*change), changes, text)


def describe_miss(result, changes):
    return ["", f"Near miss, {result}:", *(f"  {old} => {new}".rstrip() for old, new in changes)]


def whole_diff(before, after):
    lines = list(difflib.unified_diff(before, after, n=len(before), lineterm=""))
    return [line.rstrip() for line in lines[3:]]


def shortened(lines, shown):
    """Keeps so many added lines at each end."""
    added = [at for at, line in enumerate(lines) if line.startswith("+")][shown:-shown]
    if not added:
        return lines
    left_out = lines[added[0] : added[-1] + 1]
    digest = hashlib.sha256("\n".join(left_out).encode()).hexdigest()[:12]
    note = f"... {len(left_out)} more lines, whose SHA-256 starts {digest}"
    return [*lines[: added[0]], note, *lines[added[-1] + 1 :]]


class Module:
    """A SPIR-V input. Its ids keep their names in every listing, and new ones are numbered as they appear."""

    def __init__(self, text):
        self.version = "spv" + (re.findall(r"^; spirv = (\S+)", text, re.M) or ["1.0"])[0]
        lines = (" ".join(line.split(";")[0].split()) for line in text.splitlines())
        self.text = "\n".join(filter(None, lines))
        names = dict.fromkeys(re.findall(r"%\w+", self.text))
        self.names = {f"%{number}": name for number, name in enumerate(names, 1)}
        self.code = self.assemble(self.text)

    def assemble(self, text, *flags):
        output = scratch_file(b"")
        done = run("spirv-as", "--target-env", self.version, *flags, scratch_file(text), "-o", output, check=False)
        return output.read_bytes() if done.returncode == 0 else None

    def lines(self, code):
        names, known = dict(self.names), len(self.names)
        text = run("spirv-dis", "--no-header", "--no-indent", "--raw-id", scratch_file(code)).stdout
        text = re.sub(r"%\d+", lambda id: names.setdefault(id[0], f"%new{len(names) - known + 1}"), text)
        return [line for line in text.splitlines() if not line.startswith('OpSourceExtension "spvmend ')]


def is_valid(code):
    return code is not None and run("spirv-val", scratch_file(code), check=False).returncode == 0


def without_marker(code):
    """The marker is an OpSourceExtension, and so a word with its length and then a string."""
    start = code.index(b"spvmend ") - 4
    return code[:start] + code[start + 4 * int.from_bytes(code[start + 2 : start + 4], "little") :]


@functools.cache
def instructions(grammar):
    rows = json.loads((GRAMMAR / f"{grammar}.grammar.json").read_text())["instructions"]
    return {row["opname"]: (row.get("class"), [each["kind"] for each in row.get("operands", [])]) for row in rows}


def siblings(module, line):
    """The line with other instructions of its class that take the same operands, the most alike first."""
    words = line.split()
    at = 2 if words[1:2] == ["="] else 0
    table = instructions("spirv.core")
    if words[at] == "OpExtInst":
        at += 3
        table = instructions(GRAMMAR_OF_SET[re.findall(rf'{words[at - 1]} = OpExtInstImport "(.*)"', module.text)[0]])
    alike = [name for name, form in table.items() if form == table.get(words[at]) and name != words[at]]
    for name in difflib.get_close_matches(words[at], alike, SIBLINGS_TRIED, 0):
        yield " ".join([*words[:at], name, *words[at + 1 :]])


def made_misses(module, text, touched):
    """Changes all that the patch touched at once, as any one that stayed would be rewritten."""
    changes = []
    for line in touched:
        valid = (new for new in siblings(module, line) if is_valid(module.assemble(text.replace(line, new))))
        changes.append([(line, new) for _, new in zip(range(MISSES_KEPT), valid, strict=False)])
    for turn in range(MISSES_KEPT):
        chosen = [each[turn] for each in changes if turn < len(each)]
        if chosen:
            yield chosen
    yield [(line, re.sub(r"^(%\w+ =) \w+ (%\w+).*|.*", undefine, line, count=1)) for line in touched]


def undefine(instruction):
    return f"{instruction[1]} OpUndef {instruction[2]}" if instruction[1] else ""


def describe_module_miss(patch, module, text, changes):
    code = module.assemble(edited(text, changes))
    return describe_miss(rewrite(patch, code, ".spv")[1], changes) if code and changes else []


def describe_module(patch, text):
    module = Module(text)
    mended, outcome = rewrite(patch, module.code, ".spv")
    if mended == module.code:
        misses = written_misses(patch, module.text) if outcome == WARNED else []
        return [
            outcome,
            *(line for changes in misses for line in describe_module_miss(patch, module, module.text, changes)),
        ]
    assert is_valid(mended) or not is_valid(module.code), f"{patch} makes an invalid module"
    assert rewrite(patch, mended, ".spv")[0] == mended, f"a second rewrite with {patch} changes the module"
    if run("spirv-dis", scratch_file(module.code), check=False).returncode != 0:
        return [f"Too new to print. The result's SHA-256 starts {hashlib.sha256(mended).hexdigest()[:12]}."]
    diff = whole_diff(module.lines(module.code), module.lines(mended))
    stripped = without_marker(mended)
    is_steady = rewrite(patch, stripped, ".spv")[0] == stripped
    again = STEADY if is_steady else "Only its marker keeps a second rewrite from changing it again."
    lines = [*shortened(diff, MODULE_LINES_SHOWN), "", again]

    body = diff[next(at for at, line in enumerate(diff) if "= OpFunction " in line) :]
    touched, text = [line[1:] for line in body if line.startswith("-")], "\n".join(module.lines(module.code))
    for changes in list(written_misses(patch, text)) or made_misses(module, text, touched):
        lines += describe_module_miss(patch, module, text, changes)
    return lines


def source_diff(text, mended):
    common = r"(?s)\A/\* mended by spvmend.*?(?=^#pragma clang diagnostic push)|^SPVMEND_BUILT_IN [^\n]*\n"
    return shortened(
        whole_diff(text.splitlines(), re.sub(common, "", mended.decode(), flags=re.M).splitlines()), SOURCE_LINES_SHOWN
    )


def describe_source(patch, text):
    text = re.sub(r"\A(//.*\n)*", "", text)
    mended, outcome = rewrite(patch, text.encode(), ".cl")
    lines = [outcome] if mended == text.encode() else source_diff(text, mended)
    if outcome == UNCHANGED:
        return lines
    calls = dict.fromkeys(re.findall(r"\b(?!(?:k|if|for|while|switch|return|sizeof)\b)[a-z]\w*(?=\()", text))
    for changes in list(written_misses(patch, text)) or [[(f"{name}(", f"my_{name}(") for name in calls]]:
        lines += describe_miss(rewrite(patch, edited(text, changes).encode(), ".cl")[1], changes)
    return lines


def describe_ptx(patch, text):
    lines = whole_diff(text.splitlines(), rewrite(patch, text.encode(), ".ptx")[0].decode().splitlines())
    for changes in written_misses(patch, text):
        lines += describe_miss(rewrite(patch, edited(text, changes).encode(), ".ptx")[1], changes)
    return lines


DESCRIBERS = {".cl": ("source", describe_source), ".spvasm": ("spirv", describe_module), ".ptx": ("ptx", describe_ptx)}


def text_of(patch):
    (routes,) = [each["routes"] for each in listing()["patches"] if each["name"] == patch]
    lines = ["Made by tests/patches/renew."]
    for path in inputs_of(patch):
        route, describe = DESCRIBERS[path.suffix]
        if route in routes:
            lines += ["", f"== {path.relative_to(ROOT)}", *describe(patch, path.read_text())]
    return "\n".join(lines) + "\n"
