// summary = A saturating conversion that rounds a constant NaN must give 0
// wrong-on = pocl-7.1
// may-be-wrong-on = rusticl-22.3
// input = i: 7*4
// right = i: 0*4
kernel void k(global int *w)
{
    w[0] = convert_int_sat_rtn(NAN);
    w[1] = convert_int_sat_rtp(NAN);
    vstore2(convert_int2_sat_rtn((float2)(NAN)), 1, w);
}
