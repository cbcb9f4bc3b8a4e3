// summary = The lowest long is its own negation, also as a factor of mul_hi and mad_hi
// wrong-on = intel-cpu
// needs = int64
// input = l: -2 -9223372036854775808
// right = l: 1 4
kernel void k(global long *w)
{
    long a = w[0], b = as_long(-as_ulong(w[1]));
    w[0] = mul_hi(a, b);
    w[1] = mad_hi(b, a, 3L);
}
