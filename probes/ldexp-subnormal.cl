// summary = ldexp of a vector rounds once, so a little more than half the least double is not 0
// may-be-wrong-on = pocl-3.1 pocl-7.1
// needs = float64
// input = d: 1.0000000000000002*4 i: -1075*4
// right = d: 4.9406564584124654e-324*4
kernel void k(global double4 *w)
{
    w[0] = ldexp(w[0], ((global int4 *)w)[2]);
}
