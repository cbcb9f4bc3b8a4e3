"""Each fix for a built-in, under hunt: wrong when bare, right when mended, and harmless where it is forced."""

import pytest
from harness import INTEL_CPU, LAVAPIPE_22, LAVAPIPE_26, OPENCL_DRIVERS, POCL_3, POCL_7, RUSTICL, VALIDATION
from hunting import BARE, forced, hunt
from remainders import SOURCES, wrong_remainders

ROUNDINGS = "floor,ceil,trunc,round,rint"
SINES = "sin,cos,tan,sincos,half_sin,half_cos,half_tan,float"
SATURATING = "ConvertFTo?_sat*"
EXTENDED = "?MulExtended"
CARRIES = "IAddCarry,ISubBorrow"
NARROW = "expressions,char,uchar,short,ushort"


def case(driver, route, only, tests, *more, is_long=True):
    marks = [pytest.mark.long] * is_long
    return pytest.param(driver, route, only, tests, *more, marks=marks, id=f"{driver}-{route}-{only.split(',')[1]}")


@pytest.mark.parametrize(
    ("driver", "route", "only", "tests"),
    [
        case(POCL_3, "source", "constants,abs_diff,int,long", 192, is_long=False),
        case(POCL_7, "source", "constants,abs_diff", 384),
        case(POCL_7, "spirv", "constants,abs_diff", 384),
        case(POCL_3, "source", f"constants,{ROUNDINGS}", 240),
        case(POCL_7, "source", f"constants,{ROUNDINGS}", 480),
        case(POCL_7, "spirv", f"constants,{ROUNDINGS}", 480),
        case(POCL_3, "source", "constants,convert_*long*_rte,float,double", 480),
        case(POCL_7, "source", f"constants,{SATURATING}", 1200),
        case(POCL_7, "spirv", f"constants,{SATURATING}", 1200),
        case(POCL_3, "source", "constants,rootn", 576),
        case(POCL_3, "source", "constants,convert_float*_rtz,int,long", 576),
        case(POCL_3, "source", f"built-ins,{SINES}", 48),
        case(POCL_7, "source", f"built-ins,{SINES}", 48),
        case(POCL_7, "spirv", f"built-ins,{SINES}", 48),
        case(POCL_7, "spirv", f"built-ins,{EXTENDED},{CARRIES}", 192),
        case(INTEL_CPU, "spirv", f"built-ins,{EXTENDED}", 96),
        case(INTEL_CPU, "source", "built-ins,mad_sat", 96, is_long=False),
        case(INTEL_CPU, "spirv", "built-ins,mad_sat", 96),
        case(INTEL_CPU, "source", "constants,shuffle", 2600),
        case(INTEL_CPU, "spirv", "constants,shuffle", 2600),
        case(INTEL_CPU, "source", f"built-ins,{SATURATING}", 720),
        case(INTEL_CPU, "spirv", f"built-ins,{SATURATING}", 720),
        case(INTEL_CPU, "source", "groups,work_group_all,work_group_any", 8, is_long=False),
        case(INTEL_CPU, "spirv", "groups,work_group_all,work_group_any", 8),
        case(RUSTICL, "source", "built-ins,mad_sat", 48),
        case(RUSTICL, "source", "constants,FAdd,FMul,FDiv", 288),
        case(RUSTICL, "source", f"built-ins,{SATURATING}", 240),
        case(LAVAPIPE_22, "spirv", "constants,UnpackHalf2x16", 16, is_long=False),
        case(LAVAPIPE_22, "spirv", "constants,Ldexp", 96, is_long=False),
        case(LAVAPIPE_26, "spirv", "constants,ConvertFToS", 6000),
        case(LAVAPIPE_26, "spirv", "expressions,SSign", 256, is_long=False),
    ],
)
def test_wrong_when_bare_and_right_when_mended(driver, route, only, tests):
    assert hunt(driver, only, tests, *BARE, route=route).wrong
    assert hunt(driver, only, tests, route=route).wrong == []


ARITHMETIC = ["abs-diff", "mad-sat", "convert-sat-nan", "guard-rounding", "split-convert-sat", "split-convert-rte"]
FOR_LAVAPIPE = ["split-unpack-half", "split-ldexp", "sign-by-shifts"]


@pytest.mark.parametrize(
    ("driver", "route", "only", "tests", "patches"),
    [
        *(
            case(driver, route, f"built-ins,abs_diff,mad_sat,{ROUNDINGS},{SATURATING},constants", 160, ARITHMETIC)
            for driver in OPENCL_DRIVERS
            for route in ["source", "spirv"][: 1 + driver.takes_spirv]
        ),
        case(INTEL_CPU, "source", f"built-ins,{SINES}", 48, ["vector-sin"]),
        case(INTEL_CPU, "spirv", f"built-ins,{SINES}", 48, ["vector-sin"]),
        case(RUSTICL, "source", "built-ins,sincos", 2, ["vector-sin"]),
        case(INTEL_CPU, "spirv", "built-ins,SMod,SRem,constants", 96, ["signed-mod"]),
        case(INTEL_CPU, "source", "groups,work_group_*_m??", 168, ["work-group-min-max"]),
        case(LAVAPIPE_22, "spirv", f"built-ins,{EXTENDED},{CARRIES}", 128, ["mul-extended", "add-carry"]),
        case(LAVAPIPE_26, "spirv", f"built-ins,{EXTENDED},{CARRIES}", 32, ["mul-extended", "add-carry"], is_long=False),
        case(LAVAPIPE_22, "spirv", "constants,UnpackHalf2x16,Ldexp,SSign,built-ins", 232, FOR_LAVAPIPE),
        case(LAVAPIPE_26, "spirv", "constants,UnpackHalf2x16,Ldexp,SSign,built-ins", 232, FOR_LAVAPIPE),
        case(LAVAPIPE_26, "spirv", NARROW, 128, ["wrap-narrow-integers"], is_long=False),
        case(LAVAPIPE_22, "spirv", NARROW, 256, ["wrap-narrow-integers"]),
        case(POCL_7, "spirv", "built-ins,mul_hi,mad_hi,long", 24, ["hide-long-factors"], is_long=False),
        case(POCL_7, "source", "built-ins,mul_hi,mad_hi,long", 24, ["hide-long-factors"]),
        case(POCL_7, "spirv", "expressions,float", 512, ["hide-float-to-int"]),
        case(LAVAPIPE_26, "spirv", "built-ins,?Div,?Mod,SRem,long,ulong", 40, ["hide-long-quotient"], is_long=False),
        case(LAVAPIPE_26, "spirv", "constants,FMul,Ldexp,float", 400, ["scale-subnormal-factor"]),
        case(LAVAPIPE_26, "spirv", "expressions,SAbs", 256, ["hide-abs"]),
    ],
)
def test_a_forced_patch_spoils_nothing(driver, route, only, tests, patches):
    env = VALIDATION if driver.api == "vulkan" else {}
    after = hunt(driver, only, tests, *forced(*patches), route=route, env=env).wrong_tests
    assert not after or set(after) <= set(hunt(driver, only, tests, route=route).wrong_tests)


@pytest.mark.long
def test_the_fix_for_wide_conversions_mends_only_those():
    """NVIDIA's quirk uses it. Rusticl has the fault at every width, so it shows what the fix leaves."""
    flags = [*BARE, *forced("convert-wide-sat-nan")]
    assert hunt(RUSTICL, "built-ins,convert_*long*_sat*,float", 20, *BARE).wrong
    assert hunt(RUSTICL, "built-ins,convert_*long*_sat*,float", 20, *flags).wrong == []
    assert hunt(RUSTICL, "built-ins,convert_int_sat,float", 1, *flags).wrong


@pytest.mark.long
def test_wide_doubles_are_right_on_any_processor():
    assert hunt(POCL_3, "built-ins,pow,powr,pown,fmod,remainder,remquo,frexp,double", 42).wrong == []


def test_the_fix_for_remainders_zeros_meets_no_fault_of_llvm_15():
    assert hunt(RUSTICL, "built-ins,remainder", 6).wrong == []


def test_signed_remainders_are_mended_only_on_request():
    bare = wrong_remainders(LAVAPIPE_22, "loaded")
    assert {case[:2] for case in bare} == {(8, 1), (8, 2), (16, 1), (16, 3), (32, 1), (32, 4), (64, 1), (64, 2)}
    assert wrong_remainders(LAVAPIPE_22, "loaded", mended=[]) == bare
    assert wrong_remainders(LAVAPIPE_22, "loaded", mended=["--enable", "lavapipe-signed-mod"]) == []


@pytest.mark.parametrize("source", SOURCES[1:])
@pytest.mark.parametrize("opcode", ["SMod", "SRem"])
def test_signed_remainders_of_constants(source, opcode):
    assert wrong_remainders(LAVAPIPE_22, source, opcode, mended=forced("signed-mod")) == []
