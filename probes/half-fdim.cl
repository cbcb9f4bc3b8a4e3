// format = 3
// summary = fdim of two equal infinities is 0
// may-be-wrong-on = intel-cpu
// needs = float16
// input = h: 1*4
// right = 0*4
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half4 *w)
{
    w[0] = fdim((half4)((half)INFINITY), (half4)((half)INFINITY));
}
