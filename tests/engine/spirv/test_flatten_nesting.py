"""llvmpipe ignores conditions nested deeper than 80, however the program came to nest them."""

import re

import numpy as np
import pytest
from control_flow_programs import HEAD, as_kernel, random_shader
from harness import (
    LAVAPIPE_22,
    LAVAPIPE_26,
    RUSTICL,
    VULKAN_DRIVERS,
    compile_glsl,
    current_tool,
    disassemble,
    produce,
    rewrite,
    run_kernel,
)

PATCH = "flatten-nesting"
INPUT = np.array([0, 1, 15, 16, 17, 47, 63, 64, 78, 79, 80, 81, 85, 89, 90, 200], np.uint32)
RIGHT = [x * x + x if x < 90 else 1 for x in INPUT.tolist()]


def each(text, numbers=range(90)):
    return "".join(re.sub(r"\bN\b", f"{n}u", text) for n in numbers)


def main(body, before=""):
    return f"{HEAD}{before} void main() {{ uint x = OWN; {body} }}"


def part(name, numbers, rest):
    return f"void {name}(uint x) {{ {each('if (x == N) OWN += x * N; else ', numbers)} {rest} }}"


SHAPES = {
    "else-if": main(each("if (x == N) OWN += x * N; else ") + "OWN = 1u;"),
    "phis": main("uint r;" + each("if (x == N) r = x * N + atomicOr(OWN, 0u); else ") + "r = 1u; OWN = r;"),
    "thens": main("OWN = 0u;" + each("if (x >= N) { OWN += 2u * N;") + "if (x > 89u) OWN = 1u;" + "}" * 90),
    "returns": main(each("if (x == N) { OWN += x * N; return; }") + "OWN = 1u;"),
    "values": main("OWN = f(x);", f"uint f(uint x) {{ {each('if (x == N) return x * N + OWN;')} return 1u; }}"),
    "continues": main(
        f"for (uint i = 0u; i <= x >> 9; i++) {{ {each('if (x == N) { OWN += x * N; continue; }')} OWN = 1u; }}"
    ),
    "cases": main(f"switch (x) {{ {each('case N: OWN += x * N; return;')} }} OWN = 1u;"),
    "calls": main(
        "f(x);",
        part("h", range(60, 90), "OWN = 1u;") + part("g", range(30, 60), "h(x);") + part("f", range(30), "g(x);"),
    ),
}


def optimised(module):
    return produce(current_tool("spirv-opt"), "-O", source=module, suffix=".spv")


def run(driver, module, words=INPUT):
    return run_kernel(driver, module, words, items=16).values.tolist()


QUICK = [("phis", True, LAVAPIPE_22), ("returns", False, LAVAPIPE_26), ("calls", False, LAVAPIPE_22)]


@pytest.mark.parametrize(
    ("shape", "optimise", "driver"),
    [
        pytest.param(*case, marks=[] if case in QUICK else pytest.mark.long)
        for case in ((shape, on, driver) for shape in SHAPES for on in (False, True) for driver in VULKAN_DRIVERS)
    ],
    ids=str,
)
def test_every_kind_of_depth_is_mended(shape, optimise, driver):
    module = compile_glsl(SHAPES[shape])
    module = optimised(module) if optimise else module
    assert run(driver, rewrite(module, PATCH)) == RIGHT
    if shape != "cases":  # only newer Mesa nests those
        assert run(driver, module) != RIGHT


NEAR_MISSES = {
    "at the limit": each("if (x == N) OWN += x * N; else ", range(64)) + "OWN = 1u;",
    "in a row": each("if (x == N) OWN += x * N;", range(200)),
    "loops": each("for (uint i = N; i < x; i++) { if (OWN == N) break; OWN++; }", range(100)),
    "a wide switch": f"switch (x) {{ {each('case N: if (OWN == 9u) break; OWN += N; break;', range(200))} }}",
}


@pytest.mark.parametrize("body", NEAR_MISSES)
def test_near_misses_stay(body):
    module = compile_glsl(main(NEAR_MISSES[body]))
    assert rewrite(module, PATCH) == module


def test_an_inner_loop_stays_as_it_is():
    loop = "for (uint i = 0u; i < x; i++) { if ((i & 1u) == 0u) continue; OWN += i; }"
    text = disassemble(rewrite(compile_glsl(main(each("if (x == N) OWN = N; else ") + "OWN = 1u;" + loop)), PATCH))
    assert text.count("OpLoopMerge") == 1 and "DontUnroll" not in text


def test_images_discards_and_device_pointers_stay_valid():
    shader = f"""#version 450
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_nonuniform_qualifier : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node {{ Node next; float weight; }};
        layout(push_constant) uniform Push {{ Node first; }};
        layout(binding = 0) uniform sampler2D pictures[];
        layout(location = 0) flat in uint x;
        layout(location = 0) out vec4 colour;
        void main() {{
            if (x == 99u) discard;
            Node node = first.next;
            float level = node.weight;
            {each("if (x == N) { node = node.next; colour.x = node.weight; } else ")} discard;
            colour += textureLod(pictures[nonuniformEXT(x)], vec2(node.weight), level);
        }}"""
    module = compile_glsl(shader, stage="frag", target="vulkan1.2")
    for code in (module, optimised(module)):
        assert rewrite(code, PATCH) != code


@pytest.mark.parametrize("seed", [pytest.param(n, marks=pytest.mark.long if n > 1 else []) for n in range(40)])
def test_flattening_changes_no_result(seed):
    module = compile_glsl(random_shader(seed))
    module = optimised(module) if seed % 2 else module
    mended, driver = rewrite(module, PATCH), VULKAN_DRIVERS[seed // 2 % 2]
    words = np.random.default_rng(seed).integers(0, 1000, 16, np.uint32)
    assert mended != module
    assert run(driver, mended, words) == run(driver, module, words)


def run_on_rusticl(shader, flags, words=INPUT):
    return run_kernel(RUSTICL, as_kernel(shader), words, items=16, mended=flags)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_kind_of_depth_is_mended_in_a_kernel(shape):
    assert run_on_rusticl(SHAPES[shape], None).values.tolist() != RIGHT
    assert run_on_rusticl(SHAPES[shape], []).values.tolist() == RIGHT


@pytest.mark.parametrize("body", ["at the limit", "in a row", "loops"])
def test_a_kernels_near_misses_stay(body):
    source = as_kernel(main(NEAR_MISSES[body]))
    assert run_kernel(RUSTICL, source, INPUT, items=16, mended=[]).patches == set()


def test_a_barrier_after_a_flattened_loop_waits_for_all():
    rounds = f"for (uint i = 0u; i < (x & 7u); i++) {{ {each('if (x == N) OWN += N; else ')} OWN++; }}"
    swap = "barrier(CLK_GLOBAL_MEM_FENCE); x = w[15 - get_local_id(0)]; barrier(CLK_GLOBAL_MEM_FENCE); OWN = x;"
    sums = [x + (x & 7) * (x if x < 90 else 1) for x in INPUT.tolist()]
    assert run_on_rusticl(main(rounds + swap), []).values.tolist() == sums[::-1]


def test_a_loop_with_two_entries_is_left_with_a_warning():
    body = (
        "if (x & 1u) goto in; while (OWN < 300u) { OWN += 7u; in: OWN++; }" + each("if (x == N) OWN = N; else ") + ";"
    )
    outcome = run_kernel(RUSTICL, as_kernel(main(body)), INPUT, items=16, mended=[], check=False)
    assert outcome.status == 0 and "a loop in it has several entries" in outcome.stderr


@pytest.mark.parametrize("seed", [pytest.param(n, marks=pytest.mark.long if n > 3 else []) for n in range(40)])
def test_flattening_changes_no_result_of_a_kernel(seed):
    words = np.random.default_rng(seed).integers(0, 1000, 16, np.uint32)
    bare, mended = (run_on_rusticl(random_shader(seed), flags, words) for flags in (None, []))
    assert PATCH in mended.patches
    assert mended.values.tolist() == bare.values.tolist()


def test_a_chain_that_the_driver_can_follow_builds_at_once():
    """Made into selects, it takes Mesa 22.3 time that doubles with each step."""
    chain = each("if (v == N) v = N * 7919u + 100000u; else ", range(78, -1, -1))
    loops = "for (i = 0u; i < 3u; i++) for (j = 0u; j < i; j++) OWN += v;"
    module = compile_glsl(main(f"uint v = 0u, i = 0u, j = 0u; {chain} v = 5u; {loops}"))
    mended = rewrite(module, PATCH)
    assert mended != module and run(LAVAPIPE_22, mended) == run(LAVAPIPE_22, module)
