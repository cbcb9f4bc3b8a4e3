// summary = Rounding a constant NaN, or a huge constant, must leave it as it is
// wrong-on = pocl-3.1 pocl-7.1
// input = f: 7 7.5 7 7
// right = f: nan 7 nan 0x1p40
kernel void k(global float *w)
{
    w += get_global_id(0);
    w[0] = floor(NAN);
    w[1] = floor(w[1]);
    w[2] = floor(-NAN);
    w[3] = rint(0x1p40f);
}
