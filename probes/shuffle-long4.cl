// summary = shuffle of a long4 or double4 ignores the high bits of its mask
// may-be-wrong-on = intel-cpu
// needs = float64
// input = l: 4294967298 12884901892 21474836486 30064771080 d: 0.1 0.2 0.3 0.4 l: -1 4294967296 8589934598 12884901889
// right = l: 30064771080 4294967298 21474836486 12884901892 d: 0.4 0.1 0.3 0.2
kernel void k(global ulong4 *w)
{
    w[0] = shuffle(w[0], w[2]);
    w[1] = as_ulong4(shuffle(as_double4(w[1]), w[2]));
}
