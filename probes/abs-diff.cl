// summary = abs_diff with a constant operand, when the difference overflows the signed type
// wrong-on = pocl-3.1 pocl-7.1
// input = l: 7 7
// right = l: 2147483649 8
kernel void k(global long *w)
{
    int one = 1, lowest = INT_MIN;
    long lowest64 = LONG_MIN;
    w[0] = abs_diff(one, lowest);
    w[1] = abs_diff(w[1], lowest64) >> 60;
}
