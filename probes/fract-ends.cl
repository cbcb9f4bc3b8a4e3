// summary = fract of -0 and of minus infinity is -0
// wrong-on = pocl-3.1 rusticl-22.3 pocl-7.1
// input = f: -0 -inf -1.25 0
// right = -0 -0 0.75 -2
kernel void k(global float *w)
{
    for (int i = 0; i < 3; i++)
        w[i] = fract(w[i], w + 3);
}
