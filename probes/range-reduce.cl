// summary = A strided loop and then a tree reduction in local memory give a wrong maximum
// wrong-on = pocl-3.1
// items = 16
// input = f: 5 3 9 4 7 6 2 8 11 12 10 15 14 13 3 4 1 20 6 19
// right = f: 1 20
kernel void k(global float *w) {
    local float low[16], high[16];
    float lo = MAXFLOAT, hi = -MAXFLOAT;
    for (uint i = get_local_id(0); i < (uint)w[19]; i += get_local_size(0)) {
        lo = min(lo, w[i]);
        hi = max(hi, w[i]);
    }
    low[get_local_id(0)] = lo;
    high[get_local_id(0)] = hi;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint gap = 1; gap < get_local_size(0); gap *= 2) {
        if (get_local_id(0) + gap < get_local_size(0) && get_local_id(0) % (2 * gap) == 0) {
            low[get_local_id(0)] = min(low[get_local_id(0)], low[get_local_id(0) + gap]);
            high[get_local_id(0)] = max(high[get_local_id(0)], high[get_local_id(0) + gap]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (get_local_id(0) == 0) {
        w[0] = low[0];
        w[1] = high[0];
    }
}
