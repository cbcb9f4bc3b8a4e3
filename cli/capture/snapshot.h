/* A copy of all the memory that one launch can reach. No call here blocks. */
#pragma once

#include "cli/capture/kernels.h"

/* A part of a buffer, or a whole allocation of shared memory. */
struct region {
    cl_mem parent;        /* NULL for shared memory */
    uint64_t start, size; /* in the parent, or an address */
    cl_mem whole;         /* an argument that is just this region, if there is one */
    bool is_usm;
    char *bytes;
};

struct snapshot {
    cl_context context;
    LIST(struct region) regions;
    LIST(struct argument) arguments;
    LIST(cl_event) reads;
    size_t read_count, scanned_count; /* of the regions */
    struct arena arena;
    enum obstacle obstacle;
};

void snapshot_plan(struct snapshot *snapshot, const struct kernel *kernel, cl_context context);
uint64_t snapshot_size(const struct snapshot *snapshot);
/* Enqueues reads of the regions from `read_count` on. */
void snapshot_read(struct snapshot *snapshot, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *waits);
/* Whether no read is under way. One that failed sets the obstacle. */
bool snapshot_is_read(struct snapshot *snapshot);
/* Adds the allocations that the regions which have been read point to. Returns whether there is a new one. */
bool snapshot_follow_pointers(struct snapshot *snapshot);
/* Only once no read is under way. */
void snapshot_free(struct snapshot *snapshot);
