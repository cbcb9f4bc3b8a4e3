/* setenv may free the array that another thread's getenv is reading, and drivers call getenv at any time. So
 * we swap in a whole new array and never free the old one: a reader sees one or the other. */
#include "core/environment.h"

#include "core/events.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool publish_variable(struct span assignment, bool replace)
{
    size_t name_length = strcspn(assignment.start, "=") + 1;
    for (char **old = __atomic_load_n(&environ, __ATOMIC_ACQUIRE);;) {
        size_t count = 0, index = SIZE_MAX;
        for (; old && old[count]; count++)
            if (index == SIZE_MAX && strncmp(old[count], assignment.start, name_length) == 0)
                index = count;
        if (index != SIZE_MAX) {
            bool is_ours = strlen(old[index]) == assignment.length &&
                           memcmp(old[index], assignment.start, assignment.length) == 0;
            if (is_ours || !replace)
                return is_ours;
        }

        /* The string follows the array. Before them is a link to the last such block, to keep leak checkers
         * calm. */
        static void *published;
        void **block = calloc(1, (count + 3) * sizeof(char *) + assignment.length + 1);
        if (!block) {
            warn_out_of_memory();
            return false;
        }
        char **array = (char **)(block + 1);
        if (count)
            memcpy(array, old, count * sizeof(char *));
        array[index == SIZE_MAX ? count : index] =
            memcpy(array + count + 2, assignment.start, assignment.length);

        if (__atomic_compare_exchange_n(&environ, &old, array, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            *block = __atomic_exchange_n(&published, block, __ATOMIC_RELAXED);
            return true;
        }
        free(block);
    }
}
