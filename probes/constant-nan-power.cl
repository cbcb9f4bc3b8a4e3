// summary = A float to the power of a constant NaN is NaN, unless it is 1 in pow
// wrong-on = pocl-3.1
// input = f: 7*6
// right = nan 11 1 nan nan 1
kernel void k(global float2 *w)
{
    w[0] = pow((float2)(-2.5f, 11.0f), (float2)(NAN, 1.0f));
    w[1] = pow((float2)(1.0f, 3.0f), (float2)(NAN));
    w[2] = powr((float2)(14.75f, 1.0f), (float2)(NAN, 1.0f));
}
