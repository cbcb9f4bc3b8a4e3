// summary = A choice between copysign of a float2 and its first operand keeps that operand's size
// may-be-wrong-on = pocl-3.1
// input = f: 1 2
// right = 0 0
kernel void k(global float2 *w)
{
    float2 x = w[0], r = sinpi(x);
    w[0] = r == 0 ? copysign(r, x) : r;
}
