"""What it costs at run time to lift source to SPIR-V on Intel's CPU runtime, and to mend it there."""

from collections.abc import Iterator, Sequence
from statistics import median

from drivers import INTEL_CPU, PREFIXES
from tools import PROGRAMS, ROOT, SCRATCH, SPVMEND, print_table
from turns import Program, compare

ITEMS, GROUPS = 64, 16384
WEIGHTS = """kernel void k(global float *w) {
    local float tile[64];
    float weight = -w[get_global_id(0)], sum = weight;
    tile[get_local_id(0)] = weight;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < get_local_size(0); i++)
        sum += tile[i] * weight;
    w[get_global_id(0)] = sum;
}"""
LIFT_ALL = ["--db", ROOT / "tests/icd_layer/lift_all/lift-all.db"]


def rows(pairs: int, turns: int) -> Iterator[Sequence[object]]:
    (source := SCRATCH / "weights.cl").write_text(WEIGHTS)
    (zeros := SCRATCH / "zeros").write_bytes(bytes(4 * ITEMS * GROUPS))
    weights = [PROGRAMS / "bench-opencl", "run", f"--items={ITEMS}", f"--groups={GROUPS}", source]
    openmm = [PREFIXES / "openmm/bin/python", ROOT / "bench/openmm_steps.py"]
    cases: list[tuple[str, Sequence[object], Sequence[object]]] = [
        ("A negated weight across a barrier, a million items", weights, []),
        ("A step of OpenMM, with the default fixes and every program lifted", openmm, LIFT_ALL),
    ]
    for name, command, flags in cases:
        bare, mended = (
            Program([SPVMEND, "run", *each, "--", *command], INTEL_CPU.env, zeros)
            for each in (["--disable", "all"], flags)
        )
        result = compare(bare, mended, pairs, turns)
        yield name, f"{median(result.times) / 1e6:.1f} ms", result.cost, result.spread


def lifting(pairs: int = 3, turns: int = 15) -> None:
    print_table(["Work", "Bare", "Cost", "Spread"], rows(pairs, turns))
