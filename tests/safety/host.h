/* What host.c needs from an API. */
#pragma once

#include "engine/base/words.h"
#include "tests/safety/require.h"

/* An OpenCL or Level Zero context, or a Vulkan instance and device. */
struct session *session_open(void);
void session_close(struct session *session);

/* What becomes of a new program or shader module. Only OpenCL has something to build. */
enum fate {
    KEEP,
    RELEASE,
    BUILD_AND_RELEASE,
};
void session_cycle(struct session *session, struct span code, enum fate fate);
