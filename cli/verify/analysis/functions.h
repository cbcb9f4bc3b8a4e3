/* The functions that an OpenCL C program defines. */
#pragma once

#include "engine/source/survey.h"

struct source_function {
    struct span name;
    const struct token *body, *end;
    bool is_reached;
};

struct source_functions {
    struct source_function *items;
    size_t count, capacity;
};

/* Free the list with list_free. */
struct source_functions find_functions(const struct survey *survey);
/* Whether this token of the survey's code is a name before a '('. */
bool is_call(const struct survey *survey, const struct token *token);
bool defines_function(const struct source_functions *functions, struct span name);
