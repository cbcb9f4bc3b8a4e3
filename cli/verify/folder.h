/* The folder that `verify` fills, apart from the launches themselves. docs/spvmend-verify.1 describes it. */
#pragma once

#include "cli/process/child.h"
#include "cli/saved/store.h"

#define FOLDER_INDEX "index"
#define FOLDER_BLAMED "blamed"
#define FOLDER_REDUCED "reduced"
#define FOLDER_REPRODUCERS "reproducers"
#define FOLDER_VERDICTS "verdicts.json"
#define FOLDER_FIX "fix.db"

struct folder {
    const char *path;   /* as the user gave it */
    struct store store; /* with the absolute path, and what is left of the limit */
    struct text index;  /* a record of the run, and then one for each kernel of each program */
};

/* Each exits if it cannot. */
struct folder folder_create(const char *path, uint64_t limit);
/* Also makes the choices of fixes that the run had this process's own, so call it before they are read. */
struct folder folder_open(const char *path);
/* The record of the run, which is the index's first. */
void add_run_record(struct text *index, char *const *command, uint64_t limit);
/* The flags of `spvmend run` that give the run's choices, each after a space. */
const char *folder_flags(const struct folder *folder);
/* The names of the files in a part of the folder, in order. Free the list with list_free. */
struct strings folder_list(const struct folder *folder, const char *part, const char *pattern);
/* The launches' names, with those of one program together, as a runner keeps only its latest builds. */
struct strings folder_launches(const struct folder *folder);
/* Removes them. */
void folder_clear(const struct folder *folder, const char *part, const char *pattern);
/* Says why if it cannot. */
bool folder_put(const struct folder *folder, const char *name, struct span content);
/* Quoted for a shell, if it needs that. */
const char *shell_word(const char *word);
