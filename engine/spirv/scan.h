/* Inside spirv/: one walk both indexes the ids and finds the instructions that a pass wants to see. */
#pragma once

#include "engine/spirv/builder.h"

enum {
    SPV_SCAN_SITES = 256
};

struct spv_scan {
    const bool *wanted;        /* for each opcode's slot */
    uint32_t offset, previous; /* of the next instruction to scan, and of the one before it */
    uint32_t count;
    struct spv_site {
        uint32_t offset, previous;
    } sites[SPV_SCAN_SITES];
};

/* Fills `sites` with the next wanted instructions. False at the module's end, or after an error. */
bool spv_scan(struct spv_builder *b, struct spv_scan *scan);
/* Indexes the ids that are defined before the offset `end`. False after an error. */
bool spv_index_to(struct spv_builder *b, uint32_t end);
