// summary = length and distance of scalar halves are not negative, a short vector has a finite length, and normalize keeps the sign
// may-be-wrong-on = intel-cpu
// needs = float16
// input = h: -2 -2 -2 3 0.125 0
// right = 2 5 -1 0.125
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *w)
{
    w[0] = length(w[0]);
    w[1] = distance(w[1], w[3]);
    w[2] = normalize(w[2]);
    w[3] = length((half2)(w[4], w[5]));
}
