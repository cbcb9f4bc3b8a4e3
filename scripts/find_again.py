#!/usr/bin/env python3
"""Hunts on one of the tests' drivers with every fix off, and says which of its known faults are found again.

A quirk counts as found if its fix cures the probe of some finding. Only those that are reproduced, on by default and
have a fix, for a route that the driver takes, are counted. Exits 1 if fewer than four in five are found.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))
from drivers import DRIVERS


def main() -> int:
    drivers = {driver.name: driver for driver in DRIVERS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", choices=drivers)
    parser.add_argument("folder", type=Path, help="for the findings")
    parser.add_argument("--spvmend", default="spvmend")
    parser.add_argument("--cpu-seconds", default="480", help="four minutes on two cores")
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    nothing = str(options.folder / "no-driver")
    env = os.environ | {"OCL_ICD_VENDORS": nothing, "VK_DRIVER_FILES": nothing} | drivers[options.driver].env

    listing = subprocess.run([options.spvmend, "list", "--json"], env=env, check=True, capture_output=True).stdout
    wanted = {
        quirk["id"]
        for quirk in json.loads(listing)["quirks"]
        if quirk["applies_to"] and quirk["default"] and quirk["evidence"] == "reproduced"
        if quirk.keys() & {"patch", "option", "variable"} and not quirk.keys() & {"warning", "program"}
        if drivers[options.driver].takes_spirv or quirk.get("route") != "spirv"
    }
    flags = ["--disable", "all", "--cpu-seconds", options.cpu_seconds, "--seed", options.seed]
    status = subprocess.run([options.spvmend, "hunt", *flags, "-o", options.folder], env=env, check=False).returncode
    if status not in (0, 1):
        return status
    findings = json.loads((options.folder / "findings.json").read_text())
    found = wanted & {name for finding in findings for name in finding["known"]}
    print(
        f"\n{options.driver}: found {len(found)} of {len(wanted)} again.",
        "Missed:",
        *sorted(wanted - found) or ["none"],
    )
    return int(5 * len(found) < 4 * len(wanted))


if __name__ == "__main__":
    sys.exit(main())
