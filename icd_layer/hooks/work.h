/* Takes one call that builds, compiles or links from the choice of fixes to the program's new state. */
#pragma once

#include "icd_layer/hooks/attempt.h"

/* The status of a call that the compiler has refused. */
cl_int call_failure(const struct call *call);
bool reached_compiler(cl_int status);
/* Other errors leave the program as it was. */
bool changes_program(cl_int status);
void targets_of_call(struct targets *targets, const cl_icd_dispatch *cl, const struct call *call,
                     cl_program program);

/* False if the driver has to take the call as it is. Free the work either way. */
bool work_prepare(struct work *work, struct record *record, const struct call *call);
/* Builds, and does not call the program back. */
cl_int work_run(struct work *work);
/* With nothing to change or to check, the driver may build in the background as the program asked. */
bool work_can_pass_on(const struct work *work);
cl_int work_pass_on(struct work *work, const struct call *call);
void work_free(struct work *work);
