"""What the parts of the benchmark share: paths, a clean environment, and tables."""

import os
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpus import PREFIXES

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


@dataclass(frozen=True)
class Driver:
    name: str
    api: str
    manifest: Path
    takes_spirv: bool = True

    @property
    def env(self) -> dict[str, str | Path]:
        return {"OCL_ICD_VENDORS" if self.api == "opencl" else "VK_DRIVER_FILES": self.manifest}


POCL_7 = Driver("PoCL 7.1", "opencl", PREFIXES / "pocl/etc/OpenCL/vendors/pocl.icd")
DRIVERS = [
    Driver("PoCL 3.1", "opencl", Path("/etc/OpenCL/vendors/pocl.icd"), takes_spirv=False),
    POCL_7,
    Driver("rusticl 22.3", "opencl", Path("/etc/OpenCL/vendors/rusticl.icd"), takes_spirv=False),
    Driver("Intel CPU", "opencl", PREFIXES / "intel/etc/OpenCL/vendors/intel-ocl-cpu.icd"),
    Driver("lavapipe 22.3", "vulkan", Path("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")),
    Driver("lavapipe 26.2", "vulkan", PREFIXES / "lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json"),
]


def run(*command: object, env: Environment | None = None, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """The command sees none of the user's settings or caches."""
    clean = {"PATH": os.environ["PATH"], "HOME": SCRATCH, "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1", **(env or {})}
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env={name: str(value) for name, value in clean.items()}, input=stdin, capture_output=True
    )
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


def measure(kind: str, pack: Path, rounds: int, patches: str = "") -> Samples:
    done = run(
        PROGRAMS / "bench-modules", kind, rounds, pack, LAYER, env={"SPVMEND_DISABLE": "all", "SPVMEND_PATCH": patches}
    )
    if b"left a module" in done.stderr or b"(skipped)" in done.stderr:
        raise BenchError(f"a patch gave up, so its time would mislead: {done.stderr.decode()}")
    rows = [line.split() for line in done.stdout.splitlines()]
    return Samples([int(value) for value, _ in rows], [answer == b"1" for _, answer in rows])


def interleaved(pack: Path, *cases: tuple[str, int, str]) -> list[Samples]:
    """Measures each (kind, rounds, patches) in turn, three times over, so that all meet the same load."""
    turns = [[measure(kind, pack, rounds, patches) for kind, rounds, patches in cases] for _ in range(3)]
    return [
        Samples([min(values) for values in zip(*(each.values for each in case), strict=True)], case[0].answers)
        for case in zip(*turns, strict=True)
    ]


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("|", " | ".join(heads), "|")
    print("|" + " --- |" * len(heads))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
