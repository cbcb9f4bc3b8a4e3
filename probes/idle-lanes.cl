// summary = In a group of 12, a loop with a barrier starts from a number in memory
// may-be-wrong-on = rusticl-22.3
// items = 12
// input = i: 0 0 0 0 0 0 0 0 0 0 0 0 3
// right = i: 1 1 1 1 1 1 1 1 1 1 1 1
kernel void k(global int *w)
{
    for (int i = w[12]; i < 4; i++)
        barrier(CLK_LOCAL_MEM_FENCE);
    w[get_local_id(0)] = 1;
}
