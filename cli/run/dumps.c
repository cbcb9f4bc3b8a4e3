#include "cli/run/dumps.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "cli/probe_file/spirv_text.h"
#include "cli/process/child.h"
#include "engine/base/file.h"
#include "engine/spirv/module.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DIFF_TIME_LIMIT = 60
};

static void write_or_say(const char *path, const struct text *content)
{
    int error = replace_file(path, content->data, content->length);
    if (error)
        say("cannot write %s: %s", path, strerror(error));
}

static void write_as_text(const char *module_path)
{
    AUTO_TEXT struct text code = {0}, text = {0};
    if (read_file(module_path, SPV_SIZE_LIMIT, &code) != 0)
        return;
    disassemble((struct span){code.data, code.length}, &text);
    write_or_say(format("%sasm", module_path), &text);
}

static bool has_source(const char *stem)
{
    return access(format("%s.before.cl", stem), F_OK) == 0;
}

static void write_diff(const char *stem, const char *ending)
{
    const char *before = format("%s.before.%s", stem, ending), *after = format("%s.after.%s", stem, ending);
    /* A program may have been mended as source, and again as what the driver made of that. */
    bool is_second = strcmp(ending, "cl") != 0 && has_source(stem);
    const char *path = is_second ? format("%s.%s.diff", stem, ending) : format("%s.diff", stem);
    struct child diff = {.time_limit = DIFF_TIME_LIMIT};
    strings_add(&diff.command, "diff", "-au", "--label", base_name(before), "--label", base_name(after),
                before, after, NULL);
    run_child(&diff);
    if (child_succeeded(&diff))
        unlink(path); /* from a run in which the program was changed */
    else if (diff.output.length)
        write_or_say(path, &diff.output);
    else
        say("cannot make %s: %s", path, child_last_lines(&diff, 1));
    child_free(&diff);
}

static const char *without_ending(const char *path, const char *ending)
{
    return format("%.*s", (int)(strlen(path) - strlen(ending)), path);
}

void describe_dumps(const char *folder)
{
    struct strings sources = list_files(folder, "*.before.cl"), modules = list_files(folder, "*.before.spv");
    list_for_each (path, sources)
        write_diff(without_ending(*path, ".before.cl"), "cl");
    struct strings assemblies = list_files(folder, "*.before.ptx");
    list_for_each (path, assemblies)
        write_diff(without_ending(*path, ".before.ptx"), "ptx");
    list_for_each (path, modules) {
        const char *stem = without_ending(*path, ".before.spv");
        write_as_text(*path);
        write_as_text(format("%s.after.spv", stem));
        write_diff(stem, "spvasm");
    }
    size_t count = sources.count;
    list_for_each (path, modules)
        count += !has_source(without_ending(*path, ".before.spv"));
    list_for_each (path, assemblies)
        count += !has_source(without_ending(*path, ".before.ptx"));
    if (count)
        say("%s holds %zu program%s; to try a change, save it as HASH.edit.%s there and run with --override",
            folder, count, plural(count),
            sources.count   ? "cl"
            : modules.count ? "spvasm"
                            : "ptx");
    list_free(sources);
    list_free(modules);
    list_free(assemblies);
}

void assemble_overrides(const char *folder)
{
    static const char VERSION_LINE[] = "; Version: 1.";
    struct reporter reporter = stderr_reporter();
    struct strings edits = list_files(folder, "*.edit.spvasm");
    list_for_each (path, edits) {
        AUTO_TEXT struct text text = {0}, code = {0};
        int error = read_file(*path, SPV_SIZE_LIMIT, &text);
        if (error)
            die("%s: %s", *path, strerror(error));
        const char *version = strstr(text.data, VERSION_LINE);
        uint32_t minor = version ? (uint32_t)strtoul(version + strlen(VERSION_LINE), NULL, 10) : 0;
        if (assemble(*path, skip_byte_order_mark(text.data, text.length), minor, &code, &reporter))
            write_or_say(without_ending(*path, "asm"), &code);
    }
    list_free(edits);
    if (reporter.errors)
        exit(STATUS_FAILED);
}
