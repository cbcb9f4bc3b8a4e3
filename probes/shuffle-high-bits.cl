// summary = shuffle ignores the high bits of a constant mask
// wrong-on = intel-cpu
// input = 10 11 12 13
// right = 10 10 10 10
kernel void k(global uint4 *w)
{
    w[0] = shuffle(w[0].lo, (uint4)(2));
}
