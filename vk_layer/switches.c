#include "vk_layer/switches.h"

#include "engine/core/events.h"
#include "vk_layer/chain.h"
#include "vk_layer/device_nodes.h"

#include <string.h>

struct request {
    struct arena *arena;
    const struct switch_queries *vk;
    VkPhysicalDevice physical;
    VkDeviceCreateInfo info;
    struct switch_result result;
};

static bool give_up(struct request *r, const char *reason, struct span name)
{
    r->result.outcome = OUTCOME_UNFINISHED;
    r->result.detail =
        r->arena->failed ? "out of memory" : arena_printf(r->arena, "%s %.*s", reason, SPAN_ARGS(name));
    return false;
}

/* The driver's own spelling, or NULL. */
static const char *find_extension(struct request *r, struct span name)
{
    uint32_t count = 0;
    r->vk->list_extensions(r->physical, NULL, &count, NULL);
    AUTO_ARENA struct arena scratch = {0};
    VkExtensionProperties *all = arena_new(&scratch, VkExtensionProperties, count + 1);
    r->arena->failed |= !all;
    if (!all || r->vk->list_extensions(r->physical, NULL, &count, all) < VK_SUCCESS)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        if (span_is(name, all[i].extensionName))
            return arena_strdup(r->arena, all[i].extensionName);
    return NULL;
}

static bool add_extension(struct request *r, struct span name)
{
    uint32_t count = r->info.enabledExtensionCount;
    for (uint32_t i = 0; i < count; i++)
        if (span_is(name, r->info.ppEnabledExtensionNames[i]))
            return true;
    const char **names = arena_new(r->arena, const char *, count + 1);
    if (!names || !(names[count] = find_extension(r, name)))
        return give_up(r, "the driver has no", name);
    for (uint32_t i = 0; i < count; i++)
        names[i] = r->info.ppEnabledExtensionNames[i];
    r->info.ppEnabledExtensionNames = names;
    r->info.enabledExtensionCount++;
    return true;
}

/* -1 if the structure has no such member. */
static int feature_index(const struct device_node *kind, const char *name)
{
    int index = 0;
    for_each_word (feature, kind->features, " ") {
        if (span_is(feature, name))
            return index;
        index++;
    }
    return -1;
}

static VkBool32 *features_in(const void *node)
{
    return (VkBool32 *)((const VkBaseInStructure *)node + 1);
}

static void *new_node(struct request *r, const struct device_node *kind, const void *next)
{
    VkBaseInStructure *node = arena_alloc(r->arena, 1, kind->size);
    if (node)
        *node = (VkBaseInStructure){(VkStructureType)kind->type, next};
    return node;
}

static bool driver_has(struct request *r, const struct device_node *kind, int index)
{
    void *node = r->vk->get_features ? new_node(r, kind, NULL) : NULL;
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = node};
    if (node)
        r->vk->get_features(r->physical, kind->type == all.sType ? node : &all);
    return node && features_in(node)[index];
}

/* The request's features of this kind, in memory that is ours to write to. */
static VkBool32 *own_features(struct request *r, const struct device_node *kind)
{
    const void *given = chain_find(r->info.pNext, kind->type);
    if (!given && kind->type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
        VkPhysicalDeviceFeatures *core = arena_new(r->arena, VkPhysicalDeviceFeatures, 1);
        if (core && r->info.pEnabledFeatures)
            *core = *r->info.pEnabledFeatures;
        r->info.pEnabledFeatures = core;
        return (VkBool32 *)core;
    }
    void *node =
        given ? chain_copy_through(r->arena, &r->info.pNext, given) : new_node(r, kind, r->info.pNext);
    if (!given)
        r->info.pNext = node;
    return node ? features_in(node) : NULL;
}

/* A feature that has become part of a version is in two structures, and a chain may hold only one of them. */
static const struct device_node *find_kind(const struct request *r, const char *name)
{
    const struct device_node *first = NULL;
    for (const struct device_node *kind = DEVICE_NODES; kind->size; kind++) {
        if (feature_index(kind, name) < 0)
            continue;
        if (chain_find(r->info.pNext, kind->type))
            return kind;
        first = first ? first : kind;
    }
    return first;
}

static bool add_feature(struct request *r, struct span name)
{
    const char *string = arena_strndup(r->arena, name.start, name.length);
    const struct device_node *kind = string ? find_kind(r, string) : NULL;
    if (!kind)
        return give_up(r, "this build of spvmend knows no Vulkan feature", name);
    int index = feature_index(kind, string);
    const void *given = chain_find(r->info.pNext, kind->type);
    if (given && features_in(given)[index])
        return true;
    if (!driver_has(r, kind, index))
        return give_up(r, "the driver has no", name);
    VkBool32 *features = own_features(r, kind);
    if (!features)
        return give_up(r, "a structure that spvmend does not know comes before", name);
    features[index] = VK_TRUE;
    return true;
}

static bool add_quirk(struct request *r, const struct quirk *quirk)
{
    for_each_word (name, quirk->values[KEY_VULKAN_EXTENSION], WORD_SEPARATORS)
        if (!add_extension(r, name))
            return false;
    for_each_word (name, quirk->values[KEY_VULKAN_FEATURE], WORD_SEPARATORS)
        if (!add_feature(r, name))
            return false;
    return true;
}

bool switches_add(struct switches *switches, const struct plan *plan, const struct switch_queries *vk,
                  VkPhysicalDevice physical, VkDeviceCreateInfo *info)
{
    const VkDeviceCreateInfo given = *info;
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->patch ||
            !(step->quirk->values[KEY_VULKAN_EXTENSION] || step->quirk->values[KEY_VULKAN_FEATURE]))
            continue;
        struct request r = {&switches->arena, vk, physical, *info, {step, OUTCOME_SET, NULL}};
        if (add_quirk(&r, step->quirk))
            *info = r.info;
        if (!list_push(switches->results, r.result) || switches->arena.failed)
            warn_out_of_memory();
    }
    return info->pNext != given.pNext || info->pEnabledFeatures != given.pEnabledFeatures ||
           info->enabledExtensionCount != given.enabledExtensionCount;
}

void switches_take_back(struct switches *switches, VkResult refusal)
{
    const char *detail = arena_printf(&switches->arena, "vkCreateDevice gave error %d", refusal);
    list_for_each (result, switches->results)
        if (result->outcome == OUTCOME_SET)
            *result = (struct switch_result){result->step, OUTCOME_REFUSED, detail};
}

void switches_note(const struct switches *switches, struct program *program)
{
    list_for_each (result, switches->results)
        list_for_each (choice, program->choices)
            if (choice->step == result->step)
                account_note(&program->account, choice->plan, choice->step, result->outcome, result->detail);
}

void switches_free(struct switches *switches)
{
    list_free(switches->results);
    arena_free(&switches->arena);
}
