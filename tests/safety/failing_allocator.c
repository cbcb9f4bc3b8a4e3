/* A preload that fails the allocations of spvmend's libraries from number FAIL_FIRST to number FAIL_LAST. The
 * program's, the loader's and the driver's own allocations never fail. */
#include "engine/base/macros.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long allocations;
static long first, last;

__attribute__((constructor)) static void read_range(void)
{
    const char *first_text = getenv("FAIL_FIRST"), *last_text = getenv("FAIL_LAST");
    first = first_text ? strtol(first_text, NULL, 10) : 0;
    last = last_text ? strtol(last_text, NULL, 10) : first;
}

static bool must_fail(void *caller)
{
    struct dl_find_object object;
    if (!first || _dl_find_object(caller, &object) != 0 ||
        !strstr(object.dlfo_link_map->l_name, "libspvmend"))
        return false;
    long number = ++allocations;
    if (number == first)
        fputs("an allocation failed\n", stderr);
    if (number < first || number > last)
        return false;
    errno = ENOMEM;
    return true;
}

/* dlsym allocates nothing when it succeeds. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define INTERPOSE(type, name, parameters, arguments)                             \
    EXPORT type *name parameters                                                 \
    {                                                                            \
        static __typeof__(name) *_Atomic next;                                   \
        if (!next)                                                               \
            next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                  \
        return must_fail(__builtin_return_address(0)) ? NULL : (*next)arguments; \
    }
// NOLINTEND(bugprone-macro-parentheses)

INTERPOSE(void, malloc, (size_t size), (size))
INTERPOSE(void, calloc, (size_t nmemb, size_t size), (nmemb, size))
INTERPOSE(void, realloc, (void *ptr, size_t size), (ptr, size))
INTERPOSE(void, reallocarray, (void *ptr, size_t nmemb, size_t size), (ptr, nmemb, size))
INTERPOSE(char, strdup, (const char *s), (s))
INTERPOSE(char, strndup, (const char *string, size_t n), (string, n))
INTERPOSE(void, tsearch, (const void *key, void **rootp, __compar_fn_t compar), (key, rootp, compar))
INTERPOSE(DIR, opendir, (const char *name), (name))
