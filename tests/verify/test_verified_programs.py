"""verify on programs that nobody wrote for it."""

import re
import shlex

import pytest
from harness import INTEL_CPU, POCL_3, POCL_7, PREFIXES, ROOT, need, run, spvmend
from verifying import BLAME, HERE, verify

pytestmark = pytest.mark.long


def openmm(precision):
    return [need(PREFIXES / "openmm/bin/python"), ROOT / "tests/openmm_forces.py", precision]


def blamed(done):
    return {kernel: verdict for kernel, verdict in done.verdicts.items() if verdict in BLAME}


def check_blameless(done, least_compared):
    print(done.stderr)
    assert done.status == 0 and not blamed(done)
    assert sum(verdict != "skipped" for verdict in done.verdicts.values()) >= least_compared


def test_openmm_fault_is_found_and_cured(tmp_path):
    done = verify(tmp_path, openmm("double"), "--disable", "all")
    assert blamed(done) == {"VkFFT_main": "driver-fault"}, done.stderr
    spvmend(*shlex.split(re.search(r"spvmend (run .*--db.*)", done.stderr)[1]), env=POCL_7.env)


@pytest.mark.parametrize("precision", ["double", "single", "mixed"])
def test_openmm_with_the_default_fixes(tmp_path, precision):
    check_blameless(verify(tmp_path, openmm(precision)), 15)


def test_pyopencl(tmp_path):
    check_blameless(verify(tmp_path, ["/usr/bin/python3", HERE / "pyopencl_algorithms.py"], on=POCL_3), 10)


@pytest.mark.parametrize("routine", ["xnrm2", "xger"])
def test_clblast(tmp_path, routine):
    check_blameless(verify(tmp_path, [need(f"/usr/bin/clblast_test_{routine}")], on=POCL_3), 1)


def test_sycl(tmp_path):
    prefix = need(PREFIXES / "sycl")
    env = {"PATH": f"{prefix}/bin:/usr/bin", "CONDA_PREFIX": prefix}
    run(
        prefix / "bin/icpx",
        "-fsycl",
        f"-Wl,-rpath,{prefix}/lib",
        HERE / "sycl_program.cpp",
        "-o",
        tmp_path / "program",
        env=env,
    )
    own = {"OCL_ICD_VENDORS": prefix / "etc/OpenCL/vendors/intel-ocl-cpu.icd"}
    check_blameless(verify(tmp_path / "out", [tmp_path / "program"], references=[POCL_7, INTEL_CPU], env=own), 4)
