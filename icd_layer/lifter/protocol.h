/* How an entrance talks to spvmend-lift, which runs a driver's front end. That needs a process of its own:
 * the front end exits or crashes on source that the driver takes and SPIR-V cannot say, such as
 * __builtin_prefetch.
 *
 * Standard input has the fields below, each with a NUL after it, and then each embedded header's name and
 * text. Standard output gets the module's size as a size_t, the module, and the compiler's warnings. Or it
 * gets nothing, and standard error gets why. */
#pragma once

#define LIFTER_NAME "spvmend-lift"

enum lift_field {
    LIFT_LIBRARY,
    LIFT_OPTIONS,
    LIFT_RUNTIME_OPTIONS,
    LIFT_VERSION,
    LIFT_SOURCE,
    LIFT_FIELD_COUNT,
};

enum {
    LIFT_SIZE_LIMIT = 256 * 1024 * 1024 /* of a request, and of an answer */
};
