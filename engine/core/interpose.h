/* What the entrances that come in by LD_PRELOAD share. Nothing here takes a lock of ours, as the caller may
 * hold the dynamic linker's. */
#pragma once

#include "icd_layer/preload/audit.h"

#include <stdbool.h>

/* Exports `function` as `symbol`, "NAME@VERSION". With one '@' it is no default version: programs that are
 * linked with NAME get it, but dlsym does not, so nobody takes us for a sign that the API is installed. */
#define INTERPOSE(function, symbol) INTERPOSE_NUMBERED(function, symbol, __COUNTER__)
#define INTERPOSE_NUMBERED(function, symbol, number) INTERPOSE_AS(function, symbol, number)
#define INTERPOSE_AS(function, symbol, number)          \
    __asm__(".symver interposed_" #number ", " symbol); \
    EXPORT extern __typeof__(function) interposed_##number __attribute__((alias(#function)));

/* Sets `library` to a handle on which dlsym finds the `symbol` that `caller` would have got without us. If
 * need be, that is any loaded library, first those whose names start with `file_prefix`. It stays loaded. */
bool find_next_library(const char *symbol, const void *caller, const char *file_prefix, void **library);
/* A handle for the library that holds `code`, which then stays loaded. NULL if there is none. */
void *keep_library_of(const void *code);
bool is_in_library_named(const void *code, const char *file_prefix);
/* As dlsym, but leaves no error for the program's dlerror to find. */
void *find_function(void *library, const char *name);

/* Call this from a constructor, with the name of the entrance's redirect_function. */
void show_to_auditor(const char *redirect_name);
