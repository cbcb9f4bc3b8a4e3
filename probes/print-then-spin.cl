// summary = An error path that prints and then loops for ever, though never taken, crashes 7.1 and hangs 3.1
// wrong-on = pocl-3.1 pocl-7.1
// items = 8
// input = i: 1 2 3 4 5 6 7 8
// right = i: 2 2 2 2 2 2 2 2
void insist(local int *p) {
    for (int i = 0; i < 2; i++)
        if (p[i] < 0) {
            printf("slot %d\n", i);
            for (;;) {}
        }
}
kernel void k(global int *w) {
    local int pair[2];
    int id = get_local_id(0);
    if (id == 0) {
        pair[0] = w[0];
        pair[1] = w[1];
        insist(pair);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    w[id] = pair[1];
}
