// summary = A choice between copysign and its first operand keeps that operand's size
// may-be-wrong-on = rusticl-22.3
// items = 8
// input = f: 5*8 -3*8
// right = 3*8
kernel void k(global float *w)
{
    size_t id = get_global_id(0);
    float x = w[id], r = w[8 + id];
    w[id] = x < r ? r : copysign(r, x);
}
