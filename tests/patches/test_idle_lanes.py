"""Barriers in loops, in shaders whose width does not fill lavapipe's vectors."""

import numpy as np
import pytest
from harness import LAVAPIPE_22, compile_glsl, rewrite, run_kernel

COUNT = 64
LOOP = "for (int i = w[COUNT + id % 2]; i < 4; i++) barrier();"
LOOPS = {
    "own_load": LOOP,
    "in_a_branch": "if (w[COUNT] == 3) for (int i = w[COUNT]; i < 4; i++) barrier();",
    "until_a_flag": "for (int i = 0;; i++) { barrier(); if (w[COUNT + i % 2] == 3) break; }",
    "by_a_call": "for (int i = w[COUNT + id % 2]; i < 4; i++) meet();",
}


def shader(layout, body, *flags, target="vulkan1.1"):
    source = f"""#version 450
        #define COUNT {COUNT}
        layout({layout}) in;
        layout(binding = 0) buffer Words {{ int w[]; }};
        void meet() {{ barrier(); }}
        void main() {{ uint id = gl_LocalInvocationIndex; {body} w[id] = 1; }}"""
    return compile_glsl(source, *flags, target=target)


def finishers(module):
    outcome = run_kernel(LAVAPIPE_22, module, np.int32([0] * COUNT + [3, 3]), mended=[])
    assert "stop-idle-lanes" in outcome.patches
    return list(np.flatnonzero(outcome.values[:COUNT]))


@pytest.mark.parametrize("loop", LOOPS)
def test_every_invocation_finishes(loop):
    assert finishers(shader("local_size_x = 12", LOOPS[loop])) == list(range(12))


@pytest.mark.parametrize(
    ("layout", "count"),
    [
        ("local_size_x = 33", 33),
        ("local_size_x = 9, local_size_y = 2, local_size_z = 3", 54),
        ("local_size_x = 13, local_size_x_id = 0", 13),
        ("local_size_x = 16, local_size_x_id = 0", 16),
    ],
)
def test_however_the_width_is_given(layout, count):
    assert finishers(shader(layout, LOOP)) == list(range(count))


@pytest.mark.parametrize(("flags", "target"), [(["-gV"], "vulkan1.1"), ([], "vulkan1.3")], ids=["debug", "size-by-id"])
def test_other_spellings_stay_valid(flags, target):
    module = shader("local_size_x = 13, local_size_x_id = 0", LOOP, *flags, target=target)
    assert rewrite(module, "stop-idle-lanes") != module


@pytest.mark.parametrize(
    ("layout", "body"),
    [
        ("local_size_x = 16, local_size_y = 3", LOOP),
        ("local_size_x = 12", "barrier(); for (int i = 0; i < w[COUNT]; i++) w[id] += i;"),
    ],
    ids=["full-vectors", "barrier-before-the-loop"],
)
def test_others_stay(layout, body):
    module = shader(layout, body)
    assert rewrite(module, "stop-idle-lanes") == module
