/* What the parts of short-subgroups share. */
#pragma once

#include "patches/barriers/sizes.h"
#include "patches/pass.h"

enum subgroup_input {
    INPUT_GROUP_SIZE,
    INPUT_MOST_LANES,
    INPUT_SUBGROUP,
    INPUT_LANE,
    INPUT_COUNT,
};

struct scan {
    uint32_t opcode, operation;
    spv_id type, function;
};

struct subgroups {
    struct spv_builder *b;
    spv_id inputs[INPUT_COUNT]; /* 0 until one is needed */
    spv_id allocator;
    LIST(struct scan) scans;
};

/* These emit a uint. */
spv_id emit_input(struct subgroups *s, enum subgroup_input input);
spv_id emit_subgroup_count(struct subgroups *s);
spv_id emit_first_lane(struct subgroups *s);
spv_id emit_lane_count(struct subgroups *s);

/* A function of one value that does what OpGroupIAdd or the like does. It is added if it is new. */
spv_id scan_function(struct subgroups *s, uint32_t opcode, uint32_t operation, spv_id type);
