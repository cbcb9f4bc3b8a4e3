// summary = The magnitude of a NaN is not above a negative number
// input = f: nan nan
// right = i: 0 0
kernel void k(global float *w)
{
    w[0] = as_float(rint(-2.5f) <= fabs(w[0]));
    w[1] = as_float(fabs(w[1]) > native_recip(-2.0f));
}
