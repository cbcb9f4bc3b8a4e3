/* The binaries of a built program. */
#pragma once

#include "icd_layer/hooks/records.h"

struct binaries {
    cl_uint count;
    cl_device_id *devices;
    size_t *sizes; /* 0 for a device that it is not built for */
    unsigned char **codes;
    struct arena arena;
};

#define AUTO_BINARIES __attribute__((cleanup(binaries_free)))

/* Without `with_codes`, only the devices and sizes. */
cl_int binaries_read(struct binaries *binaries, const cl_icd_dispatch *cl, cl_program program,
                     bool with_codes);
void binaries_free(struct binaries *binaries);

/* Answers CL_PROGRAM_BINARY_SIZES and CL_PROGRAM_BINARIES, and notes in the ledger what the binaries hold. */
cl_int answer_binaries(const struct record *record, cl_program_info name, size_t size, void *value,
                       size_t *size_ret);
