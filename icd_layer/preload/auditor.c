/* The LD_AUDIT library. It lets the preloaded entrances see what a program looks up with dlsym. */
#include "icd_layer/preload/audit.h"

#include "engine/base/macros.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

#if __ELF_NATIVE_CLASS == 64
#define LA_SYMBIND la_symbind64
#else
#define LA_SYMBIND la_symbind32
#endif

/* The dynamic linker holds its lock throughout dlsym, which is all that touches these. */
static struct {
    redirect_function *redirect;
    const uintptr_t *cookie;
} entrances[8];
static size_t entrance_count;

static bool is_entrance(const uintptr_t *cookie)
{
    for (size_t i = 0; i < entrance_count; i++)
        if (entrances[i].cookie == cookie)
            return true;
    return false;
}

EXPORT unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* Without LA_FLG_BINDFROM we see dlsym and no other binding, so ordinary calls stay as fast as they were. */
EXPORT unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    (void)map;
    (void)cookie;
    return lmid == LM_ID_BASE ? LA_FLG_BINDTO : 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): <link.h> uses reserved names
EXPORT uintptr_t LA_SYMBIND(ElfW(Sym) * symbol, unsigned index, uintptr_t *asker, uintptr_t *owner,
                            unsigned *flags, const char *name)
{
    (void)index;
    void *function = (void *)symbol->st_value; // NOLINT(performance-no-int-to-ptr)
    if (!(*flags & LA_SYMB_DLSYM) || is_entrance(asker) || is_entrance(owner))
        return symbol->st_value;

    if (strncmp(name, REDIRECT_PREFIX, strlen(REDIRECT_PREFIX)) != 0) {
        for (size_t i = 0; i < entrance_count && (uintptr_t)function == symbol->st_value; i++)
            function = entrances[i].redirect(name, function);
    } else if (entrance_count < COUNT_OF(entrances)) {
        entrances[entrance_count].redirect = (redirect_function *)function;
        entrances[entrance_count++].cookie = owner;
    }
    return (uintptr_t)function;
}
