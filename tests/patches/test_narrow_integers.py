"""What wrap-narrow-integers writes. tests/hunt runs it, and tests/nvidia has the driver that needs it."""

import pytest
from harness import compile_cl, compile_glsl, disassemble, rewrite

PATCH = "wrap-narrow-integers"


def shader_with(statement):
    return compile_glsl(f"""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Values {{ int64_t l; int i; int16_t s; uint16_t u; int8_t c; float16_t h; }};
        void main() {{ {statement}; }}""")


@pytest.mark.parametrize(
    "statement", ["s = -s", "c = abs(c)", "u = u * u", "c = c + c", "u = u << 8", "s = int16_t(i)", "c = int8_t(l)"]
)
def test_a_narrow_result_comes_from_a_bit_field(statement):
    assert disassemble(rewrite(shader_with(statement), PATCH)).count("OpBitField") == 1


def test_near_misses_stay():
    module = shader_with("i = -i << 8; l = abs(l) * l; i = int(l) + int(s); u = u >> 8 | u; h = -h; c = c << 4")
    assert rewrite(module, PATCH) == module


@pytest.mark.parametrize(
    ("statement", "is_wrapped"),
    [
        ("c = int8_t(i & 127)", False),
        ("s = int16_t(uint(l) >> 4 & 15) - 8s", False),
        ("c = (i8vec2(ivec2(i, l) & 15) - int8_t(8)).y", False),
        ("c = int8_t(i & 128)", True),
        ("c = int8_t(i & int(l))", True),
        ("s = int16_t(i & 15) - s", True),
        ("s = 8s - int16_t(i & 15)", True),
    ],
)
def test_a_small_field_needs_no_bit_field(statement, is_wrapped):
    assert ("OpBitField" in disassemble(rewrite(shader_with(statement), PATCH))) == is_wrapped


def test_a_kernel_stays():
    module = compile_cl("kernel void k(global short2 *w) { w[0] = -w[1]; w[2].x = w[3].x + 1; }")
    assert rewrite(module, PATCH) == module


def test_a_shader_that_only_stores_narrow_values_needs_no_new_capability():
    module = compile_glsl("""#version 450
        #extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) buffer Values { uint wide; uint16_t narrow; };
        void main() { narrow = uint16_t(wide); }""")
    text = disassemble(rewrite(module, PATCH))
    assert "OpBitField" in text and "OpCapability Int16" not in text
