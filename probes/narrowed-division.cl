// summary = A float divided by a double is rounded correctly
// needs = float64
// input = f: -32768.5
// right = f: -21845.666
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global float *w)
{
    w[0] = w[0] / 1.5;
}
