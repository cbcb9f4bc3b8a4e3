"""The expressions that find the edge of each Vulkan fault."""

import numpy as np
from shader_sweep import apply, call, compare, integer_edges, operands, unsigned

SIGNED = ["i1", "i2", "i4", "i8"]
FLOATS = ["f2", "f4", "f8"]


def is_normal_or_zero(values):
    return np.isfinite(values) & ((values == 0) | (np.abs(values) > np.finfo(values.dtype).tiny))


def ldexp(x, exponent):
    """Results that overflow, or that a driver may flush to zero, are not fixed."""
    info = np.finfo(x.dtype)
    term = call("ldexp", np.ldexp, x, exponent)
    in_range = (exponent.values >= info.minexp) & (exponent.values <= info.maxexp)
    return term.only_where(in_range & is_normal_or_zero(term.values))


def ldexp_terms(dtype, lanes):
    info = np.finfo(dtype)
    top = info.maxexp
    exponents = [top, top - 1, 3, info.minexp, 0, -1, top // 2]
    significands = np.array([0.25, 0, -0.75, info.tiny, 1 - info.epsneg, 1.5, -info.max], dtype)
    x, e = operands(lanes, x=significands, e=np.array(exponents, "i4"))
    folded = (e & 0) + top
    return [ldexp(x, e), ldexp(x, folded), *(ldexp(x, e.number(each)) for each in exponents)]


def unpack_terms():
    halves = np.array([1, 2, -0.5, 65504, 0, 2**-14, np.inf], "f2").view("u2").astype("u4")
    low, high = operands(low=halves, high=halves)
    word = low | high << 16
    return [
        call("unpackHalf2x16", lambda u: u.view("f2").astype("f4"), word),
        call("unpackHalf2x16", lambda u: u.view("f2").astype("f4"), word & 0 | 0xC0003C00),
        call("unpackFloat2x16", lambda u: u.view("f2"), word),
        call("unpack16", lambda u: u.view("u2"), word),
        call("unpack8", lambda u: u.view("u1"), word),
        apply("packHalf2x16(unpackHalf2x16({}))", lambda u: u, word),
        apply("packUnorm2x16(unpackUnorm2x16({}))", lambda u: u, word),
        apply("packUnorm4x8(unpackUnorm4x8({}))", lambda u: u, word),
    ]


def each_integer(function):
    return np.vectorize(lambda value: function(int(value)), otypes=["i4"])


def users(value, other):
    """Instructions that show it when `value` has the wrong bits above its width."""
    as_unsigned, count = value.to(unsigned(value.dtype)), value.bits // 2
    return [
        value,
        value.to("i4"),
        value.to("i8"),
        value.to("f4").only_where(np.abs(value.values.astype("f8")) < 2**24),
        as_unsigned.to("u4"),
        value >> count,
        (value >> count).to("i4"),
        (as_unsigned >> 1).to("u4"),
        compare("==", value, -1),
        compare("==", value, other),
        compare("<", value, 0),
        compare(">", value, other),
        compare("<", as_unsigned, other.to(as_unsigned.dtype)),
        call("max", np.maximum, value, other).to("i4"),
        (value / 3).to("i4"),
        (value * other + 1).to("i4"),
    ]


def sign_terms(dtype, lanes):
    (a,) = operands(lanes, a=integer_edges(dtype))
    sign = call("sign", np.sign, a)
    terms = [*users(sign, a), compare("==", call("abs", np.abs, a), 7)]
    if a.bits == 32:
        terms.append(call("bitCount", each_integer(lambda n: n.bit_count()), sign.to("u4")))
        terms.append(call("findMSB", each_integer(lambda n: n.bit_length() - 1), sign.to("u4")))
    return terms


def remainder_terms(dtype, lanes, reference=np.mod):
    """OpSMod; with np.fmod as the reference, for a module in which OpSRem has taken its place."""
    edges = integer_edges(dtype)
    a, b = operands(lanes, a=edges, b=edges[edges != 0])
    lowest = np.iinfo(dtype).min
    pairs = [(a, b), (a.number(-7), b), *((a, a.number(n)) for n in (3, -3, 4, -4, -1, lowest))]
    remainders = [apply("({} % {})", reference, x, y).only_where((x % y).defined) for x, y in pairs]
    return [*remainders, a / b, a / -3]
