#include "cli/verify/blame.h"

#include "cli/common/cli.h"
#include "cli/verify/rows.h"
#include "engine/base/file.h"
#include "engine/base/record.h"

#include <string.h>
#include <unistd.h>

static const char *part_of(const char *name, const char *ending)
{
    return format(FOLDER_BLAMED "/%s.%s", name, ending);
}

const char *reduced_name(const char *name)
{
    return format("reduced-%s", name);
}

bool blame_exists(const struct folder *folder, const char *name)
{
    return access(format("%s/%s", folder->store.folder, part_of(name, "facts")), F_OK) == 0;
}

const char *blame_stem(const struct blame *blame)
{
    char *stem = format("%.60s-%s", blame->saved.launch.kernel, strrchr(format("-%s", blame->name), '-') + 1);
    for (char *c = stem; *c; c++)
        if (!is_identifier_char(*c) && *c != '-')
            *c = '_';
    return stem;
}

static void add_facts(struct text *facts, struct trial *trial, const struct judgement *judgement)
{
    const struct variant *variant = &judgement->symptom.variant;
    const struct driver *reference = judgement->reference->driver;
    AUTO_TEXT struct text cures = {0};
    for (size_t i = 0; judgement->cure && i < judgement->cure->cure_count; i++)
        text_join(&cures, "\n", judgement->cure->cures[i].name);
    record_add(facts, "verdict", ruling_name(judgement->ruling));
    record_add(facts, "reason", judgement->reason);
    record_add(facts, "example", describe_example(trial, judgement));
    record_add(facts, "types", trial->types);
    record_add(facts, "reference", device_title(&reference->found.device));
    record_add(facts, "manifest", reference->manifest ? reference->manifest : "");
    record_add(facts, "cures", text_string(&cures));
    record_add_number(facts, "needs_full_fences", judgement->needs_full_fences);
    record_add_number(facts, "is_slight", judgement->symptom.right < LIKE_CLOSE);
    record_add_number(facts, "strict_bits", variant->strict_bits);
    record_add_number(facts, "lacks_doubles", variant->lacks_doubles);
    record_add_number(facts, "loose_division", variant->loose_division);
    record_add_number(facts, "local_size", variant->local_size);
    record_add_number(facts, "subgroup_size", variant->subgroup_size);
    record_end(facts);
}

void blame_put(const struct folder *folder, const char *name, struct trial *trial,
               const struct judgement *judgement)
{
    struct store store = {folder->store.folder, folder->store.used, UINT64_MAX};
    struct variant variant = judgement->symptom.variant;
    AUTO_TEXT struct text facts = {0};
    add_facts(&facts, trial, judgement);
    int error = make_folders(format("%s/" FOLDER_BLAMED, store.folder));
    error = error ? error : store_put_launch(&store, part_of(name, "launch"), &trial->saved);
    error = error ? error
                  : store_put_result(&store, part_of(name, "wrong"), replay(trial, trial->suspect, variant));
    error = error ? error
                  : store_put_result(&store, part_of(name, "right"),
                                     replay(trial, judgement->reference, variant));
    error = error ? error : store_put_records(&store, part_of(name, "facts"), &facts);
    if (error)
        say("cannot write to %s/" FOLDER_BLAMED ", which reduce and report need: %s", folder->path,
            strerror(error));
}

struct blame blame_get(const struct folder *folder, const char *name, struct arena *arena)
{
    struct blame blame = {.name = name};
    struct text records;
    const char *path = folder->store.folder,
               *problem = store_get_records(path, part_of(name, "facts"), arena, &records);
    problem = problem ? problem : store_get_launch(path, part_of(name, "launch"), arena, &blame.saved);
    problem = problem ? problem : store_get_result(path, part_of(name, "wrong"), arena, &blame.wrong);
    problem = problem ? problem : store_get_result(path, part_of(name, "right"), arena, &blame.right);
    if (problem)
        die("%s/%s", folder->path, problem);
    const char *facts = records.data;
    blame.ruling = strcmp(record_get(facts, "verdict"), ruling_name(RULING_DRIVER_FAULT)) == 0
                       ? RULING_DRIVER_FAULT
                       : RULING_DIFFERS;
    blame.reason = record_get(facts, "reason");
    blame.example = record_get(facts, "example");
    blame.types = record_get(facts, "types");
    blame.reference = record_get(facts, "reference");
    blame.manifest = record_get(facts, "manifest");
    blame.cures = record_get(facts, "cures");
    blame.needs_full_fences = record_get_number(facts, "needs_full_fences");
    blame.symptom.right = record_get_number(facts, "is_slight") ? LIKE_OTHER_NANS : LIKE_CLOSE;
    blame.symptom.variant = (struct variant){
        .strict_bits = (uint32_t)record_get_number(facts, "strict_bits"),
        .lacks_doubles = (uint32_t)record_get_number(facts, "lacks_doubles"),
        .loose_division = (uint32_t)record_get_number(facts, "loose_division"),
        .local_size = (uint32_t)record_get_number(facts, "local_size"),
        .subgroup_size = (uint32_t)record_get_number(facts, "subgroup_size"),
    };
    return blame;
}

struct candidate {
    const char *name, *kernel;
    uint64_t rank; /* the lowest is chosen */
};

static struct candidate weigh_blame(const struct folder *folder, const char *file)
{
    AUTO_ARENA struct arena arena = {0};
    struct blame blame = blame_get(folder, format("%.*s", (int)strcspn(file, "."), file), &arena);
    uint64_t rank = (uint64_t)(2 * blame.ruling + !blame_exists(folder, reduced_name(blame.name))) << 32;
    for (size_t i = 0; i < blame.saved.launch.build->unit_count; i++)
        rank += blame.saved.launch.build->units[i].code.length;
    return (struct candidate){blame.name, format("%s", blame.saved.launch.kernel), rank};
}

struct strings blame_names(const struct folder *folder)
{
    struct strings files = folder_list(folder, FOLDER_BLAMED, "[0-9]*.facts"), names = {0};
    LIST(struct candidate) chosen = {0};
    list_for_each (file, files) {
        struct candidate candidate = weigh_blame(folder, *file), *same = NULL;
        list_for_each (known, chosen)
            same = strcmp(known->kernel, candidate.kernel) == 0 ? known : same;
        need_memory(same || list_push(chosen, candidate));
        if (same && candidate.rank < same->rank)
            *same = candidate;
    }
    list_for_each (candidate, chosen)
        strings_add(&names, candidate->name, NULL);
    list_free(chosen);
    list_free(files);
    return names;
}
