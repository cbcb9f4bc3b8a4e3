"""lavapipe 26.2 loads through a uniform device pointer even where no lane runs."""

import numpy as np
import pytest
from harness import (
    LAVAPIPE_26,
    TEST_PROGRAMS,
    compile_glsl,
    current_tool,
    disassemble,
    produce,
    rewrite,
    run_kernel,
    validate,
)

PATCH = "vary-device-pointers"
POINTERS = """#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_KHR_memory_scope_semantics : require
layout(buffer_reference, buffer_reference_align = 4) buffer Far { uint w[]; };
layout(buffer_reference) buffer Shapes { uvec4 head; layout(row_major) mat2 m; };
"""
HEAD = POINTERS + "layout(local_size_x = 1) in; layout(binding = 0) buffer Words { uvec2 address; uint result; };\n"
WORDS = np.array([0, 0, 5, 2, *np.array([1, 2, 3, 4], np.float32).view(np.uint32)], np.uint32)
OWN_ADDRESS = {"LD_PRELOAD": TEST_PROGRAMS / "libown-address.so"}


def shader(body, before="", target="vulkan1.1"):
    return compile_glsl(f"{HEAD}{before} void main() {{ uint r = 7u; {body} result = r; }}", target=target)


def result_of(module, env=None):
    outcome = run_kernel(LAVAPIPE_26, module, WORDS, env=env, check=False)
    return outcome.values[2] if outcome.status == 0 else "crash"


@pytest.mark.parametrize("optimise", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    ("body", "before", "through_address"),
    [
        ("if (address != uvec2(0)) r = Far(address).w[3];", "", 2),
        ("r = address == uvec2(0) ? 7u : atomicLoad(Far(address).w[3], gl_ScopeWorkgroup, 0, 0);", "", 2),
        ("if (address != uvec2(0)) r = get(Far(address));", "uint get(Far far) { return far.w[3]; }", 2),
        ("r = get();", "uint get() { if (address == uvec2(0)) return 7u; return Far(address).w[3]; }", 2),
        ("for (uint i = 0u; i < result && address != uvec2(0); i++) r += Far(address).w[i & 1u | 2u];", "", 26),
        ("if (address != uvec2(0)) r = floatBitsToUint(Shapes(address).m[0][1]);", "", 0x40400000),
    ],
    ids=["if", "atomic", "parameter", "return", "loop", "row-major"],
)
def test_a_guard_protects_a_load(body, before, through_address, optimise):
    module = shader(body, before)
    if optimise:
        module = produce(current_tool("spirv-opt"), "-O", source=module, suffix=".spv")
    mended = rewrite(module, PATCH)
    assert (result_of(module), result_of(mended)) == ("crash", 7)
    assert result_of(mended, OWN_ADDRESS) == through_address


def test_nested_loops_can_read_their_bounds_through_a_pointer():
    body = """for (uint i = 0u; i < Far(address).w[2]; i++)
        for (uint j = 0u; j < Far(address).w[3 - (i & 1u)]; j++) r += Far(address).w[2u + (j & 1u)];"""
    assert result_of(rewrite(shader(body), PATCH), OWN_ADDRESS) == 7 + 3 * 7 + 2 * 19


@pytest.mark.parametrize(
    "body",
    [
        "r = Far(address).w[3];",
        "if (result == 5u) r++; r += Far(address).w[3];",
        "if (address != uvec2(0)) Far(address).w[3] = 1u;",
        "if (address != uvec2(0)) atomicAdd(Far(address).w[3], 1u);",
    ],
    ids=["always", "after a branch", "store", "atomic add"],
)
def test_near_misses_stay(body):
    module = shader(body)
    assert rewrite(module, PATCH) == module


@pytest.mark.parametrize(
    ("stage", "target"), [("vert", "vulkan1.0"), ("frag", "vulkan1.1"), ("comp", "vulkan1.3"), ("rgen", "vulkan1.2")]
)
def test_every_stage_declares_the_lane_as_vulkan_demands(stage, target):
    text = POINTERS.replace("450", "460") + "layout(push_constant) uniform P { Far far; uint n; };"
    module = compile_glsl(text + "void main() { if (n > 0u) far.w[0] = far.w[n]; }", stage=stage, target=target)
    mended = rewrite(module, PATCH)
    assert "SubgroupLocalInvocationId" in disassemble(mended)
    validate(mended, "--target-env", max(target, "vulkan1.1"))


def test_a_shaders_own_lane_is_used():
    own = "#extension GL_KHR_shader_subgroup_basic : require\n"
    mended = rewrite(shader("if (gl_SubgroupInvocationID == 0u) r = Far(address).w[3];", own), PATCH)
    assert disassemble(mended).count("BuiltIn SubgroupLocalInvocationId") == 1
