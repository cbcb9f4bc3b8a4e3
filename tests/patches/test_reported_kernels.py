"""The options and preludes for OpenCL faults that come from other projects' reports."""

import numpy as np
import pytest
from fake_devices import fake_device
from harness import (
    INTEL_CPU,
    OPENCL_DRIVERS,
    POCL_3,
    POCL_7,
    ROOT,
    RUSTICL,
    assemble,
    compile_cl,
    disassemble,
    need,
    read_log,
    rewrite,
    run,
    run_kernel,
    scratch_file,
)

on_each_driver = pytest.mark.parametrize("driver", OPENCL_DRIVERS, ids=str)
VERSION = "kernel void k(global int *w) { w[0] = __OPENCL_C_VERSION__; }"


def run_as_nvidia(version, source, quirk, options="", enabled=True):
    """PoCL stands in for NVIDIA's driver, which these tests do not have."""
    log = scratch_file("")
    env = fake_device("NVIDIA CUDA", "NVIDIA GeForce", version) | {"SPVMEND_LOG": log}
    env["SPVMEND_ENABLE"] = quirk if enabled else ""
    outcome = run_kernel(POCL_3, source, np.array([3, 4], "i4"), env=env, options=options)
    outcome.events = read_log(log)
    return outcome


@pytest.mark.parametrize(
    ("version", "options", "enabled", "is_added"),
    [
        ("520.56.06", "", True, True),
        ("520.56.06", "", False, False),
        ("460.91.03", "", True, False),
        ("520.56.06", "-DX -cl-std=CL1.1", True, False),
    ],
)
def test_nvidia_gets_a_language_only_if_the_program_chose_none(version, options, enabled, is_added):
    outcome = run_as_nvidia(version, VERSION, "nvidia-array-parameter", options, enabled)
    added = " ".join(event["added_options"] for event in outcome.events if event["event"] == "build")
    assert ("-cl-std=CL1.2" in added) == is_added
    assert outcome.values[0] == (110 if options else 120 if is_added else 300)


@pytest.mark.parametrize(("options", "version"), [("", 120), ("-cl-std=CL3.0", 300), ("-cl-std=CL1.1", 110)])
@pytest.mark.sample
def test_the_programs_language_stands_on_pocl(options, version):
    flags = ["--enable", "pocl-array-parameter"]
    assert run_kernel(POCL_7, VERSION, np.zeros(1, "i4"), mended=flags, options=options).values[0] == version


def test_array_parameters_build_on_pocl_once_enabled():
    source, buffer = (ROOT / "probes/array-parameter.cl").read_text(), np.array([1, 2, 3, 4], "i4")
    assert "changes address space" in run_kernel(POCL_7, source, buffer, check=False).stderr
    assert run_kernel(POCL_7, source, buffer, mended=["--enable", "pocl-array-parameter"]).values[0] == 10


# Passing a global pointer as a constant one compiles only under the prelude.
CONSTANT = """int first(__constant int *a, constant int *b) { return a[0] + b[1]; }
kernel void k(global int *w) { w[0] = first(w, w); }"""


@on_each_driver
@pytest.mark.sample("intel-cpu")
def test_constant_arguments_become_global(driver):
    outcome = run_kernel(driver, CONSTANT, np.array([3, 4], "i4"), mended=["--patch", "constant-as-global"])
    assert outcome.values[0] == 7


@pytest.mark.parametrize(("version", "is_on"), [("340.108", True), ("390.157", False)])
def test_only_drivers_for_the_oldest_cards_lose_constant(version, is_on):
    source = (ROOT / "probes/constant-argument.cl").read_text()
    assert ("constant-as-global" in run_as_nvidia(version, source, "nvidia-constant-argument").patches) == is_on


def test_a_constant_table_is_built_unmended_with_a_warning():
    source = "__constant int table[] = {5, 6}; kernel void k(global int *w) { w[0] = table[w[0]]; }"
    flags = ["--patch", "constant-as-global"]
    outcome = run_kernel(POCL_3, source, np.array([1], "i4"), mended=flags, options="-cl-std=CL1.2", check=False)
    assert outcome.values[0] == 6 and "constant-as-global" in outcome.stderr and not outcome.patches


NATIVE = {
    "sqrt(x)": np.sqrt,
    "rsqrt(x)": lambda x: x**-0.5,
    "recip(x)": np.reciprocal,
    "exp(x)": np.exp,
    "exp2(x)": np.exp2,
    "exp10(x)": lambda x: 10**x,
    "log(x)": np.log,
    "log2(x)": np.log2,
    "log10(x)": np.log10,
    "sin(x)": np.sin,
    "cos(x)": np.cos,
    "tan(x)": np.tan,
    "powr(x, x)": lambda x: x**x,
    "divide(x + 1.0f, x)": lambda x: (x + 1) / x,
}
SIZES = ["", "2", "3", "4", "8", "16"]


def native_source(sizes=SIZES):
    """Each result is the last component of a call."""
    blocks = []
    for row, size in enumerate(sizes):
        last = f".s{int(size) - 1:x}" if size else ""
        calls = [f"w[{1 + row * len(NATIVE) + i}] = native_{call}{last};" for i, call in enumerate(NATIVE)]
        blocks.append(f"{{ float{size} x = (float{size})(w[0]); {' '.join(calls)} }}")
    return f"kernel void k(global float *w) {{ {' '.join(blocks)} }}"


@pytest.mark.parametrize(
    ("driver", "route"),
    [(driver, "source") for driver in OPENCL_DRIVERS] + [(POCL_7, "spirv"), (INTEL_CPU, "spirv")],
    ids=str,
)
@pytest.mark.sample
def test_native_functions_become_precise(driver, route):
    sizes = SIZES[:1] if driver == RUSTICL else SIZES  # it takes minutes over all of them
    code = native_source(sizes) if route == "source" else compile_cl(native_source(), producer="translator")
    buffer = np.array([7.25] + [0] * len(NATIVE) * len(sizes), "f4")
    outcome = run_kernel(driver, code, buffer, mended=["--disable", "all", "--enable", "opencl-coarse-native"])
    assert outcome.patches == {"precise-native"}
    np.testing.assert_allclose(outcome.values[1:], [right(7.25) for right in NATIVE.values()] * len(sizes), rtol=1e-6)


def test_only_native_functions_are_replaced():
    assert "native_" not in disassemble(rewrite(compile_cl(native_source(), producer="translator"), "precise-native"))
    module = compile_cl("kernel void k(global float *w) { w[0] = half_sqrt(w[0]) + exp(w[1]); }")
    assert rewrite(module, "precise-native") == module


def test_intels_gpu_compiler_builds_a_mended_extended_multiplication():
    """Offline, for an Arc card: no GPU runs the result, and this compiler is too old to have the fault."""
    module = assemble((ROOT / "probes/mul-extended.spvasm").read_text(), "spv1.0")
    file = scratch_file(rewrite(module, "mul-extended"), ".spv")
    done = run(need("/usr/bin/ocloc"), "compile", "-spirv_input", "-device", "dg2", "-file", file, cwd=file.parent)
    assert "Build succeeded" in done.stdout
