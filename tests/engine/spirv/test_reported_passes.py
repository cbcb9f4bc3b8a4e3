"""Passes for drivers that are not here. No test can show that they cure, so these show that they do no harm."""

import re

import numpy as np
import pytest
from control_flow_programs import HEAD, random_shader
from harness import (
    INTEL_CPU,
    LAVAPIPE_26,
    POCL_7,
    ROOT,
    VULKAN_DRIVERS,
    assemble,
    compile_glsl,
    current_tool,
    disassemble,
    need,
    produce,
    rewrite,
    run,
    run_kernel,
    scratch_file,
    validate,
)

WORDS = np.arange(16, dtype=np.uint32)


def probe_module(name):
    text = (ROOT / f"probes/{name}.spvasm").read_text()
    return assemble(text, "spv" + (re.findall(r"^; spirv = (\S+)", text, re.M) or ["1.0"])[0])


def assert_same_results(module, patch, driver=LAVAPIPE_26, words=WORDS, **options):
    mended = rewrite(module, patch)
    assert mended != module
    before, after = (run_kernel(driver, code, words, **options).values.tolist() for code in (module, mended))
    assert before == after != words.tolist()
    return disassemble(mended)


@pytest.mark.parametrize("type", ["int", "uint", "int64_t"])
def test_a_wide_switch_gets_small_cases(type):
    low, high = ("-5", "0x7ffffff0") if type != "uint" else ("5u", "0xfffffff0u")
    body = f"""int x = OWN == 1u ? int({low}) : OWN == 2u ? int({high}) : int(OWN);
        switch ({"uint" if type == "uint" else "int"}(x)) {{
            case {low}: OWN = 77u; case {high}: OWN += 9u; break; default: OWN++; }}"""
    module = compile_glsl(f"{HEAD} void main() {{ {body} }}")
    if type == "int64_t":  # GLSL has no such switch
        text = re.sub(
            r"(OpSelectionMerge \S+ None\s+OpSwitch) (\S+)",
            r"%wide = OpSConvert %long \2 \1 %wide",
            disassemble(module),
        )
        text = text.replace("%void =", "%long = OpTypeInt 64 1 %void =")
        module = assemble("OpCapability Int64\n" + text)
    assert re.search(r"OpSwitch \S+ \S+ 1 \S+ 2 \S+\n", assert_same_results(module, "number-switch-cases"))


def test_a_logical_copy_goes_part_by_part():
    shader = """#version 450
        struct Inner { uint a; uint b[2]; }; struct Outer { Inner inner[2]; uint c; };
        layout(binding = 0) buffer Words { Outer first, second; };
        void main() { Outer own = first; own.inner[1].b[0] += 50u; second = own; }"""
    assert "OpCopyLogical" not in assert_same_results(compile_glsl(shader, target="vulkan1.2"), "split-copy-logical")


def test_mixed_precision_branches_for_scalars_and_vectors():
    shader = """#version 310 es
        layout(local_size_x = 1) in; layout(binding = 0, std430) buffer Words { highp uvec2 w[8]; };
        void main() {
            mediump uvec2 low = w[1]; highp uvec2 high = w[2]; mediump uint one = w[3].x; highp uint other = w[3].y;
            w[0] = mix(low, high, lessThan(w[4], uvec2(9u)));
            w[5].x = w[6].x > 3u ? one : other;
        }"""
    assert "OpSelect " not in assert_same_results(compile_glsl(shader), "branch-on-mixed-precision")


@pytest.mark.parametrize("seed", [pytest.param(n, marks=pytest.mark.long if n > 1 else []) for n in range(8)])
def test_wrapped_switches_choose_as_before(seed):
    nested = (
        "switch (x & 1u) { case 0u: switch (y & 1u) { case 0u: x += 3u; break; default: y++; } y += x; default: x++; }"
    )
    module = compile_glsl(random_shader(seed, nest=nested))
    if seed % 2:
        module = produce(current_tool("spirv-opt"), "-O", source=module, suffix=".spv")
    text = assert_same_results(module, "wrap-nested-switches", VULKAN_DRIVERS[seed // 2 % 2])
    assert text.count("OpBranchConditional %true") >= 2


@pytest.mark.parametrize(
    "model", ["", "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n"]
)
def test_shared_memory_is_zero_for_every_invocation(model):
    shader = f"""{HEAD}#extension GL_EXT_null_initializer : require
        {model}shared uint counts[16] = {{}}; shared uint total = {{}};
        void main() {{ uint seen = counts[15u - gl_LocalInvocationIndex];
            atomicAdd(total, 1u); barrier(); OWN = seen + total; }}"""
    module = compile_glsl(shader, target="vulkan1.3")
    assert not re.search(
        r"Workgroup %\w+\n", re.sub(r".*OpTypePointer.*", "", assert_same_results(module, "store-workgroup-zeros"))
    )
    validate(rewrite(module, "store-workgroup-zeros"), "--target-env", "vulkan1.3")


def test_each_function_is_copied_for_each_image():
    shader = """#version 450
        layout(binding = 0) uniform sampler2D a, b; layout(binding = 1) uniform sampler2D many[4];
        layout(location = 0) in vec2 at; layout(location = 0) out vec4 colour;
        vec4 look(sampler2D picture, float scale) {
            precise vec4 sum = vec4(0);
            for (int i = 0; i < 3; i++)
                switch (i) { case 1: sum += textureLod(picture, at * scale, scale); break; default: sum *= 2.0; }
            return sum;
        }
        vec4 both(sampler2D one, sampler2D other) { return look(one, 1.0) + look(other, 2.0); }
        void main() { colour = both(a, b) + both(a, a) + look(b, 3.0) + look(many[int(at.x)], 4.0); }"""
    module = compile_glsl(shader, stage="frag")
    text = disassemble(rewrite(module, "bind-handle-arguments"))
    assert text.count("= OpFunction ") == 1 + 2 + 3
    assert len(re.findall(r"OpFunctionParameter %_ptr_UniformConstant", text)) == 1
    assert text.count("NoContraction") == 3 * disassemble(module).count("NoContraction") > 0


@pytest.mark.parametrize(
    ("patch", "probe", "driver"),
    [
        ("return-from-unreachable", "unreachable-in-loop", LAVAPIPE_26),
        ("store-private-initialisers", "private-initialiser", LAVAPIPE_26),
        ("drop-no-write", "no-write-parameter", POCL_7),
        pytest.param("drop-clashing-names", "clashing-name", POCL_7, marks=pytest.mark.long),
        pytest.param("wrap-by-value", "array-by-value", POCL_7, marks=pytest.mark.long),
        pytest.param("inline-shuffles", "shuffle-in-function", INTEL_CPU, marks=pytest.mark.long),
    ],
    ids=str,
)
def test_a_probe_computes_the_same(patch, probe, driver):
    assert_same_results(probe_module(probe), patch, driver, WORDS + 3, items=4 if driver == INTEL_CPU else 1)


def test_a_widened_local_id_is_still_the_id():
    mended = rewrite(probe_module("narrow-local-id"), "widen-local-id")
    assert run_kernel(INTEL_CPU, mended, WORDS + 3, items=4).values[:5].tolist() == [4, 4, 4, 4, 7]


@pytest.mark.long
@pytest.mark.parametrize(
    ("patch", "probe"),
    [
        ("widen-local-id", "narrow-local-id"),
        ("inline-shuffles", "shuffle-in-function"),
        ("drop-clashing-names", "clashing-name"),
        ("wrap-by-value", "array-by-value"),
    ],
)
def test_intels_gpu_compiler_builds_the_mended_probe(patch, probe):
    file = scratch_file(rewrite(probe_module(probe), patch), ".spv")
    done = run(need("/usr/bin/ocloc"), "compile", "-spirv_input", "-device", "dg2", "-file", file, cwd=file.parent)
    assert "Build succeeded" in done.stdout


def test_a_matrix_goes_by_pointer_alone_or_in_a_struct():
    """No producer here passes one by value, so the probe gets lavapipe's size and a second, wrapped call."""
    text = (ROOT / "probes/matrix-by-value.spvasm").read_text().replace("%uint 16", "%uint 8")
    text = text.replace(
        "%first_type =", "%pair = OpTypeStruct %float %matrix %outer_type = OpTypeFunction %float %pair %first_type ="
    )
    text = text.replace(
        "%y = OpFunctionCall %float %first %filled",
        "%both = OpCompositeConstruct %pair %x %filled %y = OpFunctionCall %float %outer %both",
    )
    text += """%outer = OpFunction %float None %outer_type %whole = OpFunctionParameter %pair %outer_entry = OpLabel
        %inner = OpCompositeExtract %matrix %whole 1
        %z = OpFunctionCall %float %first %inner OpReturnValue %z OpFunctionEnd"""
    mended = rewrite(assemble(text, "spv1.6"), "matrix-by-pointer", valid=False)
    run(current_tool("spirv-val"), "--target-env", "vulkan1.3", scratch_file(mended))
    listing = run(current_tool("spirv-dis"), scratch_file(mended)).stdout
    assert len(re.findall(r"OpFunctionParameter %_ptr_Function", listing)) == listing.count("OpFunctionParameter") == 2
    assert run_kernel(LAVAPIPE_26, mended, np.array([5, 0], "f4")).values.tolist() == [5, 5]
