/* An OpenCL C program cut down to its control flow and to which values feed which. It is written as SPIR-V
 * that no driver sees, so that one analysis serves both routes. */
#pragma once

#include "engine/source/edits.h"
#include "engine/source/statements.h"
#include "patches/barriers/paths.h"
#include "patches/barriers/shapes.h"

struct skeleton {
    struct program_tree tree;
    LIST(uint32_t) words;
    spv_id *labels; /* for each statement, the block where it starts; 0 on an unlikely side of an #if */
    bool has_kernel;
    bool memory_varies;
    bool *failed; /* by lack of memory */
    struct spv_module module;
    struct spv_builder b;
    struct shape_finder finder;
};

#define AUTO_SKELETON __attribute__((cleanup(skeleton_free)))

/* It must not be moved. Free it even if this returns false; `edits` then knows why. */
bool skeleton_make(struct skeleton *skeleton, struct edits *edits);
/* The same, as if all that is read through a pointer differed between work-items. */
bool skeleton_make_wary_of_memory(struct skeleton *skeleton, struct edits *edits);
void skeleton_free(struct skeleton *skeleton);

/* A kernel has its own shapes and those of what it calls. In a unit without kernels, so has every function.
 * Others have none. */
struct shapes skeleton_shapes(struct skeleton *skeleton, const struct function *function);
bool skeleton_can_return(struct skeleton *skeleton, const struct function *function);
enum spv_divergence skeleton_divergence(const struct skeleton *skeleton, const struct statement *statement);

void suspect_function(struct edits *edits, const struct function *function);

/* Of the built-in with this name. */
enum meeting meeting_of_name(const struct token *name);
bool source_meets(const struct survey *survey, enum meeting meeting);
