// Floating-point built-ins, and conversions of comparisons.
kernel void k(global float4 *v, global double *w)
{
    v[0] = native_sqrt(v[1]) + sin(v[2]) + rint(v[3]) + convert_float4_rtz(convert_long4_rte(v[4]));
    w[0] = w[0] < 2 ? 0 : -1;
}
