/* The text that goes before a program: its patches' preludes, and their rules as overloads. */
#pragma once

#include "engine/mend/pipeline.h"
#include "engine/source/outline.h"

/* Its first line, by which a mended source is known. */
#define MENDED_SOURCE_MARK "/* mended by spvmend */\n"

struct front {
    struct survey *survey;
    struct outline outline;
    uint32_t features;
    struct job *jobs; /* those that have changed the program's tokens already get their preludes */
    size_t job_count;
    const char *passes_code;
};

/* Marks the jobs that it uses as changed. Adds nothing if none is. */
void front_write(struct front *front, struct text *mended);
