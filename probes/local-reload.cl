// summary = A value from local memory is kept across a barrier, while its slot changes
// wrong-on = pocl-7.1
// items = 8
// input = i: 0 1 2 3 4 5 6 7
// right = 7 6 5 4 3 2 1 0
kernel void k(global int *w) {
    local int tile[8];
    int id = get_local_id(0);
    tile[id] = w[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    int mirrored = tile[7 - id];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[id] = mirrored;
    barrier(CLK_LOCAL_MEM_FENCE);
    w[id] = tile[id];
}
