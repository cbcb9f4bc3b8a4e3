"""Intel's GPU compiler aborts on a phi that several cases of a switch lead to: split-switch-edges."""

import harness
import numpy as np
import pytest
from fake_devices import intel_gpu, run_module_as
from harness import INTEL_CPU, ROOT, assemble, compile_cl, disassemble, rewrite, run_kernel

PATCH = "split-switch-edges"
PROBE = (ROOT / "probes/switch-shared-target.spvasm").read_text()
SWITCH = "OpSwitch %x %other 0 %join 1 %join"


def builds_for(device, module, folder):
    command = [harness.need("/usr/bin/ocloc"), "compile", "-spirv_input", "-device", device]
    return harness.run(*command, "-file", harness.scratch_file(module), cwd=folder, check=False).returncode == 0


@pytest.mark.parametrize("device", ["dg2", "tgllp"])
def test_ocloc_builds_the_mended_probe(device, tmp_path):
    module = assemble(PROBE, "spv1.0")
    is_debian_12s = "22.43." in harness.run("dpkg-query", "-W", "intel-opencl-icd").stdout
    assert not (is_debian_12s and builds_for(device, module, tmp_path))
    assert builds_for(device, rewrite(module, PATCH), tmp_path)


def test_an_intel_gpu_gets_the_patch():
    module = assemble(PROBE, "spv1.0")
    device = intel_gpu("Intel(R) UHD Graphics 770", 0x4680, "22.43.24595", "Intel(R) OpenCL HD Graphics")
    outcome, received = run_module_as(device, INTEL_CPU, module, np.int32([1]))
    assert outcome.quirks == {"intel-switch-shared-target"}
    assert received == rewrite(module, PATCH, "mul-extended")
    assert outcome.values[0] == 5


# A wide selector; the default, a back edge and two phis among the shared edges; and a second switch to one block.
TANGLE = """
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k" %id_in
    OpDecorate %id_in BuiltIn LocalInvocationId
    %void = OpTypeVoid
    %ulong = OpTypeInt 64 0
    %ulong3 = OpTypeVector %ulong 3
    %input = OpTypePointer Input %ulong3
    %pointer = OpTypePointer CrossWorkgroup %ulong
    %signature = OpTypeFunction %void %pointer
    %one = OpConstant %ulong 1
    %hundred = OpConstant %ulong 100
    %thousand = OpConstant %ulong 1000
    %id_in = OpVariable %input Input
    %k = OpFunction %void None %signature
    %w = OpFunctionParameter %pointer
    %entry = OpLabel
    %ids = OpLoad %ulong3 %id_in
    %id = OpCompositeExtract %ulong %ids 0
    %mine = OpInBoundsPtrAccessChain %pointer %w %id
    %given = OpLoad %ulong %mine
    OpBranch %loop
    %loop = OpLabel
    %x = OpPhi %ulong %given %entry %next %loop
    %next = OpIAdd %ulong %x %one
    OpSwitch %x %second 0 %loop 1 %loop 2 %join 0x100000000 %join
    %second = OpLabel
    OpSwitch %x %join 4 %join 5 %join
    %join = OpLabel
    %base = OpPhi %ulong %hundred %loop %thousand %second
    %rest = OpPhi %ulong %next %second %x %loop
    %sum = OpIAdd %ulong %base %rest
    OpStore %mine %sum
    OpReturn
    OpFunctionEnd"""


def test_tangled_switches_keep_their_results(tmp_path):
    mended = rewrite(assemble(TANGLE, "spv1.0"), PATCH)
    assert disassemble(mended).count("OpLabel") == 4 + 3
    assert builds_for("dg2", mended, tmp_path)
    values = run_kernel(INTEL_CPU, mended, np.int64([0, 1, 2, 3, 4, 5, 1 << 32]), items=7).values
    assert list(values) == [102, 102, 102, 1004, 1005, 1006, 100 + (1 << 32)]


def test_the_translators_entry_for_each_edge_becomes_one():
    repeated = assemble(PROBE.replace("%five %entry", "%five %entry %five %entry"), "spv1.0")
    assert rewrite(repeated, PATCH) == rewrite(assemble(PROBE, "spv1.0"), PATCH)


@pytest.mark.parametrize("producer", ["clang", "translator"])
def test_what_producers_make_of_shared_cases(producer, tmp_path):
    source = """
        kernel void k(global int *w) {
            int id = get_local_id(0), picked = 5;
            switch (w[id]) {
            case 0: case 3: case 70: break;
            case 1: picked = atomic_inc(w + 4); break;
            default: picked = atomic_add(w + 5, 3);
            }
            w[id] = picked;
        }"""
    module = compile_cl(source, producer=producer, optimize="-O2")
    mended = rewrite(module, PATCH)
    assert mended != module
    assert list(run_kernel(INTEL_CPU, mended, np.int32([70, 1, 2, 3, 8, 9]), items=4).values) == [5, 8, 9, 5, 9, 12]


@pytest.mark.parametrize("switch", ["OpSwitch %x %other 0 %join", "OpSwitch %x %join 0 %other 1 %other"])
def test_one_edge_or_no_phi_keeps_the_bytes(switch):
    module = assemble(PROBE.replace(SWITCH, switch), "spv1.0")
    assert rewrite(module, PATCH) == module
