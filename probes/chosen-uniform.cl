// summary = Only the work-items that take a branch in a loop get its constant
// may-be-wrong-on = intel-cpu
// items = 16
// input = i: 0*16 4
// right = i: 0*6 1023*10
kernel void k(global uint *w)
{
    uint id = get_local_id(0), rounds = w[16];
    float chosen = 0;
    for (uint i = 0; i < rounds % 5; i++) {
        if (id > 5)
            chosen = 1023;
        w[id] += i / rounds;
    }
    w[id] += (int)chosen;
}
