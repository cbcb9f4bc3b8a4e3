"""How long a module takes to build in which one long replacement is needed many times."""

import resource
from collections.abc import Sequence
from statistics import median

from drivers import POCL_7
from tools import BUILD, SCRATCH, SPVMEND, print_table, run

SINES = 120


def cpu_seconds(command: Sequence[object]) -> float:
    """Of the whole process, as PoCL compiles at the first launch."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command, env=POCL_7.env | {"POCL_KERNEL_CACHE": "0"}, stdin=bytes(16))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def many_sines(turns: int = 3) -> None:
    source, module = SCRATCH / "sines.cl", SCRATCH / "sines.spv"
    steps = "".join(f"sum += sin(x * {n}.5f + sum);" for n in range(SINES))
    source.write_text(f"kernel void k(global float4 *w) {{ float4 x = *w, sum = 0; {steps} *w = sum; }}")
    run("clang-22", "--target=spirv64", "-cl-std=CL1.2", "-O2", "-c", source, "-o", module)
    bare = [BUILD / "lib/spvmend/spvmend-opencl", "run", module]
    times = [(cpu_seconds(bare), cpu_seconds([SPVMEND, "run", "--", *bare])) for _ in range(turns)]
    row = POCL_7, f"{median(a for a, _ in times):.1f} s", f"{median(b / a for a, b in times):.2f}×"
    print_table([f"{SINES} vector sines as SPIR-V", "Bare", "Mended"], [row])
