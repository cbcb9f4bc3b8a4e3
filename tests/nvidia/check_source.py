"""Overloads do no harm with NVIDIA's front end: the other drivers' tests, and its log's line numbers."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from card import OPENCL
from harness import run_kernel

sys.path.append(str(Path(__file__).parents[1] / "engine/mend"))
import test_every_built_in as built_ins  # noqa: E402
import test_no_harm as harm  # noqa: E402

both, everything = harm.both, built_ins.everything


@pytest.mark.parametrize(
    "test",
    [
        harm.test_the_preprocessor_sees_nothing_of_us,
        harm.test_a_name_that_is_only_pasted_in_an_included_file_is_mended,
        harm.test_an_overload_that_replaces_the_built_in_still_does,
        harm.test_a_function_for_the_host_hides_nothing,
        harm.test_a_macro_from_an_option_takes_no_other_built_in_with_it,
    ],
)
def test_no_harm(test, both):
    test(both, OPENCL)


def test_a_users_rule(config_folder):
    built_ins.test_a_users_rule_reaches_every_width_and_size_and_tells_signs_apart(config_folder, OPENCL)


@pytest.mark.parametrize("standard", ["CL1.1", "CL3.0"])
def test_every_overload_builds(everything, standard):
    built_ins.test_every_overload_builds(everything, OPENCL, standard)


def test_an_error_is_logged_at_its_own_line():
    source = "kernel void k(global long *w) {\n w[0] = mad_sat(w[0], w[0], w[0]);\n w[0] = undeclared;\n}"
    outcome = run_kernel(OPENCL, source, np.zeros(1, "i8"), mended=[], check=False)
    assert re.findall(r":(\d+):\d+: error", outcome.stderr) == ["3"], outcome.stderr
