"""What a driver gets right in a random program stays right under each patch that claims to keep results."""

import json
import os

import pytest
from harness import (
    INTEL_CPU,
    LAVAPIPE_22,
    LAVAPIPE_26,
    POCL_3,
    POCL_7,
    compile_cl,
    compile_glsl,
    current_tool,
    produce,
    rewrite,
    run,
    run_kernel,
    scratch_file,
    spvmend,
)
from random_programs import ITEMS, random_program

SEEDS = range(int(os.environ.get("SPVMEND_TEST_SEEDS", 1)))


def preserving_patches(route):
    patches = json.loads(spvmend("list", "--json").stdout)["patches"]
    return [each["name"] for each in patches if route in each["routes"] and not each["changes_results"]]


def spoilt_trees(driver, program, code, trials):
    """Runs the code bare, and then with each list of patches."""

    def right_trees(mended):
        outcome = run_kernel(driver, code, program.buffer, items=ITEMS, mended=mended)
        return outcome, [tree.is_right(outcome.values) for tree in program.trees]

    _, bare = right_trees(None)
    assert sum(bare) > 0.8 * len(bare), "the driver and the generator disagree too often"
    spoilt = []
    for patches in trials:
        outcome, mended = right_trees(["--disable=all", *[f"--patch={name}" for name in patches]])
        assert outcome.patches, f"{patches} did not reach the driver"
        for tree, was_right, is_right in zip(program.trees, bare, mended, strict=True):
            if was_right and not is_right:
                spoilt.append(f"{patches} gave {outcome.values[tree.words]}\nfor {tree.right} in\n{tree.text}")
    print(f"{driver}: {sum(bare)} of {len(bare)} trees, under {len(trials)} sets of patches: {trials[-1]}")
    return spoilt


def check_module(driver, program, module, expected):
    def can_finish(name):
        done = spvmend("rewrite", scratch_file(module), "-o", scratch_file(""), "--patch", name, check=False)
        return done.returncode == 0

    everything = list(filter(can_finish, preserving_patches("spirv")))
    # The translator's optimised output is often invalid, and drivers take it all the same.
    is_valid = run(current_tool("spirv-val"), scratch_file(module), check=False).returncode == 0
    changing = [name for name in everything if rewrite(module, name, valid=is_valid) != module]
    assert expected <= set(changing)
    rewrite(module, *everything, valid=is_valid)
    spoilt = spoilt_trees(driver, program, module, [[name] for name in changing] + [changing])
    assert not spoilt, "\n\n".join(spoilt)


@pytest.mark.parametrize("seed", SEEDS)
def test_shader(seed):
    program = random_program("glsl", seed)
    expected = {"signed-mod", "subgroup-barrier", "lower-int64"}
    module = compile_glsl(program.source)
    if seed % 4 in (0, 3):
        module = produce(current_tool("spirv-opt"), "-O", source=module, suffix=".spv")
    check_module([LAVAPIPE_22, LAVAPIPE_26][seed % 2], program, module, expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_kernel_as_spirv(seed):
    program = random_program("cl", seed)
    module = compile_cl(program.source, producer="translator", optimize="-O1" if seed % 4 > 1 else "-O0")
    check_module([INTEL_CPU, POCL_7][seed % 2], program, module, {"signed-mod", "split-atomics", "volatile-local"})


@pytest.mark.parametrize("seed", SEEDS)
def test_kernel_as_source(seed):
    program = random_program("cl", 1000 + seed)
    preludes = preserving_patches("source")
    driver = [INTEL_CPU, POCL_7, POCL_3][seed % 3]
    everything = ["--disable=all", *[f"--patch={name}" for name in preludes]]
    used = sorted(run_kernel(driver, program.source, program.buffer, items=ITEMS, mended=everything).patches)
    assert {"volatile-local", "vector-sin"} <= set(used)
    spoilt = spoilt_trees(driver, program, program.source, [[name] for name in used] + [preludes])
    assert not spoilt, "\n\n".join(spoilt)
