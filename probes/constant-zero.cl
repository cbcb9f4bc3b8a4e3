// summary = Arithmetic with a constant zero keeps NaN and signs, and a division by it gives infinity
// wrong-on = rusticl-22.3
// input = f: -2.5 inf -0 3
// right = f: -0 nan 0 inf
kernel void k(global float *w)
{
    float zero = 0;
    w[0] *= 0.0f;
    w[1] *= zero;
    w[2] += zero;
    w[3] /= zero;
}
