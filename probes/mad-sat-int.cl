// summary = mad_sat on 32-bit vectors must not saturate results that fit
// may-be-wrong-on = intel-cpu
// input = i: -1 0 7 1   1 5 7 1   3 -2 -100 1
// right = i: 2 -2 -51 2
kernel void k(global int4 *w)
{
    w[0] = mad_sat(w[0], w[1], w[2]);
}
