/* A Level Zero program that creates one module. All that it hands over is read-only memory.
 * Usage: routes-ze-client single|native|sub-device|linked|linked-no-options|linked-second FILE...
 * ZE_CLIENT_SAVES names a file for the module's binary. */
#include "engine/base/file.h"

#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef THROUGH_DLSYM
#define FUNCTION(name) ((__typeof__(&(name)))dlsym(dlopen("libze_loader.so.1", RTLD_LAZY), #name))
#else
#define FUNCTION(name) name
#endif
#define CHECK(name, ...) check(FUNCTION(name)(__VA_ARGS__) == ZE_RESULT_SUCCESS, #name)
#define FROZEN(value) frozen(&(value), sizeof(value))

enum {
    INPUT_LIMIT = 4
};

static void check(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void *frozen(const void *data, size_t size)
{
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check(copy != MAP_FAILED && mprotect(memcpy(copy, data, size), size, PROT_READ) == 0, "mmap");
    return copy;
}

static const ze_module_desc_t *describe_module(const char *mode, uint32_t count, char **files)
{
    size_t sizes[INPUT_LIMIT] = {0};
    const uint8_t *codes[INPUT_LIMIT] = {0};
    const char *options[INPUT_LIMIT] = {"-own", "", "", ""};
    for (uint32_t i = 0; i < count; i++) {
        AUTO_TEXT struct text code = {0};
        check(read_file(files[i], 1 << 24, &code) == 0, files[i]);
        sizes[i] = code.length;
        codes[i] = frozen(code.data, code.length);
    }

    ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC};
    desc.format = strcmp(mode, "native") == 0 ? ZE_MODULE_FORMAT_NATIVE : ZE_MODULE_FORMAT_IL_SPIRV;
    if (strstr(mode, "linked")) {
        ze_module_program_exp_desc_t linked = {
            ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,           NULL, count, FROZEN(sizes), FROZEN(codes),
            strstr(mode, "no-options") ? NULL : FROZEN(options), NULL};
        ze_base_desc_t unknown = {(ze_structure_type_t)0x7ff00000, FROZEN(linked)};
        desc.pNext = strstr(mode, "second") ? FROZEN(unknown) : unknown.pNext;
    } else {
        desc.inputSize = sizes[0];
        desc.pInputModule = codes[0];
        desc.pBuildFlags = options[0];
    }
    return FROZEN(desc);
}

EXPORT int main(int argc, char **argv)
{
    check(argc > 2 && argc <= 2 + INPUT_LIMIT, "usage");
    uint32_t one = 1;
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    CHECK(zeInit, 0);
    CHECK(zeDriverGet, &one, &driver);
    CHECK(zeDeviceGet, driver, &one, &device);
    CHECK(zeContextCreate, driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context);
    if (strcmp(argv[1], "sub-device") == 0)
        CHECK(zeDeviceGetSubDevices, device, &one, &device);

    /* Here chipStar makes its cache's key of these. */
    for (char **assignment = environ; *assignment; assignment++)
        if (strncmp(*assignment, "IGC_", 4) == 0)
            puts(*assignment);
    fflush(stdout);

    ze_module_handle_t module;
    ze_module_build_log_handle_t log;
    const ze_module_desc_t *desc = describe_module(argv[1], (uint32_t)argc - 2, argv + 2);
    ze_result_t result = FUNCTION(zeModuleCreate)(context, device, desc, &module, &log);
    CHECK(zeModuleBuildLogDestroy, log);
    if (getenv("ZE_CLIENT_SAVES")) {
        uint8_t binary[64];
        size_t size = sizeof(binary);
        CHECK(zeModuleGetNativeBinary, module, &size, binary);
        check(put_file(getenv("ZE_CLIENT_SAVES"), binary, size) == 0, "saving");
    }
    return result == ZE_RESULT_SUCCESS ? 0 : result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ? 3 : 1;
}
