// summary = A saturating conversion of NaN must give 0: as a scalar, in a vector, as a constant and from double
// needs = int64
// input = x: 7fc00000 7fc00000 7fc00000 7fc00000  1*4  0 7ff80000  1*4  0 1
// right = x: 0*16
kernel void k(global uint *w)
{
    float4 x = as_float4(vload4(0, w));
    vstore4(convert_uint4_sat(x), 0, w);
    w[4] = convert_uint_sat(x.x);
    w[5] = convert_uint_sat(NAN);
    vstore2(as_uint2(convert_long_sat(x.y)), 3, w);
#ifdef cl_khr_fp64
    double wide = as_double(vload2(4, w)), fixed = NAN;
#else
    float wide = x.z, fixed = NAN;
#endif
    w[8] = convert_int_sat(wide);
    w[9] = convert_uchar_sat_rte(wide);
    vstore2(as_uint2(convert_ulong_sat(wide)), 5, w);
    vstore2(as_uint2(convert_long_sat_rtn(wide)), 6, w);
    w[15] = convert_int_sat_rtp(fixed);
}
