#!/usr/bin/env python3
"""Prints the manual's table: wrong results in one fixed hunt on each of the tests' drivers, bare and mended."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/support"))

from drivers import DRIVERS, Driver  # noqa: E402


def hunt(spvmend: Path, driver: Driver, tests: int, flags: list[str]) -> tuple[int, int]:
    """How many tests ran, and how many were wrong."""
    with tempfile.TemporaryDirectory() as folder:
        hidden = {"OCL_ICD_VENDORS": os.devnull, "VK_DRIVER_FILES": os.devnull, "POCL_CACHE_DIR": f"{folder}/pocl"}
        command = [str(spvmend), "hunt", "--seed=1", f"--tests={tests}", "--no-reduce", "-o", f"{folder}/found", *flags]
        subprocess.run(command, env=os.environ | hidden | driver.env, capture_output=True, check=False)
        rows = json.loads(Path(folder, "found/coverage.json").read_text())
    return sum(row["tests"] for row in rows), sum(row["wrong"] for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spvmend", type=Path, default=ROOT / "build-test/bin/spvmend")
    parser.add_argument("--tests", type=int, default=100, help="of each kind, by each route")
    arguments = parser.parse_args()
    print("| Driver | Tests | Wrong bare | Wrong mended |\n| --- | --- | --- | --- |")
    for driver in DRIVERS:
        tests, bare = hunt(arguments.spvmend, driver, arguments.tests, ["--disable=all"])
        _, mended = hunt(arguments.spvmend, driver, arguments.tests, [])
        print(f"| {driver} | {tests} | {bare} | {mended} |", flush=True)


if __name__ == "__main__":
    main()
