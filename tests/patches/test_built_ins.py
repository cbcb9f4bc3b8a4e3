"""Fixes of built-ins hold at every type and size that `spvmend hunt` draws, by each route."""

import numpy as np
import pytest
from harness import INTEL_CPU, LAVAPIPE_22, LAVAPIPE_26, POCL_3, POCL_7, RUSTICL, compile_cl, run_kernel
from hunting import hunt

PI = "built-ins,sinpi,cospi,tanpi,atanpi"
SWEEPS = [
    (LAVAPIPE_22, "built-ins,constants,FrexpStruct,PackSnorm4x8"),
    (LAVAPIPE_26, "built-ins,FrexpStruct"),
    (INTEL_CPU, "built-ins,shuffle,shuffle2,half,long,ulong,double"),
    (INTEL_CPU, "built-ins,fract,step,length,distance,normalize"),
    (POCL_7, f"{PI},fract,sign,normalize,abs"),
    (POCL_7, "constants,exp,half_exp,modf,tgamma,pown,remainder,remquo"),
    (POCL_3, f"{PI},fract,rootn,abs"),
    (POCL_3, "constants,pow,powr,half_powr"),
    (RUSTICL, "built-ins,constants,add_sat,sub_sat,mad_sat"),
    (RUSTICL, "built-ins,fract,sign,normalize"),
]


@pytest.mark.sample
@pytest.mark.parametrize(("driver", "only"), SWEEPS, ids=str)
def test_nothing_is_wrong_with_the_default_fixes(driver, only):
    assert hunt(driver, only, 24).wrong == []


def test_a_printed_choice_between_long_vectors_holds_on_rusticl():
    """That driver takes no int that was widened to a long for negative."""
    source = "kernel void k(global long2 *w) { w[0] = mad_sat(w[0], w[1], w[2]); }"
    outcome = run_kernel(RUSTICL, source, np.int64([-1, -(2**63), 1, -1, 5, 5]), mended=[])
    assert "mad-sat" in outcome.patches and list(outcome.values[:2]) == [4, 2**63 - 1]


@pytest.mark.parametrize("fill", ["__builtin_memset(p, 0, sizeof(p));", "for (int i = 0; i < N; i++) p[i] = 0;"])
def test_private_arrays_are_filled_in_unoptimised_modules(fill):
    arrays = [(type, size) for type in ("uchar", "uint", "float", "ulong") for size in (3, 4, 8, 16)]
    blocks = "".join(
        f"{{ enum {{ N = {size} }}; {type} p[N]; {fill} p[N - 1] = id; w[{64 * row} + id] = p[w[0]]; }}"
        for row, (type, size) in enumerate(arrays, 1)
    )
    module = compile_cl(f"kernel void k(global uint *w) {{ int id = get_local_id(0); {blocks} }}")
    buffer = np.repeat(np.uint32([0] + [9] * len(arrays)), 64)
    assert not run_kernel(INTEL_CPU, module, buffer, items=64, mended=[]).values.any()
