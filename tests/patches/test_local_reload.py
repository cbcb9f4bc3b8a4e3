"""PoCL 7 repeats a load after a barrier: PoCL's own variable, and volatile-local."""

import re
import sys

import harness
import numpy as np
import pytest
from harness import INTEL_CPU, POCL_7, ROOT, compile_cl, disassemble, rewrite, run_kernel
from validity import rewrite_keeping_validity

PATCH_ALONE = ["--disable", "all", "--patch", "volatile-local"]
USERS_OWN_VALUE = {"POCL_PREGION_VALUE_REMAT": "1"}
ROW = np.arange(8, dtype=np.int32)
MIRRORED = list(ROW[::-1])
SIZES = [2, 3, 4, 8, 16]

# Each form is a declaration, and how to write and read the slot `i`.
FORMS = {
    "local": ("local int t[8];", "t[i] = v", "t[i]"),
    "__local": ("__local int t[8];", "t[i] = v", "t[i]"),
    "after the type": ("int local t[8];", "t[i] = v", "t[i]"),
    "macro": ("SHARED int t[8];", "t[i] = v", "t[i]"),
    "pasted macro": ("SPACE(local) int t[8];", "t[i] = v", "t[i]"),
    "typedef": ("local int s[8]; tile_pointer t = s;", "t[i] = v", "t[i]"),
    "double": ("local double t[8];", "t[i] = v", "t[i]"),
    "vector": ("local int4 t[8];", "t[i] = (int4)(v)", "t[i].z"),
    "struct": ("local struct pair t[8];", "t[i].second = v", "t[i].second"),
    "whole struct": ("local struct pair t[8];", "t[i] = make_pair(v)", "({ struct pair copy = t[i]; copy.second; })"),
    "struct argument": ("local struct pair t[8];", "t[i] = make_pair(v)", "second_of(t[i])"),
    "pointer argument": ("local int t[8];", "t[i] = v", "peek(t, i)"),
    "vload": ("local int t[32];", "vstore4((int4)(v), i, t)", "vload4(i, t).y"),
    "vload3": ("local short t[24];", "vstore3((short3)(v), i, t)", "vload3(i, t).z"),
    "vload_half": ("local ushort t[8];", "vstore_half((float)(v), i, HALVES)", "vload_half(i, HALVES)"),
    "vloada_half3": (
        "local ushort4 t[8];",
        "vstorea_half3((float3)(v), i, HALVES)",
        "vloada_half3(i, HALVES).z",
    ),
    "volatile already": ("volatile local int t[8];", "t[i] = v", "t[i]"),
}
# PoCL repeats only what it sees as one plain load.
ALWAYS_WRONG = {"local", "__local", "after the type", "macro", "pasted macro", "typedef", "struct"}
HELPERS = """
#define SHARED __local
#define SPACE(name) __##name
typedef local int *tile_pointer;
struct pair { int first, second; };
struct pair make_pair(int v) { struct pair p = {0, v}; return p; }
int second_of(struct pair p) { return p.second; }
int peek(const local int *tile, int index) { return tile[index]; }
"""


def mirror_kernel(forms):
    """Mirrors one row for each form. Their slots share the three barriers, as PoCL compiles barriers slowly."""

    def spell(template, row, i="", v=""):
        template = template.replace("HALVES", "((local half *)t)")
        words = {"t": f"t{row}", "s": f"s{row}", "i": i, "v": v}
        return re.sub(r"\b[tsiv]\b", lambda word: words[word[0]], template)

    rows = list(enumerate(forms.values()))
    steps = [
        [f"{spell(form[0], row)} {spell(form[1], row, 'id', f'w[{8 * row} + id]')};" for row, form in rows],
        [f"int m{row} = {spell(form[2], row, '7 - id')};" for row, form in rows],
        [f"{spell(form[1], row, 'id', f'm{row}')};" for row, form in rows],
        [f"w[{8 * row} + id] = {spell(form[2], row, 'id')};" for row, form in rows],
    ]
    body = "\nbarrier(CLK_LOCAL_MEM_FENCE);\n".join("\n".join(step) for step in steps)
    return f"{HELPERS}\nkernel void k(global int *w) {{\nint id = get_local_id(0);\n{body}\n}}\n"


def wrong_forms(code, forms=FORMS, **options):
    rows = run_kernel(POCL_7, code, np.tile(ROW, len(forms)), items=8, **options).values.reshape(-1, 8)
    return {name for name, row in zip(forms, rows, strict=True) if list(row) != MIRRORED}


@pytest.mark.long
def test_every_form_in_source():
    source = mirror_kernel(FORMS)
    assert wrong_forms(source) >= ALWAYS_WRONG | {"pointer argument"}
    assert wrong_forms(source, mended=[]) == set()
    # Clang drops `volatile` from a small struct that it passes by value, so that one needs PoCL's variable.
    assert wrong_forms(source, mended=PATCH_ALONE, options="-Werror") <= {"struct argument"}


@pytest.mark.parametrize(("producer", "optimize"), [("clang", "-O0"), ("translator", "-O2")])
@pytest.mark.long
def test_every_form_in_spirv(producer, optimize):
    # PoCL cannot build the vloads that clang's back end writes.
    forms = {name: form for name, form in FORMS.items() if producer != "clang" or "vload" not in name}
    module = compile_cl(mirror_kernel(forms), producer=producer, optimize=optimize)
    rewrite_keeping_validity(module, "volatile-local")
    assert wrong_forms(module, forms) >= ALWAYS_WRONG
    assert wrong_forms(module, forms, mended=[]) == set()
    assert wrong_forms(module, forms, mended=PATCH_ALONE) == set()


@pytest.mark.long
def test_a_source_with_a_byte_order_mark_and_crlf():
    source = b"\xef\xbb\xbf" + (ROOT / "probes/local-reload.vload.cl").read_bytes().replace(b"\n", b"\r\n")
    assert list(run_kernel(POCL_7, source, ROW, items=8).values) != MIRRORED
    mended = run_kernel(POCL_7, source, ROW, items=8, mended=[], env=USERS_OWN_VALUE)
    assert list(mended.values) == MIRRORED
    assert mended.quirks == {"pocl-local-reload"}
    assert "pocl-local-reload" in mended.stderr


LINKED_PROGRAM = """
import numpy as np
import pyopencl as cl

HELPER = "void put(local int *tile, int index, int value) { tile[index] = value; }"
KERNEL = '''
    void put(local int *tile, int index, int value);
    kernel void k(global int *w, local int *tile) {
        int id = get_local_id(0);
        put(tile, id, w[id]);
        barrier(CLK_LOCAL_MEM_FENCE);
        int mirrored = tile[7 - id];
        barrier(CLK_LOCAL_MEM_FENCE);
        put(tile, id, mirrored);
        barrier(CLK_LOCAL_MEM_FENCE);
        w[id] = tile[id];
    }'''
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
units = [cl.Program(context, source).compile(["-cl-std=CL1.1"]) for source in (HELPER, KERNEL)]
w = np.arange(8, dtype=np.int32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=w)
cl.link_program(context, units).k(queue, (8,), (8,), buffer, cl.LocalMemory(w.nbytes))
cl.enqueue_copy(queue, w, buffer)
print(w.tolist())
"""


@pytest.mark.parametrize("flags", [[], PATCH_ALONE], ids=["variable", "patch"])
@pytest.mark.sample
def test_linked_units_with_a_local_argument_get_past_a_warm_cache(flags):
    command = [sys.executable, "-c", LINKED_PROGRAM]
    right = str(ROW[::-1].tolist())
    assert harness.run(*command, env=POCL_7.env).stdout.strip() != right
    assert harness.spvmend("run", *flags, "--", *command, env=POCL_7.env).stdout.strip() == right


def test_the_keyword_may_come_from_a_build_option():
    source = (ROOT / "probes/local-reload.cl").read_text().replace("local int", "SHARED int")
    outcome = run_kernel(POCL_7, source, ROW, items=8, mended=PATCH_ALONE, options="-DSHARED=__local")
    assert list(outcome.values) == MIRRORED


@pytest.mark.long
def test_a_generic_pointer_in_spirv():
    module = compile_cl(
        (ROOT / "probes/generic-reload.cl").read_text(), producer="translator", std="CL2.0", optimize="-O2"
    )
    assert list(run_kernel(POCL_7, module, ROW, items=8).values) != MIRRORED
    for flags in ([], PATCH_ALONE):
        assert list(run_kernel(POCL_7, module, ROW, items=8, mended=flags).values) == MIRRORED


@pytest.mark.parametrize("producer", [None, "clang", "translator"])
@pytest.mark.long
def test_a_load_from_global_memory(producer):
    source = (ROOT / "probes/global-reload.cl").read_text()
    code = compile_cl(source, producer=producer) if producer else source
    assert list(run_kernel(POCL_7, code, ROW, items=8).values) != MIRRORED
    assert list(run_kernel(POCL_7, code, ROW, items=8, mended=[]).values) == MIRRORED


@pytest.mark.long
def test_a_kernel_with_no_barrier_but_those_that_pocl_puts_around_a_loop():
    module = compile_cl("""kernel void k(global int *w) {
        int id = get_local_id(0), own = w[id], sum = id;
        w[id] = 0;
        for (int i = 0; i < 8; i++)
            sum = sum * 3 + i;
        w[8 + id] = sum;
        w[id] = own;
    }""")
    assert list(run_kernel(POCL_7, module, np.tile(ROW, 2), items=8).values[:8]) != list(ROW)
    assert list(run_kernel(POCL_7, module, np.tile(ROW, 2), items=8, mended=[]).values[:8]) == list(ROW)


@pytest.mark.parametrize("as_spirv", [False, True], ids=["source", "spirv"])
@pytest.mark.parametrize(
    ("env", "fix"),
    [
        ({}, "POCL_PREGION_VALUE_REMAT=0"),
        ({"POCL_PREGION_VALUE_REMAT": "0"}, "POCL_PREGION_VALUE_REMAT=0"),
        (USERS_OWN_VALUE, "volatile-local"),
    ],
    ids=["unset", "ours", "other"],
)
@pytest.mark.sample("other-source")
def test_the_patch_steps_in_only_where_the_variable_is_taken(as_spirv, env, fix):
    source = (ROOT / "probes/local-reload.cl").read_text()
    outcome = run_kernel(POCL_7, compile_cl(source) if as_spirv else source, ROW, items=8, mended=[], env=env)
    assert list(outcome.values) == MIRRORED
    assert ("volatile-local" in outcome.patches) == (fix == "volatile-local")
    assert f"pocl-local-reload (reproduced) mended 1 program with {fix}:" in outcome.stderr


@pytest.mark.long
def test_the_variable_gets_past_a_warm_cache_and_never_overrides_the_user():
    source = (ROOT / "probes/generic-reload.cl").read_text()

    def is_right(**options):
        return list(run_kernel(POCL_7, source, ROW, items=8, **options).values) == MIRRORED

    variable_alone = ["--disable", "all", "--enable", "pocl-generic-reload"]
    assert not is_right()
    assert is_right(mended=variable_alone)
    assert not is_right()
    assert not is_right(mended=variable_alone, env=USERS_OWN_VALUE)


def builtins_kernel():
    """Uses each built-in that takes a local pointer, and most of them in the other address spaces too."""
    lines = []
    for n in SIZES:
        lines += [
            f"vstore{n}(vload{n}(1, w), 1, floats); KEEP(vload{n}(1, floats).s1); KEEP(floats[{2 * n - 1}]);",
            f"vstore{n}(convert_uchar{n}(vload{n}(0, TABLE)), 1, bytes); KEEP(vload{n}(1, bytes).s1);",
            f"vstore{n}(vload{n}(1, floats), 0, own); KEEP(vload{n}(0, own).s1);",
        ]
    lines += ["vstore_half_rtn(w[3], 1, halves); KEEP(vload_half(1, halves));"]
    for name, n, rounding in [("_half", 3, ""), ("a_half", 3, "_rtp"), ("_half", 2, "_rtz"), ("a_half", 4, "_rte")]:
        lines += [f"vstore{name}{n}{rounding}(vload{n}(0, w), 1, halves); KEEP(vload{name}{n}(1, halves).y);"]
        lines += ["KEEP(vload_half(3, halves)); KEEP(vload_half(4, halves)); KEEP(vload_half(7, halves));"]
    for name, out in [("fract", "floats"), ("modf", "floats"), ("sincos", "floats"), ("frexp", "ints")]:
        vector = out[:-1] + "4"
        lines += [
            f"KEEP({name}(w[5], {out})); KEEP({out}[0]);",
            f"KEEP({name}(vload4(1, w), (local {vector} *){out}).y); KEEP({out}[1]);",
            f"KEEP({name}(w[6], ({out[:-1]} *)own));",
        ]
    return """
        #define KEEP(value) *out++ = (value)
        constant float TABLE[16] = {9, 8, 7, 6, 5, 4, 3, 2, 1};
        kernel void k(global float *w) {
            local float floats[64] __attribute__((aligned(64)));
            local int ints[4] __attribute__((aligned(16)));
            local uchar bytes[32];
            local ushort storage[64] __attribute__((aligned(64)));
            local half *halves = (local half *)storage;
            volatile local int *counter = ints;
            float own[16];
            global float *out = w + 64;
            for (int i = 0; i < 64; i++)
                storage[i] = 0;
            LINES
            KEEP(lgamma_r(w[5], ints)); KEEP(ints[0]);
            KEEP(remquo(w[9], w[2], ints)); KEEP(ints[0]);
            KEEP(atomic_add(ints, 5)); KEEP(atomic_cmpxchg(counter, 3, 4)); KEEP(atomic_xchg(floats, 2.0f));
        #ifdef HAS_LOCAL_EXPECTED
            ints[1] = 0;
            atomic_init((local atomic_int *)ints, 6);
            KEEP(atomic_compare_exchange_strong_explicit((local atomic_int *)ints, ints + 1, 7, memory_order_relaxed,
                                                         memory_order_relaxed, memory_scope_work_group));
            KEEP(ints[1]);
        #endif
        #if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
            float *anywhere = floats;
            KEEP(vload2(1, anywhere).y); KEEP(to_local(anywhere)[1]); KEEP(vload2(1, to_local(anywhere)).x);
        #endif
            barrier(CLK_LOCAL_MEM_FENCE);
            event_t event = async_work_group_copy(floats, w, 8, 0);
            event = async_work_group_strided_copy((local float2 *)floats + 4, (global float2 *)w, 4, 2, event);
            wait_group_events(1, &event);
            event = async_work_group_copy(out, floats, 16, 0);
            event = async_work_group_strided_copy(out + 16, floats, 4, 2, event);
            wait_group_events(1, &event);
        }
    """.replace("LINES", "\n".join(lines))


BUILTINS_INPUT = np.concatenate([np.arange(1, 65) * 1.2345, np.zeros(256)]).astype(np.float32)


@pytest.mark.parametrize(
    ("driver", "standard"),
    [(driver, "CL1.2") for driver in (harness.RUSTICL, POCL_7, INTEL_CPU)]
    + [(POCL_7, "CL3.0"), (INTEL_CPU, "CL2.0"), (INTEL_CPU, "CL3.0")],
    ids=str,
)
@pytest.mark.sample("intel-cpu-CL3.0")
def test_builtins_give_what_they_gave(driver, standard):
    # PoCL's library lacks a compare-and-exchange whose expected value is in local memory.
    options = f"-cl-std={standard}" + " -DHAS_LOCAL_EXPECTED" * (driver == INTEL_CPU and standard != "CL1.2")
    bare = run_kernel(driver, builtins_kernel(), BUILTINS_INPUT, options=options)
    mended = run_kernel(driver, builtins_kernel(), BUILTINS_INPUT, options=options, mended=PATCH_ALONE)
    assert mended.patches == {"volatile-local"}
    assert np.count_nonzero(bare.values[64:]) > 60
    np.testing.assert_allclose(mended.values, bare.values, rtol=1e-6)


@pytest.mark.parametrize(
    ("driver", "standard"),
    [(POCL_7, "CL1.1"), (INTEL_CPU, "CL1.1"), (INTEL_CPU, "CL2.0"), (harness.RUSTICL, "CL1.1")],
    ids=str,
)
@pytest.mark.sample("intel-cpu-CL1.1", "rusticl-22.3-CL1.1")
def test_no_warnings_and_no_clash_with_the_programs_macros(driver, standard):
    source = """
        #define local __local
        kernel void k(global int *w) {
            volatile local int first[4];
            local volatile int second[4];
            local int third[4];
            vstore4(vload4(0, w), 0, third);
            first[0] = third[1];
            second[0] = vload2(1, third).y;
            w[0] = first[0] + second[0] + sizeof(1.0f);
        }
    """
    options = f"-Werror -cl-std={standard} -DT=1 -DV=1 -DBits=1 -Dcopy=1 -Deach=1"
    assert run_kernel(driver, source, ROW, mended=PATCH_ALONE, options=options).values[0] == 8


def test_the_programs_error_keeps_its_line():
    source = "kernel void k(global int *w) {\n    local int tile[2];\n    tile[0] = missing;\n}\n"
    outcome = run_kernel(POCL_7, source, ROW, mended=PATCH_ALONE, check=False)
    assert outcome.status == harness.CODE_REFUSED
    assert re.search(r":3:\d+: .*missing", outcome.stderr)


def test_only_local_loads_become_volatile():
    module = harness.assemble((ROOT / "probes/local-reload.spvasm").read_text(), "spv1.0")
    loads = re.findall(r"OpLoad .*", disassemble(rewrite(module, "volatile-local")))
    assert ["Volatile" in load for load in loads] == [False, False, True, True]

    no_locals = compile_cl("kernel void k(global int *w) { w[0] = vload2(1, w).x; }")
    assert rewrite(no_locals, "volatile-local") == no_locals


def test_vloads_in_spirv_give_what_they_gave():
    module = compile_cl(builtins_kernel(), producer="translator", optimize="-O1")
    mended = rewrite_keeping_validity(module, "volatile-local")
    assert "OpCopyMemorySized" in disassemble(mended)
    expected = run_kernel(INTEL_CPU, module, BUILTINS_INPUT).values
    assert list(run_kernel(INTEL_CPU, mended, BUILTINS_INPUT).values) == list(expected)


@pytest.mark.parametrize("driver", harness.VULKAN_DRIVERS, ids=str)
@pytest.mark.sample
def test_shared_memory_in_a_shader(driver):
    shader = harness.compile_glsl("""#version 450
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Data { int w[]; };
        shared int tile[8];
        int peek(uint index) { return tile[index]; }
        void main() {
            uint id = gl_LocalInvocationIndex;
            tile[id] = w[id];
            barrier();
            w[id] = peek(7 - id);
        }""")
    assert disassemble(rewrite(shader, "volatile-local")).count("Volatile") == 1
    outcome = run_kernel(driver, shader, ROW, mended=PATCH_ALONE, env=harness.VALIDATION)
    assert list(outcome.values) == MIRRORED
    assert outcome.patches == {"volatile-local"}
    assert "VUID" not in outcome.stderr
