// summary = A huge constant must survive a conversion that rounds to the nearest even
// wrong-on = pocl-3.1
// needs = int64
// input = l: 7
// right = l: 1099511627776
kernel void k(global long *w)
{
    w[get_global_id(0)] = convert_long_rte(0x1p40f);
}
