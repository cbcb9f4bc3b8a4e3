#!/usr/bin/env python3
"""Runs piglit's OpenCL tests of programs and kernels, bare and under `spvmend run`, and prints the counts.

Exits 1 if a test, or one of its subtests, passes bare and not mended. A test that passes with nothing changed by
spvmend is not run bare. Bare results are kept, by the driver's name and version, for later runs. SIGINT or SIGTERM
ends the run after the current test, with the counts so far. A test that writes past its buffers passes only by the luck
of the heap's layout, so one that crashes mended is run bare again with glibc's checks of the heap.
"""

import argparse
import ast
import gzip
import hashlib
import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SPVMEND_BUILD", ROOT / "build")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "spvmend-test/piglit"
DEBIAN_PIGLIT = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "piglit")
WANTED = re.compile(r"program@|api@.*(program|kernel)")

# The verdict on the whole test is under "".
Verdicts = dict[str, str]


@dataclass
class Test:
    name: str
    command: list[str]


def read_tests(piglit: Path) -> list[Test]:
    with gzip.open(piglit / "tests/cl.xml.gz") as file:
        entries = [each for each in ElementTree.parse(file).getroot() if WANTED.match(each.attrib["name"])]
    tests = []
    for entry in entries:
        options = {each.attrib["name"]: ast.literal_eval(each.attrib["value"]) for each in entry}
        program, *arguments = options.get("command") or ["cl-program-tester", options["filename"]]
        tests.append(Test(entry.attrib["name"], [str(piglit / "bin" / program), *arguments]))
    return sorted(tests, key=lambda test: test.name)


class Runner:
    def __init__(self, given: argparse.Namespace, scratch: Path) -> None:
        self.given, self.log = given, scratch / "log"
        self.env = os.environ | {
            "PIGLIT_SOURCE_DIR": str(given.piglit),
            "XDG_CACHE_HOME": str(scratch),
            "RUSTICL_ENABLE": "llvmpipe",
            "LP_CL": "1",
        }
        if given.manifest:
            self.env["OCL_ICD_VENDORS"] = str(given.manifest.resolve())
        self.driver = self.describe_driver()
        self.cache = CACHE / f"{hashlib.sha256(self.driver.encode()).hexdigest()[:16]}.json"
        self.known: dict[str, Verdicts] = json.loads(self.cache.read_text()) if self.cache.exists() else {}

    def describe_driver(self) -> str:
        command = [str(self.given.piglit / "bin/cl-custom-run-simple-kernel")]
        self.verdicts([str(BUILD / "bin/spvmend"), "run", "--log", str(self.log), *self.given.flags, "--", *command])
        devices = [each for each in self.events() if each["event"] == "device"]
        if not devices:
            sys.exit("piglit.py: spvmend saw no OpenCL device; with a loader that takes no layers, add -- --preload")
        return ", ".join(f"{each['device']} ({each['driver']} {each['driver_version']})" for each in devices)

    def events(self) -> list[dict[str, str]]:
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    def verdicts(self, command: list[str]) -> Verdicts:
        try:
            output = subprocess.run(
                ["timeout", str(self.given.timeout), *command],
                env=self.env,
                cwd=self.given.piglit,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except OSError as error:
            sys.exit(f"piglit.py: {error}")
        found = {"": "timeout" if output.returncode == 124 else "crash"}
        for report in re.findall(r"^PIGLIT: (\{.*\})$", output.stdout, re.MULTILINE):
            found |= re.findall(r'"subtest": \{"(.*)" : "(\w+)"', report) or [("", json.loads(report)["result"])]
        return found

    def bare(self, test: Test) -> Verdicts:
        if test.name not in self.known:
            self.known[test.name] = self.verdicts(test.command)
            CACHE.mkdir(parents=True, exist_ok=True)
            self.cache.write_text(json.dumps(self.known))
        return self.known[test.name]

    def spoils_its_heap(self, test: Test) -> bool:
        checks = ["env", "LD_PRELOAD=libc_malloc_debug.so", "MALLOC_CHECK_=3"]
        return self.verdicts([*checks, *test.command])[""] == "crash"

    def mended(self, test: Test) -> tuple[Verdicts, bool, bool]:
        """The verdicts, whether spvmend changed a build, and whether it warned."""
        spvmend = [str(BUILD / "bin/spvmend"), "run", "--log", str(self.log), *self.given.flags, "--"]
        verdicts, events = self.verdicts([*spvmend, *test.command]), self.events()
        is_changed = any(each["event"] == "fix" and each["outcome"] != "no-form" for each in events)
        return verdicts, is_changed, any(each["event"] == "warning" for each in events)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime


def compare(runner: Runner, tests: list[Test]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for test in tests:
        if cpu_seconds() > runner.given.seconds:
            break
        mended, is_changed, has_warned = runner.mended(test)
        is_same = not is_changed and mended[""] in ("pass", "skip") and test.name not in runner.known
        bare = mended if is_same else runner.bare(test)
        lost = [name or "the test" for name in bare if bare[name] == "pass" and mended.get(name) != "pass"]
        if lost and mended[""] == "crash" and (bare[""] == "crash" or runner.spoils_its_heap(test)):
            print(f"{test.name}: not counted as passing, as it crashes bare too, at least when malloc checks the heap")
            bare, lost = {"": "crash"}, []
        notes = {
            "run": True,
            "changed": is_changed,
            "warned": has_warned,
            "skipped": mended[""] == "skip",
            "bare": bare[""] == "pass",
            "mended": mended[""] == "pass",
            "lost": bool(lost),
        }
        counts.update(name for name, holds in notes.items() if holds)
        if lost or has_warned or bare[""] != mended[""]:
            losses = f"; LOST: {', '.join(lost)}" if lost else ""
            warning = "; spvmend warned" if has_warned else ""
            print(f"{test.name}: {bare['']} bare, {mended['']} mended{warning}{losses}", flush=True)
    return counts


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, usage="%(prog)s [OPTIONS] [-- FLAGS OF SPVMEND RUN]")
    parser.add_argument("flags", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--manifest", type=Path, help="the driver's .icd file (default: the installed drivers)")
    parser.add_argument("--piglit", type=Path, default=DEBIAN_PIGLIT, help="its folder (default: Debian's)")
    parser.add_argument("--match", default="", help="only tests whose names match this expression")
    parser.add_argument("--sample", type=int, help="only so many, picked by the seed")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no test after this much CPU time")
    parser.add_argument("--seed", type=int, default=1, help="of the order of the tests (default: 1)")
    parser.add_argument("--timeout", type=int, default=600, help="seconds for one run of a test (default: 600)")
    given = parser.parse_args()
    if not (given.piglit / "tests/cl.xml.gz").exists():
        parser.error(f"{given.piglit} holds no piglit with OpenCL tests; install Debian's, or give --piglit")
    try:
        re.compile(given.match)
    except re.error as error:
        parser.error(f"--match: {error}")
    given.piglit = given.piglit.resolve()
    return given


def main() -> int:
    given = parse_arguments()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(given, "seconds", 0))
    tests = [test for test in read_tests(given.piglit) if re.search(given.match, test.name)]
    random.Random(given.seed).shuffle(tests)
    with tempfile.TemporaryDirectory(prefix="spvmend-piglit-") as scratch:
        runner = Runner(given, Path(scratch))
        counts = compare(runner, tests[: given.sample])
    print("\n| Driver | Tests run | Skipped | Changed | Pass bare | Pass mended | Pass only bare |")
    print("|" + " --- |" * 7)
    figures = " | ".join(str(counts[name]) for name in ("skipped", "changed", "bare", "mended", "lost"))
    print(f"| {runner.driver} | {counts['run']} of {len(tests)} | {figures} |")
    return 1 if counts["lost"] else 0


if __name__ == "__main__":
    sys.exit(main())
