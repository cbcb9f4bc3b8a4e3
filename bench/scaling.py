"""Whether time and memory grow linearly, on Kernel modules made to strain one dimension each."""

import json
import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import corpus
from rewriting import THREE_PATCHES
from tools import interleaved, measure, print_table, write_pack

GRAMMAR = Path("/usr/include/spirv/unified1/spirv.core.grammar.json")
LARGEST_BOUND = 0xFFFFFFF0


class Assembler:
    """Writes words directly, as spirv-as would take minutes over these."""

    def __init__(self) -> None:
        grammar = json.loads(GRAMMAR.read_text())
        self.opcodes = {each["opname"][2:]: each["opcode"] for each in grammar["instructions"]}
        values = {
            f"{kind['kind']}.{each['enumerant']}": each["value"]
            for kind in grammar["operand_kinds"]
            for each in kind.get("enumerants", ())
        }
        self.words = array("I", [0x07230203, 0x10300, 0, 0, 0])
        self.last_id = 0
        self.entry = self.new_id()
        for name in ("Addresses", "Kernel", "GroupNonUniformShuffle"):
            self.add("Capability", values[f"Capability.{name}"])
        self.add("MemoryModel", values["AddressingModel.Physical32"], values["MemoryModel.OpenCL"])
        self.add("EntryPoint", values["ExecutionModel.Kernel"], self.entry, ord("k"))
        self.void, self.bool, self.int = (
            self.declare("TypeVoid"),
            self.declare("TypeBool"),
            self.declare("TypeInt", 32, 0),
        )
        self.signature = self.declare("TypeFunction", self.void)
        local = values["StorageClass.Workgroup"]
        self.variable = self.value("Variable", self.declare("TypePointer", local, self.int), local)
        self.three = self.value("Constant", self.int, values["Scope.Subgroup"])
        self.true = self.value("ConstantTrue", self.bool)

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def add(self, name: str, *operands: int) -> None:
        self.words.extend((len(operands) + 1 << 16 | self.opcodes[name], *operands))

    def declare(self, name: str, *operands: int) -> int:
        self.add(name, self.new_id(), *operands)
        return self.last_id

    def value(self, name: str, result_type: int, *operands: int) -> int:
        self.add(name, result_type, self.new_id(), *operands)
        return self.last_id

    def begin_function(self, function: int) -> None:
        self.add("Function", self.void, function, 0, self.signature)
        self.declare("Label")

    def end_function(self) -> None:
        self.add("Return")
        self.add("FunctionEnd")

    def work(self) -> None:
        """Something for each of the three patches, among 45 other instructions."""
        value = self.value("SMod", self.int, self.value("Load", self.int, self.variable), self.three)
        value = self.value("GroupNonUniformShuffle", self.int, self.three, value, self.three)
        for _ in range(45):
            value = self.value("IAdd", self.int, value, self.three)

    def is_short_of(self, size: int) -> bool:
        return len(self.words) * 4 < size

    def finish(self) -> bytes:
        self.end_function()
        self.words[3] = self.last_id + 1
        return self.words.tobytes()


def straight(size: int) -> bytes:
    module = Assembler()
    module.begin_function(module.entry)
    while module.is_short_of(size):
        module.work()
    return module.finish()


def nested(size: int) -> bytes:
    module = Assembler()
    module.begin_function(module.entry)
    merges = []
    while module.is_short_of(size):
        inner, merge = module.new_id(), module.new_id()
        merges.append(merge)
        module.add("BranchConditional", module.true, inner, merge)
        module.add("Label", inner)
        module.work()
    for merge in reversed(merges):
        module.add("Branch", merge)
        module.add("Label", merge)
    return module.finish()


def chained(size: int) -> bytes:
    module = Assembler()
    module.begin_function(module.entry)
    while module.is_short_of(size):
        module.work()
        callee = module.new_id()
        module.value("FunctionCall", module.void, callee)
        module.end_function()
        module.begin_function(callee)
    return module.finish()


def huge_bound(size: int) -> bytes:
    code = straight(size)
    return code[:12] + struct.pack("I", LARGEST_BOUND) + code[16:]


SHAPES: dict[str, Callable[[int], bytes]] = {
    "One long block": straight,
    "Nested branches": nested,
    "One chain of calls": chained,
    "An id bound near 2³²": huge_bound,
}


def growth() -> None:
    largest = max(len(module.code) for module in corpus.all_modules())

    def rows() -> Iterator[Sequence[object]]:
        for name, make in SHAPES.items():
            modules = [make(largest), make(10 * largest)]
            pack = write_pack("scaling", modules)
            (times,) = interleaved(pack, ("layer", 2, THREE_PATCHES))
            peaks = measure("heap", pack, 1, THREE_PATCHES).values
            assert all(times.answers)
            small, large = times.values
            ratios = (f"{peak / len(code):.1f}×" for peak, code in zip(peaks, modules, strict=True))
            yield name, f"{small / 1e6:.1f} ms", f"{large / 1e6:.0f} ms", f"{large / small:.1f}×", *ratios

    small, large = f"{largest / 1e6:.1f} MB", f"{largest / 1e5:.0f} MB"
    print_table(["Module", small, large, "Growth", f"Heap / size at {small}", f"At {large}"], rows())
