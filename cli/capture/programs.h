/* How each of the program's cl_programs can be built again. */
#pragma once

#include "cli/capture/calls.h"
#include "cli/launch/launch.h"
#include "cli/saved/tally.h"
#include "engine/base/arena.h"

/* It never changes: each step of a build makes another. */
struct recipe {
    _Atomic size_t holders;
    struct arena arena;
    struct build build;
    struct span source; /* before its includes were put in place */
    uint64_t hash;
    enum obstacle obstacle;
    bool is_final; /* it was linked, or came from a binary that we saw built: later options do not count */
};

/* NULL for a program that we did not see made. Let go of it afterwards. */
struct recipe *recipe_of(cl_program program);
void recipe_hold(void *recipe);
void recipe_let_go(void *recipe);
/* For a program that an extension has made. Returns it. */
cl_program note_module(cl_program program, const void *il, size_t length);
void note_constant(cl_program program, cl_uint id, size_t size, const void *value);
