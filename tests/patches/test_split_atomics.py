"""split-atomics, and the Arc A770's quirk. No test runs on that card: see fake_devices.py."""

import re

import harness
import numpy as np
import pytest
from fake_devices import intel_gpu, run_module_as
from harness import INTEL_CPU, POCL_7, ROOT, assemble, compile_cl, compile_glsl, disassemble, rewrite, run_kernel
from validity import rewrite_keeping_validity

PATCH = "split-atomics"
ITEMS = 32
START = 1000
PROBE = (ROOT / "probes/atomic-after-shuffles.spvasm").read_text()
A770 = intel_gpu("Intel(R) Arc(TM) A770 Graphics", 0x56A0)
UHD_770 = intel_gpu("Intel(R) UHD Graphics 770", 0x4680)

# What each instruction leaves in memory, from the old value and a lane's operand.
OPERATIONS = {
    "Exchange": lambda old, x: x,
    "CompareExchange": lambda old, x: x if old == START else old,
    "IIncrement": lambda old, x: old + 1,
    "IDecrement": lambda old, x: old - 1,
    "IAdd": lambda old, x: old + x,
    "ISub": lambda old, x: old - x,
    "SMin": min,
    "SMax": max,
    "UMin": lambda old, x: min(old, x, key=lambda value: value % 2**64),
    "UMax": lambda old, x: max(old, x, key=lambda value: value % 2**64),
    "And": lambda old, x: old & x,
    "Or": lambda old, x: old | x,
    "Xor": lambda old, x: old ^ x,
}


def operand(lane):
    return 157 * lane - 2000


def atomic(name, result, pointer, value):
    operands = {"CompareExchange": f"%relaxed {value} %start", "IIncrement": "", "IDecrement": ""}.get(name, value)
    return f"{result} = OpAtomic{name} %word {pointer} %device %relaxed {operands}"


def module_text(body, *, is_kernel, bits=32, constants=()):
    """The body has the lane's index in %id, its operand in %x, and `AT index` for a pointer into the buffer."""
    common = f"""
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        {"%ulong = OpTypeInt 64 0" if is_kernel else "%signature = OpTypeFunction %void"}"""
    numbers = "\n".join(f"%n{n} = OpConstant %uint {n}" for n in {0, 1, 2, 3, *constants})
    numbers += f"""
        %device = OpConstant %uint 1
        %relaxed = OpConstant %uint 0
        %start = OpConstant %word {START}
        %slope = OpConstant %word 157
        %bias = OpConstant %word 2000"""
    if is_kernel:
        text = f"""
            OpCapability Addresses
            OpCapability Kernel
            OpCapability Int64
            OpCapability Int64Atomics
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %main "k" %id_in
            OpDecorate %id_in BuiltIn LocalInvocationId
            {common}
            %pointer = OpTypePointer CrossWorkgroup %word
            %signature = OpTypeFunction %void %pointer
            %ulong3 = OpTypeVector %ulong 3
            %input = OpTypePointer Input %ulong3
            %id_in = OpVariable %input Input
            {numbers}
            %main = OpFunction %void None %signature
            %w = OpFunctionParameter %pointer
            %entry = OpLabel
            %ids = OpLoad %ulong3 %id_in
            %long_id = OpCompositeExtract %ulong %ids 0
            %id = OpUConvert %uint %long_id
            %scaled = OpIMul %word {"%id" if bits == 32 else "%long_id"} %slope"""
    else:
        text = f"""
            OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %id_in
            OpExecutionMode %main LocalSize {ITEMS} 1 1
            OpDecorate %id_in BuiltIn LocalInvocationIndex
            OpDecorate %words ArrayStride 4
            OpDecorate %block Block
            OpMemberDecorate %block 0 Offset 0
            OpDecorate %w DescriptorSet 0
            OpDecorate %w Binding 0
            {common}
            %words = OpTypeRuntimeArray %word
            %block = OpTypeStruct %words
            %block_pointer = OpTypePointer StorageBuffer %block
            %pointer = OpTypePointer StorageBuffer %word
            %input = OpTypePointer Input %uint
            %id_in = OpVariable %input Input
            %w = OpVariable %block_pointer StorageBuffer
            {numbers}
            %main = OpFunction %void None %signature
            %entry = OpLabel
            %id = OpLoad %uint %id_in
            %scaled = OpIMul %word %id %slope"""
    text += f"\n%x = OpISub %word %scaled %bias\n{body}\nOpReturn\nOpFunctionEnd"
    chain = "OpInBoundsPtrAccessChain %pointer %w" if is_kernel else "OpAccessChain %pointer %w %n0"
    return re.sub(r"%word\b", "%uint" if bits == 32 else "%ulong", text.replace("= AT", f"= {chain}"))


def build(body, driver, **options):
    is_kernel = driver.api == "opencl"
    return assemble(module_text(body, is_kernel=is_kernel, **options), "spv1.0" if is_kernel else "spv1.3")


def run_split(driver, module, buffer):
    rewrite_keeping_validity(module, PATCH)
    env = harness.VALIDATION if driver.api == "vulkan" else {}
    outcome = run_kernel(driver, module, buffer, items=ITEMS, mended=["--patch", PATCH], env=env)
    assert PATCH in outcome.patches
    assert "VUID" not in outcome.stderr
    return outcome.values


@pytest.mark.parametrize(
    ("driver", "bits"),
    [(INTEL_CPU, 32), (INTEL_CPU, 64), (POCL_7, 64), (harness.LAVAPIPE_22, 32), (harness.LAVAPIPE_26, 32)],
    ids=str,
)
@pytest.mark.sample
def test_every_atomic_keeps_its_effect_and_its_result(driver, bits):
    """Each row is the shared word, and then what each lane got back."""
    rows = [(ITEMS + 1) * row for row in range(len(OPERATIONS))]
    body = "%slot = OpIAdd %uint %id %n1"
    for name, row in zip(OPERATIONS, rows, strict=True):
        body += f"""
            %shared{name} = AT %n{row}
            {atomic(name, f"%old{name}", f"%shared{name}", "%x")}
            %index{name} = OpIAdd %uint %slot %n{row}
            %mine{name} = AT %index{name}
            OpStore %mine{name} %old{name}"""
    module = build(body, driver, bits=bits, constants=rows)
    assert disassemble(rewrite(module, PATCH)).count("OpLoopMerge") == len(OPERATIONS)

    values = run_split(driver, module, np.full((ITEMS + 1) * len(rows), START, f"i{bits // 8}"))
    for (name, apply), (last, *olds) in zip(OPERATIONS.items(), values.reshape(len(rows), -1).tolist(), strict=True):
        # In whatever order the lanes went, each one's new value is another's old value, or the last.
        news = [apply(old, operand(lane)) for lane, old in enumerate(olds)]
        assert sorted([START, *news]) == sorted([*olds, last]), name


# In each flow, every lane adds 1 to word 0 three times, and sums what its own counter gave back.
COUNT = """
    %shared = AT %n0
    %own_index = OpIAdd %uint %id %n1
    %own = AT %own_index
    {flow}
    OpStore %own %sum"""
ADD = """%ignored{n} = OpAtomicIAdd %uint %shared %device %relaxed %n1
         %old{n} = OpAtomicIAdd %uint %own %device %relaxed %n2"""
LOOP_HEAD = f"""
    OpBranch %head
    %head = OpLabel
    %i = OpPhi %uint %n0 %entry %next LATCH
    %before = OpPhi %uint %n0 %entry %sum LATCH
    {ADD.format(n="")}
    %sum = OpIAdd %uint %before %old
    %next = OpIAdd %uint %i %n1
    %more = OpULessThan %bool %next %n3"""
FLOWS = {
    "a loop of one block": f"""{LOOP_HEAD.replace("LATCH", "%head")}
        OpLoopMerge %done %head None
        OpBranchConditional %more %head %done
        %done = OpLabel""",
    "a loop's header": f"""{LOOP_HEAD.replace("LATCH", "%latch")}
        OpLoopMerge %done %latch None
        OpBranchConditional %more %latch %done
        %latch = OpLabel
        OpBranch %head
        %done = OpLabel""",
    "a header that chooses between two bodies": f"""{LOOP_HEAD.replace("LATCH", "%latch")}
        %is_low = OpULessThan %bool %id %n3
        OpLoopMerge %done %latch None
        OpBranchConditional %is_low %left %right
        %left = OpLabel
        OpBranch %latch
        %right = OpLabel
        OpBranch %latch
        %latch = OpLabel
        OpBranchConditional %more %head %done
        %done = OpLabel""",
    "a loop's continue block": f"""
        OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %n0 %entry %next %latch
        %before = OpPhi %uint %n0 %entry %sum %latch
        OpLoopMerge %done %latch None
        OpBranch %latch
        %latch = OpLabel
        {ADD.format(n="")}
        %sum = OpIAdd %uint %before %old
        %next = OpIAdd %uint %i %n1
        %more = OpULessThan %bool %next %n3
        OpBranchConditional %more %head %done
        %done = OpLabel""",
    "both sides of a phi, and a switch's header": f"""
        {ADD.format(n=1)}
        %parity = OpBitwiseAnd %uint %id %n1
        OpSelectionMerge %join None
        OpSwitch %parity %odd 0 %even
        %odd = OpLabel
        {ADD.format(n=2)}
        OpBranch %join
        %even = OpLabel
        {ADD.format(n=3)}
        OpBranch %join
        %join = OpLabel
        %second = OpPhi %uint %old2 %odd %old3 %even
        {ADD.format(n=4)}
        %both = OpIAdd %uint %old1 %second
        %sum = OpIAdd %uint %both %old4""",
}


@pytest.mark.parametrize("driver", [INTEL_CPU, *harness.VULKAN_DRIVERS], ids=str)
@pytest.mark.parametrize("flow", FLOWS)
@pytest.mark.sample
def test_control_flow(flow, driver):
    module = rewrite(build(COUNT.format(flow=FLOWS[flow]), driver), PATCH)
    values = run_kernel(driver, module, np.zeros(ITEMS + 1, np.uint32), items=ITEMS).values
    assert list(values) == [3 * ITEMS] + [0 + 2 + 4] * ITEMS


@pytest.mark.parametrize(("producer", "optimize"), [("clang", "-O0"), ("translator", "-O1"), ("translator", "-O2")])
@pytest.mark.sample
def test_called_functions_floats_and_local_memory_in_a_kernel(producer, optimize):
    source = """
        __attribute__((noinline)) void add_float(volatile global int *total, float x) {
            int old = 0, seen;
            while ((seen = atomic_cmpxchg(total, old, as_int(as_float(old) + x))) != old)
                old = seen;
        }
        kernel void k(global int *w) {
            local int count;
            int id = get_local_id(0);
            count = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id % 3 == 0)
                atomic_inc(&count);
            add_float(w, id);
            w[2 + id] = atomic_xchg((volatile global float *)w + 2 + id, 1.0f) + 5;
            barrier(CLK_LOCAL_MEM_FENCE);
            w[1] = count;
        }"""
    w = run_split(INTEL_CPU, compile_cl(source, producer=producer, optimize=optimize), np.zeros(34, np.int32))
    assert [w.view(np.float32)[0], *w[1:]] == [sum(range(ITEMS)), 11] + [5] * ITEMS


def test_floats_and_called_functions_in_a_shader():
    shader = compile_glsl(
        """#version 450
        #extension GL_EXT_shader_atomic_float : require
        #extension GL_EXT_shader_atomic_float2 : require
        layout(binding = 0) buffer Data { float w[]; };
        float add() { return atomicAdd(w[0], 1.0); }
        void main() { w[1] = add() + atomicMin(w[2], 1.0) + atomicMax(w[3], 1.0); }""",
        target="vulkan1.0",
    )
    assert disassemble(rewrite(shader, PATCH)).count("OpLoopMerge") == 3


def test_flags_and_weak_exchanges():
    body = """
        %word_at = AT %n0
        %was_set = OpAtomicFlagTestAndSet %bool %word_at %device %relaxed
        %old = OpAtomicCompareExchangeWeak %uint %word_at %device %relaxed %relaxed %x %start"""
    assert disassemble(rewrite(build(body, INTEL_CPU), PATCH)).count("OpLoopMerge") == 2


def test_a_fragment_shaders_lane_is_flat():
    source = "#version 450\nlayout(binding = 0) buffer Data { uint w; };\nvoid main() { atomicAdd(w, 1); }"
    mended = rewrite(compile_glsl(source, stage="frag"), PATCH)
    harness.validate(mended, "--target-env", "vulkan1.1")
    assert disassemble(mended).count("Flat") == 2


def test_atomic_loads_and_stores_keep_their_bytes():
    body = "%at = AT %id\n%old = OpAtomicLoad %uint %at %device %relaxed\nOpAtomicStore %at %device %relaxed %old"
    module = build(body, INTEL_CPU)
    assert rewrite(module, PATCH) == module


def run_probe_as(device, text=PROBE):
    module = assemble(text)
    outcome, received = run_module_as(device, INTEL_CPU, module, np.full(ITEMS, 100, np.int64), items=ITEMS)
    return outcome, received != module


@pytest.mark.parametrize(
    "device", [A770, A770 | {"FAKE_CL_PLATFORM": "Intel(R) OpenCL HD Graphics"}], ids=["new name", "old name"]
)
def test_an_a770_gets_the_split_and_the_same_sums(device):
    outcome, is_changed = run_probe_as(device)
    assert is_changed
    assert outcome.quirks == {"intel-a770-atomic-add"}
    assert list(outcome.values) == [131 - 2 * lane for lane in range(ITEMS)]


@pytest.mark.parametrize(
    ("device", "old", "new"),
    [
        (UHD_770, "", ""),
        (A770, "OpExecutionMode %k SubgroupSize 32", ""),
        (A770, "OpGroupNonUniformShuffle %double %subgroup %here %other", "OpConvertUToF %double %other"),
        (A770, "%old = OpAtomicIAdd %ulong %my_total %one %global_order", "OpStore %my_total"),
    ],
    ids=["a UHD 770", "any subgroup size", "no shuffle", "no atomic"],
)
def test_other_devices_and_shapes_get_the_same_bytes(device, old, new):
    outcome, is_changed = run_probe_as(device, PROBE.replace(old, new))
    assert not is_changed
    assert not outcome.quirks


def test_the_split_survives_intels_compiler_for_dg2(tmp_path):
    """IGC keeps one atomic, in a loop, under a comparison with the lane's number."""
    # Single precision and 1.0's shuffle: this IGC emulates doubles slowly, and is older than SPIR-V 1.3.
    text = PROBE.replace("OpTypeFloat 64", "OpTypeFloat 32").replace("OpCapability Float64\n", "")
    text = text.replace("GroupNonUniformShuffle\n", 'SubgroupShuffleINTEL\nOpExtension "SPV_INTEL_subgroups"\n')
    text = text.replace("OpGroupNonUniformShuffle %double %subgroup", "OpSubgroupShuffleINTEL %double")
    module = harness.scratch_file(rewrite(assemble(text, "spv1.2"), PATCH))
    dump = {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": tmp_path}
    ocloc = harness.need("/usr/bin/ocloc")
    harness.run(ocloc, "compile", "-spirv_input", "-device", "dg2", "-file", module, env=dump, cwd=tmp_path)

    code = next(tmp_path.glob("*_optimized.ll")).read_text()
    before, _ = re.split(r"call .*intatomicraw", code)
    turn = re.findall(r"(%\w+) = phi i32 \[ 0,", before)[-1]
    assert re.search(rf"icmp eq i32 {turn}, %simdLaneId", before)
