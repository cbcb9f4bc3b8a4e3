/* How a driver behaves, as bits of `device.facts`. The [facts] sections of quirks.db say which has which.
 * A new fact is a bit here, its name in facts.c, and a paragraph in docs/spvmend-quirks.5. */
#pragma once

#include "engine/base/words.h"

enum fact {
    FACT_NO_REBUILD = 1 << 0,         /* a program that it has refused once never builds again */
    FACT_PTX_BINARIES = 1 << 1,       /* its program binaries are PTX text, which it takes back */
    FACT_SPIRV_FRONT_END = 1 << 2,    /* it comes with the opencl-clang library, which can emit SPIR-V */
    FACT_SPIRV_BINARIES = 1 << 3,     /* its program binaries are a header and SPIR-V, which it takes back */
    FACT_DESCRIBED_BINARIES = 1 << 4, /* a kernel from a binary knows how its source declares it */
};

/* 0 for a name that this release does not know. */
uint32_t fact_from_name(struct span name);
void facts_add_names(struct text *words, uint32_t facts);
