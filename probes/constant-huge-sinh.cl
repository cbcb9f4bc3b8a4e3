// summary = sinh and cosh of a float2 with one huge constant are infinite there
// may-be-wrong-on = pocl-7.1
// input = f: 7*4
// right = -inf 0 inf 1
kernel void k(global float2 *w)
{
    w[0] = sinh((float2)(-1e12f, 1.0f)) * (float2)(1, 0);
    w[1] = floor(cosh((float2)(1e12f, 1.0f)));
}
