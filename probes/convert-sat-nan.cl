// summary = A saturating conversion of a float NaN must give 0: as a scalar, in a vector and as a constant
// may-be-wrong-on = rusticl-22.3 intel-cpu
// input = x: 7fc00000*4 1*4
// right = x: 0*8
kernel void k(global uint *w)
{
    float4 x = as_float4(vload4(0, w));
    vstore4(convert_uint4_sat(x), 0, w);
    w[4] = convert_uint_sat(x.x);
    w[5] = convert_uint_sat(NAN);
    w[6] = convert_int_sat(x.y);
    w[7] = convert_uchar_sat_rte(x.z);
}
