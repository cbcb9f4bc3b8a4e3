/* setenv may free the array that another thread's getenv is reading, and drivers call getenv at any time. So
 * we swap in a whole new array and never free the old one: a reader sees one or the other. */
#include "engine/core/environment.h"

#include "engine/core/events.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The index of the variable's entry, or else of the NULL at the end. */
static size_t find_variable(char **variables, struct span assignment)
{
    size_t name_length = strcspn(assignment.start, "=") + 1, index = 0;
    while (variables && variables[index] && strncmp(variables[index], assignment.start, name_length) != 0)
        index++;
    return index;
}

static bool is_same(const char *entry, struct span assignment)
{
    return strlen(entry) == assignment.length && memcmp(entry, assignment.start, assignment.length) == 0;
}

bool variable_conflicts(struct span assignment)
{
    char **variables = __atomic_load_n(&environ, __ATOMIC_ACQUIRE);
    const char *entry = variables ? variables[find_variable(variables, assignment)] : NULL;
    return entry && !is_same(entry, assignment);
}

bool publish_variable(struct span assignment, bool replace)
{
    for (char **old = __atomic_load_n(&environ, __ATOMIC_ACQUIRE);;) {
        size_t index = find_variable(old, assignment), count = index;
        while (old && old[count])
            count++;
        if (index < count && (!replace || is_same(old[index], assignment)))
            return is_same(old[index], assignment);

        /* The string follows the array. Before them is a link to the last such block, to keep leak checkers
         * calm. */
        static void *published;
        void **block = calloc(1, (count + 3) * sizeof(char *) + assignment.length + 1);
        if (!block) {
            warn_out_of_memory();
            return false;
        }
        char **array = (char **)(block + 1);
        if (old)
            memcpy(array, old, count * sizeof(char *));
        array[index] = memcpy(array + count + 2, assignment.start, assignment.length);

        if (__atomic_compare_exchange_n(&environ, &old, array, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            *block = __atomic_exchange_n(&published, block, __ATOMIC_RELAXED);
            return true;
        }
        free(block);
    }
}
