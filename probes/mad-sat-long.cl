// summary = mad_sat on long must saturate, whether the product or the sum overflows
// wrong-on = rusticl-22.3
// may-be-wrong-on = intel-cpu
// needs = int64
// input = l: -7046029254386353131 2 0   -2 -7 9223372036854775807
// right = l: -9223372036854775808 9223372036854775807
kernel void k(global long *w)
{
    w[0] = mad_sat(w[0], w[1], w[2]);
    w[1] = mad_sat(w[3], w[4], w[5]);
}
