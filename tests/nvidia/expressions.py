"""Runs chains of three integer operations on the first OpenCL device, and prints the wrong ones as JSON.

Usage: expressions.py operations|spellings|constants TYPE[:SIZE]... [--every N]
Only the spellings take a vector size.
"""

import argparse
import itertools
import json
import multiprocessing
import os
from functools import cache

import client
import numpy as np
from integer_steps import OPERATIONS, SOURCES, USES, WITH_CONSTANTS, bits

TYPES = dict(zip("char uchar short ushort int uint long ulong".split(), "i1 u1 i2 u2 i4 u4 i8 u8".split(), strict=True))
FAMILIES = {
    "operations": (OPERATIONS, OPERATIONS, OPERATIONS),
    "spellings": (SOURCES, USES, USES),
    "constants": (OPERATIONS, OPERATIONS, WITH_CONSTANTS),
}
ROWS = 12288
device = cache(client.Device)


@cache
def operands(dtype):
    """Four columns: every combination of ten edge values, and then random ones."""
    top = 1 << 8 * np.dtype(dtype).itemsize - 1
    edges = [top, top + 1, top - 1, 0, 1, 3, -1, -13, -32768 if top > 128 else 77, 0x9E3779B97F4A7C15]
    rows = np.random.default_rng(1).integers(0, 2**64, (ROWS, 4), "u8")
    rows[:10000] = list(itertools.product([each % 2**64 for each in edges], repeat=4))
    return np.ascontiguousarray(rows.T.astype(dtype))


def source(type, size, kernels):
    """Each chain loads its own operands, as a compiler fuses only values that have one use."""
    n = str(size) * (size > 1)
    twin = f"u{type.removeprefix('u')}{n}"
    lines = [f"#define {name.upper()} {name}{n}" for name in ("short", "int", "uint", "ulong", "float")]
    lines += [f"#define T {type}{n}", f"#define U {twin}", f"#define BITS {bits(operands(TYPES[type]))}"]
    lines += [f"#define u as_{twin}", f"#define W(e) as_{type}{n}((U)(e))"]
    lines += ["#define CONVERT(t) convert_##t", "#define TO(t, e) CONVERT(t)(e)"]
    for number, chains in enumerate(kernels):
        lines.append(f"kernel void k{number}(volatile global T *in, global T *out) {{ T x, v;")
        lines.append("in += get_global_id(0); out += get_global_id(0);")
        for place, chain in enumerate(chains):
            steps = "".join(f" v = in[{i * ROWS // size}]; x = {step};" for i, step in enumerate(chain, 1))
            lines.append(f"x = in[0];{steps} out[{place * ROWS // size}] = x;")
        lines.append("}")
    return "\n".join(lines)


def run_program(family, type, size, first):
    """All chains that start with `first`. Returns their number, and the wrong ones."""
    firsts, seconds, thirds = FAMILIES[family]
    columns = operands(TYPES[type])
    kernels = [[(first, second, third) for third in thirds] for second in seconds]
    program, wrong = device().build(source(type, size, kernels)), []
    start = firsts[first](columns[0], columns[1]).astype(columns.dtype)
    for number, chains in enumerate(kernels):
        results = np.zeros((len(chains), ROWS), columns.dtype)
        device().launch(program, f"k{number}", ROWS // size, columns, results)
        middle = seconds[chains[0][1]](start, columns[2]).astype(columns.dtype)
        for chain, result in zip(chains, results, strict=True):
            right = thirds[chain[2]](middle, columns[3]).astype(columns.dtype)
            for row in np.flatnonzero(result != right)[:1]:
                found = f"{columns[:, row].tolist()} gives {result[row]}, not {right[row]}"
                wrong.append(f"{type}:{size} {'; '.join(chain)}: {found}")
    client.do("clReleaseProgram", program)
    return len(seconds) * len(thirds), wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("types", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="run only every Nth program")
    given = parser.parse_args()
    shapes = [(type, int(size or 1)) for type, _, size in (each.partition(":") for each in given.types)]
    jobs = [(given.family, *shape, first) for shape in shapes for first in FAMILIES[given.family][0]][:: given.every]
    with multiprocessing.Pool(min(len(jobs), len(os.sched_getaffinity(0)))) as pool:
        counts, wrong = zip(*pool.starmap(run_program, jobs, chunksize=1), strict=True)
        pool.close()
        pool.join()
    print(json.dumps({"count": sum(counts), "wrong": sum(wrong, [])}, indent=1))


if __name__ == "__main__":
    main()
