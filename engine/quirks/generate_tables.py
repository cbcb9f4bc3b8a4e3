"""Writes the [driver], [facts] and [cure] sections of a database as C. Usage: generate_tables.py DATABASE OUTPUT"""

import re
import sys
from pathlib import Path


def main(database: Path, output: Path) -> None:
    sections = re.findall(r"^\[(?:driver|facts|cure) .*\n(?:\w.*\n)*", database.read_text("utf-8"), re.MULTILINE)
    lines = re.sub(" += ", "=", "".join(sections)).encode("ascii").splitlines(keepends=True)
    rows = "".join("    " + "".join(f"{byte}, " for byte in line) + "\n" for line in lines)
    code = f"const char BUILT_IN_TABLES[] = {{\n{rows}    0,\n}};\n"
    # Most edits of the database are elsewhere, and should need no new link.
    if not output.exists() or output.read_text() != code:
        output.parent.mkdir(exist_ok=True)
        output.write_text(code)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
