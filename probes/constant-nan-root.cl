// summary = A root of a constant NaN is NaN
// wrong-on = pocl-7.1
// input = f: 7*2
// right = nan nan
kernel void k(global float2 *w)
{
    w[0] = rootn((float2)(NAN), (int2)(3));
}
