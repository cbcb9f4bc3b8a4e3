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

static const char *current_entry(struct span assignment)
{
    char **variables = __atomic_load_n(&environ, __ATOMIC_ACQUIRE);
    return variables ? variables[find_variable(variables, assignment)] : NULL;
}

const char *variable_value(struct span assignment)
{
    const char *entry = current_entry(assignment);
    return entry ? strchr(entry, '=') + 1 : NULL;
}

bool variable_conflicts(struct span assignment)
{
    const char *entry = current_entry(assignment);
    return entry && !is_same(entry, assignment);
}

enum swap {
    SWAP_DONE,
    SWAP_LOST, /* to another thread */
    SWAP_NO_MEMORY,
};

/* Publishes a copy of `old` without its entry `index`, and with `assignment` unless that is empty. */
static enum swap swap_in(char **old, size_t index, struct span assignment)
{
    size_t count = index, kept = 0;
    while (old && old[count])
        count++;
    /* The string follows the array. Before them is a link to the last such block, to keep leak checkers
     * calm. */
    static void *published;
    void **block = calloc(1, (count + 3) * sizeof(char *) + assignment.length + 1);
    if (!block) {
        warn_out_of_memory();
        return SWAP_NO_MEMORY;
    }
    char **array = (char **)(block + 1);
    for (size_t i = 0; i < count; i++)
        if (i != index)
            array[kept++] = old[i];
    if (assignment.length)
        array[kept] = memcpy(array + count + 2, assignment.start, assignment.length);

    if (!__atomic_compare_exchange_n(&environ, &old, array, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        free(block);
        return SWAP_LOST;
    }
    *block = __atomic_exchange_n(&published, block, __ATOMIC_RELAXED);
    return SWAP_DONE;
}

bool publish_variable(struct span assignment, bool replace)
{
    enum swap outcome;
    do {
        char **old = __atomic_load_n(&environ, __ATOMIC_ACQUIRE);
        size_t index = find_variable(old, assignment);
        if (old && old[index] && (!replace || is_same(old[index], assignment)))
            return is_same(old[index], assignment);
        outcome = swap_in(old, index, assignment);
    } while (outcome == SWAP_LOST);
    return outcome == SWAP_DONE;
}

void withdraw_variable(struct span assignment)
{
    char **old;
    size_t index;
    do {
        old = __atomic_load_n(&environ, __ATOMIC_ACQUIRE);
        index = find_variable(old, assignment);
    } while (old && old[index] && swap_in(old, index, span_of("")) == SWAP_LOST);
}
