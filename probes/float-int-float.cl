// summary = A small negative float that becomes an integer comes back as +0
// may-be-wrong-on = intel-cpu
// input = f: -0.5 -0 -2.5
// right = f: 0 0 -2
kernel void k(global float *w)
{
    int whole = (int)w[1];
    w[0] = (float)(int)w[0];
    w[1] = (float)whole;
    w[2] = (float)(int)w[2];
}
