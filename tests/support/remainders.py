"""Signed remainders in a shader. Vulkan leaves those of negative operands undefined, so hunt does not judge them."""

import numpy as np
from harness import compile_glsl, run_kernel

PAIRS = [(-7, 3), (7, -3), (-7, -3), (7, 3), (-128, 127), (-6, 3), (127, -128), (-5, -1)]
SOURCES = ["loaded", "constant", "specialization"]


def with_srem(module):
    """GLSL has no spelling for OpSRem, so this puts it in the place of each OpSMod."""
    spec_constant_op, srem, smod = 52, 138, 139
    words, at = np.frombuffer(module, "u4").copy(), 5
    while at < len(words):
        opcode_at = at + 3 if words[at] & 0xFFFF == spec_constant_op else at
        if words[opcode_at] & 0xFFFF == smod:
            words[opcode_at] -= smod - srem
        at += int(words[at] >> 16)
    return words.tobytes()


def wrong_remainders(driver, source, opcode="SMod", **options):
    """The widths, vector sizes and operands whose remainder is wrong. `options` go to run_kernel."""
    cases = [
        (bits, lanes, *pair) for i, bits in enumerate((8, 16, 32, 64)) for lanes in (1, 2 + i % 3) for pair in PAIRS
    ]
    constants, statements = [], []
    for i, (bits, lanes, a, b) in enumerate(cases):
        scalar, vector = f"int{bits}_t", f"i{bits}vec{lanes}" if lanes > 1 else f"int{bits}_t"
        x, y = {"loaded": (f"w[{2 * i}]", b), "constant": (a, f"w[{2 * i + 1}]"), "specialization": (f"s{i}", b)}[
            source
        ]
        constants.append(f"layout(constant_id = {i}) const {scalar} s{i} = {scalar}({a});")
        statements.append(f"w[{2 * i}] = int(({vector}({x}) % {vector}({y})).{'xyzw'[lanes - 1]});")
    module = compile_glsl(
        f"""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Words {{ int w[]; }};
        {" ".join(constants)}
        void main() {{ {" ".join(statements)} }}""",
        target="vulkan1.2",
    )
    operands = np.array([case[2:] for case in cases], "i4")
    found = run_kernel(driver, with_srem(module) if opcode == "SRem" else module, operands, **options).values[::2]
    right = (np.fmod if opcode == "SRem" else np.mod)(*operands.T)
    return [case for case, is_wrong in zip(cases, found != right, strict=True) if is_wrong]
