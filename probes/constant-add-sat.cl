// summary = add_sat and sub_sat of constants saturate
// wrong-on = rusticl-22.3
// input = l: 0*4
// right = 65535 2147483647 -128 9223372036854775807
kernel void k(global long *w)
{
    w[0] = add_sat((ushort)65512, (ushort)1514);
    w[1] = add_sat(INT_MAX - 3, 9);
    w[2] = sub_sat((char)-125, (char)9);
    w[3] = sub_sat(LONG_MAX - 3, -9L);
}
