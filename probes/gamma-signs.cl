// summary = tgamma(-0) is minus infinity, and lgamma of minus infinity is infinity
// wrong-on = rusticl-22.3
// input = f: -0 -inf
// right = -inf inf
kernel void k(global float *w)
{
    w[0] = tgamma(w[0]);
    w[1] = lgamma(w[1]);
}
