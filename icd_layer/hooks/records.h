/* What we remember of a cl_program: how to build it, and what the program believes it holds. */
#pragma once

#include "icd_layer/hooks/hooks.h"

struct given_options {
    cl_device_id device;
    char *options;
};

struct record {
    struct program program;
    struct text original; /* empty unless the driver got other code */

    /* The rest belongs to records.c. */
    cl_program handle;
    size_t references;
    LIST(struct given_options) options;
    struct record *next_in_bucket;
    struct record *older, *newer; /* among the released ones */
};

/* NULL, after a warning, when memory runs out. */
struct record *record_new(void);
void record_free(struct record *record);

/* Call this for every new program, as its address may have been another's. Takes over `record`, which may be
 * NULL, as may `handle`. */
void records_created(cl_program handle, struct record *record);
/* The program's record, or NULL. Each retain of one needs a release, by record or by handle. */
struct record *records_retain(cl_program handle);
void record_release(struct record *record);
void records_release(cl_program handle);

void record_set_options(struct record *record, const cl_device_id *devices, size_t count,
                        const char *options);
/* False if no build for this device went through us. */
bool record_get_options(struct record *record, cl_device_id device, struct text *options);
