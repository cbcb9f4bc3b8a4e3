// summary = sign and normalize keep a -0, and normalize keeps a NaN
// wrong-on = pocl-3.1 rusticl-22.3 pocl-7.1
// input = f: -0 -0 nan nan -3 -3
// right = -0 -0 0 nan -1 -1
kernel void k(global float *w)
{
    for (int i = 0; i < 6; i += 2) {
        w[i] = sign(w[i]);
        w[i + 1] = normalize(w[i + 1]);
    }
}
