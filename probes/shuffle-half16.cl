// summary = shuffle2 takes 8 halves from two vectors of 16
// may-be-wrong-on = intel-cpu
// needs = float16
// input = h: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 s: 31 0 17 2 15 16 9 1
// right = h: 31 0 17 2 15 16 9 1
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *w)
{
    vstore8(shuffle2(vload16(0, w), vload16(1, w), vload8(4, (global ushort *)w)), 0, w);
}
