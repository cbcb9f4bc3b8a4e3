// format = 3
// summary = abs and negation of the lowest int or long keep the top bit, also for a comparison or conversion
// needs = int64
// input = l: -2147483648 -9223372036854775808 -2147483648 -2147483648   -9223372036854775808
// right = l: 7 0 2147483648 -128
kernel void k(global long *w)
{
    w[0] = as_int(abs((int)w[0])) < 0 ? 7 : 9;
    w[1] = sub_sat(w[4], as_long(abs(w[1])));
    w[2] = (float)abs((int)w[2]);
    w[3] = convert_char_sat(as_int(-(uint)w[3]));
}
