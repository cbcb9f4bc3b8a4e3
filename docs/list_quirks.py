#!/usr/bin/env python3
"""Writes quirks.md from the shipped database. Usage: list_quirks.py [SPVMEND [OUTPUT]]"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parent
DEVICE_KEYS = ["api", "driver", "driver-version", "platform", "device", "vendor-id", "device-id", "missing-feature"]
LIMIT_KEYS = ["program", "generator", "module-has", "kernel", "route"]
EFFECT_KEYS = ["patch", "option", "link-option", "variable", "vulkan-extension", "vulkan-feature", "warning"]
INTRODUCTIONS = {
    "reproduced": "Each of these was seen to go from wrong to right on a real driver.",
    "reported": "These come from public reports. **Nobody has seen these fixes work on the faulty driver.** "
    "Their probes show that they keep right results right on other drivers.",
}


def cell(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def settings(quirk: dict[str, Any], keys: list[str]) -> str:
    return ", ".join(f"{key} {cell(quirk[key])}" for key in keys if key in quirk)


def row(quirk: dict[str, Any]) -> str:
    links = "".join(f" ([report](<{link}>))" for link in quirk.get("link", "").split())
    limits = settings(quirk, LIMIT_KEYS)
    default = ("on" if quirk["default"] else "off") + (f", for {limits}" if limits else "")
    cells = [f"`{quirk['id']}`", cell(quirk["summary"]) + links, settings(quirk, DEVICE_KEYS)]
    return f"| {' | '.join([*cells, settings(quirk, EFFECT_KEYS), default])} |"


def page(quirks: list[dict[str, Any]]) -> str:
    lines = ["# Quirks", "", "`docs/list_quirks.py` makes this page from `quirks.db`."]
    lines += [
        "`spvmend run --enable ID` turns on a quirk that is off, and `spvmend probe ID` tries one on your devices."
    ]
    for evidence, introduction in INTRODUCTIONS.items():
        lines += ["", f"## {evidence.capitalize()}", "", introduction, ""]
        lines += ["| Quirk | Fault | Devices | Fix | Default |", "| --- | --- | --- | --- | --- |"]
        lines += [row(quirk) for quirk in quirks if quirk["evidence"] == evidence]
    return "\n".join(lines) + "\n"


def main(spvmend: str | Path = DOCS.parent / "build/bin/spvmend", output: str | Path = DOCS / "quirks.md") -> None:
    # With no home, the user's own drop-ins stay out.
    listing = subprocess.run([spvmend, "list", "--json"], env={"HOME": ""}, stdout=subprocess.PIPE, check=True).stdout
    quirks = json.loads(listing)["quirks"]
    Path(output).write_text(page([quirk for quirk in quirks if quirk["file"].endswith("/quirks.db")]), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
