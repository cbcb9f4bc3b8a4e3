// summary = Each component of rootn on doubles depends only on its own operands
// may-be-wrong-on = pocl-3.1
// needs = float64
// ulp = 16
// input = d: 1 3 inf 0.0001 -1 0 -2.5 0 i: 1024 -1 -1022 -2 2147483647 -3 -2 1024
// right = d: 1 0.3333333333333333 0 100 -1 inf nan 0
kernel void k(global double8 *w)
{
    w[0] = rootn(w[0], ((global int8 *)w)[2]);
}
