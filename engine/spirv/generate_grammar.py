"""Write the tables that engine/spirv/grammar.h declares, from SPIRV-Headers' JSON grammar.

Usage: generate_grammar.py GRAMMAR_FOLDER OUTPUT.c
"""

import json
import sys
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

EXTENDED_SETS = {"SPV_SET_GLSL": "extinst.glsl.std.450", "SPV_SET_OPENCL": "extinst.opencl.std.100"}
PURE_CLASSES = {"Arithmetic", "Bit", "Relational_and_Logical", "Conversion", "Composite"}
VALUE_CLASSES = PURE_CLASSES | {"Atomic", "Group", "Non-Uniform", "Derivative"}
NAMED_KINDS = {"Capability", "Decoration", "FPRoundingMode", "GroupOperation", "Scope"}
OPERAND_LETTERS = {"IdRef": "i", "IdScope": "s", "IdMemorySemantics": "s"}


def operand_letters(instruction: Entry) -> str:
    return "".join(
        OPERAND_LETTERS.get(operand["kind"], "l") + operand.get("quantifier", "")
        for operand in instruction.get("operands", [])
        if operand["kind"] not in ("IdResultType", "IdResult")
    )


def flags(instruction: Entry) -> str:
    kinds = {operand["kind"] for operand in instruction.get("operands", [])}
    group = instruction.get("class")
    wanted = {
        "SPV_OP_KNOWN": True,
        "SPV_OP_HAS_TYPE": "IdResultType" in kinds,
        "SPV_OP_HAS_RESULT": "IdResult" in kinds,
        "SPV_OP_PURE": group in PURE_CLASSES,
        "SPV_OP_ATOMIC": group == "Atomic",
        "SPV_OP_EXPRESSION": group in VALUE_CLASSES,
        f"SPV_OP_ID_PLACE * {1 + ('IdResultType' in kinds)}": "IdResult" in kinds,
    }
    return " | ".join(name for name, present in wanted.items() if present)


def version_word(instruction: Entry) -> int:
    """An instruction that only an extension brings counts as 1.0: its capability gates it."""
    major, _, minor = instruction.get("version", "1.0").partition(".")
    if not minor or instruction.get("extensions"):
        return 0x10000
    return int(major) << 16 | int(minor) << 8


def op_name(instruction: Entry) -> str:
    return str(instruction["opname"]).removeprefix("Op")


def info_row(instruction: Entry, spv_set: str, capabilities: dict[str, int]) -> str:
    name = op_name(instruction)
    needs = [capabilities[capability] for capability in instruction.get("capabilities", [])][:4]
    return (
        f'{{"{name}", "{operand_letters(instruction)}", {spv_set}, {instruction["opcode"]}, '
        f"{version_word(instruction)}, {len(needs)}, {{{', '.join(map(str, needs or [0]))}}}}}"
    )


def table(declaration: str, rows: list[str]) -> str:
    return f"const {declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def generate(folder: Path) -> str:
    def load(name: str) -> Entry:
        grammar: Entry = json.loads((folder / f"{name}.grammar.json").read_text(encoding="utf-8"))
        return grammar

    core = load("spirv.core")
    kinds = {kind["kind"]: kind.get("enumerants", []) for kind in core["operand_kinds"]}
    capabilities = {
        name: entry["value"]
        for entry in kinds["Capability"]
        for name in [entry["enumerant"], *entry.get("aliases", [])]
    }
    instructions = sorted(core["instructions"], key=lambda instruction: int(instruction["opcode"]))

    ops = [(instruction, "SPV_SET_CORE") for instruction in instructions]
    for spv_set, name in EXTENDED_SETS.items():
        extended = sorted(load(name)["instructions"], key=lambda instruction: int(instruction["opcode"]))
        ops += [(instruction, spv_set) for instruction in extended]
    infos = [info_row(instruction, spv_set, capabilities) for instruction, spv_set in ops]
    by_name = sorted(range(len(ops)), key=lambda index: op_name(ops[index][0]).lower())
    enumerants = [
        f'{{"{kind}.{entry["enumerant"]}", {entry["value"]}}}' for kind in sorted(NAMED_KINDS) for entry in kinds[kind]
    ]
    longest_name = max(len(op_name(instruction)) for instruction, _ in ops)
    most_letters = max(len(operand_letters(instruction)) for instruction, _ in ops)
    core_indices = {instruction["opcode"]: index for index, instruction in enumerate(instructions)}
    by_opcode = {instruction["opcode"]: flags(instruction) for instruction in instructions}

    return "\n".join(
        [
            '#include "engine/spirv/grammar.h"\n',
            table("uint8_t spv_op_flags[UINT16_MAX + 1]", [f"[{op}] = {value}" for op, value in by_opcode.items()]),
            table("struct spv_op_info spv_op_infos[]", infos),
            table("uint16_t spv_core_ops[]", [f"[{op}] = {index + 1}" for op, index in core_indices.items()]),
            f"const size_t spv_core_op_limit = {max(core_indices) + 1};\n",
            table("uint16_t spv_ops_by_name[]", [str(index) for index in by_name]),
            f'_Static_assert({longest_name} < SPV_NAME_SIZE, "a name is too long");',
            f'_Static_assert({most_letters} < SPV_OPERANDS_SIZE, "too many operands");',
            f"const size_t spv_op_info_count = {len(infos)};\n",
            table("struct spv_enumerant spv_enumerants[]", enumerants),
            f"const size_t spv_enumerant_count = {len(enumerants)};\n",
        ]
    )


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(generate(Path(sys.argv[1])), encoding="utf-8")
