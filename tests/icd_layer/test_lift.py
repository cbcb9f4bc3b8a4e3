"""Source that is lifted to SPIR-V by the front end of Intel's CPU runtime."""

import re
import shutil

import numpy as np
import pytest
from harness import INTEL_CPU, POCL_7, ROOT, need, run, run_kernel
from reaching import long, moved_to

LIFT_ALL = ["--disable=all", "--db", ROOT / "tests/icd_layer/lift_all/lift-all.db", "--enable=lift-all,lift-all-bait"]
QUIRK = "negate-across-barrier-source"
WEIGHTS = """kernel void k(global float *w) {
    local float tile[8];
    int id = get_local_id(0);
    float weight = -w[id];
    tile[id] = weight;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = weight;
    for (int i = 0; i < get_local_size(0); i++)
        sum += tile[i] * weight;
    w[id] = sum;
    %s
}
"""
INPUT = np.arange(1, 9, dtype="f4")


def outcomes(outcome):
    return {each["quirk"]: each["outcome"] for each in outcome.events if each["event"] == "fix"}


@pytest.mark.parametrize("flags", [[], ["--disable=all", f"--enable={QUIRK}"]], ids=["default", "by name"])
def test_a_negation_across_a_barrier_is_right(flags):
    outcome = run_kernel(INTEL_CPU, WEIGHTS % "", INPUT, items=8, mended=flags)
    assert outcome.values.tolist() == (35 * INPUT).tolist() and outcomes(outcome)[QUIRK] == "mended"


@pytest.mark.parametrize(
    "source",
    [
        "kernel void k(global float *w) { w[0] = -w[1]; }",
        "kernel void k(global int *w) { int x = -w[1]; barrier(CLK_LOCAL_MEM_FENCE); w[0] = x; }",
        "kernel void k(global float *w) { float x = w[1]; barrier(CLK_LOCAL_MEM_FENCE); w[0] = x; }",
    ],
    ids=["no barrier", "no float", "no negation"],
)
def test_a_source_that_cannot_need_it_is_not_lifted(source):
    """A lift would be told of, as this macro rules it out."""
    source = "#ifdef __INTEL_OPENCL_CPU_SOME__\n#endif\n" + source
    assert QUIRK not in outcomes(run_kernel(INTEL_CPU, source, INPUT, mended=["--disable=all", f"--enable={QUIRK}"]))


@pytest.mark.parametrize(
    "statement, cause",
    [
        ("__builtin_prefetch(w);", "llvm.prefetch"),
        ('__asm__ volatile("");', "gives no SPIR-V"),
        ("\n#ifdef __INTEL_OPENCL_CPU_SOME__\n#endif\n", "only the runtime can define"),
    ],
    ids=["front end exits", "front end crashes", "processor macro"],
)
def test_a_source_that_cannot_be_lifted_runs_as_it_is(statement, cause):
    flags = ["--disable=all", f"--enable={QUIRK}"]
    bare, mended = (
        run_kernel(INTEL_CPU, WEIGHTS % statement, INPUT, items=8, mended=each, check=False) for each in (None, flags)
    )
    assert (mended.status, mended.values.tolist()) == (0, bare.values.tolist())
    assert outcomes(mended) == {QUIRK: "no-front-end"} and cause in mended.stderr


def test_a_runtime_without_the_library_goes_on_without(config_folder):
    (config_folder / "claim.db").write_text("format = 3\n[facts claim]\ndriver = pocl\nfacts = spirv-front-end\n")
    flags = ["--disable=all", "--patch=hide-negation"]
    outcome = run_kernel(POCL_7, WEIGHTS % "", INPUT, items=8, mended=flags, check=False)
    assert outcome.values.tolist() == (35 * INPUT).tolist() and "has no libcommon_clang" in outcome.stderr


def test_without_spvmends_lifter_the_program_goes_on(tmp_path):
    moved_to(tmp_path)
    (tmp_path / "lib/spvmend/spvmend-lift").unlink()
    env = {"OPENCL_LAYERS": tmp_path / "lib/spvmend/libspvmend-opencl-layer.so"}
    outcome = run_kernel(INTEL_CPU, WEIGHTS % "", INPUT, items=8, env=env)
    assert "spvmend-lift: No such file" in outcome.stderr and len(outcome.values) == 8


def bits_bare_and_lifted(source, buffer, options):
    bare, lifted = (run_kernel(INTEL_CPU, source, buffer, mended=each, options=options) for each in (None, LIFT_ALL))
    assert outcomes(lifted)["lift-all"] == "mended"
    return bare.values.view("u4").tolist(), lifted.values.view("u4").tolist()


@pytest.mark.parametrize("options", ["", "-cl-std=CL2.0", "-cl-std=CL3.0 -cl-fast-relaxed-math"])
def test_the_source_sees_the_runtimes_macros(options):
    described = run(need(shutil.which("clinfo") or "clinfo"), "--raw", env=INTEL_CPU.env).stdout
    names = sorted(set(re.findall(r"\b(?:cl_|__opencl_c_)\w+", described)))
    names += ["__IMAGE_SUPPORT__", "__FAST_RELAXED_MATH__", "__OPTIMIZE__", "__SPIR__", "FP_FAST_FMAF", "NDEBUG"]
    lines = [f"#ifdef {name}\nw[{at}] = 1;\n#endif\n" for at, name in enumerate(names)]
    versions = f"w[{len(names)}] = __OPENCL_VERSION__ * 1000 + __OPENCL_C_VERSION__;"
    source = "kernel void k(global int *w) {\n" + "".join(lines) + versions + "}"
    seen = bits_bare_and_lifted(source, np.zeros(len(names) + 1, "i4"), options)
    bare, lifted = (dict(zip([*names, "versions"], each, strict=True)) for each in seen)
    assert lifted == bare and bare["cl_khr_fp64"]


ROUNDINGS = """kernel void k(global float *w) {
    float a = w[0], b = w[1], c = w[2], product = a * b;
    w[3] = a * b + c;
    w[4] = product + c;
    w[5] = mad(a, b, c);
    w[6] = a / w[7] + sqrt(b) + sin(a);
    w[8] *= 0.5f;
    {
#pragma OPENCL FP_CONTRACT OFF
        w[9] = w[10] * w[11] + w[12];
    }
}"""


@pytest.mark.parametrize("options", ["", "-cl-denorms-are-zero", long("-cl-opt-disable"), long("-g")])
def test_floats_round_as_they_do_bare(options):
    near_one = 1 + 2.0**-12
    buffer = np.array([near_one, near_one, -1, 0, 0, 0, 0, 3, 1e-39, 0, near_one, near_one, -1], "f4")
    bare, lifted = bits_bare_and_lifted(ROUNDINGS, buffer, options)
    assert lifted == bare
