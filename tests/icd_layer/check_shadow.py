"""Checks on the system's first OpenCL platform, such as a card, that a program cannot tell that it was mended.

Usage: check_shadow.py SPVMEND [FLAGS OF SPVMEND RUN]. Needs only the standard library.
"""

import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLIENT = HERE / "shadow_client.py"
VISIBLE = ["--db", HERE / "visible/visible.db"]
PROMISES = ["answers", "references", "rebuilds", "own_error", "callback", "saved_binary", "included_file"]
PROMISES += ["units", "described_unit", "devices_in_turn"]
BARE_VALUES, WITH_SMALLER, WITH_ADDED, WITH_BOTH = [4, 2], [3, 2], [4, 12], [3, 12]


def with_values(seen, values):
    """What the client should see when mended, given what it saw bare."""
    if not isinstance(seen, dict):
        return seen
    assert seen.get("values", BARE_VALUES) == BARE_VALUES
    return {name: values if name == "values" else with_values(each, values) for name, each in seen.items()}


def differences(expected, seen, path=""):
    if isinstance(expected, dict) and isinstance(seen, dict):
        return [each for name in expected for each in differences(expected[name], seen.get(name), f"{path}/{name}")]
    return [] if expected == seen else [f"{path}: {seen!r}, and not {expected!r}"]


def run_client(scenario, *before):
    done = subprocess.run([*before, sys.executable, CLIENT, "libOpenCL.so.1", scenario], capture_output=True, text=True)
    return (
        json.loads(done.stdout) if done.returncode == 0 else {scenario: f"gave {done.returncode}: {done.stderr[-600:]}"}
    )


def main():
    run, failures = [sys.argv[1], "run", "--quiet", *sys.argv[2:]], 0
    for scenario in PROMISES:
        bare = run_client(scenario)
        if isinstance(bare[scenario], str):
            print(f"{scenario}: not run, as bare it {bare[scenario]}")
            continue
        for name, flags, values in [
            ("default", [], BARE_VALUES),
            ("overloads", [*VISIBLE, "--enable=smaller"], WITH_SMALLER),
        ]:
            found = differences(with_values(bare, values), run_client(scenario, *run, *flags, "--"))
            print(f"{scenario}, {name}:", "\n  ".join(["DIFFERS", *found]) if found else "as bare", flush=True)
            failures += bool(found)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
