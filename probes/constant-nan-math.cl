// summary = exp, modf, tgamma and pown of a constant NaN are NaN, as is the remainder of an infinity
// wrong-on = pocl-3.1 pocl-7.1
// input = f: 7*6
// right = nan*6
kernel void k(global float *w)
{
    float x = NAN;
    w[0] = half_exp(x);
    w[1] = modf(x, w + 2);
    w[3] = tgamma(x);
    w[4] = pown(x, 3);
    w[5] = remainder(INFINITY, 3.0f);
}
