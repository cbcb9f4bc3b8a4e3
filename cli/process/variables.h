/* What cli/process/layers.h puts in the environment, as data for `spvmend env` to print. */
#pragma once

#include "cli/process/layers.h"
#include "engine/base/arena.h"
#include "engine/base/list.h"

/* An item that goes first in a variable that is a list, with colons between its items. */
struct addition {
    const char *variable;
    const char *item;
    const char *when_unset; /* what the variable stands for when it is unset or empty; may be NULL */
    bool only_if_set;
    bool is_flag; /* the list has spaces between its items; only `env` takes such an addition */
};

struct additions {
    struct arena arena;
    LIST(struct addition) list;
};

#define AUTO_ADDITIONS __attribute__((cleanup(additions_free)))

/* Exits if the installation's path cannot go in such a list. */
void additions_find(struct additions *additions, struct entrances entrances);
void additions_free(struct additions *additions);
