// summary = A saturating conversion of NaN from double, or to 64 bits, must give 0
// needs = int64 float64
// input = x: 7fc00000 7fc00000  0 7ff80000  1*4
// right = x: 0*8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global uint *w)
{
    float2 x = as_float2(vload2(0, w));
    double wide = as_double(vload2(1, w));
    vstore4(as_uint4(convert_long2_sat(x)), 0, w);
    vstore2(as_uint2(convert_ulong_sat_rtn(wide)), 2, w);
    w[6] = convert_int_sat(wide);
    w[7] = convert_uchar_sat_rte(wide);
}
