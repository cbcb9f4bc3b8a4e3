import pytest
from card import OPENCL, require_mended
from sweeps import INTEGERS, SIZES, find_mistakes, forced
from test_arithmetic import ROUNDINGS, abs_diff, convert_sat, mad_sat
from work_group_sweep import TYPES, faults, vote_faults


def require_right(calls, flags=(), options=""):
    bare, _ = find_mistakes(OPENCL, "source", calls, options=options)
    mended, patches = find_mistakes(OPENCL, "source", calls, options=options, mended=flags)
    require_mended(bare, mended)
    assert patches


# NVIDIA's compiler has no work-group functions on half.
@pytest.mark.parametrize("name", [name for name in TYPES if name != "half"])
@pytest.mark.parametrize("items, options", [(4, ""), (70, "-cl-std=CL2.0 -Werror"), (256, "-cl-std=CL3.0")])
def test_work_group_min_and_max(name, items, options):
    arguments = OPENCL, name, items, options, "f" in TYPES[name]
    require_mended(faults(*arguments), faults(*arguments, mended=[]))


@pytest.mark.parametrize("items", [1, 33, 64])
def test_work_group_votes(items):
    require_mended(vote_faults(OPENCL, items), vote_faults(OPENCL, items, mended=[]))


@pytest.mark.parametrize("name", INTEGERS)
def test_mad_sat(name):
    require_right([mad_sat(name, size) for size in SIZES])


@pytest.mark.parametrize("source", ["float", "double"])
@pytest.mark.parametrize("name", INTEGERS)
def test_convert_sat(source, name):
    calls = [convert_sat(source, name, size, suffix) for size in SIZES for suffix in ROUNDINGS]
    require_right([*calls, convert_sat(source, name, 1, "", ((0, float("nan")),))])


@pytest.mark.parametrize("standard", ["CL1.1", "CL1.2", "CL2.0", "CL3.0"])
def test_preludes_build_without_warnings(standard):
    calls = [mad_sat("long", 2), convert_sat("double", "int", 1, ""), abs_diff("int", 4)]
    require_right(calls, forced("abs-diff"), f"-cl-std={standard} -Werror")
