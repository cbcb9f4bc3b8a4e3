"""The zeros of sinpi and tanpi in a float2, whose sign PoCL 3.1 gets wrong and a careless fix turns into a 1."""

import numpy as np
from harness import POCL_3, run_kernel

SOURCE = """kernel void k(global float2 *w)
{
    size_t i = get_global_id(0);
    w[i + 4] = tanpi(w[i]);
    w[i] = sinpi(w[i]);
}"""


def test_whole_numbers_give_zeros_of_the_right_sign():
    buffer = np.array([0, 0, 1, 1, -7, -7, 8, -8] + [9] * 8, np.float32)
    values = run_kernel(POCL_3, SOURCE, buffer, items=4, mended=[]).values
    assert not values.any()
    assert list(np.signbit(values)) == [0, 0, 0, 0, 1, 1, 0, 1] + [0, 0, 1, 1, 0, 0, 0, 1]
