"""subgroup-barrier, and the analysis that tells it where all lanes of a kernel are together."""

import re

import harness
import numpy as np
import pytest
from harness import INTEL_CPU, ROOT, assemble, compile_cl, compile_glsl, disassemble, rewrite, run_kernel
from validity import rewrite_keeping_validity

PATCH = "subgroup-barrier"
SHADER_HEAD = """#version 450
    #extension GL_KHR_shader_subgroup_shuffle : require
    #extension GL_KHR_shader_subgroup_shuffle_relative : require
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer Data { uint w[]; };
"""
SCAN = """
    uint scan(uint sum) {
        for (uint step = 1; step < gl_SubgroupSize; step *= 2) {
            uint below = subgroupShuffleUp(sum, step);
            sum += gl_SubgroupInvocationID >= step ? below : 0;
        }
        return sum;
    }
    void main() {
        uint id = gl_LocalInvocationIndex, sum = scan(w[id]);
        if (gl_SubgroupInvocationID < 2)
            w[32 + id] = subgroupShuffleXor(sum, 1);
        w[id] = sum;
        w[64] = gl_SubgroupSize;
    }"""


def guarded(module):
    """For each shuffle, whether a barrier comes straight before it."""
    lines = [line for line in disassemble(module).splitlines() if "OpLine" not in line]
    is_shuffle = re.compile(r"= Op\w*Shuffle(Xor|Up|Down)?(INTEL)? ").search
    shuffles = [i for i, line in enumerate(lines) if is_shuffle(line) and "OpVectorShuffle" not in line]
    return ["OpControlBarrier" in lines[i - 1] for i in shuffles]


@pytest.mark.parametrize("driver", harness.VULKAN_DRIVERS, ids=str)
def test_a_scan_keeps_its_sums_and_passes_validation(driver):
    shader = compile_glsl(SHADER_HEAD + SCAN)
    assert guarded(shader) == [False, False]
    assert guarded(rewrite(shader, PATCH)) == [True, True]

    given = np.concatenate([np.arange(32) ** 2, np.zeros(33)]).astype(np.uint32)
    # The validation layer is nearer the driver than implicit layers are, so it sees the mended code.
    mended = run_kernel(driver, shader, given, mended=["--patch", PATCH], env=harness.VALIDATION)
    assert mended.patches == {PATCH}
    assert "VUID" not in mended.stderr
    assert list(mended.values) == list(run_kernel(driver, shader, given).values)
    assert list(mended.values[:32]) == list(given[:32].reshape(-1, mended.values[64]).cumsum(axis=1).flat)


def test_a_shuffle_in_a_loop_header_with_phis():
    module = assemble((ROOT / "probes/shuffle-scan.spvasm").read_text())
    assert guarded(rewrite(module, PATCH)) == [True]


@pytest.mark.parametrize(
    "body",
    [
        "w[0] = subgroupBroadcast(w[1], 1) + subgroupBallot(true).x;",
        "uvec2 v = uvec2(w[0], w[1]).yx; w[0] = v.x;",
        "uint x = w[1]; uvec2 v = uvec2(x); subgroupBarrier(); w[0] = subgroupShuffle(1u, 1u);",
    ],
)
def test_shaders_that_need_nothing_keep_their_bytes(body):
    shader = compile_glsl(f"{SHADER_HEAD} void main() {{ {body} }}")
    assert rewrite(shader, PATCH) == shader


KERNEL_HEAD = """
    int __attribute__((overloadable, convergent)) intel_sub_group_shuffle(int, uint);
    #define SHUFFLE x += intel_sub_group_shuffle(x, 1)
    #define HELPER static __attribute__((noinline))
"""


def kernel(body, helpers=""):
    return f"""{KERNEL_HEAD} {helpers}
        kernel void k(global int *w) {{
            int id = get_local_id(0), lane = get_sub_group_local_id(), x = w[id], n = w[32];
            {body}
            w[id] = x;
        }}"""


def compile_kernel(source, optimize):
    return compile_cl(source, producer="translator", optimize=optimize, std="CL2.0")


@pytest.mark.parametrize("optimize", ["-O0", "-O1"])
def test_four_in_a_uniform_loop_and_one_under_a_lanes_branch(optimize):
    body = "for (int i = 0; i < n; i++) { SHUFFLE; SHUFFLE; SHUFFLE; SHUFFLE; } if (lane < 2) SHUFFLE;"
    module = compile_kernel(kernel(body), optimize)
    mended = rewrite_keeping_validity(module, PATCH)
    assert sorted(guarded(mended)) == [False, True, True, True, True]
    assert disassemble(mended).count("OpControlBarrier") == 4

    given = np.append(np.arange(32), 2).astype(np.int32)
    expected = run_kernel(INTEL_CPU, module, given, items=32).values
    assert list(run_kernel(INTEL_CPU, mended, given, items=32).values) == list(expected)


CALLED = "HELPER int called(int x, int n) { if (n > 1) SHUFFLE; return x; }"
TOGETHER = {
    "after lanes rejoin": ("if (lane) w[40 + id] = 1; SHUFFLE;",),
    "after a loop that lanes leave apart": ("for (int i = 0; i < lane; i++) x += w[i]; SHUFFLE;",),
    "under the group's id": ("if (get_group_id(0) == 1) SHUFFLE;",),
    "under a vote": ("if (sub_group_any(x > 1)) SHUFFLE;",),
    "in a uniform switch": ("switch (n) { case 1: SHUFFLE; break; case 5: w[40] = 2; break; case 9: x = 0; }",),
    "called by all": ("x = called(x, n);", CALLED),
    "under a uniform result": ("if (twice(n) > 3) SHUFFLE;", "HELPER int twice(int n) { return 2 * n; }"),
}
APART = {
    "under the local id": ("if (id < 4) SHUFFLE;",),
    "under a value loaded by id": ("if (x) SHUFFLE;",),
    "after some lanes return": ("if (lane == 3) return; SHUFFLE;",),
    "in a loop that lanes leave apart": ("for (int i = 0; i < lane; i++) SHUFFLE;",),
    "before a lane's break": ("for (int i = 0; i < n; i++) { SHUFFLE; if (x == 7) break; }",),
    "after a lane's continue": ("for (int i = 0; i < n; i++) { if (i == lane) continue; SHUFFLE; }",),
    "under a phi of constants": ("int f = 2; if (lane) { f = 5; w[40 + id] = 1; } if (n > f) SHUFFLE;",),
    "under a loop's count": ("int i = 0; while (w[i] != lane) i++; if (i > 2) SHUFFLE;",),
    "under an atomic's result": ("if (atomic_inc(w + 40)) SHUFFLE;",),
    "under a volatile load": ("if (*(volatile global int *)w) SHUFFLE;",),
    "under a scan": ("if (sub_group_scan_inclusive_add(n) > 4) SHUFFLE;",),
    "under a private array": ("int a[8] = {0}; a[lane & 7] = 1; if (a[n & 7]) SHUFFLE;",),
    "under an escaped variable": (
        "int f = 0; set(&f); if (f) SHUFFLE;",
        "HELPER void set(int *f) { *f = get_local_id(0); }",
    ),
    "called by some": ("if (lane) x = called(x, n);", CALLED),
    "called by all, and by some": ("x = called(x, n); if (lane) x = called(x, n);", CALLED),
    "called with a lane's argument": ("x = called(x, lane);", CALLED),
    "under a lane's result": ("if (mine()) SHUFFLE;", "HELPER int mine(void) { return get_local_id(0); }"),
    "exported": ("x = called(x, n);", CALLED.replace("HELPER", "__attribute__((noinline))")),
}


@pytest.mark.parametrize("optimize", ["-O0", "-O1"])
@pytest.mark.parametrize("name", TOGETHER | APART)
def test_a_kernel_gets_a_barrier_only_where_all_lanes_are(name, optimize):
    module = compile_kernel(kernel(*(TOGETHER | APART)[name]), optimize)
    assert set(guarded(rewrite_keeping_validity(module, PATCH))) == {name in TOGETHER}


def test_a_kernel_from_llvms_own_back_end():
    body = "x += sub_group_shuffle(x, 1); if (lane < 2) x += sub_group_shuffle_xor(x, 1);"
    module = compile_cl(kernel(body), std="CL2.0")
    assert guarded(rewrite(module, PATCH)) == [True, False]
