"""LLVM's SPIR-V producers select +1 for a true `sitofp i1`: bool-to-float-sign."""

import re
import shutil

import harness
import numpy as np
import pytest
from harness import INTEL_CPU, ROOT, assemble, compile_cl, disassemble, rewrite, run_kernel
from validity import rewrite_keeping_validity

PATCH = "bool-to-float-sign"
PRODUCERS = ["clang", "translator"]
SIGN = "kernel void k(global double *w) { w[0] = w[0] < 2 ? 0 : -1; }"
PROBE = (ROOT / "probes/bool-to-float.spvasm").read_text()
THREE = np.array([3.0])


def run_as(name, module, tmp_path):
    program = shutil.copy(harness.LIB / "spvmend-opencl", tmp_path / name)
    command = ["run", "--", program, "run", harness.scratch_file(module)]
    done = harness.spvmend(*command, env=INTEL_CPU.env, input=THREE.tobytes(), text=False)
    return np.frombuffer(done.stdout)[0], done.stderr.decode()


@pytest.mark.parametrize("producer", PRODUCERS)
@pytest.mark.sample
def test_on_by_default_only_in_julia(producer, tmp_path):
    module = compile_cl(SIGN, producer=producer, optimize="-O2")
    assert run_kernel(INTEL_CPU, module, THREE).values[0] == 1
    for name in ["julia", "julia-1.13"]:
        value, summary = run_as(name, module, tmp_path)
        assert value == -1
        assert "julia-bool-to-float" in summary
    assert run_as("not-julia", module, tmp_path)[0] == 1
    assert run_kernel(INTEL_CPU, module, THREE, mended=["--enable", "julia-bool-to-float"]).values[0] == -1


@pytest.mark.parametrize("producer", PRODUCERS)
@pytest.mark.sample
def test_every_width_in_calls_and_loops(producer):
    source = """
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        __attribute__((noinline)) double called(double x) { return x < 2 ? 0 : -1; }
        kernel void k(global double *w) {
            w[0] = called(w[0]);
            w[1] = called(w[1]);
            *(global float *)(w + 2) = w[2] < 2 ? 0 : -1;
            *(global half *)(w + 3) = w[3] < 2 ? 0 : -1;
            double sum = 0;
            for (int i = 0; i < (int)w[4]; i++)
                sum += w[5 + i] < 2 ? 0 : -1;
            w[4] = sum;
        }"""
    module = compile_cl(source, producer=producer, optimize="-O2")
    given = np.array([3.0, 1, 3, 3, 3, 5, 0, 5])
    w = run_kernel(INTEL_CPU, rewrite_keeping_validity(module, PATCH), given).values
    assert [w[0], w[1], w.view(np.float32)[4], w.view(np.float16)[12], w[4]] == [-1, 0, -1, -1, -2]


@pytest.mark.parametrize("producer", PRODUCERS)
@pytest.mark.sample
def test_unoptimised_code_is_left_alone_even_when_forced(producer):
    source = """
        double one(void) { long truth = get_work_dim() >= 1; return (long)(truth >= 1); }
        kernel void k(global double *w) { w[0] = (long)(w[0] >= 2); w[1] = (int)(w[1] >= 2); w[2] = one(); }"""
    module = compile_cl(source, producer=producer)
    assert "OpConvertSToF" in disassemble(module)
    outcome = run_kernel(INTEL_CPU, module, np.full(3, 3.0), mended=["--patch", PATCH])
    assert list(outcome.values) == [1, 1, 1]
    assert PATCH not in outcome.patches


def test_other_users_of_the_select_keep_their_value():
    text = PROBE.replace(
        "OpStore %w %result",
        """
        %count = OpConvertUToF %float %widened
        %next = OpInBoundsPtrAccessChain %global_float %w %one
        OpStore %next %count
        OpStore %w %result""",
    )
    module = rewrite(assemble(text, "spv1.0"), PATCH)
    assert list(run_kernel(INTEL_CPU, module, np.float32([3, 0])).values) == [-1, 1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("OpConvertSToF", "OpConvertUToF"),
        ("%one %zero", "%zero %one"),
        ("OpConstant %uint 1", "OpConstant %uint 2"),
        ("OpConstant %uint 1", "OpSpecConstant %uint 1"),
        ("OpSelect %uint %is_large %one %zero", "OpIAdd %uint %one %zero"),
    ],
)
def test_near_misses_keep_their_bytes(old, new):
    module = assemble(PROBE.replace(old, new), "spv1.0")
    assert rewrite(module, PATCH) == module


@pytest.mark.parametrize(("generator", "changes"), [(43, False), (6, True)])
def test_each_producer_has_its_own_width(generator, changes):
    text = PROBE.replace("OpTypeFloat 32", "OpTypeFloat 64").replace(
        "OpCapability K", "OpCapability Float64\nOpCapability K"
    )
    words = np.frombuffer(assemble(text, "spv1.0"), np.uint32).copy()
    words[2] = generator << 16
    assert (rewrite(words.tobytes(), PATCH) != words.tobytes()) == changes


@pytest.mark.parametrize("driver", harness.VULKAN_DRIVERS, ids=str)
@pytest.mark.sample
def test_vectors_in_a_shader(driver):
    shader = harness.compile_glsl("""#version 450
        layout(binding = 0) buffer Data { vec4 w; };
        void main() { w = vec4(ivec4(greaterThanEqual(w, vec4(2)))); }""")
    mended = rewrite(shader, PATCH)
    assert len(re.findall("OpSelect ", disassemble(mended))) == 2
    assert list(run_kernel(driver, mended, np.float32([3, 1, 2, 0])).values) == [-1, 0, -1, 0]
