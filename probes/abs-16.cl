// format = 3
// summary = abs and negation of the lowest short must wrap before their next use
// needs = int64
// input = l: -32768 -1 -32768 3 -32768
// right = l: 1 -1 1
kernel void k(global long *w)
{
    short a = w[0], b = w[1], c = w[2], d = w[3], e = w[4];
    w[0] = as_short(abs(a)) < b;
    w[2] = mul_hi(mul_hi(d, as_short((ushort)(0 - (uint)c))), e);
}
