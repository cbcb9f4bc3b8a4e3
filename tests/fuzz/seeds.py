"""Inputs for the fuzzers to start from, made from the repository's own files."""

import ast
import re
from functools import cache

from harness import ROOT, assemble, compile_cl, compile_glsl
from random_programs import OPERATIONS, random_program


def files(*patterns):
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def examples(pattern):
    """The tests' strings and the docs' code blocks in which `pattern` is found."""
    trees = [ast.parse(path.read_text()) for path in files("tests/**/*.py")]
    texts = [node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    texts += [block for path in files("docs/*.md") for block in re.split(r"```\w*\n", path.read_text())[1::2]]
    return [text.encode(errors="replace") for text in texts if isinstance(text, str) and re.search(pattern, text)]


def text_seeds(target):
    patterns, example = {
        "database": (["quirks.db", "tests/**/*.db"], r"\[(quirk|database)"),
        "probes": (["probes/*"], r"(//|;) *(input|right) *="),
        "ptx": (["patches/*.ptxrule", "tests/fuzz/seeds/*.ptx"], r"replace *=.*\$"),
        "rules": (["patches/*.rule", "tests/**/*.rule"], r"match *="),
        "source": (["patches/*.cl", "probes/*.cl", "tests/fuzz/seeds/*.txt"], r"// uses|kernel void|#define"),
    }[target]
    whole = [path.read_bytes() for path in files(*patterns)]
    pieces = [piece for text in whole for piece in re.split(rb"\n(?=\[quirk|match)", text)]
    return whole + pieces + examples(example)


@cache
def module_seeds():
    probes = [path.read_text() for path in files("probes/*.spvasm")]
    modules = [assemble(text, "spv" + (re.findall(r"; spirv = (\S+)", text) or ["1.3"])[0]) for text in probes]
    modules += [compile_glsl(path.read_text(), target="vulkan1.2") for path in files("tests/fuzz/seeds/*.comp")]
    for path in files("tests/fuzz/seeds/*.cl"):
        modules.append(compile_cl(path.read_text(), producer="translator", optimize="-O2", std="CL2.0"))
        modules.append(compile_cl(path.read_text(), producer="translator", std="CL2.0"))
    for seed, start in enumerate(range(0, len(OPERATIONS), 6)):
        shader, kernel = (random_program(each, seed, OPERATIONS[start : start + 6], [1]) for each in ("glsl", "cl"))
        modules += [compile_glsl(shader.source), compile_cl(kernel.source, producer="translator")]
    return modules
