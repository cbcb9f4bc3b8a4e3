#pragma once

#include <stdio.h>
#include <stdlib.h>

/* Unlike assert, this stays in an optimised build. */
#define require(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), abort()))
