// summary = tgamma(-0) is minus infinity, lgamma of minus infinity is infinity, and tgamma(-128.5) is -0
// wrong-on = rusticl-22.3
// input = f: -0 -inf -128.5
// right = -inf inf -0
kernel void k(global float *w)
{
    w[0] = tgamma(w[0]);
    w[1] = lgamma(w[1]);
    w[2] = tgamma(w[2]);
}
