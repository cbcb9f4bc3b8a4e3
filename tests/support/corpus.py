"""Real SPIR-V modules, taken at run time from installed packages. Needs only the standard library."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from drivers import PREFIXES

LLAMA_LIBRARY = PREFIXES / "llama/lib/libggml-vulkan.so"
LIBCLC_FOLDER = Path("/usr/lib/clc")
MAGIC = struct.pack("<I", 0x07230203)

SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
SHT_DYNSYM = 11


class Module(NamedTuple):
    name: str
    code: bytes


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def exported_modules(image: bytes) -> Iterator[Module]:
    """The arrays that a 64-bit ELF library exports, and that start as SPIR-V does."""
    (table,) = struct.unpack_from("<Q", image, 0x28)
    (count,) = struct.unpack_from("<H", image, 0x3C)
    sections = [Section(*SECTION.unpack_from(image, table + i * SECTION.size)) for i in range(count)]
    symbols = next(section for section in sections if section.type == SHT_DYNSYM)
    names = sections[symbols.link].offset
    for name, _, _, index, address, size in SYMBOL.iter_unpack(image[symbols.offset : symbols.offset + symbols.size]):
        if 0 < index < count and size:
            start = address - sections[index].address + sections[index].offset
            if image.startswith(MAGIC, start):
                yield Module(image[names + name : image.index(0, names + name)].decode(), image[start : start + size])


def llama_modules() -> list[Module]:
    """The Vulkan compute shaders in conda-forge's llama.cpp. A few have two names, and come once."""
    distinct = {module.code: module for module in sorted(exported_modules(LLAMA_LIBRARY.read_bytes()))}
    return list(distinct.values())


def libclc_modules() -> list[Module]:
    """libclc's OpenCL built-ins, as Kernel modules with no entry point."""
    return [Module(path.stem, path.read_bytes()) for path in sorted(LIBCLC_FOLDER.glob("*.spv"))]


def all_modules() -> Iterator[Module]:
    yield from llama_modules()
    yield from libclc_modules()
