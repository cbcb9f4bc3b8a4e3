/* Blocks that an edit cuts into pieces. A phi names its parent block, which must become the last piece. */
#pragma once

#include "engine/spirv/builder.h"

struct spv_pieces {
    spv_id *last; /* for each label's slot, or NULL before the first cut */
};

/* The piece in which the input's block `label` goes on; `label` itself if it is whole. */
spv_id spv_last_piece(struct spv_builder *b, const struct spv_pieces *pieces, spv_id label);
void spv_set_last_piece(struct spv_builder *b, struct spv_pieces *pieces, spv_id label, spv_id piece);
/* Call once, after all cuts. */
void spv_repoint_phis(struct spv_builder *b, const struct spv_pieces *pieces);
