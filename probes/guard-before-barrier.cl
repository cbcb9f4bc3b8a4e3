// summary = A return that no work-item takes, inside a branch between barriers, makes every work-item take the branch
// wrong-on = pocl-3.1 pocl-7.1
// items = 8
// input = i: 0 0 0 0 0 0 0 0 3 8
// right = i: 1 1 1 0 0 0 0 0
kernel void k(global int *w) {
    int id = get_local_id(0);
    int active = w[8], length = w[9];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (id < active) {
        if (id >= length)
            return;
        w[id] += 1;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (id == 0)
        w[9] = 0;
}
