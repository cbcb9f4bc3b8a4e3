// format = 3
// summary = dot takes scalar halves
// may-be-wrong-on = intel-cpu
// needs = float16
// input = h: 1.5 -2
// right = -3
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *w)
{
    w[0] = dot(w[0], w[1]);
}
