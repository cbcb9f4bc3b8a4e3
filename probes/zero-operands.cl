// summary = fma(0, -2.5, 0) and nextafter(-0, 0) are +0, and maxmag(NaN, 0) is 0
// wrong-on = rusticl-22.3
// input = f: 0 -2.5 0 -0 nan
// right = 0 -2.5 0 0 0
kernel void k(global float *w)
{
    w[0] = fma(w[0], w[1], w[2]);
    w[3] = nextafter(w[3], w[2]);
    w[4] = maxmag(w[4], 0.0f);
}
