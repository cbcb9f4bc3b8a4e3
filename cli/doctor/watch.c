#include "cli/doctor/watch.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "cli/common/scratch.h"
#include "cli/fixes/cache_key.h"
#include "cli/fixes/choices.h"
#include "cli/process/foreground.h"
#include "cli/run/summary.h"
#include "engine/base/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK_RESULTS "`spvmend verify -o DIR -- COMMAND` compares them with another driver's."

static const char *trace_folder;

static const char LIBRARIES_OF_NOTE[] =
    "libOpenCL* libvulkan* libze_loader* libze_intel* libpocl.* libpocl_standalone* libRusticl* "
    "libMesaOpenCL* "
    "libintelocl* "
    "libigdrcl* libamdocl* libnvidia-opencl* libGLX_nvidia* libcuda.* libamdhip* libCHIP*";

/* The dynamic linker's own trace is the one witness of a loader that leaves our layers out. */
static void trace_libraries(void)
{
    setenv("LD_DEBUG", "files", true);
    setenv("LD_DEBUG_OUTPUT", format("%s/trace", trace_folder), true);
    /* With a log, the layers look at code even on a device that has no quirk. */
    setenv("SPVMEND_LOG", "/dev/null", false);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void note_library(struct strings *libraries, const char *path)
{
    bool is_wanted = false;
    for_each_word (pattern, LIBRARIES_OF_NOTE, " ")
        is_wanted |= glob_matches(pattern, base_name(path));
    list_for_each (known, *libraries)
        is_wanted &= strcmp(*known, path) != 0;
    if (is_wanted)
        strings_add(libraries, format("%s", path), NULL);
}

static void read_trace(const char *path, struct strings *libraries)
{
    static const char MARK[] = "calling init: ";
    FILE *trace = fopen(path, "re");
    if (!trace)
        return;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, trace) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *mark = strstr(line, MARK);
        if (mark)
            note_library(libraries, mark + strlen(MARK));
    }
    free(line);
    fclose(trace);
}

static const char *find_library(const struct watch *watch, const char *pattern)
{
    list_for_each (path, watch->libraries)
        if (glob_matches(span_of(pattern), base_name(*path)))
            return *path;
    return NULL;
}

static bool has_entrance(const struct watch *watch, const char *names)
{
    for_each_word (name, names, " ")
        if (words_contain(watch->entrances.data, format("%.*s", SPAN_ARGS(name))))
            return true;
    return false;
}

/* Why some or all of its code may have gone past us, or NULL. */
static const char *find_bypass(const struct watch *watch)
{
    const char *opencl = find_library(watch, "libOpenCL*"), *vulkan = find_library(watch, "libvulkan.*");
    const char *pocl = find_library(watch, "libpocl*");
    if (opencl && watch->programs + watch->binaries == 0 && !has_entrance(watch, "opencl-layer preload"))
        return format("It loaded %s, which did not load spvmend's layer. If it uses OpenCL, add --preload.",
                      opencl);
    if (pocl && !opencl && !has_entrance(watch, "audit"))
        return format("It opened %s itself, with no loader. Add --audit.", pocl);
    if (vulkan && !watch->programs && !has_entrance(watch, "vulkan-layer"))
        return format("It loaded %s, which did not load spvmend's layer. VK_LOADER_DEBUG=layer shows why.",
                      vulkan);
    return NULL;
}

static const char *advise(const struct watch *watch)
{
    const char *bypass = find_bypass(watch);
    if (bypass)
        return bypass;
    size_t counts[OUTCOME_COUNT] = {0}, lacks = 0;
    list_for_each (use, watch->uses) {
        list_for_each (telling, use->tellings) {
            counts[telling->outcome]++;
            lacks += telling->outcome >= OUTCOME_FIRST_LACK;
        }
    }
    if (lacks && lacks == counts[OUTCOME_BINARY])
        return "It gave the driver compiled binaries, which cannot be mended. Clear its kernel cache.";
    if (lacks)
        return "Its code reached spvmend, but some of it lacks a fix, and its results may be wrong.";
    if (counts[OUTCOME_MENDED] || counts[OUTCOME_SET])
        return format(
            "Its code reached spvmend, and %s. That shows nothing about its results: " CHECK_RESULTS,
            counts[OUTCOME_MENDED] ? "was changed against known faults"
                                   : "was built with a quirk's option or variable, but not changed");
    if (counts[OUTCOME_MENDED_EARLIER])
        return "Its code came with the fixes in it, from an earlier run. Its cache can stay.";
    if (watch->programs + watch->binaries)
        return "Its code reached spvmend, and no quirk changed it. If its results may be "
               "wrong, " CHECK_RESULTS;
    if (watch->entrances.length)
        return "spvmend was loaded, but the program built no code. Check that it chose this API and got that "
               "far.";
    if (find_library(watch, "libcuda.*") || find_library(watch, "libamdhip*"))
        return "It uses CUDA or HIP directly, which spvmend cannot reach.";
    return "It loaded no OpenCL, Vulkan or Level Zero loader. It may run on the CPU, be linked statically, "
           "or start its work with an environment of its own, as a container or a remote shell does.";
}

void watch_command(struct watch *watch, char *const *command)
{
    trace_folder = scratch_folder();
    set_cache_key_variables();
    AUTO_TEXT struct text journal = {0};
    int status = run_in_foreground(command, chosen_entrances(command), trace_libraries, &journal);
    *watch = (struct watch){.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)};

    struct strings traces = list_files(trace_folder, "trace.*");
    list_for_each (path, traces)
        read_trace(*path, &watch->libraries);
    list_free(traces);
    add_event_words(&journal, "loaded", "entrance", &watch->entrances);
    add_event_words(&journal, "program", "kernels", &watch->kernels);
    add_applied(&journal, &watch->quirks, &watch->patches);
    watch->uses = read_device_uses(&journal);
    add_summary(&watch->summary, &watch->uses);
    add_journal_devices(&journal, &watch->devices);
    for_each_event (event, &journal, "program")
        ++*(event_route(event) == ROUTE_BINARY ? &watch->binaries : &watch->programs);
    watch->advice = advise(watch);
}

void watch_free(struct watch *watch)
{
    list_free(watch->libraries);
    list_free(watch->devices);
    list_free(watch->summary);
    device_uses_free(&watch->uses);
    text_free(&watch->entrances);
    text_free(&watch->kernels);
    text_free(&watch->quirks);
    text_free(&watch->patches);
}
