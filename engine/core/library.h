/* All the fixes that this installation and this user have: the layered databases, and their patches. */
#pragma once

#include "engine/core/settings.h"
#include "engine/mend/catalog.h"
#include "engine/quirks/database.h"

struct library {
    struct database database;
    struct folders folders;
    struct folders drop_in_folders; /* those of them whose every database was read */
    LIST(struct loaded_patch {
        const char *name;
        const struct patch *patch;
    })
    patches;
    struct reporter *reporter;
};

/* Reads the shipped database or a newer update, then the system's drop-ins, the user's, and `extra_paths`.
 * `reporter` must outlive the library. Not thread-safe. */
void library_load(struct library *library, const char *extra_paths, struct reporter *reporter);
/* The same, with the main database of `base_folder`. */
void library_load_from(struct library *library, const char *base_folder, const char *extra_paths,
                       struct reporter *reporter);
/* database_identify, for a program that has no library of its own. Errors in the files go unreported. */
void library_identify(struct device *device);
/* Reads the patch's files the first time. NULL if it is unknown or broken. */
const struct patch *library_patch(struct library *library, struct span name);
void library_free(struct library *library);

/* Sets `folder` to the one, among the shipped data and the updates, with the highest serial. */
void find_base_folder(struct text *folder);
/* 0 if the folder has no database that we can read. */
uint32_t serial_of_folder(const char *folder);
