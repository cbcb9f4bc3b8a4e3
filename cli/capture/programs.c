#include "cli/capture/programs.h"

#include "cli/capture/includes.h"
#include "cli/capture/registry.h"
#include "cli/capture/sampling.h"
#include "cli/launch/wire.h"
#include "engine/spirv/module.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void recipe_hold(void *recipe)
{
    if (recipe)
        ((struct recipe *)recipe)->holders++;
}

void recipe_let_go(void *recipe)
{
    struct recipe *held = recipe;
    if (held && --held->holders == 0) {
        arena_free(&held->arena);
        free(held);
    }
}

struct recipe *recipe_of(cl_program program)
{
    return registry_get((uintptr_t)program, RECORD_PROGRAM, recipe_hold);
}

static struct span copy_span(struct arena *arena, struct span span)
{
    const char *copy = span.length ? arena_copy(arena, span.start, span.length) : NULL;
    return copy ? (struct span){copy, span.length} : span_of("");
}

/* Gives the program a recipe that is a deep copy of `draft`. Returns the program. */
static cl_program note(cl_program program, const struct recipe *draft)
{
    if (!program)
        return NULL;
    struct recipe *recipe = calloc(1, sizeof(*recipe));
    if (recipe) {
        struct arena *arena = &recipe->arena;
        const struct build *build = &draft->build;
        struct unit *units = arena_new(arena, struct unit, build->unit_count + 1);
        struct build_constant *constants = arena_new(arena, struct build_constant, build->constant_count + 1);
        for (size_t i = 0; units && i < build->unit_count; i++)
            units[i] =
                (struct unit){copy_span(arena, build->units[i].code),
                              build->units[i].options ? arena_strdup(arena, build->units[i].options) : NULL};
        for (size_t i = 0; constants && i < build->constant_count; i++)
            constants[i] =
                (struct build_constant){build->constants[i].id, copy_span(arena, build->constants[i].value)};
        recipe->holders = 1;
        recipe->build = (struct build){units,
                                       build->unit_count,
                                       build->is_linked,
                                       build->options ? arena_strdup(arena, build->options) : NULL,
                                       constants,
                                       .constant_count = build->constant_count};
        recipe->source = copy_span(arena, draft->source);
        recipe->is_final = draft->is_final;
        recipe->obstacle = arena->failed ? OBSTACLE_MEMORY : draft->obstacle;
        recipe->build = recipe->obstacle ? (struct build){0} : recipe->build;
        recipe->hash = build_hash(&recipe->build);
    }
    registry_put((uintptr_t)program, RECORD_PROGRAM, recipe, recipe_let_go);
    return program;
}

static struct recipe draft_of(const struct recipe *old)
{
    return old ? (struct recipe){.build = old->build,
                                 .source = old->source,
                                 .obstacle = old->obstacle,
                                 .is_final = old->is_final}
               : (struct recipe){.obstacle = OBSTACLE_UNKNOWN_PROGRAM};
}

cl_program capture_clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                             const size_t *lengths, cl_int *error)
{
    cl_program program = next.clCreateProgramWithSource(context, count, strings, lengths, error);
    AUTO_TEXT struct text source = {0};
    for (cl_uint i = 0; program && i < count; i++)
        text_add_bytes(&source, strings[i],
                       strnlen(strings[i], lengths && lengths[i] ? lengths[i] : PTRDIFF_MAX));
    return note(program, &(struct recipe){.source = {text_string(&source), source.length},
                                          .obstacle = source.failed ? OBSTACLE_MEMORY : OBSTACLE_NONE});
}

cl_program note_module(cl_program program, const void *il, size_t length)
{
    bool is_spirv = program && spv_has_magic(il, length);
    return note(program,
                &(struct recipe){.build = {&(struct unit){.code = {il, length}}, .unit_count = is_spirv},
                                 .obstacle = is_spirv ? OBSTACLE_NONE : OBSTACLE_BINARY});
}

cl_program capture_clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *error)
{
    return note_module(next.clCreateProgramWithIL(context, il, length, error), il, length);
}

/* A library that keeps binaries in memory gets its recipe back with them. */
cl_int capture_clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *value,
                                size_t *size_ret)
{
    cl_int status = next.clGetProgramInfo(program, name, size, value, size_ret);
    size_t count = size / sizeof(void *), written = 0;
    size_t *sizes =
        name == CL_PROGRAM_BINARIES && value && !status ? calloc(count + 1, sizeof(size_t)) : NULL;
    if (sizes)
        next.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes, &written);
    for (size_t i = 0; sizes && i < count && i < written / sizeof(size_t); i++)
        if (((void **)value)[i])
            registry_put(hash_bytes(0, ((void **)value)[i], sizes[i]), RECORD_BINARY, recipe_of(program),
                         recipe_let_go);
    free(sizes);
    return status;
}

cl_program capture_clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                             const size_t *lengths, const unsigned char **binaries,
                                             cl_int *statuses, cl_int *error)
{
    cl_program program =
        next.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, error);
    if (!program)
        return NULL;
    struct recipe *origin = registry_get(hash_bytes(0, binaries[0], lengths[0]), RECORD_BINARY, recipe_hold);
    if (!origin)
        return note_module(program, binaries[0], lengths[0]);
    struct recipe draft = draft_of(origin);
    draft.is_final = true;
    note(program, &draft);
    recipe_let_go(origin);
    return program;
}

cl_program capture_clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                                     const cl_device_id *devices, const char *names,
                                                     cl_int *error)
{
    return note(next.clCreateProgramWithBuiltInKernels(context, count, devices, names, error),
                &(struct recipe){.obstacle = OBSTACLE_BINARY});
}

void note_constant(cl_program program, cl_uint id, size_t size, const void *value)
{
    struct recipe *old = recipe_of(program), draft = draft_of(old);
    LIST(struct build_constant) constants = {0};
    bool has_memory = list_push(constants, (struct build_constant){id, {value, size}});
    for (size_t i = 0; i < draft.build.constant_count; i++)
        has_memory &= draft.build.constants[i].id == id || list_push(constants, draft.build.constants[i]);
    draft.build.constants = constants.items;
    draft.build.constant_count = constants.count;
    draft.obstacle = has_memory ? draft.obstacle : OBSTACLE_MEMORY;
    note(program, &draft);
    list_free(constants);
    recipe_let_go(old);
}

cl_int capture_clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size,
                                                  const void *value)
{
    cl_int status = next.clSetProgramSpecializationConstant(program, id, size, value);
    if (status == CL_SUCCESS)
        note_constant(program, id, size, value);
    return status;
}

/* Before the driver is called, as a build's callback may make kernels. */
static void note_build(cl_program program, struct source_input input, bool is_apart)
{
    struct recipe *old = recipe_of(program), draft = draft_of(old);
    if (old && !old->obstacle && !old->is_final && (old->source.length || old->build.unit_count == 1)) {
        AUTO_TEXT struct text whole = {0};
        input.text = old->source;
        struct unit unit = {old->source.length ? with_includes(&input, &whole) : old->build.units[0].code,
                            is_apart ? input.options : NULL};
        draft.build.units = &unit;
        draft.build.unit_count = 1;
        draft.build.options = is_apart ? NULL : input.options;
        note(program, &draft);
    }
    recipe_let_go(old);
}

static cl_device_id first_device(cl_context context, cl_uint count, const cl_device_id *devices)
{
    cl_device_id all[DEVICE_LIMIT] = {NULL};
    if (count && devices)
        return devices[0];
    if (context)
        next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(all), all, NULL);
    return all[0];
}

cl_int capture_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, program_callback notify, void *data)
{
    note_build(program, (struct source_input){.options = options}, false);
    struct recipe *recipe = recipe_of(program);
    cl_context context = NULL;
    if (recipe)
        next.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    uint64_t name = context ? begin_build(&recipe->build, first_device(context, count, devices)) : 0;
    recipe_let_go(recipe);
    cl_int status = next.clBuildProgram(program, count, devices, options, notify, data);
    end_build(name, status);
    return status;
}

cl_int capture_clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, cl_uint header_count, const cl_program *headers,
                                const char **names, program_callback notify, void *data)
{
    AUTO_ARENA struct arena arena = {0};
    struct source_header *texts =
        headers && names ? arena_new(&arena, struct source_header, header_count) : NULL;
    struct source_input input = {.options = options, .headers = texts};
    for (cl_uint i = 0; texts && i < header_count; i++) {
        struct recipe *header = recipe_of(headers[i]);
        if (header && names[i])
            texts[input.header_count++] = (struct source_header){names[i], copy_span(&arena, header->source)};
        recipe_let_go(header);
    }
    note_build(program, input, true);
    cl_int status =
        next.clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
    end_build(0, status);
    return status;
}

cl_program capture_clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                                 const char *options, cl_uint input_count, const cl_program *inputs,
                                 program_callback notify, void *data, cl_int *error)
{
    struct recipe draft = {.build = {.is_linked = true, .options = options}};
    LIST(struct recipe *) held = {0};
    LIST(struct unit) units = {0};
    LIST(struct build_constant) constants = {0};
    bool has_memory = true;
    for (cl_uint i = 0; inputs && i < input_count; i++) {
        struct recipe *input = recipe_of(inputs[i]), part = draft_of(input);
        has_memory &= list_push(held, input);
        draft.obstacle = part.obstacle ? part.obstacle : draft.obstacle;
        for (size_t j = 0; j < part.build.unit_count; j++)
            has_memory &= list_push(units, part.build.units[j]);
        for (size_t j = 0; j < part.build.constant_count; j++)
            has_memory &= list_push(constants, part.build.constants[j]);
    }
    draft.build.units = units.items;
    draft.build.unit_count = units.count;
    draft.build.constants = constants.items;
    draft.build.constant_count = constants.count;
    draft.obstacle = has_memory ? draft.obstacle : OBSTACLE_MEMORY;
    draft.is_final = true;
    cl_int status = CL_SUCCESS;
    uint64_t name = draft.obstacle ? 0 : begin_build(&draft.build, first_device(context, count, devices));
    cl_program program =
        note(next.clLinkProgram(context, count, devices, options, input_count, inputs, notify, data, &status),
             &draft);
    end_build(name, status);
    if (error)
        *error = status;
    list_for_each (input, held)
        recipe_let_go(*input);
    list_free(held);
    list_free(units);
    list_free(constants);
    return program;
}
