"""Expressions on 8- and 16-bit integers, for compilers that keep them in 32-bit registers."""

import numpy as np
from shader_sweep import apply, call, integer_edges, operands

NARROW = ["i1", "u1", "i2", "u2"]


def rotations(a, b):
    """The spellings that a compiler may take for a rotation or a byte swap."""
    half, count = a.bits // 2, b & a.bits - 1
    return [
        *(a << n | a >> a.bits - n for n in (1, 3, half, a.bits - 1)),
        a >> half | a << half,
        (a << half) + (a >> half),
        a << half ^ a >> half,
        (a & (1 << half) - 1) << half | a >> half & (1 << half) - 1,
        a * (1 << half) | a >> half,
        a << half | a / (1 << half),
        a * (1 << half) + a / (1 << half),
        a << half | b >> half,
        a << count | a >> (-count & a.bits - 1),
    ]


def narrow_arithmetic(a, b):
    """Whatever could leave bits above the width in a 32-bit register."""
    count = b & a.bits - 1
    terms = [a, -a, ~a, a + b, a - b, a * b, a + 1, a.number(0) - a, a * -1, ~a + 1, a / -1, -a - b, -(a * b), a ^ b]
    terms += [~(a - 1), b - (a + b), (a ^ -1) - -1, a - (a << 1)]
    terms += [a << 3, a << count, a >> 3, a >> count, a / b, call("min", np.minimum, -a, b)]
    terms.append(call("clamp", np.clip, a, 3, 100))
    if a.dtype.kind == "i":
        magnitude = call("abs", np.abs, a)
        terms += [magnitude, -magnitude, call("abs", np.abs, a - b), call("sign", np.sign, a)]
        terms.append(call("clamp", np.clip, a, -5, 100))
    return terms


def promoted(a, b):
    """What C and HLSL compilers write: wide arithmetic, which a driver may narrow again."""
    half, low = a.bits // 2, (1 << a.bits // 2) - 1
    terms = []
    for wide in ("i4", "u4", "i8"):
        x, y = a.to(wide).named("x"), b.to(wide).named("y")
        swapped, spare = (x & low) << half | x >> half & low, x.bits - a.bits
        terms += [each.to(a.dtype) for each in (-x, ~x + 1, -(x * y), x << half | x >> half, swapped)]
        terms += [swapped, -x << spare >> spare, -x & (1 << a.bits) - 1]
        if x.dtype.kind == "i":
            terms.append(call("abs", np.abs, x).to(a.dtype))
    if a.lanes == 1 and a.dtype.kind == "i":
        terms.append(apply(f"unpack{a.bits}({{}}).x", lambda x: x.astype(a.dtype), -a.to("i4")))
    return terms


def small_fields(a, b):
    """The fix leaves these alone, whatever they are cut from and whatever is done with them."""
    terms = []
    for wide in ("i4", "u4"):
        x, y = a.to(wide).named("x"), b.to(wide).named("y")
        terms += [(each & 127).to(a.dtype) for each in (x, -x, x << 8 | x >> 8)]
        field, negated = ((each & 63).to(a.dtype) for each in (x * y, -x))
        terms += [field - 64, field + 64, ~(field - 1), ~(field - 64), -(field - 64), negated - 8, negated + 0]
    return terms


def narrow_operands(dtype, lanes, stored_as=None):
    """Two operands, loaded with their own type or cut from a wider one."""
    edges = integer_edges(dtype)
    if not stored_as:
        return operands(lanes, a=edges, b=edges)
    wide = edges.astype(stored_as) ^ np.arange(len(edges), dtype=stored_as) << 8 * edges.itemsize
    return [term.to(dtype).named(f"cut_{term.glsl}") for term in operands(lanes, a=wide, b=wide)]


def narrow_values(a, b):
    return [*rotations(a, b), *narrow_arithmetic(a, b), *promoted(a, b), *small_fields(a, b)]
