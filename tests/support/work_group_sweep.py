"""Checks the work-group minima and maxima of one type against the host."""

import numpy as np
from harness import run_kernel

TYPES = {"half": "f2", "float": "f4", "double": "f8", "int": "i4", "uint": "u4", "long": "i8", "ulong": "u8"}
FUNCTIONS = [(kind, which) for kind in ("reduce", "scan_inclusive", "scan_exclusive") for which in ("min", "max")]


def limits(dtype):
    """The identities of max and min."""
    return (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def groups_of_values(dtype, items, with_nan):
    """A row for each work-group."""
    lowest, highest = limits(dtype)
    pools = [[1, 2, 3, 4], [0], [lowest], [highest], [lowest, highest, 0, 1]]
    if dtype.kind != "u":
        pools += [[-4, -3, -2, -1], [-100, 0], [-7, 5, -1, 0, 100]]
    if dtype.kind == "f":
        info = np.finfo(dtype)
        pools += [[info.max], [info.min], [info.tiny / 4, -info.tiny / 2], [-info.tiny, -0.0]]
    random = np.random.default_rng(3)
    rows = [random.choice(np.array(pool, dtype), items) for pool in pools]
    if with_nan:
        rows += [np.resize(np.array([-2, np.nan, 5, -np.nan], dtype), items)]
    return np.array(rows)


def reference(kind, which, rows):
    operation = np.fmin if which == "min" else np.fmax
    scan = operation.accumulate(rows, axis=1)
    if kind == "reduce":
        return np.broadcast_to(scan[:, -1:], rows.shape)
    if kind == "scan_exclusive":
        scan = np.roll(scan, 1, axis=1)
        scan[:, 0] = limits(rows.dtype)[which == "min"]
    return scan


def kernel_source(name, calls, stride):
    source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" if name == "half" else ""
    source += f"kernel void k(global {name} *w) {{\n    w += get_global_id(0);\n    {name} x = *w;\n"
    return source + "".join(f"    w[{i * stride}] = {call};\n" for i, call in enumerate(calls)) + "}\n"


def faults(driver, name, items, options="-cl-std=CL3.0", with_nan=False, **settings):
    """Describes the first wrong value of each wrong function."""
    rows = groups_of_values(np.dtype(TYPES[name]), items, with_nan)
    calls = [f"work_group_{kind}_{which}(x)" for kind, which in FUNCTIONS]
    source = kernel_source(name, calls, rows.size)
    buffer = np.tile(rows, (len(calls), 1))
    outcome = run_kernel(driver, source, buffer, items=items, groups=len(rows), options=options, **settings)

    found = []
    for call, function, got in zip(calls, FUNCTIONS, outcome.values.reshape(-1, *rows.shape), strict=True):
        right = reference(*function, rows)
        for row, item in np.argwhere(got != right)[:1]:
            found.append(f"{call} of {name} {rows[row, :4]}: item {item} has {got[row, item]}, not {right[row, item]}")
    return found


def vote_faults(driver, items, options="-cl-std=CL3.0", **settings):
    """work_group_all and work_group_any, and a sum, which shares their code in some drivers."""
    rows = np.array([np.resize(pool, items) for pool in ([1], [0], [1, 2, -4], [0] + [7] * items, [0] * 3 + [8])], "i4")
    right = {
        "work_group_all(x) != 0": rows.all(axis=1),
        "work_group_any(x) != 0": rows.any(axis=1),
        "work_group_reduce_add(x)": rows.sum(axis=1),
    }
    source = kernel_source("int", right, rows.size)
    buffer = np.tile(rows, (len(right), 1))
    outcome = run_kernel(driver, source, buffer, items=items, groups=len(rows), options=options, **settings)
    results = zip(right, outcome.values.reshape(-1, *rows.shape), strict=True)
    return [f"{call} is {got[:, 0]}, not {right[call]}" for call, got in results if (got.T != right[call]).any()]
