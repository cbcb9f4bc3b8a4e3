"""Small modules written as text, and their function printed back as one expression."""

import re

import pytest
from harness import assemble, disassemble, rewrite, spvmend

SCALARS = {
    "bool": "OpTypeBool",
    "uchar": "OpTypeInt 8 0",
    "ushort": "OpTypeInt 16 0",
    "uint": "OpTypeInt 32 0",
    "int": "OpTypeInt 32 1",
    "ulong": "OpTypeInt 64 0",
    "half": "OpTypeFloat 16",
    "float": "OpTypeFloat 32",
    "double": "OpTypeFloat 64",
}
CAPABILITIES = {"uchar": "Int8", "ushort": "Int16", "ulong": "Int64", "half": "Float16", "double": "Float64"}
IMPORTS = {"%glsl": "GLSL.std.450", "%opencl": "OpenCL.std"}
COMPOUNDS = [
    (r"v(\d+)([a-z]+)", "OpTypeVector %{1} {0}"),
    (r"pair_(\w+)", "OpTypeStruct %{0} %{0}"),
    (r"ptr_(\w+)", "OpTypePointer Workgroup %{0}"),
    (r"([a-z]+)_(n?\d[\d_]*)", "OpConstant %{0} {1}"),
    (r"v2([a-z]+)_(\d+)_(\d+)", "OpConstantComposite %v2{0} %{0}_{1} %{0}_{2}"),
]


def declare(text, declared):
    """Declares what `text` names: %uint, %v4float, %pair_uint, %ptr_uint, %int_n1, %float_0_5 or %v2uint_1_2."""
    for name in re.findall(r"%(\w+)", text):
        definition = SCALARS.get(name)
        for pattern, form in COMPOUNDS:
            if found := re.fullmatch(pattern, name):
                parts = list(found.groups())
                if form.startswith("OpConstant "):
                    parts[1] = parts[1].replace("n", "-").replace("_", ".")
                definition = form.format(*parts)
        if definition and name not in declared:
            declare(definition, declared)
            declared[name] = definition
    return declared


def make_module(operands, body, *, kernel=False, capabilities="", target="spv1.3"):
    """A function of %a, %b and so on, with the types `operands`, that returns its %r. ';' parts the lines."""
    lines = [line.strip() for line in body.split(";")]
    result = re.search(r"%r = \w+ (%\w+)", body)
    types = [f"%{name}" for name in operands.split()]
    names = [f"%{name}" for name in "abcd"[: len(types)]]
    declared = declare(" ".join([*types, body]), {})
    needed = {CAPABILITIES[name] for name in declared if name in CAPABILITIES} | set(capabilities.split())
    needed |= {"Linkage", "Kernel", "Addresses", "Vector16"} if kernel else {"Linkage", "Shader"}
    returned = result[1] if result else "%void"
    text = [
        *(f"OpCapability {name}" for name in sorted(needed)),
        *(f'{name} = OpExtInstImport "{title}"' for name, title in IMPORTS.items() if name in body),
        "OpMemoryModel Physical64 OpenCL" if kernel else "OpMemoryModel Logical GLSL450",
        *(f'OpName {name} "{name[1:]}"' for name in names),
        *(line for line in lines if line.startswith("OpDecorate")),
        "%void = OpTypeVoid",
        *(f"%{name} = {definition}" for name, definition in declared.items()),
        *(line for line in lines if "OpSpecConstant" in line),
        f"%signature = OpTypeFunction {returned} {' '.join(types)}",
        f"%f = OpFunction {returned} None %signature",
        *(f"{name} = OpFunctionParameter {type}" for name, type in zip(names, types, strict=True)),
        "%entry = OpLabel",
        *(line for line in lines if not line.startswith("OpDecorate") and "OpSpecConstant" not in line),
        "OpReturnValue %r" if result else "OpReturn",
        "OpFunctionEnd",
    ]
    return assemble("\n".join(text), target)


def expression_of(module):
    """The function's stores and its result. Only a conversion shows its type, and a vector constant is in brackets."""
    shown, decorations, effects = {}, {}, []
    for line in disassemble(module).splitlines():
        words = line.split()
        name = words[0] if words[1:2] == ["="] else None
        opcode, *rest = words[2:] if name else words
        type, args = (rest[0][1:], rest[1:]) if name and rest else (None, rest)
        if opcode == "OpExtInst":
            opcode, args = args[1], args[2:]
        args = [shown.get(arg, arg) for arg in args]
        text = f"{opcode.removeprefix('Op')}({', '.join(args)})"
        if opcode == "OpDecorate":
            decorations[rest[0]] = f"{decorations.get(rest[0], '')} @{'.'.join(rest[1:])}"
        elif opcode == "OpConstant":
            shown[name] = args[0]
        elif opcode == "OpConstantComposite":
            shown[name] = f"[{' '.join(dict.fromkeys(args))}]"
        elif opcode in ("OpFunctionParameter", "OpVariable"):
            shown[name] = name[1:] if opcode == "OpFunctionParameter" else "variable"
        elif opcode in ("OpStore", "OpAtomicStore", "OpReturnValue"):
            effects.append(args[0] if opcode == "OpReturnValue" else text)
        elif name:
            shown[name] = text + f": {type}" * bool(re.search("Convert|Bitcast", opcode)) + decorations.get(name, "")
    return "; ".join(effects)


def declarations_of(module):
    """Its capabilities and imports."""
    return set(re.findall(r'(?:OpCapability |OpExtInstImport ")([\w.]+)', disassemble(module)))


@pytest.fixture
def apply(config_folder):
    """Applies rule files, each given as one string with ';' between its lines. They must pass `spvmend check`."""

    def apply(module, *files):
        for number, text in enumerate(files):
            (config_folder / f"rule{number}.rule").write_text(text.replace(";", "\n"))
        spvmend("check", config_folder)
        return rewrite(module, *(f"rule{number}" for number in range(len(files))))

    return apply
