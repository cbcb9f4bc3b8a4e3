#include "engine/quirks/facts.h"

static const struct {
    const char *name;
    enum fact fact;
} FACTS[] = {
    {"described-binaries", FACT_DESCRIBED_BINARIES},
    {"no-rebuild", FACT_NO_REBUILD},
    {"ptx-binaries", FACT_PTX_BINARIES},
    {"spirv-binaries", FACT_SPIRV_BINARIES},
    {"spirv-front-end", FACT_SPIRV_FRONT_END},
};

uint32_t fact_from_name(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        if (span_is(name, FACTS[i].name))
            return FACTS[i].fact;
    return 0;
}

void facts_add_names(struct text *words, uint32_t facts)
{
    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        if (facts & FACTS[i].fact)
            text_join(words, " ", FACTS[i].name);
}
