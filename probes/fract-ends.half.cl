// summary = fract of a half that is -0, infinite or NaN is -0, 0 or NaN
// may-be-wrong-on = intel-cpu
// needs = float16
// input = h: -0 inf nan -1.25 0 0
// right = -0 0 nan 0.75 -2
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *w)
{
    for (int i = 0; i < 4; i++)
        w[i] = fract(w[i], w + 4);
}
