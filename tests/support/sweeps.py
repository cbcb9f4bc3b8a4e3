"""Calls OpenCL built-ins on edge values, many in one kernel, and compares the results with the host's."""

import itertools
import math
import os
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from harness import INTEL_CPU, OPENCL_DRIVERS, POCL_7, RUSTICL, compile_cl, run_kernel

INTEGERS = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
}
FLOATS = {"half": np.float16, "float": np.float32, "double": np.float64}
DTYPES = INTEGERS | FLOATS
SIZES = (1, 2, 3, 4, 8, 16)
ROUTES = [(driver, "source") for driver in OPENCL_DRIVERS]
ROUTES += [(driver, producer) for driver in (POCL_7, INTEL_CPU) for producer in ("clang", "translator")]
PRAGMAS = "".join(
    f"#ifdef {name}\n#pragma OPENCL EXTENSION {name} : enable\n#endif\n" for name in ("cl_khr_fp16", "cl_khr_fp64")
)
ITEMS = 16
CALLS_IN_A_KERNEL = 80  # compile time grows faster than a kernel does
IS_WIDE = bool(os.environ.get("SPVMEND_TEST_WIDE"))


def spread(seed, *axes):
    """Combinations in which every value of every axis appears; with SPVMEND_TEST_WIDE=1, all combinations."""
    if IS_WIDE:
        return list(itertools.product(*axes))
    shuffler = random.Random(str(seed))
    cycles = [itertools.cycle(shuffler.sample(list(axis), len(axis))) for axis in axes]
    return list(itertools.islice(zip(*cycles, strict=True), max(map(len, axes))))


def float_types(driver):
    return {RUSTICL: ["float"], INTEL_CPU: list(FLOATS)}.get(driver, ["float", "double"])


def forced(*patches):
    return [word for patch in patches for word in ("--patch", patch)]


def limits(type):
    info = np.iinfo(INTEGERS[type])
    return int(info.min), int(info.max)


def saturate(type, value):
    lowest, highest = limits(type)
    return max(lowest, min(highest, value))


def unsigned(type):
    return "u" + type.removeprefix("u")


def edges(type):
    """The limits, small values, those whose squares lie near the limits, and a pattern of mixed bits."""
    lowest, highest = limits(type)
    root, mixed = math.isqrt(highest) + 1, 0x9E3779B97F4A7C15 % (highest + 1)
    values = {lowest, lowest + 1, -mixed, -root, -7, -2, -1, 0, 1, 2, 7, root, mixed, highest // 2 + 1, highest}
    return sorted(value for value in values if value >= lowest)


def edge_rows(type, operands):
    return tuple(itertools.product(edges(type), repeat=operands))


def vector(type, size):
    return type + str(size) * (size > 1)


def literal(type, value):
    if type in INTEGERS:
        return f"({type}){value % 2**64}UL"
    text = "NAN" if math.isnan(value) else "INFINITY" if math.isinf(value) else abs(value).hex()
    return f"({type})({'-' * (value < 0)}{text}{'f' * (text[0] == '0' and type != 'double')})"


@dataclass(frozen=True)
class Call:
    """One call in the kernel. It gets each of `rows` in each component, but `constants` stand for their operands."""

    function: str
    type: str
    size: int
    result: str
    rows: tuple = field(repr=False)
    reference: Callable
    constants: tuple = ()  # of (operand's index, value)

    def __str__(self):
        return f"{self.function}({vector(self.type, self.size)}) {dict(self.constants) or ''}"

    def operands(self):
        fixed = dict(self.constants)
        return [tuple(fixed.get(i, value) for i, value in enumerate(row)) for row in self.rows]


class Sweep:
    """A work-item takes a window of the rows as its vector, so that every row passes through every component."""

    def __init__(self, calls):
        self.calls = list(calls)
        self.items = -(-max(len(call.rows) for call in self.calls) // ITEMS) * ITEMS
        self.content = bytearray()
        self.columns = {}
        self.outputs = [self.place(np.full(self.items * call.size, 85, DTYPES[call.result])) for call in self.calls]
        lines = [self.statement(call, output) for call, output in zip(self.calls, self.outputs, strict=True)]
        self.source = f"{PRAGMAS}kernel void k(global uchar *w) {{\nsize_t i = get_global_id(0);\n{''.join(lines)}}}\n"

    def place(self, array):
        offset = len(self.content)
        self.content += array.tobytes() + bytes(-array.nbytes % 128)
        return offset

    def windows(self, values, size):
        return values[(np.arange(self.items)[:, None] + np.arange(size)) % len(values)].ravel()

    def operand(self, call, index):
        name, fixed = vector(call.type, call.size), dict(call.constants)
        if index in fixed:
            return f"({name})({literal(call.type, fixed[index])})"
        key = (name, index, call.rows)
        if key not in self.columns:
            column = np.array([row[index] for row in call.rows], DTYPES[call.type])
            self.columns[key] = self.place(self.windows(column, call.size))
        pointer = f"(global {call.type} *)(w + {self.columns[key]})"
        return f"vload3(i, {pointer})" if call.size == 3 else f"((global {name} *)(w + {self.columns[key]}))[i]"

    def statement(self, call, output):
        value = f"{call.function}({', '.join(self.operand(call, i) for i in range(len(call.rows[0])))})"
        if call.size == 3:
            return f"vstore3({value}, i, (global {call.result} *)(w + {output}));\n"
        return f"((global {vector(call.result, call.size)} *)(w + {output}))[i] = {value};\n"

    def code(self, route):
        return self.source if route == "source" else compile_cl(self.source, producer=route)

    def run(self, driver, code, **options):
        """The outcome, and each call's results."""
        buffer = np.frombuffer(self.content, np.uint8)
        outcome = run_kernel(driver, code, buffer, items=ITEMS, groups=self.items // ITEMS, **options)
        return outcome, [
            np.frombuffer(outcome.values, DTYPES[call.result], self.items * call.size, output)
            for call, output in zip(self.calls, self.outputs, strict=True)
        ]

    def mistakes(self, results):
        """A line for each call that gave a wrong result."""
        found = []
        for call, values in zip(self.calls, results, strict=True):
            operands = call.operands()
            right = np.array([call.reference(*row) for row in operands], DTYPES[call.result])
            rows = self.windows(np.arange(len(operands)), call.size)
            wrong = np.flatnonzero((values != right[rows]) & ~(np.isnan(values) & np.isnan(right[rows])))
            if wrong.size:
                row = rows[wrong[0]]
                found.append(f"{call}: {wrong.size} wrong; {operands[row]} gave {values[wrong[0]]}, not {right[row]}")
        return found


def find_mistakes(driver, route, calls, **options):
    """Runs the calls, a kernel's worth at a time. Returns the mistakes, and the patches that were applied."""
    calls, mistakes, patches = list(calls), [], set()
    for start in range(0, len(calls), CALLS_IN_A_KERNEL):
        sweep = Sweep(calls[start : start + CALLS_IN_A_KERNEL])
        outcome, results = sweep.run(driver, sweep.code(route), **options)
        mistakes += sweep.mistakes(results)
        patches |= outcome.patches
    return mistakes, patches
