"""Integer operations on a running value x and an operand v: their OpenCL C, and their right results.

In the code, T is the type and U its unsigned twin. W cuts a result to T, so that nothing overflows.
"""

import numpy as np


def bits(x):
    return 8 * x.itemsize


def unsigned(x):
    return x.view(f"u{x.itemsize}")


def mul_hi(x, v):
    if bits(x) < 64:
        wide = x.dtype.kind + "8"
        return (x.astype(wide) * v.astype(wide) >> bits(x)).astype(x.dtype)
    (a, b), (c, d) = (divmod(unsigned(each), np.uint64(2**32)) for each in (x, v))
    middle = a * d + (b * d >> 32)
    high = (a * c + (middle >> 32) + ((middle & 0xFFFFFFFF) + b * c >> 32)).view(x.dtype)
    return high - (x < 0) * v - (v < 0) * x


def saturated(result, too_high, too_low):
    limits = np.iinfo(result.dtype)
    return np.where(too_high, result.dtype.type(limits.max), np.where(too_low, result.dtype.type(limits.min), result))


def add_sat(x, v):
    return saturated(x + v, (v > 0) & (x + v < x), (v < 0) & (x + v > x))


def sub_sat(x, v):
    return saturated(x - v, (v < 0) & (x - v < x), (v > 0) & (x - v > x))


def count(v):
    return v & (bits(v) - 1)


def rotate(x, v):
    return (unsigned(x) << unsigned(count(v)) | unsigned(x) >> unsigned(count(-v))).view(x.dtype)


def popcount(x):
    return np.unpackbits(x.view("u1")).reshape(len(x), -1).sum(axis=1)


def clz(x):
    spread = unsigned(x).copy()
    for shift in (1, 2, 4, 8, 16, 32)[: bits(x).bit_length() - 1]:
        spread |= spread >> shift
    return popcount(~spread)


def quotient(x, divisor):
    return (x - np.fmod(x, divisor)) // divisor


OPERATIONS = {
    "W(u(x) + u(v))": np.add,
    "W(u(x) - u(v))": np.subtract,
    "W(u(v) - u(x))": lambda x, v: v - x,
    "W(u(x) * u(v))": np.multiply,
    "W(-u(x))": lambda x, v: -x,
    "W(~u(x))": lambda x, v: ~x,
    "W(abs(x))": lambda x, v: abs(x),
    "x & v": np.bitwise_and,
    "x | v": np.bitwise_or,
    "x ^ v": np.bitwise_xor,
    "W(u(x) << u((T)(v & (T)(BITS - 1))))": lambda x, v: x << count(v),
    "x >> (v & (T)(BITS - 1))": lambda x, v: x >> count(v),
    "min(x, v)": np.minimum,
    "min(v, x)": np.minimum,
    "max(x, v)": np.maximum,
    "max(v, x)": np.maximum,
    "v > x ? v : x": np.maximum,
    "mul_hi(x, v)": mul_hi,
    "add_sat(x, v)": add_sat,
    "sub_sat(x, v)": sub_sat,
    "sub_sat(v, x)": lambda x, v: sub_sat(v, x),
    "hadd(x, v)": lambda x, v: (x >> 1) + (v >> 1) + (x & v & 1),
    "W(abs_diff(x, v))": lambda x, v: np.maximum(x, v) - np.minimum(x, v),
    "x < v ? (T)1 : (T)0": np.less,
    "x == v ? (T)1 : (T)0": np.equal,
    "rotate(x, v)": rotate,
    "clz(x)": lambda x, v: clz(x),
    "popcount(x)": lambda x, v: popcount(x),
}

# Other ways to write what the known faults start from,
SOURCES = {
    "W(-u(x))": lambda x, v: -x,
    "W(~u(x) + (U)1)": lambda x, v: -x,
    "W(u(x) * (U)-1)": lambda x, v: -x,
    "W(u(v) - u(x) - u(v))": lambda x, v: -x,
    "TO(T, -TO(ULONG, x))": lambda x, v: -x,
    "TO(T, mul24(TO(INT, TO(SHORT, x)), (INT)-1))": lambda x, v: -x.astype("i2").astype("i4"),
    "TO(T, mad24(TO(INT, TO(SHORT, x)), (INT)-1, (INT)0))": lambda x, v: -x.astype("i2").astype("i4"),
    "TO(T, TO(SHORT, -TO(UINT, x)))": lambda x, v: -x.astype("i2"),
    "TO(T, TO(SHORT, abs(TO(SHORT, x))))": lambda x, v: abs(x.astype("i2")),
    "x < (T)0 ? W(-u(x)) : x": lambda x, v: abs(x),
    "max(x, W(-u(x)))": lambda x, v: np.maximum(x, -x),
    "W(abs_diff(x, (T)0))": lambda x, v: abs(x),
    "W(-abs(x))": lambda x, v: -abs(x),
    "TO(T, mul_hi(TO(UINT, x), TO(UINT, v)))": lambda x, v: mul_hi(x.astype("u4"), v.astype("u4")),
    "TO(T, mul_hi(TO(INT, x), TO(INT, v)))": lambda x, v: mul_hi(x.astype("i4"), v.astype("i4")),
    "TO(T, TO(ULONG, TO(UINT, x)) * TO(ULONG, TO(UINT, v)) >> 32)": lambda x, v: mul_hi(x.astype("u4"), v.astype("u4")),
    "TO(T, TO(ULONG, TO(UINT, x)) * TO(ULONG, TO(UINT, v)))": lambda x, v: x.astype("u4").astype("u8") * v.astype("u4"),
    "mad_hi(x, v, (T)0)": mul_hi,
    "x / (T)3": lambda x, v: quotient(x, 3),
}

# and what they end in.
USES = {
    "x": lambda x, v: x,
    "max(v, x)": np.maximum,
    "max(x, v)": np.maximum,
    "min(v, x)": np.minimum,
    "x < v ? x : v": np.minimum,
    "max(x, (T)0)": lambda x, v: np.maximum(x, 0),
    "clamp(x, min(v, (T)5), (T)5)": lambda x, v: np.clip(x, np.minimum(v, 5), 5),
    "TO(T, max(TO(INT, v), TO(INT, x)))": lambda x, v: np.maximum(x.astype("i4"), v.astype("i4")),
    "x < v ? (T)1 : (T)0": np.less,
    "x >> 3": lambda x, v: x >> 3,
    "x / (T)7": lambda x, v: quotient(x, 7),
    "mul_hi(x, v)": mul_hi,
    "sub_sat(x, v)": sub_sat,
    "W(u(x) - u(v))": np.subtract,
    "TO(T, TO(ULONG, x) - TO(ULONG, v) >> 32)": lambda x, v: x.astype("u8") - v.astype("u8") >> 32,
    "TO(T, TO(FLOAT, TO(SHORT, x)) < 0) & (T)1": lambda x, v: x.astype("i2") < 0,
}

# A compiler folds these by what it believes of x.
WITH_CONSTANTS = {
    "x < (T)0 ? v : x": lambda x, v: np.where(x < 0, v, x),
    "x >= (T)0 ? v : x": lambda x, v: np.where(x >= 0, v, x),
    "x > (T)0 ? v : x": lambda x, v: np.where(x > 0, v, x),
    "x == (T)0 ? v : x": lambda x, v: np.where(x == 0, v, x),
    "x < (T)13 ? v : x": lambda x, v: np.where(x < 13, v, x),
    "u(x) >> (BITS - 1) ? v : x": lambda x, v: np.where(x >> bits(x) - 1, v, x),
    "x >> (BITS - 1)": lambda x, v: x >> bits(x) - 1,
    "max(x, (T)0)": lambda x, v: np.maximum(x, 0),
    "min(x, (T)1)": lambda x, v: np.minimum(x, 1),
    "x / (T)4": lambda x, v: quotient(x, 4),
    "x % (T)7": lambda x, v: np.fmod(x, 7),
    "add_sat(x, (T)1)": lambda x, v: add_sat(x, np.ones_like(x)),
    "sub_sat((T)0, x)": lambda x, v: sub_sat(np.zeros_like(x), x),
    "TO(T, TO(ULONG, x) >> 31)": lambda x, v: x.astype("u8") >> 31,
    "TO(T, convert_char_sat(x))": lambda x, v: np.clip(x, -128 * (x.dtype.kind == "i"), 127),
    "TO(T, convert_uint_sat(x))": lambda x, v: np.minimum(np.maximum(x, 0).astype("u8"), 2**32 - 1),
    "x / (T)(v & 63 | 2)": lambda x, v: quotient(x, v & 63 | 2),
    "TO(T, TO(FLOAT, u(x)) > 5)": lambda x, v: unsigned(x) > 5,
    "TO(T, TO(FLOAT, x) < 0)": lambda x, v: x < 0,
}
