"""Runs `spvmend hunt` through a fixed number of tests, which are the same on every machine."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import spvmend

BARE = ["--disable", "all"]


def forced(*patches):
    return [word for patch in patches for word in ("--patch", patch)]


@dataclass
class Hunt:
    folder: Path
    stdout: str
    findings: list
    coverage: list

    @property
    def tests(self):
        return sum(row["tests"] for row in self.coverage)

    @property
    def wrong(self):
        """A line for each finding."""
        return [f"{each['summary']}: {each['example']}" for each in self.findings]

    @property
    def wrong_tests(self):
        return [label for each in self.findings for label in each["tests"]]


def read_hunt(folder, stdout=""):
    return Hunt(
        folder, stdout, *(json.loads((folder / name).read_text()) for name in ("findings.json", "coverage.json"))
    )


def hunt(driver, only, tests, *flags, route=None, reduce=False, seed=1, env=None):
    """With the default fixes on, unless `flags` say otherwise."""
    folder = Path(tempfile.mkdtemp())
    flags = [*flags, *(["--route", route] if route else []), *([] if reduce else ["--no-reduce"])]
    done = spvmend(
        *("hunt", "--only", only, "--tests", tests, "--seed", seed, "--jobs", 1, *flags, "-o", folder),
        env=driver.env | (env or {}),
        check=False,
    )
    assert done.returncode in (0, 1) and not done.stderr, done.stderr
    found = read_hunt(folder, done.stdout)
    assert found.tests and done.returncode == bool(found.findings), done.stdout
    return found
