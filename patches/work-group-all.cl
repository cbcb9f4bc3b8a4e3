// summary = Give work_group_all a predicate of 0 or 1
// uses = work_group_all

#if __OPENCL_C_VERSION__ >= 200 && defined(__opencl_c_work_group_collective_functions)
SPVMEND_FUNCTION int spvmend_all_nonzero(int x_) { return work_group_all(x_ != 0); }

#undef work_group_all
#define work_group_all spvmend_all_nonzero
#endif
