import pytest
from card import VULKAN, require_mended
from hunting import BARE, forced, hunt
from remainders import SOURCES, wrong_remainders


@pytest.mark.parametrize("only", ["expressions,char,short", "expressions,ShiftLeftLogical,short,int,long"])
def test_narrow_integers_and_byte_swaps(only):
    require_mended(hunt(VULKAN, only, 8000, *BARE).wrong, hunt(VULKAN, only, 8000).wrong)


@pytest.mark.parametrize("opcode", ["SMod", "SRem"])
@pytest.mark.parametrize(
    ("source", "flags"),
    [
        *((each, ["--enable", "nvidia-signed-mod"]) for each in SOURCES),
        ("loaded", ["--require", "nvidia-maintenance8"]),
    ],
)
def test_remainders(source, flags, opcode):
    require_mended(wrong_remainders(VULKAN, source, opcode), wrong_remainders(VULKAN, source, opcode, mended=flags))


def test_patches_for_other_drivers_keep_right_results_right():
    flags = forced("split-unpack-half", "split-ldexp", "sign-by-shifts")
    require_mended([], hunt(VULKAN, "built-ins,constants,UnpackHalf2x16,Ldexp,SSign", 232, *flags).wrong)
