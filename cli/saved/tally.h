/* What `verify` and the capture library in each of its command's processes share: a file that they all map.
 * So the counts outlive a process that crashes, and the limit on disk holds for all processes together. */
#pragma once

#include <stdint.h>

#define CAPTURE_LIBRARY "libspvmend-capture.so"
#define CAPTURE_FOLDER_VARIABLE "SPVMEND_CAPTURE"
#define CAPTURE_TALLY_VARIABLE "SPVMEND_CAPTURE_TALLY"
/* A copy of OPENCL_LAYERS, which loaders cut short. */
#define CAPTURE_LAYERS_VARIABLE "SPVMEND_CAPTURE_LAYERS"

enum {
    TALLY_KERNEL_LIMIT = 4096
};

/* Why a launch was not saved. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_BINARY,
    OBSTACLE_UNKNOWN_PROGRAM,
    OBSTACLE_OBJECT,
    OBSTACLE_UNKNOWN_POINTER,
    OBSTACLE_LATE_POINTER,
    OBSTACLE_COMMAND_BUFFER,
    OBSTACLE_UNREADABLE,
    OBSTACLE_UNFINISHED,
    OBSTACLE_LIMIT,
    OBSTACLE_DISK,
    OBSTACLE_MEMORY,
    OBSTACLE_COUNT,
};

/* One kernel of one program on one device. */
struct kernel_tally {
    _Atomic uint64_t key; /* 0 while the slot is free */
    _Atomic uint64_t launches, saved, next_due;
    _Atomic uint64_t shapes;   /* a bit for each hash of a local size that has been saved */
    _Atomic uint32_t obstacle; /* the latest */
    uint64_t name_hash;
    char name[208]; /* may be cut short */
};

struct tally {
    uint64_t limit; /* bytes */
    _Atomic uint64_t used;
    _Atomic uint64_t next_name;
    _Atomic uint64_t failed_builds;
    _Atomic int disk_error; /* once it is set, nothing more is saved */
    struct kernel_tally kernels[TALLY_KERNEL_LIMIT];
    struct kernel_tally overflow; /* counts the launches of all further kernels */
};
