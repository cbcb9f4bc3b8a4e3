#include "cli/process/variables.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/core/locations.h"
#include "engine/core/settings.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#define LEVEL_ZERO_LAYER "libspvmend-level-zero.so"

static const char *installed(struct additions *additions, const char *relative)
{
    AUTO_TEXT struct text path = {0};
    need_memory(add_installed_path(&path, relative));
    if (strchr(path.data, ':'))
        die("%s: loaders split paths at ':', so move spvmend to a folder with none in its path", path.data);
    const char *copy = arena_strdup(&additions->arena, path.data);
    need_memory(copy);
    return copy;
}

static void add(struct additions *additions, struct addition addition)
{
    list_for_each (known, additions->list)
        if (strcmp(known->variable, addition.variable) == 0 && strcmp(known->item, addition.item) == 0)
            return;
    need_memory(list_push(additions->list, addition));
}

static void add_item(struct additions *additions, const char *variable, const char *item)
{
    add(additions, (struct addition){.variable = variable, .item = item});
}

static void add_preload(struct additions *additions, const char *name)
{
    const char *folder = installed(additions, SPVMEND_LIB_DIR);
    const char *path = arena_printf(&additions->arena, "%s/%s", folder, name);
    need_memory(path);
    /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH at semicolons. */
    bool has_space = strchr(folder, ' ');
    if (has_space && strchr(folder, ';'))
        die("%s: nothing can be preloaded from a path with both a space and a ';'", folder);
    if (has_space)
        add_item(additions, "LD_LIBRARY_PATH", folder);
    add_item(additions, "LD_PRELOAD", has_space ? name : path);
    /* AddressSanitizer stops a program when any library comes before its own. Ours hide nothing from it. */
    add_item(additions, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

static bool has_intel_gpu(void)
{
    glob_t files = {0};
    bool found = false;
    glob("/sys/class/drm/renderD*/device/vendor", 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc && !found; i++) {
        AUTO_TEXT struct text vendor = {0};
        found =
            read_file(files.gl_pathv[i], 4096, &vendor) == 0 && has_prefix(text_string(&vendor), "0x8086");
    }
    globfree(&files);
    return found;
}

/* A login node has no GPU, but there a module's variables show what the job will run on. */
static bool is_set_up_for_level_zero(void)
{
    for (char **assignment = environ; *assignment; assignment++)
        if (has_prefix(*assignment, "ZE_"))
            return true;
    for_each_word (folder, setting("LD_LIBRARY_PATH"), ":;") {
        AUTO_TEXT struct text driver = {0};
        text_printf(&driver, "%.*s/libze_intel_gpu.so.1", SPAN_ARGS(folder));
        if (access(text_string(&driver), F_OK) == 0)
            return true;
    }
    return false;
}

/* Level Zero has no layers, and a preload enters every child, 32-bit ones and containers too. So it comes
 * unasked only where Level Zero may be used. */
static void add_level_zero(struct additions *additions, struct entrances entrances)
{
    bool is_likely = is_set_up_for_level_zero() || has_intel_gpu();
    if (access(installed(additions, SPVMEND_LIB_DIR "/" LEVEL_ZERO_LAYER), F_OK) != 0) {
        if (is_likely)
            say("this spvmend was built without Level Zero's headers, so such programs run unmended");
    } else if (is_likely || entrances.preload || entrances.audit) {
        add_preload(additions, LEVEL_ZERO_LAYER);
    }
}

void additions_find(struct additions *additions, struct entrances entrances)
{
    add_item(additions, "OPENCL_LAYERS", installed(additions, SPVMEND_LIB_DIR "/libspvmend-opencl-layer.so"));
    add(additions, (struct addition){.variable = "XDG_DATA_DIRS",
                                     .item = installed(additions, SPVMEND_SHARE_DIR),
                                     .when_unset = "/usr/local/share:/usr/share"});
    /* Once this is set, the Vulkan loader looks nowhere else. */
    add(additions,
        (struct addition){.variable = "VK_IMPLICIT_LAYER_PATH",
                          .item = installed(additions, SPVMEND_SHARE_DIR "/vulkan/implicit_layer.d"),
                          .only_if_set = true});
    add_level_zero(additions, entrances);
    /* The auditor only redirects, to hooks that the preloaded libraries hold. */
    if (entrances.preload || entrances.audit)
        add_preload(additions, "libspvmend-preload.so");
    if (entrances.audit)
        add_item(additions, "LD_AUDIT", installed(additions, SPVMEND_LIB_DIR "/libspvmend-audit.so"));
}

void additions_free(struct additions *additions)
{
    list_free(additions->list);
    arena_free(&additions->arena);
}
