#include "cli/verify/fix_file.h"

#include "cli/common/cli.h"
#include "cli/fixes/entries.h"
#include "engine/base/record.h"

#include <string.h>

enum {
    KERNELS_LIMIT = 4000 /* bytes, to fit a database line */
};

void remedies_add(struct remedies *remedies, const char *kernel, const struct judgement *judgement)
{
    const struct side *side = judgement->cure;
    for (size_t i = 0; side && i < side->cure_count; i++) {
        struct remedy *remedy = NULL;
        list_for_each (known, *remedies)
            if (known->device == side->device && strcmp(known->cure.name, side->cures[i].name) == 0)
                remedy = known;
        if (!remedy) {
            need_memory(list_push(*remedies, (struct remedy){side->cures[i], side->device, .kernels = ""}));
            remedy = &remedies->items[remedies->count - 1];
        }
        const char *pattern = word_pattern(span_of(kernel));
        if (!words_contain(remedy->kernels, pattern))
            remedy->kernels = format("%s%s%s", remedy->kernels, *remedy->kernels ? " " : "", pattern);
        remedy->is_proven |= judgement->ruling == RULING_DRIVER_FAULT;
    }
}

/* A sample says nothing of the other kernels, so they get a cheap cure too. */
static struct quirk entry_of(const struct remedy *remedy)
{
    bool is_narrow = remedy->cure.cost >= COST_CHANGED_RESULTS && strlen(remedy->kernels) < KERNELS_LIMIT;
    struct quirk entry = cure_entry(&remedy->cure, remedy->device, "my", is_narrow ? remedy->kernels : NULL);
    entry.values[KEY_SUMMARY] = format("Found by spvmend verify in %.200s%s", remedy->kernels,
                                       remedy->is_proven ? "" : ", which may have a fault of its own");
    return entry;
}

void write_fix_file(const struct remedies *remedies, const struct folder *folder, FILE *stream)
{
    if (!remedies->count)
        return;
    AUTO_TEXT struct text file = {0}, flags = {0};
    add_comment(&file, "The cheapest cures that made the saved launches agree with another driver.");
    add_database_header(&file);
    text_printf(&flags, "%s --db %s", folder_flags(folder),
                shell_word(format("%s/" FOLDER_FIX, folder->path)));
    list_for_each (remedy, *remedies) {
        struct quirk entry = entry_of(remedy);
        text_add(&file, "\n");
        quirk_add_text(&entry, &file);
        cure_copy_patch(&remedy->cure, folder->store.folder);
        if (words_contain(record_get(folder->index.data, "disable"), "all"))
            text_printf(&flags, " --enable %s", entry.id);
    }
    if (folder_put(folder, FOLDER_FIX, keep(&file)))
        fprintf(stream, "\nTo run with the cure:\n    spvmend run%s -- %s\n", text_string(&flags),
                record_get(folder->index.data, "command"));
}
