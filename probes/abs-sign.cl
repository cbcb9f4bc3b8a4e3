// format = 3
// summary = abs of the lowest int or long has its top bit set, also for a comparison
// needs = int64
// input = l: -2147483648 -9223372036854775808 -9223372036854775808
// right = l: 7 0
kernel void k(global long *w)
{
    w[0] = as_int(abs((int)w[0])) < 0 ? 7 : 9;
    w[1] = sub_sat(w[2], as_long(abs(w[1])));
}
