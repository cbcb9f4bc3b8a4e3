"""Runs the PTX that the shipped rules match and write, as the PTX manual defines it."""

import operator
import re
import struct


def as_type(value, type):
    bits = int(type[1:])
    value %= 1 << bits
    return value - (value >> bits - 1 << bits) * (type[0] == "s")


def compute(name, modifiers, type, values):
    """Before it is cut to the width of its register."""
    bits = int(type[1:])
    if type == "f32":
        a, b = (struct.unpack("f", struct.pack("I", value % 2**32))[0] for value in [*values, 0][:2])
        if name == "setp":
            return int(getattr(operator, modifiers[0])(a, b))
        return {"abs": values[0] % 2**31}[name]
    a, b, c = (as_type(value, type) for value in [*values, 0, 0][:3])
    if name in ("mul24", "mad24"):
        a, b = (as_type(value, type[0] + "24") for value in (a, b))
    if name[:3] in ("mul", "mad"):
        return (a * b >> bits * (modifiers[0] == "hi")) + c
    if "sat" in modifiers:
        half = 1 << int(modifiers[-1][1:]) - 1
        return max(-half, min(a, half - 1))
    if name == "setp":
        return int(getattr(operator, modifiers[0])(a, b))
    plain = {"mov": a, "cvt": a, "neg": -a, "abs": abs(a), "add": a + b, "sub": a - b, "selp": a if c else b}
    return (plain | {"and": a & b, "min": min(a, b), "max": max(a, b)})[name]


def execute(code, registers):
    """The registers afterwards. Branches go forward."""
    registers, target = dict(registers), None

    def read(operand):
        if operand.startswith("{"):
            low, high = (read(half.strip()) % 2**32 for half in operand[1:-1].split(","))
            return high << 32 | low
        return registers[operand] if operand in registers else int(operand, 0)

    for statement in re.findall(r"[@.%a-z][^;:]*[;:]", code):
        if target or statement.endswith(":") or statement.startswith(".reg"):
            target = None if statement[:-1] == target else target
            continue
        inverted, guard, opcode, rest = re.fullmatch(r"(?:@(!?)(\S+) )?(\S+) (.*);", statement).groups()
        if guard and bool(registers[guard]) == bool(inverted):
            continue
        if opcode == "bra":
            target = rest
            continue
        name, *modifiers, type = opcode.split(".")
        result, *operands = re.findall(r"\{.*?\}|[^, ]+", rest)
        bits = int((modifiers[-1] if name == "cvt" else type)[1:]) * (2 if "wide" in modifiers else 1)
        registers[result] = compute(name, modifiers, type, [read(each) for each in operands]) % (1 << bits)
    return registers
