// summary = The global number less the local one is the same for a whole group
// may-be-wrong-on = intel-cpu
// items = 32
// input = i: 0*32
// right = i: 100*32
kernel void k(global uint *w)
{
    uint gid = get_global_id(0), id = get_local_id(0);
    w[gid] = 100 + (gid - id + w[gid]);
}
