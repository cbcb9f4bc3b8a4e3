#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"
#include "cli/process/devices.h"
#include "engine/base/json.h"
#include "engine/mend/source_route.h"

#include <stdio.h>
#include <string.h>

static const char *forms_of(const struct patch *patch)
{
    AUTO_TEXT struct text routes = {0};
    const bool serves[] = {[ROUTE_SOURCE] = patch_takes_source(patch),
                           [ROUTE_SPIRV] = patch_takes_spirv(patch),
                           [ROUTE_PTX] = patch->ptx};
    for (enum route route = 0; route < COUNT_OF(serves); route++)
        if (serves[route])
            text_join(&routes, " ", route_name(route));
    return keep(&routes).start;
}

static void print_quirk(const struct quirk *quirk)
{
    printf("%s (%s%s)\n", quirk->id, quirk_evidence(quirk),
           quirk_is_on_by_default(quirk) ? "" : ", off by default");
    if (quirk->values[KEY_SUMMARY])
        printf("    %s\n", quirk->values[KEY_SUMMARY]);
    printf("    %s\n", describe_effects(quirk));
}

static void print_device(const struct device *device)
{
    printf("\nOn %s:\n", device_title(device));
    size_t count = 0;
    list_for_each (quirk, user_library()->database.quirks) {
        struct standing standing = standing_of(quirk, device, user_settings());
        if (standing.state != QUIRK_OTHER_DEVICE && ++count)
            printf("    %-8s %s%s%s\n", standing.state >= QUIRK_ON ? "applies" : "off", quirk->id,
                   *standing.reason ? ": " : "", standing.reason);
    }
    if (!count)
        puts("    no quirk applies");
}

static void print_text(const char *patch_names)
{
    puts("Quirks. Reproduced: seen to go from wrong to right. Reported: known from a public report only.\n");
    list_for_each (quirk, user_library()->database.quirks)
        print_quirk(quirk);

    puts("\nPatches. A * marks one that can change a correct program's results.\n");
    for_each_word (name, patch_names, " ") {
        const struct patch *patch = library_patch(user_library(), name);
        if (patch)
            printf("%-28s %-12s %c %s\n", patch->name, forms_of(patch), patch->changes_results ? '*' : ' ',
                   patch->summary);
    }
    list_for_each (found, this_machine()->devices)
        print_device(&found->device);
    if (!this_machine()->devices.count)
        puts("\nThis machine has no OpenCL or Vulkan device. `spvmend doctor` says more.");
}

static void add_quirk(struct text *json, const struct quirk *quirk)
{
    json_open(json, NULL, "{");
    json_string(json, "id", quirk->id);
    json_string(json, "file", quirk->path);
    json_string(json, "evidence", quirk_evidence(quirk));
    if (quirk->fault)
        json_string(json, "fault", quirk->fault);
    json_bool(json, "default", quirk_is_on_by_default(quirk));
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (quirk->values[key] && key != KEY_EVIDENCE && key != KEY_DEFAULT)
            json_string(json, key_name(key), quirk->values[key]);
    json_open(json, "applies_to", "[");
    list_for_each (found, this_machine()->devices)
        if (standing_of(quirk, &found->device, user_settings()).state >= QUIRK_ON)
            json_string(json, NULL, found->device.name);
    text_add(json, "]}");
}

static void print_json(const char *patch_names)
{
    AUTO_TEXT struct text json = {0};
    json_open(&json, NULL, "{");
    json_open(&json, "quirks", "[");
    list_for_each (quirk, user_library()->database.quirks)
        add_quirk(&json, quirk);
    text_add(&json, "]");
    json_open(&json, "patches", "[");
    for_each_word (name, patch_names, " ") {
        const struct patch *patch = library_patch(user_library(), name);
        if (!patch)
            continue;
        json_open(&json, NULL, "{");
        json_string(&json, "name", patch->name);
        json_string(&json, "summary", patch->summary);
        json_words(&json, "routes", forms_of(patch), WORD_SEPARATORS);
        json_bool(&json, "changes_results", patch->changes_results);
        text_add(&json, "}");
    }
    text_add(&json, "]}");
    print_line(&json);
}

/* Starts no driver, so that a shell can complete from it. */
static void print_names(const char *kind, const char *patch_names)
{
    if (strcmp(kind, "quirks") == 0)
        list_for_each (quirk, user_library()->database.quirks)
            puts(quirk->id);
    else if (strcmp(kind, "patches") == 0)
        for_each_word (name, patch_names, " ")
            printf("%.*s\n", SPAN_ARGS(name));
    else
        die_of_usage("--names takes quirks or patches, not '%s'", kind);
}

static int list_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        CHOICE_OPTIONS, {"json", no_argument, NULL, 'j'}, {"names", required_argument, NULL, 'n'}, {0}};
    bool is_json = false;
    const char *kind = NULL;
    for (int option; (option = next_option(argc, argv, "", OPTIONS)) != -1;) {
        if (option == 'j')
            is_json = true;
        else if (option == 'n')
            kind = optarg;
        else
            take_choice(option, optarg);
    }
    if (optind != argc)
        die_of_usage("list takes no argument such as '%s'", argv[optind]);
    check_choices();
    AUTO_TEXT struct text patch_names = {0};
    add_patch_names(&patch_names);
    show_library_errors();
    if (kind) {
        print_names(kind, patch_names.data);
        return 0;
    }
    warn_of_loader_problems();
    (is_json ? print_json : print_text)(patch_names.data);
    return 0;
}

const struct command command_list = {
    .name = "list",
    .summary = "Show the quirks and patches, and which apply to this machine",
    .usage = "[--json] [OPTION]...",
    .help = "  --json            print JSON\n"
            "  --names KIND      print only the names of the quirks, or of the patches\n" CHOICE_HELP,
    .main = list_main,
};
