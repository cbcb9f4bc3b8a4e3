// summary = A value from global memory is kept across a barrier, while its slot changes
// wrong-on = pocl-7.1
// items = 8
// input = i: 0 1 2 3 4 5 6 7
// right = 7 6 5 4 3 2 1 0
kernel void k(global int *w) {
    int id = get_local_id(0);
    int own = w[id];
    w[id] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    w[7 - id] = own;
}
