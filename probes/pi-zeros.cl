// summary = sinpi(1) and cospi(0.5) are +0, and tanpi(1) is -0
// wrong-on = pocl-3.1 rusticl-22.3 pocl-7.1
// input = f: 1 0.5 1 -1 2
// right = 0 0 -0 -0 0
kernel void k(global float *w)
{
    w[0] = sinpi(w[0]);
    w[1] = cospi(w[1]);
    w[2] = tanpi(w[2]);
    w[3] = sinpi(w[3]);
    w[4] = tanpi(w[4]);
}
