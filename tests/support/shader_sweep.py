"""Checks many GLSL expressions in one shader. A Term is an expression together with its value on the host."""

import dataclasses
import itertools
from dataclasses import dataclass

import numpy as np
from harness import compile_glsl, run_kernel

CELL = 8  # bytes for each operand and result in the buffer
GROUP_SIZE = 16
CONSTANT_ROWS = 4
SOURCES = ["varying", "uniform", "constant", "specialization", "specialization-op"]
SCALARS = [np.dtype(f"{kind}{size}") for kind in "iuf" for size in (1, 2, 4, 8) if (kind, size) != ("f", 1)]


def type_name(dtype, lanes=1):
    dtype = np.dtype(dtype)
    return f"{dtype.name}_t" if lanes == 1 else f"{dtype.kind}{8 * dtype.itemsize}vec{lanes}"


def unsigned(dtype):
    return np.dtype(f"u{np.dtype(dtype).itemsize}")


def literal(value):
    if value.dtype.kind == "f":
        suffix = {2: "hf", 4: "", 8: "lf"}[value.itemsize]
        return f"{float(value):.17e}{suffix}"
    return f"{type_name(value.dtype)}({int(value.view(unsigned(value.dtype)))}ul)"


def vector(dtype, parts):
    return f"{type_name(dtype, len(parts))}({', '.join(parts)})"


@dataclass(frozen=True, eq=False)
class Term:
    glsl: str
    values: np.ndarray  # rows by components
    operands: dict
    defined: np.ndarray | bool = True  # where the specification fixes the value
    steps: dict = dataclasses.field(default_factory=dict)  # declarations that come first, by name

    @property
    def dtype(self):
        return self.values.dtype

    @property
    def lanes(self):
        return self.values.shape[1]

    @property
    def bits(self):
        return 8 * self.dtype.itemsize

    def number(self, value):
        """A literal with as many components as this term."""
        scalar = np.array(value).astype(self.dtype)[()]
        text = f"{type_name(scalar.dtype, self.lanes)}({literal(scalar)})"
        return Term(text, np.full(self.values.shape, scalar), {})

    def only_where(self, defined):
        return dataclasses.replace(self, defined=self.defined & defined)

    def named(self, name):
        """The same value in a variable, so that its users share one instruction."""
        step = f"{type_name(self.dtype, self.lanes)} {name} = {self.glsl};"
        return dataclasses.replace(self, glsl=name, steps=self.steps | {name: step})

    def to(self, dtype):
        return apply(type_name(dtype, self.lanes) + "({})", lambda x: x.astype(dtype), self)

    def _binary(self, symbol, reference, other):
        return apply(f"({{}} {symbol} {{}})", reference, self, other)

    def __neg__(self):
        return apply("(-{})", np.negative, self)

    def __invert__(self):
        return apply("(~{})", np.invert, self)

    def __add__(self, other):
        return self._binary("+", np.add, other)

    def __sub__(self, other):
        return self._binary("-", np.subtract, other)

    def __mul__(self, other):
        return self._binary("*", np.multiply, other)

    def __and__(self, other):
        return self._binary("&", np.bitwise_and, other)

    def __or__(self, other):
        return self._binary("|", np.bitwise_or, other)

    def __xor__(self, other):
        return self._binary("^", np.bitwise_xor, other)

    def __lshift__(self, other):
        return self._binary("<<", lambda x, count: x << count.astype(x.dtype), other)

    def __rshift__(self, other):
        return self._binary(">>", lambda x, count: x >> count.astype(x.dtype), other)

    def __truediv__(self, other):
        return self._divide("/", lambda a, b: (a - np.fmod(a, b)) // b, other)

    def __mod__(self, other):
        return self._divide("%", np.mod, other)

    def _divide(self, symbol, reference, other):
        other = other if isinstance(other, Term) else self.number(other)
        overflows = (self.values == np.iinfo(self.dtype).min) & (other.values == -1)
        # One such component makes the whole vector undefined.
        is_undefined = (overflows | (other.values == 0)).any(axis=1, keepdims=True)
        return self._binary(symbol, reference, other).only_where(~is_undefined)


def apply(template, reference, first, *others):
    """`template` has a {} for each argument. A plain number takes the first argument's type."""
    terms = [first, *(each if isinstance(each, Term) else first.number(each) for each in others)]
    with np.errstate(all="ignore"):
        values = reference(*(term.values for term in terms))
    defined, operands, steps = True, {}, {}
    for term in terms:
        defined, operands, steps = defined & term.defined, operands | term.operands, steps | term.steps
    return Term(template.format(*(term.glsl for term in terms)), values, operands, defined, steps)


def call(name, reference, *arguments):
    return apply(f"{name}({', '.join('{}' for _ in arguments)})", reference, *arguments)


def compare(relation, a, b):
    """1 where the relation holds, and 0 elsewhere."""
    function, reference = {
        "==": ("equal", np.equal),
        "<": ("lessThan", np.less),
        ">": ("greaterThan", np.greater),
    }[relation]
    test = f"{{}} {relation} {{}}" if a.lanes == 1 else f"{function}({{}}, {{}})"
    return apply(f"{type_name('i4', a.lanes)}({test})", lambda x, y: reference(x, y).astype("i4"), a, b)


def integer_edges(dtype):
    bits = 8 * np.dtype(dtype).itemsize
    top, pattern = 1 << bits - 1, 0x123456789ABCDEF3 >> 64 - bits
    values = [top, -7, 3, top - 1, -1, pattern, 0, 1, top + 1, -3, 7, ~pattern, 2, -2, top >> 1, 1 << bits // 2]
    return np.array([value % (1 << bits) for value in values], unsigned(dtype)).view(dtype)


def operands(lanes=1, **columns):
    """A term for each name. Together their rows hold every combination of the columns' values."""
    combinations = np.array(list(itertools.product(*(range(len(column)) for column in columns.values()))))
    # Neighbouring rows differ in every operand, so the few rows that become constants are varied.
    combinations[:, 0] = (combinations[:, 0] + 2 * combinations[:, 1:].sum(axis=1)) % (combinations[-1, 0] + 1)
    rows = -(-len(combinations) // (lanes * GROUP_SIZE)) * GROUP_SIZE
    arrays = {name: np.resize(columns[name][combinations[:, i]], (rows, lanes)) for i, name in enumerate(columns)}
    return [Term(name, values, {name: values}) for name, values in arrays.items()]


@dataclass
class Fault:
    glsl: str
    inputs: dict
    got: np.ndarray
    right: np.ndarray


class Shader:
    """Each term has operands of its own, so that a compiler cannot share work between two of them."""

    def __init__(self, terms, source):
        self.terms, self.source = terms, source
        is_constant = source not in ("varying", "uniform")
        self.rows = CONSTANT_ROWS if is_constant else max(len(term.values) for term in terms)
        self.size, self.cells, self.declarations, self.results = 0, [], [], []
        rows = range(self.rows) if is_constant else ["row"]
        self.statements = [line for term in terms for line in self._check(term, rows)]

    def _fit(self, values):
        return np.resize(values, (self.rows, values.shape[1]))

    def _allot(self, values):
        """Returns the first cell."""
        first = self.size
        self.size += self.rows * values.shape[1]
        self.cells.append(self._fit(values).view(unsigned(values.dtype)).astype("u8").ravel())
        return first

    @staticmethod
    def _cell(first, values, row, lane):
        return f"{values.dtype.name}s[({first + lane} + {row} * {values.shape[1]}) * {CELL // values.itemsize}]"

    def _read(self, first, values, row, lane):
        if row == "row":
            return self._cell(first, values, row, lane)
        text = literal(self._fit(values)[row, lane])
        if self.source == "constant":
            return text
        number = len(self.declarations)
        self.declarations.append(f"layout(constant_id = {number}) const {type_name(values.dtype)} s{number} = {text};")
        return f"s{number}"

    def _check(self, term, rows):
        places = {name: self._allot(values) for name, values in term.operands.items()}
        result = self._allot(np.full_like(term.values, 99))
        self.results.append(result)
        # With const, what SPIR-V allows of the expression becomes OpSpecConstantOp.
        qualifier = "const " if self.source == "specialization-op" else ""
        for row in rows:
            yield "{"
            for name, values in term.operands.items():
                parts = [self._read(places[name], values, row, lane) for lane in range(values.shape[1])]
                yield f"{qualifier}{type_name(values.dtype, len(parts))} {name} = {vector(values.dtype, parts)};"
            yield from term.steps.values()
            yield f"{type_name(term.dtype, term.lanes)} r = {term.glsl};"
            for lane in range(term.lanes):
                yield f"{self._cell(result, term.values, row, lane)} = r.{'xyzw'[lane]};"
            yield "}"

    def compile(self):
        is_varying = self.source == "varying"
        lines = [
            "#version 450",
            "#extension GL_EXT_shader_explicit_arithmetic_types : require",
            f"layout(local_size_x = {GROUP_SIZE if is_varying else 1}) in;",
            *(f"layout(binding = 0) buffer Of{t.name} {{ {type_name(t)} {t.name}s[]; }};" for t in SCALARS),
            *self.declarations,
            "void main() {",
            f"int row = int({'gl_GlobalInvocationID' if is_varying else 'gl_WorkGroupID'}.x);",
            *self.statements,
            "}",
        ]
        return compile_glsl("\n".join(lines), "-g0", target="vulkan1.2")

    def faults(self, driver, module, **options):
        """Runs the module, and returns the first fault of each wrong term."""
        groups = {"varying": self.rows // GROUP_SIZE, "uniform": self.rows}.get(self.source, 1)
        cells = run_kernel(driver, module, np.concatenate(self.cells), groups=groups, **options).values
        found = (self._fault(term, cells[first:]) for term, first in zip(self.terms, self.results, strict=True))
        return [fault for fault in found if fault]

    def _fault(self, term, cells):
        right = self._fit(term.values)
        got = cells[: right.size].astype(unsigned(term.dtype)).view(term.dtype).reshape(right.shape)
        defined = self._fit(np.broadcast_to(term.defined, term.values.shape))
        is_wrong = (defined & (got != right)).any(axis=1)
        if not is_wrong.any():
            return None
        row = is_wrong.argmax()
        inputs = {name: self._fit(values)[row] for name, values in term.operands.items()}
        return Fault(term.glsl, inputs, got[row], right[row])


def with_srem(module):
    """GLSL has no spelling for OpSRem, so this puts it in the place of each OpSMod."""
    spec_constant_op, srem, smod = 52, 138, 139
    words, at = np.frombuffer(module, "u4").copy(), 5
    while at < len(words):
        opcode_at = at + 3 if words[at] & 0xFFFF == spec_constant_op else at
        if words[opcode_at] & 0xFFFF == smod:
            words[opcode_at] -= smod - srem
        at += int(words[at] >> 16)
    return words.tobytes()


def sweep(driver, terms, source, flags=(), edit=bytes):
    """The faults when bare, and under `spvmend run` with `flags`."""
    shader = Shader(terms, source)
    module = edit(shader.compile())
    return shader.faults(driver, module), shader.faults(driver, module, mended=flags)
