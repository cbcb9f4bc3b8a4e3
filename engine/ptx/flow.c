#include "engine/ptx/flow.h"

#include <string.h>

enum {
    /* References are numbered from 1, so 0 also ends their lists. */
    PRIVATE_MEMORY = 0,
    NO_INSTRUCTION = -1,
};

struct ptx_reference {
    struct span name; /* empty for private memory */
    uint32_t function;
    int32_t instruction; /* NO_INSTRUCTION for a parameter or result of a function that is not a kernel */
    enum ptx_access access;
    uint32_t place, previous_of_place;
};

static bool add_names(struct ptx_flow *flow, struct ptx_reference reference, struct span code)
{
    for (struct ptx_lexer lexer = ptx_lex(code); lexer.kind != PTX_END; ptx_advance(&lexer)) {
        if (lexer.kind != PTX_NAME)
            continue;
        const char *component = memchr(lexer.token.start, '.', lexer.token.length);
        reference.name = lexer.token;
        if (component)
            reference.name.length = (size_t)(component - lexer.token.start);
        if (!list_push(flow->references, reference))
            return false;
    }
    return true;
}

/* The first operand takes the result, be it a register or an address. A .param counts as a register. */
static bool add_instruction(struct ptx_flow *flow, const struct ptx_instruction *instruction)
{
    const struct ptx_module *module = flow->module;
    char buffer[PTX_OPCODE_LIMIT];
    const char *opcode = ptx_opcode(module, instruction, buffer);
    struct ptx_reference reference = {.function = instruction->function,
                                      .instruction = (int32_t)(instruction - module->instructions.items)};
    bool has_memory = true;
    for (reference.access = PTX_READS; reference.access <= PTX_WRITES; reference.access++)
        if (has_prefix(opcode, "call"))
            has_memory &= list_push(flow->references, reference);

    struct ptx_lexer lexer = ptx_lex_operands(module, instruction);
    for (reference.access = PTX_WRITES; lexer.kind != PTX_END; reference.access = PTX_READS) {
        bool is_address = ptx_at_sign(&lexer, '[');
        struct span operand = ptx_take_operand(&lexer);
        if (!is_address || strstr(opcode, ".param"))
            has_memory &= add_names(flow, reference, operand);
        else if (!strstr(opcode, ".global") && !strstr(opcode, ".shared") && !strstr(opcode, ".const"))
            has_memory &= list_push(flow->references, reference);
    }
    return has_memory;
}

static bool name_one_place(const struct ptx_reference *a, const struct ptx_reference *b)
{
    return a->function == b->function && a->name.length == b->name.length &&
           memcmp(a->name.start, b->name.start, a->name.length) == 0;
}

static bool find_places(struct ptx_flow *flow)
{
    struct ptx_reference *references = flow->references.items;
    size_t count = flow->references.count, slots = 2 * count + 1;
    AUTO_ARENA struct arena scratch = {0};
    uint32_t *table = arena_new(&scratch, uint32_t, slots);
    flow->last_of_place = arena_new(&flow->arena, uint32_t, count);
    if (!table || !flow->last_of_place)
        return false;

    for (uint32_t i = 1; i < count; i++) {
        struct ptx_reference *reference = &references[i];
        if (reference->name.length) {
            uint64_t hash = hash_bytes(0, &reference->function, sizeof(reference->function));
            size_t slot = hash_bytes(hash, reference->name.start, reference->name.length) % slots;
            while (table[slot] && !name_one_place(&references[table[slot]], reference))
                slot = (slot + 1) % slots;
            if (!table[slot]) {
                table[slot] = i;
                reference->place = reference->instruction == NO_INSTRUCTION ? PRIVATE_MEMORY : i;
            }
            reference->place = references[table[slot]].place;
        }
        if (reference->instruction != NO_INSTRUCTION) {
            reference->previous_of_place = flow->last_of_place[reference->place];
            flow->last_of_place[reference->place] = i;
        }
    }
    return true;
}

bool ptx_flow_make(struct ptx_flow *flow, const struct ptx_module *module)
{
    *flow = (struct ptx_flow){.module = module};
    size_t count = module->instructions.count;
    flow->first_of_instruction = arena_new(&flow->arena, uint32_t, count + 1);
    bool has_memory = flow->first_of_instruction && list_push(flow->references, (struct ptx_reference){0});
    for (uint32_t i = 0; has_memory && i < module->functions.count; i++)
        if (!module->functions.items[i].is_kernel)
            has_memory = add_names(flow, (struct ptx_reference){.function = i, .instruction = NO_INSTRUCTION},
                                   module->functions.items[i].header);
    for (size_t i = 0; has_memory && i <= count; i++) {
        flow->first_of_instruction[i] = (uint32_t)flow->references.count;
        has_memory = i == count || add_instruction(flow, &module->instructions.items[i]);
    }
    return has_memory && find_places(flow);
}

struct search {
    const struct ptx_flow *flow;
    enum ptx_access access;
    bool *has_place;
    uint32_t *waiting;
    size_t waiting_count;
};

static void pass_through(struct search *search, size_t instruction)
{
    const struct ptx_flow *flow = search->flow;
    for (uint32_t i = flow->first_of_instruction[instruction];
         i < flow->first_of_instruction[instruction + 1]; i++) {
        const struct ptx_reference *reference = &flow->references.items[i];
        if (reference->access != search->access && !search->has_place[reference->place]) {
            search->has_place[reference->place] = true;
            search->waiting[search->waiting_count++] = reference->place;
        }
    }
}

bool *ptx_flow_links(const struct ptx_flow *flow, enum ptx_access access, const char *opcodes,
                     const bool *among)
{
    const struct ptx_module *module = flow->module;
    AUTO_ARENA struct arena scratch = {0};
    struct search search = {flow, access, arena_new(&scratch, bool, flow->references.count),
                            arena_new(&scratch, uint32_t, flow->references.count), 0};
    bool *is_linked = scratch.failed ? NULL : calloc(module->instructions.count + 1, sizeof(bool));
    if (!is_linked)
        return NULL;

    for (size_t i = 0; i < module->instructions.count; i++)
        if ((!among || among[i]) && ptx_opcode_matches(module, &module->instructions.items[i], opcodes))
            pass_through(&search, i);
    while (search.waiting_count) {
        for (uint32_t i = flow->last_of_place[search.waiting[--search.waiting_count]]; i;) {
            const struct ptx_reference *reference = &flow->references.items[i];
            if (reference->access == access && !is_linked[reference->instruction]) {
                is_linked[reference->instruction] = true;
                pass_through(&search, (size_t)reference->instruction);
            }
            i = reference->previous_of_place;
        }
    }
    return is_linked;
}

void ptx_flow_free(struct ptx_flow *flow)
{
    list_free(flow->references);
    arena_free(&flow->arena);
}
