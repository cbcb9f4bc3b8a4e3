import numpy as np
import pytest
from card import VULKAN, require_mended
from narrow_terms import NARROW, narrow_operands, narrow_values
from shader_sweep import SOURCES, compare, integer_edges, operands, sweep, with_srem
from shader_terms import FLOATS, SIGNED, ldexp_terms, remainder_terms, sign_terms, unpack_terms


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize(
    "lanes, source, stored_as",
    [
        (1, "varying", None),
        (1, "uniform", "i4"),
        (1, "varying", "i8"),
        (1, "specialization-op", None),
        (2, "varying", "i4"),
        (3, "uniform", None),
        (4, "varying", None),
    ],
)
def test_narrow_integers(dtype, lanes, source, stored_as):
    a, b = narrow_operands(dtype, lanes, stored_as)
    terms = [user for v in narrow_values(a, b) for user in (v.to("i8"), v >> 4, compare(">", v, b.to(v.dtype)))]
    require_mended(*sweep(VULKAN, terms, source))


@pytest.mark.parametrize("dtype", ["i4", "u4", "u8"])
def test_byte_swaps_of_wide_values(dtype):
    (a,) = operands(a=integer_edges(dtype))
    low_two = (a & 255) << 8 | a >> 8 & 255
    all_four = low_two << 16 | (a >> 16 & 255) << 8 | a >> 24 & 255
    require_mended(*sweep(VULKAN, [low_two, low_two.to("u2"), all_four, all_four.to("u2")], "varying"))


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("reference, edit", [(np.mod, bytes), (np.fmod, with_srem)], ids=["SMod", "SRem"])
def test_remainders(source, reference, edit):
    sizes = [(dtype, lanes) for i, dtype in enumerate(SIGNED) for lanes in (1, 2 + i % 3)]
    terms = [term for size in sizes for term in remainder_terms(*size, reference)]
    require_mended(*sweep(VULKAN, terms, source, ["--enable", "nvidia-signed-mod"], edit))


@pytest.mark.parametrize("source", ["varying", "uniform"])
@pytest.mark.parametrize("reference, edit", [(np.mod, bytes), (np.fmod, with_srem)], ids=["SMod", "SRem"])
def test_remainders_by_maintenance8(source, reference, edit):
    terms = [term for dtype in SIGNED for term in remainder_terms(dtype, 2, reference)]
    require_mended(*sweep(VULKAN, terms, source, ["--require", "nvidia-maintenance8"], edit))


@pytest.mark.parametrize("source", ["varying", "constant"])
def test_patches_for_other_drivers_keep_right_results_right(source):
    terms = unpack_terms() + [term for dtype in FLOATS for term in ldexp_terms(dtype, 2)]
    terms += [term for dtype in SIGNED for term in sign_terms(dtype, 1)]
    forced = ["--patch=split-unpack-half", "--patch=split-ldexp", "--patch=sign-by-shifts"]
    require_mended(*sweep(VULKAN, terms, source, forced))
