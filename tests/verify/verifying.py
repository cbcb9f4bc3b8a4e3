"""Runs `spvmend verify` on small programs that use host.py."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import INTEL_CPU, POCL_7, need, scratch_file, spvmend

HERE = Path(__file__).parent
BLAME = {"driver-fault", "program-fault", "differs"}
# PoCL 7.1 loads the slot again after the barrier, when it has changed.
RELOAD = """
kernel void mirror(global int *w) {
    local int slots[8];
    int id = get_local_id(0);
    slots[id] = w[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = slots[7 - id];
    barrier(CLK_LOCAL_MEM_FENCE);
    slots[id] = other;
    barrier(CLK_LOCAL_MEM_FENCE);
    w[id] = slots[id];
}
"""


@dataclass
class Verified:
    folder: Path
    status: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        return {row["kernel"]: row for row in json.loads((self.folder / "verdicts.json").read_text())}

    @property
    def verdicts(self):
        return {kernel: row["verdict"] for kernel, row in self.rows.items()}


def program(body):
    """The command that runs this Python, which has all of host.py."""
    head = f"import sys\nsys.path.insert(0, {str(HERE)!r})\nfrom host import *\n"
    return [sys.executable, "-B", scratch_file(head + body, ".py")]


def against(*drivers):
    return [word for driver in drivers for word in ("--against", need(driver.manifest))]


def verify(folder, command, *flags, on=POCL_7, references=(INTEL_CPU,), env=None, **options):
    arguments = [*against(*references), *flags, "-o", folder, "--", *command]
    done = spvmend("verify", *arguments, env=on.env | (env or {}), check=False, **options)
    return Verified(Path(folder), done.returncode, done.stdout, done.stderr)


def verify_saved(folder, *references, env=None):
    done = spvmend("verify", *against(*references), folder, env=env, check=False)
    return Verified(Path(folder), done.returncode, done.stdout, done.stderr)
