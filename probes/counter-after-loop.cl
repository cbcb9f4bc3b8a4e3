// summary = The counter of a loop that work-items leave at different times is kept across a barrier
// wrong-on = pocl-3.1
// items = 4
// input = i: 0 0 0 0 2 0 3 1
// right = i: 1 3 0 2
kernel void k(global int *w)
{
    int id = get_local_id(0), place = 0;
    while (w[4 + place] != id)
        place++;
    barrier(CLK_GLOBAL_MEM_FENCE);
    w[id] = place;
}
