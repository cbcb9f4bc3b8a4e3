#include "cli/verify/judge/oclgrind.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "engine/base/file.h"
#include "engine/spirv/types.h"

#include <string.h>
#include <unistd.h>

enum {
    TRANSLATION_TIME_LIMIT = 60,
    WALL_TIME_FACTOR = 10,
    LOG_LIMIT = 16 * 1024 * 1024,
};

static struct runner *runners[2]; /* for all groups, and for two */
static const char *log_path;

void simulator_close(void)
{
    for (size_t i = 0; i < COUNT_OF(runners); i++) {
        runner_close(runners[i]);
        runners[i] = NULL;
    }
}

static struct runner *open_runner(bool is_quick, double seconds)
{
    const struct driver *driver = find_oclgrind();
    struct runner_setup setup = {&driver->found, .time_limit = WALL_TIME_FACTOR * seconds,
                                 .cpu_limit = seconds};
    log_path = log_path ? log_path : scratch_file("", span_of(""));
    list_for_each (variable, driver->variables)
        strings_add(&setup.variables, *variable, NULL);
    strings_add(&setup.variables, "OPENCL_LAYERS", "SPVMEND_DB", "OCLGRIND_DATA_RACES=1",
                "OCLGRIND_UNIFORM_WRITES=1", "OCLGRIND_UNINITIALIZED=1", "OCLGRIND_MAX_ERRORS=16",
                "OCLGRIND_LOCAL_MEM_SIZE=4194304", "OCLGRIND_CONSTANT_MEM_SIZE=1073741824",
                "OCLGRIND_GLOBAL_MEM_SIZE=4294967295", "OCLGRIND_MAX_WGSIZE=8192", "OCLGRIND_INTERACTIVE",
                format("OCLGRIND_LOG=%s", log_path), is_quick ? "OCLGRIND_QUICK=1" : "OCLGRIND_QUICK", NULL);
    struct runner *runner = runner_open(&setup);
    list_free(setup.variables);
    return runner;
}

/* Oclgrind reads no bitcode from a later LLVM than its own, so the oldest translator is the best. */
static const char *find_translator(void)
{
    enum {
        OLDEST = 11,
        NEWEST = 40
    };
    static const char *found;
    for (unsigned version = OLDEST; !found && version <= NEWEST; version++)
        found = find_program(format("llvm-spirv-%u", version));
    return found = found ? found : find_program("llvm-spirv");
}

/* LLVM's back end writes a scalar 0 as OpConstantNull, on which old translators abort. */
static const char *save_for_translator(struct span code)
{
    struct spv_module module;
    if (spv_module_open(&module, (const void *)code.start, code.length))
        return scratch_file(".spv", code);
    struct spv_builder b;
    spv_builder_init(&b, &module, SPV_ALL_FEATURES);
    spv_for_each_in (inst, spv_begin(&module), spv_functions(&module)) {
        struct spv_shape shape = spv_shape_of(&b, spv_result_type(inst));
        if (spv_opcode(inst) == SpvOpConstantNull && shape.kind >= SPV_INT && shape.lanes == 1)
            spv_replace_words(&b, inst, SpvOpConstant, (const uint32_t[]){0, 0}, shape.bits > 32 ? 2 : 1);
    }
    size_t size;
    uint32_t *words = spv_changed(&b) ? spv_finish(&b, &size) : NULL;
    const char *path = scratch_file(".spv", words ? (struct span){(const char *)words, size} : code);
    free(words);
    spv_builder_free(&b);
    return path;
}

static const char *translate(struct arena *arena, const struct build *build, struct span *code)
{
    if (!find_translator())
        return "Oclgrind needs llvm-spirv, of its own LLVM's version, to read SPIR-V";
    const char *input = save_for_translator(*code), *output = scratch_file(".bc", span_of(""));
    struct child child = {.time_limit = TRANSLATION_TIME_LIMIT};
    strings_add(&child.command, find_translator(), "-r", "--spirv-target-env=CL1.2", input, "-o", output,
                NULL);
    if (!build->constant_count)
        run_child(&child);
    AUTO_TEXT struct text bitcode = {0};
    bool is_done =
        !build->constant_count && child_succeeded(&child) && read_file(output, SIZE_MAX / 2, &bitcode) == 0;
    *code = (struct span){arena_copy(arena, text_string(&bitcode), bitcode.length + 1), bitcode.length};
    child_free(&child);
    unlink(input);
    unlink(output);
    return is_done ? NULL
                   : format("%s cannot translate the module for Oclgrind", base_name(find_translator()));
}

/* A report is a line of its own, and then lines that start with a tab. */
static void read_log(const char *log, struct simulation *simulation)
{
    const char *cursor = log;
    struct span first = next_line(&cursor);
    while (!first.length && *cursor)
        first = next_line(&cursor);
    char *line = format("%.*s", SPAN_ARGS(first)), *address = strstr(line, " address 0x");
    if (address)
        *address = '\0';
    make_one_line(line);
    const char *place = strstr(cursor, "At line "), *end = strstr(cursor, "\n\n");
    bool is_placed = place && (!end || place < end);
    bool is_own_trouble = strstr(line, "FATAL ERROR") || !strstr(cursor, "\tKernel: ");
    simulation->clearance = is_own_trouble ? UNCHECKED : FAULTY;
    simulation->finding = is_own_trouble ? "Oclgrind cannot run it"
                          : is_placed
                              ? format("%s, line %lu", line, strtoul(place + strlen("At line "), NULL, 10))
                              : line;
}

static struct simulation simulate(const struct launch *launch, bool is_quick, double seconds)
{
    struct runner **runner = &runners[is_quick];
    *runner = *runner ? *runner : open_runner(is_quick, seconds);
    struct simulation simulation = {is_quick ? PARTLY_CLEAR : CLEAR, "", runner_run(*runner, launch)};
    const struct launch_result *result = &simulation.result;
    AUTO_TEXT struct text log = {0};
    read_file(log_path, LOG_LIMIT, &log);
    if (strstr(text_string(&result->printed), "FATAL ERROR"))
        text_add(&log, "\nFATAL ERROR");
    if (log.length) {
        read_log(log.data, &simulation);
        /* It counts its reports for a whole process, and stops at the limit. */
        simulator_close();
        unlink(log_path);
        log_path = NULL;
    } else if (result->ending != LAUNCH_DONE) {
        simulation.clearance = UNCHECKED;
        simulation.finding =
            result->ending == LAUNCH_HUNG
                ? format("Oclgrind did not finish it in %.0f s", seconds)
                : describe_ending(&(struct side){.device = &find_oclgrind()->found.device}, result);
    }
    return simulation;
}

struct simulation simulate_launch(const struct launch *launch, struct variant variant, double seconds,
                                  bool tries_part)
{
    if (!find_oclgrind())
        return (struct simulation){UNCHECKED, .finding = "Oclgrind is not installed (package oclgrind)"};
    AUTO_ARENA struct arena arena = {0};
    variant.subgroup_size = 0;
    struct launch varied = vary_launch(&arena, launch, NULL, &variant, FOR_OCLGRIND);
    for (size_t i = 0; i < varied.build->unit_count; i++) {
        struct span *code = (struct span *)&varied.build->units[i].code;
        const char *problem = is_spirv(*code) ? translate(&arena, varied.build, code) : NULL;
        if (problem)
            return (struct simulation){UNCHECKED, .finding = problem};
    }
    struct simulation simulation = simulate(&varied, false, seconds);
    if (!tries_part || simulation.clearance != UNCHECKED || simulation.result.ending != LAUNCH_HUNG)
        return simulation;
    launch_result_free(&simulation.result);
    return simulate(&varied, true, seconds);
}
