"""Intel's CPU driver gives a negation that lives across a barrier another work-item's value.

Which values it gets wrong depends on the processor, so the bare runs are only reported.
"""

import harness
import numpy as np
import pytest
from harness import INTEL_CPU, ROOT, assemble, compile_cl, disassemble, rewrite, run_kernel
from validity import rewrite_keeping_validity

PATCH = "hide-negation"
ITEMS = 32
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
# All that the driver's optimiser turns into a negation, with the right value. y is 4 in all work-items.
FORMS = {
    "-x": lambda x: -x,
    "-x * y": lambda x: -4 * x,
    "-x - y": lambda x: -x - 4,
    "-fabs(x)": lambda x: -x,
    "x * (T)-1": lambda x: -x,
    "x / (T)-1": lambda x: -x,
    "(T)-0.0f - x": lambda x: -x,
    "(T)0 - x": lambda x: -x,
    "AS_T(AS_U(x) ^ SIGN)": lambda x: -x,
    "AS_T(AS_U(x) | SIGN)": lambda x: -x,
    "AS_T(AS_U(x) + SIGN)": lambda x: -x,
    "copysign(x, (T)-1)": lambda x: -x,
    "fma(x, (T)-1, (T)-0.0f)": lambda x: -x,
    "x * minus_one": lambda x: -x,
    "x * (T)direction": lambda x: -x,
    "times(x, (T)-1)": lambda x: -x,
}
INTEGERS = {"half": ("ushort", 15), "float": ("uint", 31), "double": ("ulong", 63)}


def forms_kernel(scalar, size="", meeting=BARRIER):
    """Each form has a row, which it reads before the barrier and writes after it."""
    integer, top = INTEGERS[scalar]
    before, after = [], []
    for row, form in enumerate(FORMS):
        # The store keeps the negation from sinking past the barrier.
        before += [f"x = (T)w[{row * ITEMS} + id]; T v{row} = {form}; spare[{row * ITEMS} + id] = v{row};"]
        after += [f"w[{row * ITEMS} + id] = v{row}{'.s1' if size else ''};"]
    return f"""
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        typedef {scalar}{size} T;
        #define AS_T(bits) as_{scalar}{size}(({integer}{size})(bits))
        #define AS_U as_{integer}{size}
        #define SIGN ({integer}{size})(1UL << {top})
        T times(T a, T b) {{ return a * b; }}
        kernel void k(global float *w) {{
            int id = get_local_id(0), direction = -1;
            global T *spare = (global T *)(w + 1024);
            T x, y = (T)w[1023], minus_one = (T)-1;
            {" ".join(before)} {meeting} {" ".join(after)}
        }}"""


def wrong_forms(code, **options):
    x = np.arange(1, ITEMS + 1, dtype=np.float32)
    buffer = np.concatenate([np.resize(x, 1023), np.full(1 + 16 * 1024, 4, np.float32)])
    rows = run_kernel(INTEL_CPU, code, buffer, items=ITEMS, **options).values[:1024].reshape(-1, ITEMS)
    return [form for (form, right), row in zip(FORMS.items(), rows, strict=False) if list(row) != list(right(x))]


@pytest.mark.parametrize(
    ("scalar", "size", "producer", "optimize", "options"),
    [
        ("float", "", "clang", "-O0", ""),
        ("float", "", "clang", "-O0", "-cl-fast-relaxed-math"),
        ("float", "16", "clang", "-O0", ""),
        ("float", "2", "translator", "-O2", ""),
        ("double", "", "translator", "-O2", ""),
        ("double", "3", "clang", "-O0", ""),
        ("half", "", "clang", "-O0", ""),
        ("half", "8", "translator", "-O2", ""),
    ],
)
@pytest.mark.sample("float--clang--O0-", "double-3-clang--O0-", "half-8-translator--O2-")
def test_every_form_is_right_by_default_in_spirv(scalar, size, producer, optimize, options, record_property):
    module = compile_cl(forms_kernel(scalar, size), producer=producer, optimize=optimize)
    rewrite_keeping_validity(module, PATCH)
    record_property("wrong when bare", wrong_forms(module, options=options))
    assert wrong_forms(module, options=options, mended=[]) == []


@pytest.mark.parametrize(
    "meeting",
    [
        "w[1022] = work_group_reduce_add(id);",
        "local float tile[2]; event_t copy = async_work_group_copy(tile, w + 1020, 2, 0); wait_group_events(1, &copy);",
    ],
    ids=["reduction", "copy"],
)
def test_barriers_inside_built_ins(meeting):
    module = compile_cl(forms_kernel("float", meeting=meeting), producer="translator", optimize="-O2", std="CL2.0")
    assert "OpControlBarrier" not in disassemble(module)
    assert wrong_forms(module, mended=[]) == []


def test_every_form_is_right_by_default_in_source(record_property):
    source = forms_kernel("double", "2")
    record_property("wrong when bare", wrong_forms(source))
    assert wrong_forms(source, mended=[]) == []


@pytest.mark.parametrize("driver", [INTEL_CPU, harness.POCL_7], ids=str)
@pytest.mark.sample
def test_a_negation_flips_the_sign_and_no_other_bit(driver):
    source = f"kernel void k(global float *w) {{ int id = get_local_id(0); float x = -w[id]; {BARRIER} w[id] = x; }}"
    bits = np.uint32([0, 1 << 31, 1, 0x007FFFFF, 0x7F800000, 0x7F800001, 0xFFC12345, 0x3F800000])
    outcome = run_kernel(driver, compile_cl(source), bits, items=8, mended=["--patch", PATCH])
    assert PATCH in outcome.patches
    assert list(outcome.values) == list(bits ^ np.uint32(1 << 31))


def test_a_library_may_be_linked_with_a_barrier():
    library = compile_cl("float negate(float x) { return -x; }", "-cl-fast-relaxed-math")
    assert "OpFNegate" not in disassemble(rewrite(library, PATCH))
    user = compile_cl("void meet(void); kernel void k(global float *w) { float x = -w[0]; meet(); w[1] = x; }")
    assert "OpFNegate" not in disassemble(rewrite(user, PATCH))


def test_near_misses_keep_their_bytes():
    probe = (ROOT / "probes/negate-across-barrier.spvasm").read_text()
    shader = "#version 450\nlayout(binding = 0) buffer Data { float w; };\nvoid main() { barrier(); w = -w; }"
    for module in [
        assemble(probe.replace("OpControlBarrier %workgroup %workgroup %local_fence", "")),
        assemble(probe.replace("OpFNegate %float %value", "OpFSub %float %value %value")),
        compile_cl(f"kernel void k(global float *w) {{ w[0] = w[1] * -2 - 1; {BARRIER} }}"),
        harness.compile_glsl(shader),
    ]:
        assert rewrite(module, PATCH) == module
