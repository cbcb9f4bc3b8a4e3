// summary = A float that only some work-items negate is kept across a barrier
// wrong-on = intel-cpu
// items = 32
// input = f: 7*32
// right = 1 -1 -2 1*29
kernel void k(global float *w)
{
    uint id = get_local_id(0);
    float x = 1;
    if (id - 1 < 2)
        x = -(float)id;
    barrier(CLK_GLOBAL_MEM_FENCE);
    w[id] = x;
}
