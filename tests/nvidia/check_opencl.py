import pytest
from card import OPENCL, require_mended
from hunting import BARE, hunt


@pytest.mark.parametrize(
    ("only", "tests"),
    [
        ("groups,work_group_*", 512),
        ("built-ins,constants,mad_sat", 384),
        ("built-ins,constants,ConvertFTo?_sat*", 960),
        ("expressions,int,short", 20000),
    ],
)
def test_wrong_when_bare_and_right_when_mended(only, tests):
    require_mended(hunt(OPENCL, only, tests, *BARE).wrong, hunt(OPENCL, only, tests).wrong)
