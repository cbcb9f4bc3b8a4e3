"""The patches for Vulkan faults that come from other projects' reports.

No driver here has most of these faults. So each patch must change the code that it is for, at every width and
vector size, leave its neighbours alone, and keep the driver's right answers.
"""

import itertools
import re
from dataclasses import dataclass

import numpy as np
import pytest
from harness import VULKAN_DRIVERS, assemble, compile_glsl, disassemble, rewrite, run_kernel, validate

on_each_driver = pytest.mark.parametrize("driver", VULKAN_DRIVERS, ids=str)
ITEMS = 32
HEADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_ballot : require
"""
FLOATS, SIGNED = ["f16", "f32", "f64"], ["i8", "i16", "i32", "i64"]
KINDS = {"f": "float", "i": "int", "u": "uint"}
SIZES, VECTORS = [1, 2, 3, 4], [2, 3, 4]


def type_name(scalar, lanes):
    return f"{scalar}vec{lanes}" if lanes > 1 else f"{KINDS[scalar[0]]}{scalar[1:]}_t"


# Results are written as bits, since a driver may skip a narrowing that is widened again.
TO_BITS = {"f16": "float16BitsToInt16", "f32": "floatBitsToInt", "f64": "doubleBitsToInt64"}


def result_scalar(scalar, expression):
    return expression[1:4] if expression.startswith("<") else scalar


@dataclass(frozen=True)
class Sweep:
    """Expressions on x, y and z of the type T, for each type. <f32> is a float type of T's size."""

    expressions: list
    scalars: list
    sizes: list

    def statements(self):
        return list(itertools.product(self.scalars, self.sizes, self.expressions))

    def source(self):
        """Each invocation reads 12 integers and 12 doubles, and has four integers for each result."""
        lines = []
        for index, (scalar, lanes, expression) in enumerate(self.statements()):
            kind, swizzle = ("reals" if scalar[0] == "f" else "wholes"), "xyzw"[:lanes]
            name = type_name(scalar, lanes)
            operands = ", ".join(f"{each} = {name}(row.{kind}[{i}].{swizzle})" for i, each in enumerate("xyz"))
            text = re.sub(r"\bT\b", name, expression)
            text = re.sub(r"<(\w+)>", lambda match, lanes=lanes: type_name(match[1], lanes), text)
            bits = f"{type_name('i64', lanes)}({TO_BITS.get(result_scalar(scalar, expression), '')}({text}))"
            lines.append(f"{{ {name} {operands}; rows[i].results[{index}].{swizzle} = {bits}; }}")
        return f"""{HEADER}layout(local_size_x = {ITEMS}) in;
            struct Input {{ i64vec4 wholes[3]; dvec4 reals[3]; }};
            struct Row {{ Input given; i64vec4 results[{len(lines)}]; }};
            layout(binding = 0) buffer Rows {{ Row rows[]; }};
            void main() {{ uint i = gl_LocalInvocationIndex; Input row = rows[i].given; {" ".join(lines)} }}"""

    def buffer(self):
        rng = np.random.default_rng(7)
        edges = [sign * 2**bits + step for bits in (0, 7, 15, 24, 31, 53) for sign in (1, -1) for step in (-1, 0, 1)]
        edges += [-(2**63), 2**63 - 1]
        wholes = np.where(
            rng.random((ITEMS, 12)) < 0.6,
            rng.choice(edges, (ITEMS, 12)),
            rng.integers(-(2**63), 2**63 - 1, (ITEMS, 12)),
        )
        reals = np.where(
            rng.random((ITEMS, 12)) < 0.2,
            rng.choice([0.0, -0.0, 1, -1, 100], (ITEMS, 12)),
            rng.normal(0, 1, (ITEMS, 12)),
        )
        results = np.zeros((ITEMS, 4 * len(self.statements())))
        return np.hstack([wholes.view("f8"), reals.astype("f2"), results]).ravel()

    def results(self, values):
        columns = values.view("i8").reshape(ITEMS, -1, 4)[:, 6:].swapaxes(0, 1)
        for (scalar, _, expression), column in zip(self.statements(), columns, strict=True):
            kind = result_scalar(scalar, expression)
            size = int(kind[1:]) // 8
            yield column.astype(f"i{size}").view(f"f{size}") if kind in TO_BITS else column


def with_nan_rules(module):
    """GLSL has no name for NMin, NMax and NClamp."""
    return assemble(re.sub(r" F(Min|Max|Clamp) ", r" N\1 ", disassemble(module)))


@dataclass(frozen=True)
class Case:
    patch: str
    sweep: Sweep
    near_miss: Sweep
    sign: str  # a pattern that the patch removes; or, after a "+", one that it adds once for each statement
    prepare: object = bytes

    def module(self, sweep):
        return self.prepare(compile_glsl(sweep.source()))


CLAMP, SATURATE = "clamp(x, min(y, z), max(y, z))", "clamp(x, T(0), T(1))"
SCALAR_CLAMP = (
    Sweep([CLAMP, "min(x, y)"], FLOATS, VECTORS),
    Sweep([CLAMP], FLOATS, [1]),
    r"OpExtInst %v\d\w+ %\w+ [FN](Min|Max|Clamp)",
)
HALF_SATURATE = (Sweep([SATURATE], ["f16"], VECTORS), Sweep([SATURATE], ["f32", "f64"], SIZES), "Clamp")
CASES = {
    "negate": Case(
        "negate-by-bits", Sweep(["-x"], FLOATS[:2], SIZES), Sweep(["-x"], ["f64", "i32"], SIZES), "OpFNegate"
    ),
    "abs": Case("abs-by-bits", Sweep(["abs(x)"], FLOATS[:2], SIZES), Sweep(["abs(x)"], ["f64", "i32"], SIZES), "FAbs"),
    "scalar-length": Case(
        "abs-by-bits",
        Sweep(["length(round(x))", "distance(round(x), round(y))"], FLOATS[:2], [1]),
        Sweep(["length(x)", "distance(x, y)"], FLOATS, VECTORS),
        "Length|Distance",
    ),
    "saturate": Case("split-half-saturate", *HALF_SATURATE),
    "nan-saturate": Case("split-half-saturate", *HALF_SATURATE, prepare=with_nan_rules),
    "broadcast": Case(
        "broadcast-half-as-word",
        Sweep(["subgroupBroadcast(x, 2u)", "subgroupBroadcastFirst(x)"], ["f16"], SIZES),
        Sweep(["subgroupBroadcast(x, 2u)"], ["f32", "i32"], SIZES),
        r"Broadcast\w* %(v\d)?half",
    ),
    "clamp": Case("scalar-clamp", *SCALAR_CLAMP),
    "nan-clamp": Case("scalar-clamp", *SCALAR_CLAMP, prepare=with_nan_rules),
    "pack": Case(
        "pack-4x8-by-arithmetic",
        Sweep(["<u32>(packUnorm4x8(x))", "<u32>(packSnorm4x8(x))"], ["f32"], [4]),
        Sweep(["<u32>(packUnorm2x16(x))"], ["f32"], [2]),
        "norm4x8",
    ),
    "unpack": Case(
        "pack-4x8-by-arithmetic",
        Sweep(
            ["T(round(unpackUnorm4x8(uint(x.x)) * 255000))", "T(round(unpackSnorm4x8(uint(x.x)) * 127000))"],
            ["i32"],
            [4],
        ),
        Sweep(["T(unpackSnorm2x16(x.x))"], ["u32"], [2]),
        "norm4x8",
    ),
    "unsigned": Case(
        "widen-unsigned-to-float",
        Sweep(["<f16>(x)", "<f32>(x)", "<f64>(x)"], ["u32"], SIZES),
        Sweep(["<f32>(x)"], ["i16", "i32", "u64"], SIZES),
        "+OpUConvert",
    ),
    "narrow-unsigned": Case(
        "widen-unsigned-to-float",
        Sweep(["<f16>(x)", "<f32>(x)", "<f64>(x)"], ["u8", "u16"], SIZES),
        Sweep(["<f32>(x)"], ["i8"], SIZES),
        "+OpUConvert",
    ),
    "narrow-clamp": Case(
        "widen-signed-clamp",
        Sweep([CLAMP], SIGNED[:2], SIZES),
        Sweep([CLAMP], ["u8", "u16", "i32", "i64"], SIZES),
        r"OpExtInst %(v\d)?u?(char|short) %\w+ SClamp",
    ),
    "min-max": Case(
        "compare-as-unsigned", Sweep([CLAMP], SIGNED, SIZES), Sweep([CLAMP], ["u32"], SIZES), "S(Min|Max|Clamp)"
    ),
    "compare": Case(
        "compare-as-unsigned",
        Sweep(
            [f"<f64>({name}(x, y))" for name in ("lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual")],
            SIGNED,
            VECTORS,
        ),
        Sweep(["<f64>(equal(x, y))"], SIGNED, VECTORS),
        "OpS(Less|Greater)",
    ),
    "compare-scalars": Case(
        "compare-as-unsigned",
        Sweep([f"<f64>(x {sign} y)" for sign in ("<", "<=", ">", ">=")], SIGNED, [1]),
        Sweep(["<f64>(x < y)"], ["u64", "f32"], [1]),
        "OpS(Less|Greater)",
    ),
    "int-to-float": Case(
        "keep-int-to-float",
        Sweep(["<f16>(x)", "<f32>(x)"], ["i32", "u32", "i64", "u64"], SIZES),
        Sweep(["<f32>(x)"], ["i8", "u16"], SIZES),
        r"+(%\w+) = OpFMul .*\n.*OpFMul %\w+ \1 ",
    ),
    "atan": Case(
        "atan2-of-zeros",
        Sweep(["atan(x + T(3), y)"], FLOATS[:2], SIZES),
        Sweep(["atan(x)"], FLOATS[:2], SIZES),
        "+OpSelect",
    ),
}


@on_each_driver
@pytest.mark.parametrize("name", CASES)
def test_right_results_stay_right(driver, name):
    case = CASES[name]
    module, buffer = case.module(case.sweep), case.sweep.buffer()
    mended = rewrite(module, case.patch)
    validate(mended, "--target-env", "vulkan1.1")
    bare = case.sweep.results(run_kernel(driver, module, buffer).values)
    found = case.sweep.results(run_kernel(driver, mended, buffer).values)
    for statement, right, mended_result in zip(case.sweep.statements(), bare, found, strict=True):
        assert right.any()
        np.testing.assert_array_equal(mended_result, right, str(statement))


@pytest.mark.parametrize("name", CASES)
def test_each_form_is_changed_and_its_neighbours_are_not(name):
    case = CASES[name]
    module, near_miss = case.module(case.sweep), case.module(case.near_miss)
    before, after = disassemble(module), disassemble(rewrite(module, case.patch))
    if case.sign.startswith("+"):
        added = len(re.findall(case.sign[1:], after)) - len(re.findall(case.sign[1:], before))
        assert added == len(case.sweep.statements())
    else:
        assert re.search(case.sign, before) and not re.search(case.sign, after)
    assert rewrite(near_miss, case.patch) == near_miss


def shader(body, element="float", layout=f"local_size_x = {ITEMS}"):
    return f"""{HEADER}layout({layout}) in;
        layout(binding = 0) buffer Data {{ {element} w[]; }};
        void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}"""


def run_patched(driver, source, buffer, patch, **options):
    module = source if isinstance(source, bytes) else compile_glsl(source)
    outcome = run_kernel(driver, module, buffer, mended=["--disable", "all", "--patch", patch], **options)
    assert outcome.patches == {patch}
    return outcome.values


@on_each_driver
def test_a_nan_saturates_to_zero(driver):
    body = "w[0] = packFloat2x16(clamp(unpackFloat2x16(w[0]), f16vec2(0), f16vec2(1)));"
    module = with_nan_rules(compile_glsl(shader(body, "uint", "local_size_x = 1")))
    assert list(run_patched(driver, module, np.array([np.nan, 2], "f2"), "split-half-saturate")) == [0, 1]


@on_each_driver
def test_unsigned_converts_exactly_without_int64(driver):
    body = "uint x = w[i]; w[i] = floatBitsToUint(float(x)); w[i + 32] = floatBitsToUint(float(float16_t(x)));"
    values = np.random.default_rng(1).integers(2**31, 2**32, 2 * ITEMS, "u4")
    values[:4] = [2**32 - 1, 2**31 + 129, 0, 2048]
    found = run_patched(driver, shader(body, "uint"), values, "widen-unsigned-to-float", without="int64").view("f4")
    np.testing.assert_array_equal(found[:ITEMS], values[:ITEMS].astype("f4"))
    assert list(found[ITEMS + 2 : ITEMS + 4]) == [0, 2048] and min(found[ITEMS + 4 :]) >= 65504


@on_each_driver
@pytest.mark.parametrize(
    ("integer", "real", "digits"),
    [("int", "float", 24), ("uint", "float", 24), ("int", "float16_t", 11), ("int64_t", "double", 53)],
)
def test_a_round_trip_through_a_float_rounds(driver, integer, real, digits):
    body = f"{real} between = {real}({integer}(w[0])); w[0] = int64_t({integer}(between));"
    source, buffer = shader(body, "int64_t", "local_size_x = 1"), np.array([2**digits + 1], "i8")
    assert list(run_patched(driver, source, buffer, "keep-int-to-float")) == [2**digits]


@on_each_driver
def test_atan_of_zeros(driver):
    source = shader(
        "w[0] = atan(w[0], w[1]); w[1].xy = vec2(atan(f16vec2(w[1].xy), f16vec2(w[1].xy)));", "vec4", "local_size_x = 1"
    )
    buffer = np.array([0, 0, 1, 0, 0, 0, 0, -1], "f4")
    np.testing.assert_allclose(
        run_patched(driver, source, buffer, "atan2-of-zeros")[:6], [0, 0, np.pi / 2, np.pi, 0, 0], atol=1e-5
    )


@on_each_driver
def test_sin_and_cos_are_precise(driver):
    body = """vec4 x = w[3 * i];
        w[3 * i + 1] = vec4(sin(x.x), sin(x.yzw));
        w[3 * i + 2] = cos(x);
        w[3 * i] = vec4(sin(f16vec2(x.xy)), cos(f16vec2(x.zw)));"""
    rng = np.random.default_rng(1)
    buffer = np.zeros((32 * ITEMS, 3, 4), "f4")
    buffer[:, 0] = rng.uniform(-1, 1, (32 * ITEMS, 4)) * 2.0 ** rng.integers(-8, 14, (32 * ITEMS, 4))
    buffer[::2] = buffer[::2].astype("f2")
    found = run_patched(driver, shader(body, "vec4"), buffer.ravel(), "precise-sin-cos", groups=32).reshape(
        buffer.shape
    )
    x, halves = buffer[:, 0].astype("f8"), buffer[::2, 0].astype("f8")
    np.testing.assert_allclose(found[:, 1:], np.stack([np.sin(x), np.cos(x)], 1), rtol=0, atol=2e-7)
    np.testing.assert_allclose(
        found[::2, 0], np.hstack([np.sin(halves[:, :2]), np.cos(halves[:, 2:])]), rtol=0, atol=5e-4
    )


@on_each_driver
def test_a_scalar_condition_becomes_a_vector(driver):
    selections = [
        f"{name} a{n} = {name}(w[1]), b{n} = {name}(w[2]); w[{3 + n}] = float((c ? a{n} : b{n}).y);"
        for n, name in enumerate(f"{scalar}vec{lanes}" for scalar in [*FLOATS, *SIGNED, "b"] for lanes in VECTORS)
    ]
    source = shader("bool c = w[0] > 0;" + "\n".join(selections), layout="local_size_x = 1")
    module = compile_glsl(source, target="vulkan1.2")
    text = disassemble(rewrite(module, "vector-select-condition"))
    conditions = re.findall(r"OpSelect %v\d\w+ (%\w+)", text)
    assert len(conditions) == len(selections) and all(
        re.search(rf"{c} = OpCompositeConstruct %v\dbool", text) for c in conditions
    )
    buffer = np.array([1, 1, 0] + [0] * len(selections), "f4")
    assert list(run_patched(driver, module, buffer, "vector-select-condition")[3:]) == [1] * len(selections)
    older = compile_glsl(source)
    assert rewrite(older, "vector-select-condition") == older


LOCAL_IDS = """uvec3 id = gl_LocalInvocationID;
    w[gl_LocalInvocationIndex] = id.x + 10 * id.y + 100 * id.z + 1000 * gl_LocalInvocationID.y;"""


@on_each_driver
@pytest.mark.parametrize("target", ["vulkan1.1", "vulkan1.3"])
@pytest.mark.parametrize(
    ("layout", "right"),
    [
        ("local_size_x = 2, local_size_z = 2", [0, 1, 100, 101]),
        ("local_size_y = 4", [0, 1010, 2020, 3030]),
        ("local_size_x_id = 0, local_size_y_id = 1, local_size_y = 2, local_size_z = 2", [0, 1010, 100, 1110]),
    ],
)
def test_local_id_is_folded_only_where_the_size_is_one(driver, target, layout, right):
    module = compile_glsl(shader(LOCAL_IDS, "uint", layout), target=target)
    text = disassemble(rewrite(module, "fold-local-id"))
    assert "OpSelect" in text if "_id" in layout else re.search(r"OpCompositeConstruct %v3uint.* %uint_0\b", text)
    assert list(run_patched(driver, module, np.full(4, 9, "u4"), "fold-local-id")) == right


def test_local_id_stays_in_a_workgroup_with_three_axes():
    module = compile_glsl(shader(LOCAL_IDS, "uint", "local_size_x = 2, local_size_y = 2, local_size_z = 2"))
    assert rewrite(module, "fold-local-id") == module


def test_only_undefined_numbers_become_zero():
    module = assemble("""
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %main_type = OpTypeFunction %void
        %float = OpTypeFloat 32
        %vec2 = OpTypeVector %float 2
        %image = OpTypeImage %float 2D 0 0 0 2 R32f
        %global = OpUndef %float
        %both = OpConstantComposite %vec2 %global %global
        %main = OpFunction %void None %main_type
        %entry = OpLabel
        %local = OpUndef %vec2
        %handle = OpUndef %image
        %sum = OpFAdd %vec2 %local %both
        OpReturn
        OpFunctionEnd""")
    text = disassemble(rewrite(module, "null-undef"))
    assert text.count("OpConstantNull") == 2 and text.count("OpUndef") == 1
