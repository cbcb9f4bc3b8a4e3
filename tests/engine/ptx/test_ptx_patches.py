"""The shipped rules reach each shape, leave its near misses, and keep what the code means.

That they cure NVIDIA's faults can be seen only on a card: tests/nvidia/check_ptx.py.
"""

import itertools

import pytest
from ptx_code import MAX_OF_NEGATION, PATCHES, REGISTERS, compile_ptx, kernel, rewrite_ptx
from ptx_machine import execute

CHAIN, BORROW = "max.s32 r4, r2, r3; max.s32 r5, r4, r1;", "cvt.u64.u32 w3, r3; sub.s64 w4, w3, w0;"
SHAPES = {
    "ptx-abs-by-bits": [f"abs.f32 r3, r0; setp.{test}.f32 q, r1, r3;" for test in ("le", "gt")],
    "ptx-keep-negation": [
        *(f"{negation} {CHAIN}" for negation in ("neg.s32 r3, r0;", "neg.s32 r3, -5;", "@!p neg.s32 r3, r3;")),
        *(f"{op} r3, {a}, r0; {CHAIN}" for op in ("sub.s32", "mul.lo.u32", "mul24.lo.s32") for a in ("r1", 0, -1)),
        *(f"{op} r3, r0, r1, r3; {CHAIN}" for op in ("mad.lo.s32", "mad24.lo.u32")),
        f"mul.wide.s32 w3, r0, r1; cvt.u32.u64 r3, w3; {CHAIN}",
        "neg.s16 h3, h0; min.s16 h4, h1, h3; min.s16 h5, h4, h2;",
    ],
    "ptx-wrap-16": ["neg.s16 h3, h0;", "abs.s16 h0, h0;", "@p sub.s16 h1, h0, h1;", "sub.u16 h3, 0, h1;"],
    "ptx-widen-min-max": [f"{op}.s16 h3, h0, {b}; setp.eq.s16 q, h3, 0;" for op in ("min", "max") for b in ("h1", 0)],
    "ptx-keep-borrow": [
        *(f"mul.hi.{type} r3, r0, r1; {BORROW}" for type in ("s32", "u32")),
        "mul.hi.u32 r3, r0, r1; cvt.u64.u32 w3, r3; neg.s64 w4, w0; add.s64 w5, w3, w4;",
    ],
    "ptx-keep-abs-sign": [
        "abs.s32 r3, r0; setp.lt.s32 q, r3, 0;",
        "abs.s64 w0, w0;",
        "neg.s32 r3, r0; cvt.sat.s8.s32 r4, r3;",
    ],
}
NEAR_MISSES = [
    "abs.f32 r3, r0; add.f32 r4, r3, r1;",
    "neg.s32 r3, r0; max.s32 r4, r2, r3;",
    "sub.s32 r3, r0, 1; max.s32 r4, r3, 0; min.s32 r5, r4, r1;",
    f"neg.s32 r6, r0; {CHAIN}",
    "neg.f32 r3, r0; max.f32 r4, r2, r3; max.f32 r5, r4, r1;",
    "neg.f16 h3, h0; abs.f16 h4, h0; add.s16 h5, h0, h1;",
    "mul.hi.u32 r3, r0, r1; sub.s32 r4, r3, r2; cvt.u64.u32 w3, r4; add.s64 w4, w3, w0;",
    "min.s16 h3, h0, h1; add.s16 h4, h3, h1;",
    "neg.s32 r3, r0; cvt.rn.f32.s32 r4, r3; cvt.sat.s8.s32 r5, r0;",
]
EDGES = [0, 1, 13, -1, -(2**15), -(2**23), -(2**31), 2**31 - 1, -(2**63), 0x9E3779B97F4A7C15]


def test_every_patch_has_shapes():
    assert sorted(SHAPES) == PATCHES


@pytest.mark.parametrize("patch, body", [(patch, body) for patch, bodies in SHAPES.items() for body in bodies])
def test_the_meaning_stays(patch, body):
    mended = rewrite_ptx(kernel(body), patch).partition(REGISTERS)[2].removesuffix("\nret;\n}\n")
    assert mended != body
    for turn, (a, b) in enumerate(itertools.product(EDGES, repeat=2)):
        start = {f"{kind}{i}": value for kind in "hrw" for i, value in enumerate((a, b, 5, a ^ b))} | {"p": turn % 3}
        right = execute(body, start)
        assert right.items() <= execute(mended, start).items()


@pytest.mark.parametrize("body", NEAR_MISSES)
def test_near_misses_stay(body):
    assert rewrite_ptx(kernel(body), *PATCHES) == kernel(body)


@pytest.mark.parametrize(
    "patch, source",
    [
        ("ptx-keep-negation", MAX_OF_NEGATION),
        ("ptx-keep-negation", "__attribute__((noinline)) " + MAX_OF_NEGATION),
        ("ptx-wrap-16", "kernel void k(global short2 *w) { w[0] = -w[0] >> 3; }"),
        ("ptx-keep-borrow", "kernel void k(global ulong *w) { w[0] = __nvvm_mulhi_ui(w[0], w[1]) - w[2]; }"),
        ("ptx-keep-abs-sign", "kernel void k(global long *w) { w[0] = __builtin_elementwise_abs(w[0]) < w[1]; }"),
    ],
)
def test_shapes_as_clang_writes_them(patch, source):
    assert f"changed by: {patch};" in rewrite_ptx(compile_ptx(source), *PATCHES)
