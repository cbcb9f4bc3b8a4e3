/* What the auditor and the preloaded entrances agree on. The auditor lives in a namespace of its own, with
 * another C library, so all the work is left to the entrances. */
#pragma once

/* The program has looked up `name` with dlsym. Returns what it should get in place of `function`. */
typedef void *redirect_function(const char *name, void *function);

/* An entrance exports a redirect_function whose name starts so, and looks that up for the auditor to see. */
#define REDIRECT_PREFIX "spvmend_redirect_"
