"""The preludes for work-group functions. tests/nvidia has the driver that needs work-group-min-max."""

import numpy as np
import pytest
from harness import INTEL_CPU, OPENCL_DRIVERS, run_kernel

PATCH = "work-group-min-max"
FORCED = ["--patch", PATCH]


def test_nan_comes_back_when_there_is_no_number():
    source = (
        "kernel void k(global float *w) { w[0] = work_group_reduce_max(w[0]); w[1] = work_group_reduce_min(w[1]); }"
    )
    outcome = run_kernel(INTEL_CPU, source, np.full(2, np.nan, "f4"), options="-cl-std=CL3.0", mended=FORCED)
    assert PATCH in outcome.patches
    assert np.isnan(outcome.values).all()


@pytest.mark.parametrize("driver", OPENCL_DRIVERS, ids=str)
@pytest.mark.sample("intel-cpu")
def test_an_older_program_keeps_its_own_function(driver):
    source = """float work_group_reduce_max(float x, float y) { return x + y; }
        kernel void k(global float *w) { w[0] = work_group_reduce_max(w[0], 2); }"""
    assert run_kernel(driver, source, np.ones(1, "f4"), options="-cl-std=CL1.2 -Werror", mended=FORCED).values[0] == 3
