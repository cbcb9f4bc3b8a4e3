// summary = tgamma(-0) is minus infinity, lgamma of minus infinity is infinity, tgamma(-128.5) is -0, and tgamma(30) is 29! within 16 ulp
// wrong-on = rusticl-22.3
// input = f: -0 -inf -128.5 30
// right = -inf inf -0 8.841753e30..8.841771e30
kernel void k(global float *w)
{
    w[0] = tgamma(w[0]);
    w[1] = lgamma(w[1]);
    w[2] = tgamma(w[2]);
    w[3] = tgamma(w[3]);
}
