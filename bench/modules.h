/* What bench-modules can do to a module. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens the first Vulkan device. */
bool driver_open(void);
/* Creates and destroys a shader module there. Returns whether the driver took it. */
bool driver_pass(const uint32_t *code, size_t size);

/* Loads the Vulkan layer as a loader would, above a driver that does nothing. */
bool layer_open(const char *path);
/* Creates and destroys a shader module. Returns whether the driver got other code. */
bool layer_pass(const uint32_t *code, size_t size);
/* SPIRV-Tools' optimizer, with no passes and no validation. Returns whether it could parse the module. */
bool optimizer_pass(const uint32_t *code, size_t size);

/* Counts the heap from now on. */
void heap_watch(void);
size_t heap_peak(void);

#ifdef __cplusplus
}
#endif
