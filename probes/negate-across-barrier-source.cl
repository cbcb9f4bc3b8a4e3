// summary = A negated float is kept across a barrier
// may-be-wrong-on = intel-cpu
// items = 32
// input = i: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17
// input = 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 0*32
// right = -1 -2 -3 -4 -5 -6 -7 -8 -9 -10 -11 -12 -13 -14 -15 -16 -17
// right = -18 -19 -20 -21 -22 -23 -24 -25 -26 -27 -28 -29 -30 -31 -32
kernel void k(global int *w) {
    int id = get_local_id(0);
    float negated = -(float)w[id];
    w[32 + id] = as_int(negated);
    barrier(CLK_LOCAL_MEM_FENCE);
    w[id] = (int)negated;
}
