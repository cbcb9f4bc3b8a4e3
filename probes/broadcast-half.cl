// summary = A half goes from one work-item to all in its group
// may-be-wrong-on = intel-cpu
// needs = float16 work-group-functions
// options = -cl-std=CL2.0
// items = 20
// input = h: 1*10 -2.5 1*9
// right = -2.5*20
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__attribute__((intel_reqd_sub_group_size(16)))
kernel void k(global half *w)
{
    w[get_local_id(0)] = work_group_broadcast(w[get_local_id(0)], 10);
}
