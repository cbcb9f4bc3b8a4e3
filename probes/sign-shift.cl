// summary = The lowest int and long are their own negations, also when a shift spreads their sign
// wrong-on = intel-cpu
// needs = int64
// input = l: -2147483648 -9223372036854775808
// right = l: -1 -1
kernel void k(global long *w)
{
    w[0] = as_int(-(uint)w[0]) >> 31;
    w[1] = as_long(-(ulong)w[1]) >> 63;
}
