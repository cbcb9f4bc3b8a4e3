// summary = native_sqrt, rsqrt, recip, exp and log have a relative error below 0.000001
// may-be-wrong-on = intel-cpu
// input = f: 7.25 0*5
// right = 7.25 0*5

float is_off(float found, float right)
{
    return fabs(found - right) < 1e-6f * right ? 0.0f : 1.0f;
}

kernel void k(global float *w)
{
    float x = w[0];
    w[1] = is_off(native_sqrt(x), 2.69258240f);
    w[2] = is_off(native_rsqrt(x), 0.371390676f);
    w[3] = is_off(native_recip(x), 0.137931034f);
    w[4] = is_off(native_exp(x), 1408.10485f);
    w[5] = is_off(native_log(x), 1.98100147f);
}
