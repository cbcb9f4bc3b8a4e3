"""A quirk turns on an extension or feature. The validation layer, which is below ours, sees what the driver gets."""

import numpy as np
import pytest
from harness import LAVAPIPE_26, VALIDATION, VULKAN_DRIVERS, compile_glsl, run_kernel

ID = "my-switch"


def shader(extension, value):
    return compile_glsl(f"""#version 450
        #extension {extension} : require
        layout(binding = 0) buffer Words {{ uint w[]; }};
        void main() {{ w[0] = {value}; }}""")


def launch(driver, code, mended, **options):
    return run_kernel(driver, code, np.array([3], "u4"), mended=mended, env=VALIDATION, check=False, **options)


@pytest.fixture
def quirk(config_folder):
    def write(effects):
        entry = f"[database]\nformat = 3\n[quirk {ID}]\nsummary = A test\napi = vulkan\n{effects}\n"
        (config_folder / "mine.db").write_text(entry)

    return write


TYPES = "GL_EXT_shader_explicit_arithmetic_types"


@pytest.mark.parametrize("driver", VULKAN_DRIVERS, ids=str)
@pytest.mark.parametrize(
    "effects, extension, value, without",
    [
        ("vulkan-feature = shaderFloat64", TYPES, "uint(double(w[0]) * 2.5lf)", "float64"),
        ("vulkan-feature = shaderint16, shaderInt8", TYPES, "uint8_t(uint16_t(w[0]) + 4us)", "int8,int16"),
        (
            "vulkan-extension = VK_KHR_shader_clock\nvulkan-feature = shaderSubgroupClock",
            "GL_ARB_shader_clock",
            "7 + (clock2x32ARB().x & w[0] >> 2)",
            "",
        ),
    ],
    ids=["core", "promoted", "extension"],
)
def test_it_is_turned_on(driver, quirk, effects, extension, value, without):
    quirk(effects)
    code = shader(extension, value)
    assert "Validation" in launch(driver, code, ["--disable", ID], without=without).stderr
    outcome = launch(driver, code, ["--require", ID], without=without)
    assert (outcome.status, list(outcome.values)) == (0, [7]) and "Validation" not in outcome.stderr, outcome.stderr


def test_a_feature_that_is_newer_than_the_headers(quirk):
    quirk("vulkan-extension = VK_KHR_maintenance8\nvulkan-feature = maintenance8")
    outcome = run_kernel(LAVAPIPE_26, shader(TYPES, "7"), np.zeros(1, "u4"), mended=["--require", ID])
    assert list(outcome.values) == [7]


@pytest.mark.parametrize(
    "effects, cause",
    [
        ("vulkan-extension = VK_NV_mesh_shader\nvulkan-feature = shaderFloat64", "has no VK_NV_mesh_shader"),
        ("vulkan-feature = shaderFloat64 protectedMemory", "has no protectedMemory"),
        ("vulkan-feature = shaderFloat64 shaderFloat65", "knows no Vulkan feature shaderFloat65"),
    ],
    ids=["extension", "feature", "unknown"],
)
def test_a_quirk_that_cannot_have_all_gets_nothing_and_says_so(quirk, effects, cause):
    quirk(effects)
    code = shader(TYPES, "uint(double(w[0]) * 2.5lf)")
    outcome = launch(LAVAPIPE_26, code, [], without="float64")
    assert list(outcome.values) == [7] and cause in outcome.stderr and "(Float64)" in outcome.stderr
    assert launch(LAVAPIPE_26, code, ["--require", ID]).status != 0
