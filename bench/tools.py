"""What the parts of the benchmark share: paths, a clean environment, and tables."""

import os
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SPVMEND_BUILD", ROOT / "build")).resolve()
SPVMEND = BUILD / "bin/spvmend"
PROGRAMS = BUILD / "bench"
LAYER = BUILD / "lib/spvmend/libspvmend-vulkan-layer.so"
SCRATCH_OWNER = tempfile.TemporaryDirectory(prefix="spvmend-bench-")
SCRATCH = Path(SCRATCH_OWNER.name)
USER_FOLDER = SCRATCH / ".config/spvmend"

Environment = Mapping[str, str | Path]


class BenchError(Exception):
    pass


def environment(env: Environment) -> dict[str, str]:
    """With none of the user's settings or caches."""
    return {name: str(value) for name, value in {"PATH": os.environ["PATH"], "HOME": SCRATCH, **env}.items()}


def run(*command: object, env: Environment | None = None, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    words = [str(word) for word in command]
    done = subprocess.run(words, env=environment(env or {}), input=stdin, capture_output=True)
    if done.returncode:
        raise BenchError(f"{' '.join(words)} gave {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done


def write_pack(name: str, modules: Iterable[bytes]) -> Path:
    path = SCRATCH / name
    path.write_bytes(b"".join(struct.pack("I", len(code)) + code for code in modules))
    return path


@dataclass
class Samples:
    """For each module of a pack: the least time or memory, and whether it was parsed or changed."""

    values: list[int]
    answers: list[bool]


def read_samples(done: subprocess.CompletedProcess[bytes]) -> Samples:
    if b"left a module" in done.stderr or b"(skipped)" in done.stderr:
        raise BenchError(f"a patch gave up, so its time would mislead: {done.stderr.decode()}")
    rows = [line.split() for line in done.stdout.splitlines()]
    return Samples([int(value) for value, _ in rows], [answer == b"1" for _, answer in rows])


def measure(kind: str, pack: Path, rounds: int, patches: str = "") -> Samples:
    env = {"SPVMEND_DISABLE": "all", "SPVMEND_PATCH": patches}
    return read_samples(run(PROGRAMS / "bench-modules", kind, rounds, pack, LAYER, env=env))


def least(runs: Sequence[Samples]) -> Samples:
    return Samples([min(values) for values in zip(*(each.values for each in runs), strict=True)], runs[0].answers)


def interleaved(pack: Path, *cases: tuple[str, int, str]) -> list[Samples]:
    """Measures each (kind, rounds, patches) in turn, three times over, so that all meet the same load."""
    turns = [[measure(kind, pack, rounds, patches) for kind, rounds, patches in cases] for _ in range(3)]
    return [least(case) for case in zip(*turns, strict=True)]


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("|", " | ".join(heads), "|")
    print("|" + " --- |" * len(heads))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
