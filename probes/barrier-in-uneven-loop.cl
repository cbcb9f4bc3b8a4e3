// summary = A loop whose count differs between work-items hangs, though all of them reach its barriers in the same rounds
// wrong-on = pocl-3.1
// items = 8
// input = i: 0 0 0 0 0 0 0 0 2
// right = i: 14 14 14 14 14 14 14 14
kernel void k(global int *w) {
    local int tile[8];
    int id = get_local_id(0), shared = w[8], sum = 0;
    for (int i = 0; i < shared + id; i++) {
        if (i < shared) {
            tile[id] = id;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += tile[7 - id] + id;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    w[id] = sum;
}
