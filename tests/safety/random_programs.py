"""Seeded random programs in OpenCL C and GLSL, with the results that the specifications ask for.

A program is a row of expression trees, one for each operation. No tree has undefined behaviour. Values are numpy
arrays of Python numbers, with a row for each work-item and a column for each component.
"""

import math
import random
from dataclasses import dataclass, field, replace

import numpy as np

ITEMS = 8
INPUTS = 32
ID = np.arange(ITEMS).reshape(-1, 1)
EDGES = [0, 1, 2**7, 2**8 - 1, 2**15, 2**16 - 1, 2**24 + 1, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1]


@dataclass(frozen=True)
class Type:
    kind: str  # i, u or f
    bits: int
    lanes: int = 1

    def name(self, language):
        if language == "cl":
            integers = {8: "char", 16: "short", 32: "int", 64: "long"}
            scalar = {32: "float", 64: "double"}[self.bits] if self.kind == "f" else integers[self.bits]
            return "u" * (self.kind == "u") + scalar + str(self.lanes) * (self.lanes > 1)
        if self.lanes > 1:
            return f"{self.kind}{self.bits}vec{self.lanes}"
        return {"i": "int", "u": "uint", "f": "float"}[self.kind] + f"{self.bits}_t"

    @property
    def low(self):
        return -(1 << self.bits - 1) * (self.kind == "i")

    def wrap(self, values):
        if self.kind == "f":
            return values.astype(f"f{self.bits // 8}").astype(float).astype(object)
        return (each(int)(values) - self.low) % (1 << self.bits) + self.low

    def saturate(self, values):
        return clamp(values, self.low, self.low + (1 << self.bits) - 1)


def each(function, arguments=1):
    return np.frompyfunc(function, arguments, 1)


def clamp(x, low, high):
    return np.minimum(np.maximum(x, low), high)


def divide(a, b):
    return abs(a) // abs(b) * np.where((a < 0) == (b < 0), 1, -1)


def even(b):
    """Neither 0 nor -1."""
    return (b | 2) & ~1


def to_float(t, a):
    """Rounds once, where going through a double would round twice."""
    return each(lambda x: float(np.longdouble(x).astype(f"f{t.bits // 8}")))(a)


def pack(a, scale):
    return (each(round)(a * scale) % 256 << np.arange(0, 32, 8).astype(object)).sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Operation:
    """In a template, a, b and c are operands and T is the result's type. It is a statement if it sets r."""

    types: str  # of the result: a kind with or without a width, and "x1" for scalars or "x2" for pairs
    function: object
    cl: str = ""
    glsl: str = ""
    operands: str = ""  # the same, where they differ from the result
    is_root: bool = False  # it has barriers, and other values need not live across them


def both(types, function, template, **options):
    return Operation(types, function, template, template, **options)


def collective(function, template):
    barriers = {"cl": "barrier(CLK_LOCAL_MEM_FENCE);", "glsl": "barrier();"}
    templates = {language: template.replace("|", barrier) for language, barrier in barriers.items()}
    return Operation("u32 x1", function, **templates, is_root=True)


# OpenCL C leaves signed overflow undefined, but computes narrow scalars as int.
OPERATIONS = [
    Operation("i u f", lambda t, a, b: a + b, glsl="{a} + {b}"),
    Operation("i8 i16 u f", lambda t, a, b: a + b, cl="{a} + {b}"),
    both("i8 i16 u", lambda t, a, b: a - b, "{a} - {b}"),
    both("i8 u8 u32 u64", lambda t, a, b: a * b, "{a} * {b}"),
    both("i8 i16", lambda t, a: -a, "-{a}"),
    both("f", lambda t, a: -a, "-{a}"),
    both("i u", lambda t, a, b: a ^ ~b, "{a} ^ ~{b}"),
    both("i u", lambda t, a: a >> 5, "{a} >> 5"),
    both("u", lambda t, a: a << 3, "{a} << 3"),
    both("u64 x1", lambda t, a, b: a << (b & 63), "{a} << ({b} & 63)"),
    both("i u", lambda t, a, b: divide(a, even(b)), "{a} / (({b} | {K}(2)) & ~{K}(1))"),
    Operation("i", lambda t, a, b: a - divide(a, even(b)) * even(b), cl="{a} % (({b} | {K}(2)) & ~{K}(1))"),
    Operation("i", lambda t, a, b: (a & 127) % (b & 30 | 1), glsl="({a} & {K}(127)) % ({b} & {K}(30) | {K}(1))"),
    both("i u f", lambda t, a, b: np.minimum(a, b), "min({a}, {b})"),
    both("i f", lambda t, a, b: np.maximum(a, b), "max({a}, {b})"),
    both("i8 i16", lambda t, a: clamp(a, -9, 77), "clamp({a}, {K}(-9), {K}(77))"),
    both("i u f", lambda t, a, b, c: clamp(a, np.minimum(b, c), c), "clamp({a}, min({b}, {c}), {c})"),
    Operation("f16", lambda t, a: clamp(a, 0, 1), glsl="clamp({a}, {K}(0), {K}(1))"),
    Operation("f", lambda t, a: abs(a), "fabs({a})", "abs({a})"),
    Operation("i", lambda t, a: abs(a), glsl="abs({a})"),
    Operation("i", lambda t, a: np.sign(a), glsl="sign({a})"),
    Operation("f32", lambda t, a: a * 2.0 ** (ID - 3), "ldexp({a}, id - 3)", "ldexp({a}, {I}(id - 3))"),
    Operation("f x1", lambda t, a: np.where(a < 2, 0, -1), cl="{a} < 2 ? 0 : -1"),
    both("i u f x1", lambda t, a, b, c: np.where(a < b, c, a), "{a} < {b} ? {c} : {a}"),
    both("i u f", lambda t, a, b: np.where(ID > 4, a, b), "id > 4 ? {a} : {b}"),
    Operation("i", lambda t, a, b: np.where(a >= b, b, ~a), "{a} >= {b} ? {b} : ~{a}"),
    Operation("i", lambda t, a, b: np.where(a >= b, b, ~a), glsl="mix(~{a}, {b}, {at_least}({a}, {b}))"),
    both("i u", lambda t, a: a, "{a}", operands="i u"),
    both("f32 f64", to_float, "{a}", operands="i"),
    both("f32 f64", to_float, "{a}", operands="u"),
    both("i", lambda t, a: clamp(a, -99, 99), "clamp({a}, {A}(-99), {A}(99))", operands="f32 f64"),
    Operation("i u", lambda t, a: t.saturate(each(int)(a * 8)), cl="convert_{T}_sat({a} * 8)", operands="f"),
    Operation("u32", lambda t, a, b: abs(a - b), cl="abs_diff({a}, {b})", operands="i32"),
    Operation("u8", lambda t, a, b: abs(a - b), cl="abs_diff({a}, {b})", operands="i8 u8"),
    Operation("i32 i64 u", lambda t, a, b, c: t.saturate(a * b + c), cl="mad_sat({a}, {b}, {c})"),
    Operation("i u", lambda t, a, b: a * b >> t.bits, cl="mul_hi({a}, {b})"),
    Operation(
        "i32",
        lambda t, a: each(math.sin)(clamp(a, -99, 99)) * 63.7,
        cl="sin(clamp({a}, -99.f, 99.f)) * 63.7f",
        operands="f32",
    ),
    Operation("u32", lambda t, a, b: a + b >> 32, glsl="uaddCarry({a}, {b}, {r});"),
    Operation("u32", lambda t, a, b: np.where(a < b, 1, 0), glsl="usubBorrow({a}, {b}, {r});"),
    Operation("u32", lambda t, a, b: a * b >> 32, glsl="{T} low; umulExtended({a}, {b}, {r}, low);"),
    Operation("i32", lambda t, a, b: a * b >> 32, glsl="{T} low; imulExtended({a}, {b}, {r}, low);"),
    Operation("f32 x2", lambda t, a: a, glsl="unpackHalf2x16(packHalf2x16({a}))", operands="f16"),
    Operation(
        "u32 x1",
        lambda t, a: pack(np.hstack([a >> 8, a & 255, a & 0, a & 1]) / 255, 255),
        glsl="packUnorm4x8(unpackUnorm4x8(uint({a})).yxzw * vec4(1, 1, 0, 0) + vec4(0, 0, 0, {a} & 1) / 255)",
        operands="u16",
    ),
    both(
        "i u",
        lambda t, a, b: np.where(ID % 2, a ^ b, a),
        "{r} = {a}; for (int n = 0; n < id; n++) {r} ^= {b};",
    ),
    both(
        "i u f",
        lambda t, a, b, c: np.where(ID % 4 == 1, a, np.where(ID > 5, b, c)),
        "{r} = {a}; switch (id) {{ case 1: case 5: break; case 6: case 7: {r} = {b}; break; default: {r} = {c}; }}",
    ),
    Operation("i32 u32 f32", lambda t, a: a[ID[:, 0] ^ 1], glsl="subgroupShuffleXor({a}, 1)"),
    Operation(
        "i32 u32 f32",
        lambda t, a, b: np.where(ID & 2, a[ID[:, 0] ^ 1], b),
        glsl="{r} = {b}; if ((id & 2) != 0) {r} = subgroupShuffleXor({a}, 1);",
    ),
    collective(lambda t, a: a[::-1], "cells[id] = {a}; | {r} = cells[7 - id]; |"),
    collective(lambda t, a: a * 0 + a.sum(), "cells[id] = 0; | ADD(cells[3], {a}); | {r} = cells[3]; |"),
]

FRAMES = {
    "cl": """#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ADD(cell, value) atomic_add(&cell, value)
kernel void k(global uint *b)
{
local uint cells[8];
int id = get_local_id(0);
%s
}
""",
    "glsl": """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_shuffle : require
#define ADD atomicAdd
#define at_least(a, b) (a >= b)
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint b[]; };
shared uint cells[8];
void main()
{
int id = int(gl_LocalInvocationID.x + gl_LocalInvocationID.y);
%s
}
""",
}


@dataclass
class Tree:
    text: str
    words: slice  # of the buffer
    is_float: bool
    right: np.ndarray

    def is_right(self, buffer):
        """Either zero will do for a float."""
        view = np.float32 if self.is_float else np.uint32
        return np.array_equal(buffer[self.words].view(view), self.right.view(view))


@dataclass
class Generator:
    language: str
    random: random.Random
    inputs: list
    lines: list = field(default_factory=list)

    def choose_type(self, choices, lanes=None):
        types = [Type(kind, bits) for kind in "iu" for bits in (8, 16, 32, 64)] + [Type("f", 32), Type("f", 64)]
        types += [Type("f", 16)] * (self.language == "glsl")
        types = [replace(each, lanes=count) for each in types for count in ([lanes] if lanes else [1, 2, 3, 4])]
        return self.random.choice([each for each in types if allows(choices, each)])

    def convert(self, to, text):
        return f"{'convert_' * (self.language == 'cl')}{to.name(self.language)}({text})"

    def constructor(self, of):
        return f"({of.name('cl')})" if self.language == "cl" else of.name("glsl")

    def word(self):
        start = self.random.randrange(INPUTS - ITEMS)
        return f"b[id + {start}]", np.array(self.inputs[start : start + ITEMS], object).reshape(-1, 1)

    def scalar(self, of):
        make, (text, values) = self.constructor(of), self.word()
        if self.random.random() < 0.15:
            values = values * 0 + self.random.choice(EDGES)
            text = f"{values[0, 0]}u"
        if of.kind == "f":
            return f"({make}({text} % 509u) - {make}(254)) / {make}(4)", (values % 509 - 254) / 4
        if of.bits == 64:
            high_text, high = self.word()
            wide = self.constructor(Type("u", 64))
            return f"{make}({wide}({high_text}) << 32 | {text})", of.wrap(high << 32 | values)
        return f"{make}({text})", of.wrap(values)

    def define(self, of, statement):
        name = f"v{len(self.lines)}"
        self.lines.append(f"{of.name(self.language)} {name}; {{ {statement.replace('RESULT', name)} }}")
        return name

    def value(self, of, depth):
        if depth == 0:
            texts, values = zip(*[self.scalar(replace(of, lanes=1)) for _ in range(of.lanes)], strict=True)
            return self.define(of, f"RESULT = {self.constructor(of)}({', '.join(texts)});"), np.hstack(values)
        choices = [each for each in OPERATIONS if getattr(each, self.language) and not each.is_root]
        return self.apply(self.random.choice([each for each in choices if allows(each.types, of)]), of, depth)

    def apply(self, operation, of, depth):
        operand = self.choose_type(operation.operands, of.lanes) if operation.operands else of
        count = operation.function.__code__.co_argcount - 1
        names, values = zip(*[self.value(operand, self.random.randrange(depth)) for _ in range(count)], strict=True)
        text = getattr(operation, self.language).format(
            **dict(zip("abc", names, strict=False)),
            r="RESULT",
            T=of.name(self.language),
            K=self.constructor(of),
            A=self.constructor(operand),
            I=self.constructor(Type("i", 32, of.lanes)),
            at_least="greaterThanEqual" if of.lanes > 1 else "at_least",
        )
        statement = text if "RESULT" in text else f"RESULT = {self.convert(of, text)};"
        return self.define(of, statement), of.wrap(np.array(operation.function(of, *values), object))

    def store(self, of, name, values, start):
        """Returns the words that should then be at `start`."""
        if of.kind == "f":
            bits = "as_uint" if self.language == "cl" else "floatBitsToUint"
            parts = [(f"{bits}({self.convert(Type('f', 32), '%s')})", values.astype(np.float32).view(np.uint32))]
        else:
            shifts = range(0, of.bits, 32)
            parts = [(self.convert(Type("u", 32), f"%s >> {shift}"), (values >> shift) % 2**32) for shift in shifts]
        words = []
        for lane in range(of.lanes):
            for text, part in parts:
                component = name + f".{'xyzw'[lane]}" * (of.lanes > 1)
                self.lines.append(f"b[id + {start + len(words)}] = {text % component};")
                words.extend(part[:, lane])
        return np.array(words, np.uint32)


def allows(choices, of):
    words = choices.split()
    has_lanes = f"x{of.lanes}" in words or not any(word.startswith("x") for word in words)
    return has_lanes and (of.kind in words or f"{of.kind}{of.bits}" in words)


@dataclass
class Program:
    source: str
    buffer: np.ndarray
    trees: list


def random_program(language, seed, operations=OPERATIONS, depths=(1, 2, 2, 3)):
    chance = random.Random(seed)
    inputs = [chance.choice(EDGES) if chance.random() < 0.4 else chance.getrandbits(32) for _ in range(INPUTS)]
    generator, trees, end = Generator(language, chance, inputs), [], INPUTS
    for operation in operations:
        if getattr(operation, language):
            first_line, of = len(generator.lines), generator.choose_type(operation.types)
            right = generator.store(of, *generator.apply(operation, of, depth=chance.choice(depths)), end)
            trees.append(
                Tree("\n".join(generator.lines[first_line:]), slice(end, end + len(right)), of.kind == "f", right)
            )
            end += len(right)
    source = FRAMES[language] % "\n".join(generator.lines)
    return Program(source, np.array(inputs + [0xDEADBEEF] * (end - INPUTS), np.uint32), trees)
