"""OpUMulExtended, OpSMulExtended, OpIAddCarry and OpISubBorrow, against Python's integers."""

import numpy as np
import pytest
from harness import CODE_REFUSED, INTEL_CPU, POCL_7, VALIDATION, VULKAN_DRIVERS, assemble, rewrite, run_kernel
from sweeps import SIZES, edge_rows, forced, spread

TYPES = {8: "char", 16: "short", 32: "int", 64: "long"}
ITEMS = 256


def split(value, bits):
    return value % 2**bits, (value >> bits) % 2**bits


REFERENCES = {
    "OpUMulExtended": lambda a, b, bits: split((a % 2**bits) * (b % 2**bits), bits),
    "OpSMulExtended": lambda a, b, bits: split(a * b, bits),
    "OpIAddCarry": lambda a, b, bits: split(a % 2**bits + b % 2**bits, bits),
    "OpISubBorrow": lambda a, b, bits: ((a - b) % 2**bits, int(a % 2**bits < b % 2**bits)),
}
KERNEL = """
OpCapability Kernel
OpCapability Addresses
OpCapability Vector16
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k" %ids
OpDecorate %ids BuiltIn GlobalInvocationId
{types}
%input = OpTypePointer Input %u64x3
%ids = OpVariable %input Input
%pointer = OpTypePointer CrossWorkgroup %u64x1
%signature = OpTypeFunction %void %pointer
%k = OpFunction %void None %signature
%w = OpFunctionParameter %pointer
%entry = OpLabel
%id3 = OpLoad %u64x3 %ids
%id = OpCompositeExtract %u64x1 %id3 0
"""
SHADER = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %k "main" %ids
OpExecutionMode %k LocalSize 16 1 1
OpDecorate %ids BuiltIn GlobalInvocationId
OpDecorate %array ArrayStride 8
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %w DescriptorSet 0
OpDecorate %w Binding 0
{types}
%input = OpTypePointer Input %u32x3
%ids = OpVariable %input Input
%array = OpTypeRuntimeArray %u64x1
%block = OpTypeStruct %array
%block_pointer = OpTypePointer StorageBuffer %block
%w = OpVariable %block_pointer StorageBuffer
%pointer = OpTypePointer StorageBuffer %u64x1
%zero = OpConstant %u32x1 0
%signature = OpTypeFunction %void
%k = OpFunction %void None %signature
%entry = OpLabel
%id3 = OpLoad %u32x3 %ids
%id32 = OpCompositeExtract %u32x1 %id3 0
%id = OpUConvert %u64x1 %id32
"""


class Program:
    """The buffer is columns of 64-bit cells, with a row for each item. A component is computed in place."""

    def __init__(self, is_kernel, cases):
        self.is_kernel = is_kernel
        self.types = ["%void = OpTypeVoid", *(f"%u{bits}x1 = OpTypeInt {bits} 0" for bits in TYPES)]
        self.types += [f"%u{bits}x3 = OpTypeVector %u{bits}x1 3" for bits in (32, 64)]
        self.body, self.inputs, self.right = [], [], []
        for case in cases:
            self.add(*case)

    def emit(self, *words):
        self.body.append(f"%v{len(self.body)} = {' '.join(map(str, words))}")
        return f"%v{len(self.body) - 1}"

    def cell(self, given, right):
        name = f"%column{len(self.inputs)}"
        self.types.append(f"{name} = OpConstant %u64x1 {len(self.inputs) * ITEMS}")
        self.inputs.append([value % 2**64 for value in given])
        self.right.append(right)
        index = self.emit("OpIAdd %u64x1 %id", name)
        return self.emit("OpPtrAccessChain %pointer %w" if self.is_kernel else "OpAccessChain %pointer %w %zero", index)

    def convert(self, value, source, target):
        return value if source == target else self.emit("OpUConvert", f"%u{target}x1", value)

    def add(self, opcode, bits, size):
        type, pair = f"%u{bits}x{size}", f"%pair{bits}x{size}"
        self.types += [f"{type} = OpTypeVector %u{bits}x1 {size}"] * (size > 1)
        self.types.append(f"{pair} = OpTypeStruct {type} {type}")
        edges, lanes = edge_rows(TYPES[bits], 2), []
        for lane in range(size):
            rows = [edges[(item + lane * 7) % len(edges)] for item in range(ITEMS)]
            right = [REFERENCES[opcode](*row, bits) for row in rows]
            lanes.append(
                [self.cell(*columns) for columns in zip(zip(*rows, strict=True), zip(*right, strict=True), strict=True)]
            )

        operands = []
        for cells in zip(*lanes, strict=True):
            parts = [self.convert(self.emit("OpLoad %u64x1", cell), 64, bits) for cell in cells]
            operands.append(self.emit("OpCompositeConstruct", type, *parts) if size > 1 else parts[0])
        result = self.emit(opcode, pair, *operands)
        for member, cells in enumerate(zip(*lanes, strict=True)):
            half = self.emit("OpCompositeExtract", type, result, member)
            for lane, cell in enumerate(cells):
                part = self.emit("OpCompositeExtract", f"%u{bits}x1", half, lane) if size > 1 else half
                self.body.append(f"OpStore {cell} {self.convert(part, bits, 64)}")

    def module(self):
        head = (KERNEL if self.is_kernel else SHADER).format(types="\n".join(dict.fromkeys(self.types)))
        capabilities = "OpCapability Int8\nOpCapability Int16\nOpCapability Int64"
        text = "\n".join([capabilities, head, *self.body, "OpReturn", "OpFunctionEnd"])
        return assemble(text, "spv1.0" if self.is_kernel else "spv1.3")

    def run(self, driver, **options):
        buffer = np.array(self.inputs, np.uint64)
        return run_kernel(driver, self.module(), buffer, items=16, groups=ITEMS // 16, **options)

    def is_right(self, outcome):
        return np.array_equal(outcome.values, np.array(self.right, np.uint64).ravel())


def cases(seed, sizes):
    return [(opcode, *shape) for opcode in REFERENCES for shape in spread((seed, opcode), TYPES, sizes)]


@pytest.mark.parametrize(
    ("driver", "patches"),
    [(POCL_7, {"mul-extended", "add-carry"}), (INTEL_CPU, {"mul-extended"})],
    ids=["pocl", "intel"],
)
@pytest.mark.sample
def test_a_kernel_is_refused_when_bare_and_right_when_mended(driver, patches):
    program = Program(True, cases(driver.name, SIZES))
    rewrite(program.module(), "mul-extended", "add-carry")
    outcome = program.run(driver, mended=[])
    assert program.is_right(outcome)
    assert outcome.patches == patches
    assert Program(True, [("OpSMulExtended", 32, 1)]).run(driver, check=False).status == CODE_REFUSED


@pytest.mark.parametrize("driver", VULKAN_DRIVERS, ids=str)
@pytest.mark.sample("lavapipe-26.2")
def test_a_shader_stays_right(driver):
    program = Program(False, cases(driver.name, SIZES[:4]))
    outcome = program.run(driver, mended=forced("mul-extended", "add-carry"), env=VALIDATION)
    assert program.is_right(outcome)
    assert outcome.patches == {"mul-extended", "add-carry"}
