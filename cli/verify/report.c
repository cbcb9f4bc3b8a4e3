#include "cli/common/cli.h"
#include "cli/probe_file/spirv_text.h"
#include "cli/report/folder.h"
#include "cli/report/markdown.h"
#include "cli/verify/reproducer.h"
#include "engine/base/record.h"
#include "engine/core/library.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Bug trackers take about 64 KiB. */
    QUOTE_LIMIT = 24 * 1024
};

static void print_file(const char *name, struct span content)
{
    AUTO_TEXT struct text listing = {0};
    if (is_spirv(content))
        disassemble(content, &listing);
    const char *text = is_spirv(content) ? text_string(&listing) : content.start;
    if (strlen(text) > QUOTE_LIMIT) {
        printf("`%s` is too long to quote here.\n\n", name);
        return;
    }
    printf("`%s`%s:\n\n", name, is_spirv(content) ? ", disassembled" : "");
    markdown_code(is_spirv(content) ? "" : "c", text);
}

static void print_device(const struct blame *blame)
{
    struct device device = blame->saved.device;
    library_identify(&device);
    printf("| | |\n| --- | --- |\n| Device | %s |\n", markdown_plain(device_title(&device)));
    printf("| Platform | %s |\n", markdown_plain(device.platform));
    printf("| Driver version | %s |\n", markdown_plain(device.version_text));
    printf("| Reference | %s |\n", markdown_plain(blame->reference));
    printf("| Verdict | %s |\n", ruling_name(blame->ruling));
    printf("| Evidence | %s |\n", markdown_plain(blame->reason));
    printf("| In the program's launch %" PRIu64 " | %s |\n\n", blame->saved.number,
           markdown_plain(blame->example));
}

static void print_blame(const struct folder *folder, const char *name)
{
    AUTO_ARENA struct arena arena = {0};
    struct blame blame = blame_get(folder, name, &arena);
    printf("## Kernel %s\n\n", markdown_plain(blame.saved.launch.kernel));
    print_device(&blame);
    if (blame.ruling != RULING_DRIVER_FAULT)
        puts("The two drivers differ, and it has not been shown which of them is wrong, or that the kernel "
             "is right.\n");
    if (blame_exists(folder, reduced_name(name))) {
        blame = blame_get(folder, reduced_name(name), &arena);
        printf("The kernel below has been reduced, and Oclgrind finds no fault in it. There, %s.\n\n",
               markdown_plain(blame.example));
    }
    if (blame.symptom.variant.strict_bits)
        puts("The code is changed so that correct drivers round alike: it has no contraction, and wraps "
             "inexact built-ins.\n");

    struct reproducer reproducer = write_reproducer(folder, &blame, &arena);
    const struct build *build = reproducer.launch.build;
    printf("The reproducer needs only a C compiler and OpenCL. Its files are in `%s`", reproducer.folder);
    if (reproducer.data_files.count)
        printf(", with %zu file%s of input that must be attached", reproducer.data_files.count,
               plural(reproducer.data_files.count));
    puts(".\n");
    for (size_t i = 0; i < build->unit_count; i++)
        print_file(reproducer_unit_file(build, i), build->units[i].code);
    print_file("reproduce.c", keep(&reproducer.program));
    say("wrote %s/%s", folder->path, reproducer.folder);
    reproducer_free(&reproducer);
}

void report_verdicts(const char *path)
{
    struct folder folder = folder_open(path);
    struct strings names = blame_names(&folder);
    if (!names.count)
        die("no kernel in %s is a driver-fault or differs, so there is nothing to tell a driver's makers",
            path);
    puts("**This report holds your code and your data: a kernel's source, and the memory that it ran on. "
         "Read it before you share it.**\n\n"
         "# Wrong results from an OpenCL driver\n\n"
         "spvmend " SPVMEND_VERSION " saved launches of a program, and ran them again on another driver.\n");
    if (!words_contain(record_get(folder.index.data, "disable"), "all"))
        puts("The program ran with spvmend's workarounds for other faults, and the reproducers have none.\n");
    list_for_each (name, names)
        print_blame(&folder, *name);
    list_free(names);
}
