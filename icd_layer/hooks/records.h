/* What we remember of a cl_program. The program keeps its own handle. Where other code has to be built, that
 * goes into a shadow program, which the kernels come from. A record lives as long as the program holds the
 * handle or one of its kernels. */
#pragma once

#include "icd_layer/hooks/history.h"
#include "icd_layer/hooks/origin.h"

#include <pthread.h>

/* The variables of one unit, which its kernels take as an argument. */
struct globals {
    uint64_t unit; /* a hash */
    cl_mem memory;
};

/* How the latest build, compile or link came out. */
struct product {
    struct program program;
    cl_program shadow;    /* NULL if the kernels come from the handle */
    cl_program base;      /* for a shadow that is made from the driver's binaries: what those came from */
    cl_program original;  /* the program as it would be without us; built when a question needs it */
    bool is_changed;      /* its code is not what the program gave */
    bool hides_log;       /* its log is about another text */
    bool hides_arguments; /* it was built from SPIR-V, so the driver does not know how its source declares
                             them */
    bool asks_base;       /* about its kernels' arguments */
    bool was_original_tried;
    struct text warnings; /* of the front end that lifted it, which the driver has not seen */
    struct text failure;  /* why we have failed the build */
    LIST(struct globals) globals;
};

struct record {
    const cl_icd_dispatch *cl;
    cl_program handle;
    struct origin origin; /* has no code unless it is source, or the handle holds other code */
    struct program given; /* what was done when the program was created */
    bool is_handle_mended;
    bool is_handle_spent;    /* by an attempt of ours: some drivers cannot build one program twice */
    LIST(cl_program) inputs; /* of a link, if any of them is changed */
    struct history history;
    struct product product;

    /* The rest belongs to records.c. */
    pthread_mutex_t lock;
    struct record_key *keys, *spare_key;
    size_t references; /* of all kinds, with the next two */
    size_t owners, kernels;
    size_t pins; /* the driver's references to the handle that are ours */
    bool is_pinned_by_shadow;
};

#define AUTO_RECORD __attribute__((cleanup(record_close_at)))

/* An open record is locked, and stays until it is closed. A thread may open one that it has open. */

/* Open. NULL, after a warning, when memory runs out. */
struct record *record_new(const cl_icd_dispatch *cl, struct origin origin);
/* Call this for every new program, as its address may have been another's. Either may be NULL. */
void records_created(cl_program handle, struct record *record);
/* NULL if the program has no record. */
struct record *record_open(cl_program handle);
/* The record of the program that the kernel was made from, or NULL. */
struct record *record_open_for_kernel(const cl_icd_dispatch *cl, cl_kernel kernel);
void record_close(struct record *record);
void record_close_at(struct record **record);
/* For an open record, around a call that may reach the program's own code. */
void record_unlock(struct record *record);
void record_lock(struct record *record);

/* The program's own retains and releases. Count a release before the driver has it. */
void records_count_owner(cl_program handle, bool is_gained);
void records_count_kernel(const cl_icd_dispatch *cl, cl_kernel kernel, bool is_gained);
bool record_has_kernels(const struct record *record);
/* How many of the driver's references to the handle are ours. */
size_t record_pins(const struct record *record);
/* Keeps one of a link's inputs as long as the record. False when memory runs out. */
bool record_keep_input(struct record *record, cl_program input);

/* Call this before building a shadow, so that one that is built can always be kept. False without memory. */
bool record_reserve_shadow(struct record *record);
/* Takes over `product`, and lets the last one go. */
void record_set_product(struct record *record, const struct product *product);
void product_free(struct product *product, const struct record *record);

/* What has been done to the code so far. */
static inline const struct program *record_latest(const struct record *record)
{
    return record->history.count ? &record->product.program : &record->given;
}

static inline cl_program record_executable(const struct record *record)
{
    return record->product.shadow ? record->product.shadow : record->handle;
}
