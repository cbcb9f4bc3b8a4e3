// summary = Ask work_group_any for a false predicate, in place of work_group_all
// uses = work_group_all
// define = @ SPVMEND_WG_ALL_NAME(@)

/* Where this built-in is missing, a program may define a function of the same name. NVIDIA's compiler has it
 * without saying so. */
#if __OPENCL_C_VERSION__ >= 200 && (defined(__opencl_c_work_group_collective_functions) || defined(__NV_CL_C_VERSION))
SPVMEND_FUNCTION int spvmend_work_group_all(int x_) { return !work_group_any(!x_); }

#define SPVMEND_WG_ALL_NAME(name) spvmend_##name
#else
#define SPVMEND_WG_ALL_NAME(name) name
#define SPVMEND_KEEP_MACROS
#endif
