// summary = Each work-item reads the item at three times its number, modulo 16
// may-be-wrong-on = pocl-7.1
// items = 16
// input = i: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1
// right = i: 0 3 6 9 12 15 2 5 8 11 14 1 4 7 10 13
kernel void k(global int *w)
{
    uint id = get_local_id(0);
    w[id] = (w + 16)[3 * id & 15];
}
