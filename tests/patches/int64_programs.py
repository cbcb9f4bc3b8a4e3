"""Seeded random GLSL compute shaders that work on 64-bit integers."""

import random

import numpy as np

ITEMS = 32
INPUTS = 4
EDGES = [
    0,
    1,
    2,
    31,
    32,
    33,
    63,
    2**31 - 1,
    2**31,
    2**32 - 1,
    2**32,
    2**32 + 1,
    2**63 - 1,
    2**63,
    2**64 - 2**32,
    2**64 - 1,
]
HEADER = """#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_ARB_shader_ballot : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#define U uint64_t
#define S int64_t
"""

# Each {} is another expression. Every form is defined for all values.
FORMS = [
    *(f"({{}} {operator} {{}})" for operator in "&|^+-*"),
    *(f"U({{}} {operator} {{}})" for operator in ["==", "!=", "<", "<=", ">", ">="]),
    *(f"U(S({{}}) {operator} S({{}}))" for operator in ["<", "<=", ">", ">="]),
    "(~{})",
    "U(-S({}))",
    "({} << ({} & 63ul))",
    "({} >> (uint({}) & 63u))",
    "U(S({}) >> (int({}) & 63))",
    "U(uint({}) << ({} & 31ul))",
    "U(S(int({})))",
    "U(S(int16_t({})))",
    "U(uint8_t({}))",
    "packUint2x32(unpackUint2x32({}).yx)",
    "({} < {} ? {} : {})",
    "min({}, {})",
    "U(max(S({}), S({})))",
    "mix({}, {}, bool({} & 1ul))",
    "scramble({}, S({}))",
    "table[uint({}) & 3u]",
    "(u64vec3({}, {}, 5ul) * u64vec3(lanes.zyx) + lanes).y",
    "lanes[uint({}) % 3u]",
    "ballotARB(bool({} & 4ul))",
    "({} ^ gl_SubGroupLtMaskARB)",
]


def random_value(rng):
    return rng.choice([rng.choice(EDGES), rng.getrandbits(64), rng.getrandbits(rng.randint(1, 64))])


def expression(rng, depth):
    if depth == 0:
        return rng.choice(["a", "b", "c", "d", "kept.value", "carried"])
    form = rng.choice(FORMS)
    operands = [expression(rng, rng.randrange(depth)) for _ in range(form.count("{}"))]
    if len(operands) > 1 and rng.random() < 0.3:
        operands[rng.randrange(len(operands))] = f"{random_value(rng)}ul"
    return form.format(*operands)


def statement(rng):
    """Subgroup operations stay out of divergent control flow, where drivers may differ from run to run."""
    target = rng.choice(["a", "b", "c", "d", "kept.value", "carried", "table[uint(a) & 3u]", "lanes.z"])
    value = expression(rng, 3)
    update = rng.choice(
        [
            f"{target} = t;",
            f"{target} += t;",
            f"if (t > b) {target} ^= t; else {target} -= t >> 7;",
            f"for (U m = t & 0x8000000180000001ul; m != 0ul; m &= m - 1ul) {target} += m;",
            f"accumulate({target}, t);",
        ]
    )
    return f"t = {value}; {update}"


def program(seed, statements):
    """The shader and its buffer. Each invocation writes one result for each statement."""
    rng = random.Random(seed)
    body = "\n".join(f"    {statement(rng)} w[at + {INPUTS + i}] = t;" for i in range(statements))
    source = f"""{HEADER}
layout(local_size_x = {ITEMS}) in;
layout(binding = 0) buffer Data {{ U w[]; }};
struct Kept {{ uint tag; U value; }};
U carried = 0x123456789ul;
U scramble(U x, S y) {{ return x * 0x9e3779b97f4a7c15ul + U(y >> 3); }}
void accumulate(inout U sum, U x) {{ sum += x; }}
void main() {{
    uint at = gl_LocalInvocationIndex * {INPUTS + statements};
    U a = w[at], b = w[at + 1], c = w[at + 2], d = w[at + 3], t;
    U table[4] = U[](a, 7ul, c, d);
    u64vec3 lanes = u64vec3(b, c, d);
    Kept kept = Kept(1u, b);
{body}
}}
"""
    rows = [[random_value(rng) for _ in range(INPUTS)] + [0] * statements for _ in range(ITEMS)]
    return source, np.array(rows, np.uint64).ravel()
