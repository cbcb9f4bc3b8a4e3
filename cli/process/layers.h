/* The variables that bring spvmend's entrances into a program. */
#pragma once

#include <stdbool.h>

struct entrances {
    bool preload; /* for OpenCL loaders that take no layers */
    bool audit;   /* for programs that open a driver themselves */
};

/* Adds what the command needs to what the user asked for. */
struct entrances entrances_for_command(struct entrances asked, char *const *command);
/* Changes this process's environment, and keeps what the user has there. A second call changes nothing. */
void layers_activate(struct entrances entrances);
