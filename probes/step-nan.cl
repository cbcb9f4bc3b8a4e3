// summary = step of vectors is 1 where the edge or the value is NaN
// may-be-wrong-on = intel-cpu
// input = f: nan 1 2 1 1 nan 1 2
// right = 1 1 0 1
kernel void k(global float4 *w)
{
    w[0] = step(w[0], w[1]);
}
