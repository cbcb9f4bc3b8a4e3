/* What host.c needs from an API. */
#pragma once

#include "base/words.h"
#include "tests/safety/require.h"

/* An OpenCL context, or a Vulkan instance and device. */
struct session *session_open(void);
void session_close(struct session *session);
/* Creates a program or shader module, and releases it. Only OpenCL has something to `build`. */
void session_cycle(struct session *session, struct span code, bool build);
