// format = 3
// summary = Taking 0 from the high half of a product must not borrow
// input = i: 4 -2147483647 0
// right = i: 2
kernel void k(global uint *w)
{
    w[0] = sub_sat(mul_hi(w[0], w[1]), w[2]);
}
