"""The faults of control flow, subgroups and private arrays on the OpenCL CPU drivers, in many spellings."""

import numpy as np
import pytest
from harness import (
    INTEL_CPU,
    LIB,
    POCL_3,
    POCL_7,
    RUSTICL,
    SPVMEND,
    compile_cl,
    read_log,
    rewrite,
    run,
    scratch_file,
    spvmend,
)

LONG = pytest.mark.long
HANGS = pytest.mark.xfail(run=False, reason="helper_in_macro gives no answer from this producer, bare or mended")
IDS = np.arange(8, dtype=np.int32)


def run_kernels(driver, code, names, buffer, *, items, mended=True, options=""):
    """Each kernel's buffer afterwards, from one process, and what spvmend warned of."""
    code, start, log = scratch_file(code), scratch_file(buffer.tobytes()), scratch_file("")
    outputs = {name: scratch_file(b"") for name in names}
    command = [SPVMEND, "run", "--log", log, "--"] * mended + [LIB / "spvmend-opencl"]
    for name, output in outputs.items():
        command += ["run", "--kernel", name, "--items", items, f"--options={options}"]
        command += ["--input", start, "--output", output, code]
    run(*command, env=driver.env)
    results = {name: np.frombuffer(path.read_bytes(), buffer.dtype) for name, path in outputs.items()}
    return results, [str(warning) for warning in read_log(log, "warning")]


def wrong_ones(results, right):
    return [name for name, values in results.items() if not np.array_equal(values[: len(right[name])], right[name])]


# w[8] is 1, w[9] is 3 and w[10] is 0.
HELPERS = """
#define SYNC barrier(CLK_GLOBAL_MEM_FENCE)
#define REPEAT(i, n) for (int i = 0; i < (n); i++)
#define MIRROR(x) do { w[id] = x; SYNC; x = w[7 - id]; SYNC; } while (0)
#define real int
#define SWAP(x) x = mirrored(w, x)
#define SWAP_TWICE(x) { real z = mirrored(w, x); x = mirrored(w, z); }
#define GUARDED if (id < 3) { if (id >= 5 + w[9]) return; x += 10; }
#define KERNEL(name) kernel void name(global int *w)
#define BEGIN int id = get_local_id(0), x = id;
#define TAIL if (id > 0) { x++; if (id == w[9]) w[11] = x = 50; }
#define WHOLE(name) KERNEL(name) { BEGIN if (w[8]) { SYNC; TAIL } w[id] = x; }
#define LOOSE_SYNC barrier(CLK_LOCAL_MEM_FENCE)
int mirrored(global int *w, int x) { int id = get_local_id(0); MIRROR(x); return x; }
int mirrored_if(global int *w, int x, int on) { if (!on) return x; return mirrored(w, x); }
__attribute__((noinline)) void give_up(global int *w) { for (;;) atomic_inc(w); }
"""
GUARDED = IDS + 10 * (IDS < 3)
NESTED = np.where(IDS == 3, 50, IDS + (IDS > 0))
FORMS = {
    "no_braces": ("if (w[8]) SYNC; else LOOSE_SYNC; if (w[8]) if (LOOSE_SYNC, 1) TAIL", NESTED),
    "in_switch": ("switch (w[9]) { case 3: SYNC; TAIL break; default: x = 9; }", NESTED),
    "in_loops": (
        "GUARDED REPEAT(i, w[9])\n#pragma unroll\nfor (int j = 0; j < 3; j++) if (j != 1 || i == 1) MIRROR(x);",
        GUARDED[::-1],
    ),
    "by_goto": (
        "int i = 0; again: GUARDED if (i & 1) MIRROR(x); if (++i < w[9]) goto again;",
        (2 * GUARDED - IDS)[::-1] + GUARDED - IDS,
    ),
    "in_helper": ("GUARDED real y = mirrored(w, x); x = mirrored_if(w, y + 1, w[8]); SYNC;", GUARDED + 1),
    "helper_in_macro": ("GUARDED SWAP(x); if (w[8]) SWAP(x); if (w[10]) SWAP(x); SWAP_TWICE(x)", GUARDED),
    "in_condition": ("while (mirrored(w, id) != 7 - id) x = 9; if (w[8]) if (mirrored(w, 1)) TAIL", NESTED),
    "under_ifdef": (
        "GUARDED\n#ifdef cl_khr_byte_addressable_store\nMIRROR(x);\n#else\nSYNC; SYNC;\n#endif\n",
        GUARDED[::-1],
    ),
    "late_local": ("GUARDED SYNC; local int t[8]; t[id] = x; SYNC; x = t[7 - id];", GUARDED[::-1]),
    "late_return": ("w[id] = -1; if (w[8]) { SYNC; if (id == 0) return; x++; }", np.where(IDS, IDS + 1, -1)),
    "dead_ends": ("if (id == w[9] + 9) give_up(w); if (id == w[9] + 10) TRAP; GUARDED SYNC;", GUARDED),
    "counter": ("for (x = 0; w[12 + x] != id;) x += 1; SYNC;", 7 - IDS),
}
BUFFER = np.array([0] * 8 + [1, 3, 0, 0, *IDS[::-1]], np.int32)


def spelled(forms):
    return HELPERS + "".join(f"KERNEL({name}) {{ BEGIN {body} w[id] = x; }}\n" for name, (body, _) in forms.items())


@pytest.mark.parametrize(
    "driver, producer",
    [(POCL_3, None), (POCL_7, None), (POCL_7, "clang"), pytest.param(POCL_7, "translator", marks=[LONG, HANGS])],
    ids=str,
)
def test_every_spelling_of_a_tangled_kernel_is_right(driver, producer):
    code = spelled(FORMS) + "WHOLE(whole)\n"
    if producer:
        code = compile_cl(code, "-DTRAP=__builtin_unreachable()", producer=producer)
    right = {name: values for name, (_, values) in FORMS.items()} | {"whole": NESTED}
    results, warnings = run_kernels(
        driver, code, right, BUFFER, items=8, options="" if producer else "-Werror -DTRAP=__builtin_trap()"
    )
    assert not warnings
    assert not wrong_ones(results, right)


UNEVEN = "REPEAT(i, w[9] + 7 - id) if (i < w[9]) MIRROR(x);"


def test_an_uneven_loop_runs_each_of_its_rounds_on_old_pocl():
    forms = {"uneven": (f"{UNEVEN} else x += 100;", 101 * IDS[::-1])}
    results, warnings = run_kernels(POCL_3, spelled(forms), forms, BUFFER, items=8)
    assert not warnings
    assert list(results["uneven"][:8]) == list(forms["uneven"][1])


@pytest.mark.parametrize("driver", [POCL_3, pytest.param(POCL_7, marks=LONG)], ids=str)
def test_a_barrier_that_is_passed_by_does_not_become_one_that_is_met(driver):
    forms = {
        "skipped": ("if (id < 3) x = mirrored_if(w, x + 10, 0); if (w[8]) MIRROR(x);", GUARDED[::-1]),
        "uneven": (UNEVEN, IDS[::-1]),
    }
    results, _ = run_kernels(driver, spelled(forms), forms, BUFFER, items=8)
    assert not wrong_ones(results, {name: values for name, (_, values) in forms.items()})


@pytest.mark.parametrize("driver", [POCL_3, pytest.param(POCL_7, marks=LONG)], ids=str)
def test_a_kernel_in_a_header_with_a_barrier_from_an_option_is_mended(driver, tmp_path):
    (tmp_path / "kernels.h").write_text(spelled({"k": ("WAIT; GUARDED WAIT;", None)}))
    options = f"-I{tmp_path} -DWAIT=barrier(CLK_GLOBAL_MEM_FENCE) -cl-std=CL1.1"
    results, warnings = run_kernels(driver, '#include "kernels.h"\n', ["k"], BUFFER, items=8, options=options)
    assert not warnings
    assert list(results["k"][:8]) == list(GUARDED)


TYPES = {"int": "i4", "uint": "u4", "long": "i8", "ulong": "u8", "float": "f4", "double": "f8"}
OPERATIONS = {"add": np.add, "min": np.minimum, "max": np.maximum}
KINDS = ["reduce", "scan_inclusive", "scan_exclusive"]
ASKS_FOR_8 = "__attribute__((intel_reqd_sub_group_size(8))) kernel void"


def scanned(values, kind, operation):
    running = OPERATIONS[operation].accumulate(values, dtype=values.dtype)
    if kind != "scan_exclusive":
        return running if kind == "scan_inclusive" else np.full_like(values, running[-1])
    limits = (-np.inf, np.inf) if values.dtype.kind == "f" else (np.iinfo(values.dtype).min, np.iinfo(values.dtype).max)
    return np.array([{"add": 0, "min": limits[1], "max": limits[0]}[operation], *running[:-1].tolist()], values.dtype)


def for_route(source, producer):
    flags = ["-Xclang", "-cl-ext=+cl_khr_subgroups,+cl_khr_subgroup_ballot"]
    return compile_cl(source, *flags, producer=producer, std="CL2.0") if producer else source


@pytest.mark.sample("int-None", "float-clang")
@pytest.mark.parametrize("producer", [None, "clang", "translator"])
@pytest.mark.parametrize("type_name", TYPES)
def test_every_reduction_and_scan_stops_at_the_last_lane(type_name, producer):
    items, calls = 13, [(kind, operation) for kind in KINDS for operation in OPERATIONS]
    values = (np.random.default_rng(1).normal(size=items) * 1000).astype("f8" if "f" in TYPES[type_name] else "i8")
    values = values.astype(TYPES[type_name])
    body = "".join(f"w[{row * items} + id] = sub_group_{kind}_{op}(x);\n" for row, (kind, op) in enumerate(calls))
    source = f"{ASKS_FOR_8} k(global {type_name} *w) {{ int id = get_local_id(0); {type_name} x = w[id];\n{body}}}"
    results, warnings = run_kernels(
        POCL_7, for_route(source, producer), ["k"], np.tile(values, len(calls)), items=items
    )
    right = [scanned(part, *call) for call in calls for part in (values[:8], values[8:])]
    assert not warnings
    assert results["k"].tobytes() == np.concatenate(right).tobytes()


@pytest.mark.parametrize("producer", [None, "clang", pytest.param("translator", marks=LONG)])
def test_counts_and_votes_are_of_the_lanes_that_exist(producer):
    source = f"""
    {ASKS_FOR_8} k(global int *w) {{
        w += 7 * get_local_id(0);
        w[0] = get_sub_group_size(), w[1] = get_max_sub_group_size();
        w[2] = get_num_sub_groups(), w[3] = get_enqueued_num_sub_groups();
        w[4] = !!sub_group_all(w[4]), w[5] = !!sub_group_any(!w[5]), w[6] = sub_group_ballot(w[6]).x;
    }}"""
    results, warnings = run_kernels(
        POCL_7, for_route(source, producer), ["k"], np.ones(7 * 11, np.int32), items=11, options="-cl-std=CL3.0"
    )
    assert not warnings
    assert results["k"].reshape(11, 7).tolist() == [[8, 8, 2, 2, 1, 0, 255]] * 8 + [[3, 8, 2, 2, 1, 0, 7]] * 3


def test_the_last_subgroup_alone_still_reduces_and_is_named():
    source = f"""{ASKS_FOR_8} k(global int *w) {{
        int id = get_local_id(0);
        if (get_sub_group_id() == 1) {{ int sum = sub_group_reduce_add(w[id]); if (id == 8) w[0] = sum; }}
    }}"""
    results, warnings = run_kernels(POCL_7, source, ["k"], np.arange(1, 17, dtype=np.int32), items=16)
    assert list(results["k"][:3]) == [100, 2, 3]
    assert len(warnings) == 1 and "pocl-divergent-subgroup-call" in warnings[0]


# Each leaves 7 in p[1] where `high`, and else in p[0].
CHOICES = {
    "comparison": "p[high] = 7;",
    "ternary": "p[high ? 1 : 0] = 7;",
    "division": "p[(uint)w[id] / 0x80000001u] = 7;",
    "branch": "int j = 0; if (high) j = 1; p[j] = 7;",
    "pointer": "int *q = high ? p + 1 : p; q[w[17]] = 7;",
    "pointer_variable": "int *q = p; if (high) q = p + 1; q[w[17]] = 7;",
    "helper": "put(p, high);",
}


@pytest.mark.parametrize(
    "producer, std", [(None, "CL1.2"), (None, "CL3.0"), ("clang", "CL1.2"), ("translator", "CL1.2")]
)
def test_each_work_item_chooses_in_its_own_private_array(producer, std):
    code = "void put(int *p, int place) { p[place] = 7; }\n" + "".join(
        f"kernel void {name}(global int *w) {{ int id = get_local_id(0), high = w[id] < 0, p[4] = {{1, 2, 3, 4}};"
        f"{body} p[w[16] & 3] = 0; w[id] = 10 * p[0] + p[1]; }}\n"
        for name, body in CHOICES.items()
    )
    code = compile_cl(code, producer=producer) if producer else code
    buffer = np.array([*np.random.default_rng(2).choice([-9, 9], 16), 3, 0], np.int32)
    results, warnings = run_kernels(INTEL_CPU, code, CHOICES, buffer, items=16, options=f"-cl-std={std}")
    assert not warnings
    assert not wrong_ones(results, dict.fromkeys(CHOICES, np.where(buffer[:16] < 0, 17, 72)))


@pytest.mark.parametrize(
    "body",
    [
        "if (id < w[0]) { int p[4]; for (int i = 0; i < 4; i++) p[i] = w[i]; w[id] = p[1] + p[3]; }",
        "int p[4] = {1, 2, 3, 4}; w[id] = p[w[0] & 3];",
        "int p[4] = {1, 2, 3, 4}; w[id] = item(p, 2) + other_item(w, id);",
    ],
    ids=["counter", "uniform index", "generic pointer to global memory"],
)
def test_an_index_that_work_items_do_not_choose_stays_open_to_the_optimiser(body):
    helpers = "".join(f"int {name}(const int *p, int i) {{ return p[i]; }}\n" for name in ("item", "other_item"))
    module = compile_cl(f"{helpers}kernel void k(global int *w) {{ int id = get_local_id(0); {body} }}", std="CL2.0")
    assert rewrite(module, "hide-private-choice") == module


STRIDES = {
    "masked": ("3 * id & 15", 3),
    "by_remainder": ("(id * 7u) % 16", 7),
    "by_size": ("get_global_id(0) * 5 & (SIZE - 1)", 5),
    "by_variable": ("place % SIZE", 5),
}


@pytest.mark.parametrize("producer", [None, pytest.param("clang", marks=LONG)])
def test_a_stride_wraps_where_it_is_masked(producer):
    code = "#define SIZE 16\n" + "".join(
        f"kernel void {name}(global int *w) {{ int id = get_local_id(0), place = 5 * id;w[id] = (w + 16)[{index}]; }}\n"
        for name, (index, _) in STRIDES.items()
    )
    code = compile_cl(code) if producer else code
    results, warnings = run_kernels(POCL_7, code, STRIDES, np.arange(-16, 128, dtype=np.int32), items=16)
    assert not warnings
    assert not wrong_ones(results, {name: np.arange(16) * stride % 16 for name, (_, stride) in STRIDES.items()})


@pytest.mark.parametrize(
    "index", ["3 * id", "4 * id & 15", "(3 * id + 1) & 15", "3 * id % 10", "3 * 5 & 15", "id & 15"]
)
def test_other_indices_stay_as_they_are(index):
    source = f"kernel void k(global int *w) {{ int id = get_local_id(0); w[id] = w[{index}]; }}"
    module = compile_cl(source)
    assert rewrite(module, "hide-wrapped-stride") == module
    assert "spvmend" not in spvmend("rewrite", scratch_file(source, ".cl"), "--patch", "hide-wrapped-stride").stdout


@pytest.mark.parametrize("items", [11, pytest.param(3, marks=LONG), pytest.param(16, marks=LONG)])
def test_lanes_past_the_group_do_not_hold_up_its_last_work_items(items):
    code = """
    void wait_from(int start) { while (start++ < 4) barrier(CLK_LOCAL_MEM_FENCE); }
    kernel void more(global int *w) { wait_from(w[16]); w[get_local_id(0)] = 1; }
    kernel void fewer(global int *w) { wait_from(4 - w[16]); w[get_local_id(0)] = 1; }"""
    names, buffer = ["more", "fewer"], np.array([0] * 16 + [3], np.int32)
    results, warnings = run_kernels(RUSTICL, code, names, buffer, items=items)
    assert not warnings
    assert not wrong_ones(results, dict.fromkeys(names, np.arange(16) < items))
