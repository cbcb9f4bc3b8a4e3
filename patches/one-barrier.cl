// format = 3
// uses = barrier
// overloads = yes

/* The optimiser may otherwise make one barrier of two, and so a loop that only some work-items go round. */
SPVMEND_FUNCTION void spvmend_barrier(cl_mem_fence_flags flags_) { __attribute__((__nomerge__)) barrier(flags_); }
#ifndef SPVMEND_OWN_barrier
SPVMEND_OVERLOAD(void, barrier, (cl_mem_fence_flags flags_)) { spvmend_barrier(flags_); }
#endif

/* Each place has a number, and a label that asks whether to resume there and else passes on to the next. So the
 * chain is whole whichever sides of an #if are taken, and however often a macro is used. */
#define SPVMEND_NUMBERED(F) SPVMEND_NUMBERED_AS(F, __COUNTER__)
#define SPVMEND_NUMBERED_AS(F, n) F(n)
#define SPVMEND_PLACE(n) SPVMEND_PLACE_AS(n)
#define SPVMEND_PLACE_AS(n) spvmend_place_##n
#define SPVMEND_PASS_ON(n) if (spvmend_on && spvmend_now != n) goto SPVMEND_PLACE(SPVMEND_AFTER_##n);
#define SPVMEND_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* PoCL aborts if a branch comes straight after a barrier, hence the idle read. It puts a barrier before a loop's
 * only exit, hence the trap. */
#define SPVMEND_START_AT(n)                                  \
    _Pragma("clang diagnostic ignored \"-Wdangling-else\"")  \
    volatile int spvmend_next;                               \
    int spvmend_now;                                         \
    __attribute__((__unused__)) int spvmend_answer;          \
    if (spvmend_on) {                                        \
        spvmend_next = n;                                    \
    spvmend_meet:                                            \
        spvmend_barrier(SPVMEND_FENCES);                     \
        (void)spvmend_next;                                  \
    spvmend_resume:                                          \
        spvmend_now = spvmend_next;                          \
        SPVMEND_PASS_ON(n)                                   \
    }
#define SPVMEND_FINISH_AT(n) \
    if (0) { SPVMEND_PLACE(n): if (spvmend_next < 0) __builtin_trap(); goto spvmend_meet; }
#define SPVMEND_WAIT_AT(n) \
    if (spvmend_on) { spvmend_next = n; goto spvmend_meet; SPVMEND_PLACE(n): SPVMEND_PASS_ON(n) } else
#define SPVMEND_TURN_AT(n) \
    if (spvmend_on) { spvmend_next = n; goto spvmend_resume; } else SPVMEND_PLACE(n): SPVMEND_PASS_ON(n) else

#define SPVMEND_START(on) enum { spvmend_on = on }; SPVMEND_NUMBERED(SPVMEND_START_AT)
#define SPVMEND_FINISH SPVMEND_NUMBERED(SPVMEND_FINISH_AT)
/* These two go before a statement. The first runs instead of it. */
#define SPVMEND_WAIT SPVMEND_NUMBERED(SPVMEND_WAIT_AT)
#define SPVMEND_TURN SPVMEND_NUMBERED(SPVMEND_TURN_AT)
/* Around a call. The second barrier holds the callee's ways out together. */
#define SPVMEND_ENTER SPVMEND_WAIT {}
#define SPVMEND_LEAVE if (spvmend_on) spvmend_barrier(SPVMEND_FENCES); SPVMEND_WAIT {}
