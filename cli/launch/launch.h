/* One run of one kernel, described so that a runner can do it on any device. It owns none of its memory. */
#pragma once

#include "engine/base/words.h"

struct unit {
    struct span code;    /* OpenCL C or SPIR-V */
    const char *options; /* for compiling it apart */
};

/* A specialisation constant. */
struct build_constant {
    uint32_t id;
    struct span value;
};

/* A runner keeps its latest builds, and knows one again by its content. Any string may be NULL. */
struct build {
    const struct unit *units; /* a shader has one */
    size_t unit_count;
    bool is_linked;      /* the units are compiled apart; more than one always are */
    const char *options; /* for the build, or the link */
    const struct build_constant *constants;
    size_t constant_count;
    uint32_t without; /* features to leave off a Vulkan device */
};

struct buffer {
    struct span bytes;
    /* For shared virtual memory, the address that the program knew it by; else 0. Pointers into it, in
     * buffers and values, are moved for the run and moved back after it. */
    uint64_t address;
};

/* In a shader, argument N is binding N of set 0, and the values, one after another, are the push constants.
 */
enum argument_kind {
    ARGUMENT_BUFFER,
    ARGUMENT_VALUE,
    ARGUMENT_LOCAL,
    ARGUMENT_NULL,    /* a null pointer */
    ARGUMENT_UNIFORM, /* a buffer that a shader reads as a uniform buffer */
};

struct argument {
    enum argument_kind kind;
    uint32_t buffer; /* several arguments may name one */
    uint64_t offset; /* in the buffer */
    uint64_t size;   /* of local memory, or of the part of the buffer; there 0 is all the rest */
    struct span value;
};

struct launch {
    const struct build *build;
    const char *kernel;  /* NULL is "k", or a shader's "main" */
    uint32_t dimensions; /* 0 is 1 */
    /* In work-items. With local[0] 0, an OpenCL driver chooses. A shader states its own local size, and gets
     * global / local groups. */
    uint64_t global[3], local[3], offset[3];
    const struct argument *arguments;
    size_t argument_count;
    const struct buffer *buffers;
    size_t buffer_count;
};

/* An OpenCL launch of no work-items asks only whether the code builds. */
static inline bool is_only_a_build(const struct launch *launch)
{
    return !launch->global[0];
}

enum launch_ending {
    LAUNCH_DONE,
    LAUNCH_REFUSED, /* the driver would not build the code */
    LAUNCH_FAILED,  /* it would not take the launch, or the runner could not start */
    LAUNCH_CRASHED,
    LAUNCH_HUNG,
};

struct launch_result {
    enum launch_ending ending;
    bool is_built;        /* false if it ended in the build; PoCL does half of its compiling after that */
    const char *message;  /* the build log or error, or such as "crashed (Segmentation fault)"; else "" */
    struct span *buffers; /* when done, as many as the launch has */
    size_t buffer_count;
    double build_seconds, run_seconds;
    double cpu_seconds;     /* all that the runner spent on it */
    const char *types;      /* each argument's type on a line, if the driver tells: see -cl-kernel-arg-info */
    uint64_t subgroup_size; /* in OpenCL, with a local size given; else 0 */
    struct text printed;    /* the end of what the driver and the kernel wrote to stdout and stderr */
    struct text journal;    /* the layers' events since the launch before, if the runner keeps them */
    struct text storage;    /* what the pointers above lead into */
};

void launch_result_free(struct launch_result *result);
#define AUTO_RESULT __attribute__((cleanup(launch_result_free)))
