/* The verdict on each kernel, from those on its launches. */
#pragma once

#include "cli/verify/folder.h"
#include "cli/verify/judge/judge.h"

#include <stdio.h>

struct kernel_row {
    const char *kernel;
    uint64_t name_hash;
    uint64_t launches, saved, compared, differing;
    const char *obstacle; /* why some launch was not saved, or "" */

    /* Of its worst launch. */
    enum ruling ruling;
    const char *reason, *example, *device, *reference, *cure;
    uint64_t number, values, differing_values;
};

struct kernel_rows {
    struct kernel_row *items;
    size_t count, capacity;
};

/* Adds the row if there is none. */
struct kernel_row *row_of(struct kernel_rows *rows, const char *kernel, uint64_t name_hash);
void row_add_judgement(struct kernel_row *row, struct trial *trial, const struct judgement *judgement);
void row_add_skipped(struct kernel_row *row, const char *reason);
/* Adds the counts, and the kernels of which nothing was saved. Then sorts them, worst first. */
void rows_add_index(struct kernel_rows *rows, const struct folder *folder);
void rows_print(const struct kernel_rows *rows, FILE *stream);
void rows_add_json(const struct kernel_rows *rows, struct text *json);
/* One value that differs, or how the launch ended. */
const char *describe_example(struct trial *trial, const struct judgement *judgement);
