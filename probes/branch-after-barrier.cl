// summary = After a barrier in a uniform branch, nested branches go the way of the first work-item for all
// wrong-on = pocl-3.1 pocl-7.1
// items = 8
// input = i: 0 0 0 0 0 0 0 0 1 1 0
// right = i: 0 1 1 1 1 1 1 1 1 1 5
kernel void k(global int *w) {
    int id = get_local_id(0);
    int second = w[9];
    if (w[8]) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (id > 0) {
            w[id] = 1;
            if (id == second)
                w[10] = 5;
        }
    }
}
