// format = 3
// summary = lgamma_r stores 1 for a positive whole number, and the sign of gamma below zero
// input = f: 1 1099511627776 -1.5 -2.5
// right = f: 1 1 1 -1
kernel void k(global float *w)
{
    for (int i = 0; i < 4; i++) {
        int sign;
        lgamma_r(w[i], &sign);
        w[i] = sign;
    }
}
