/* Which launches are saved, and the count of them all. */
#pragma once

#include "cli/capture/kernels.h"
#include "cli/saved/store.h"

#include <inttypes.h>

#define LAUNCH_NAME STORE_LAUNCHES "/%06" PRIu64

/* NULL outside `spvmend verify`. `kernel` and `device` may be NULL. */
struct kernel_tally *tally_of(struct kernel *kernel, cl_device_id device);
/* Launches 1, 2, 4, 8... are due, and one with a new local size. All but the first wait for a later launch
 * while saving has taken too much of the program's time. */
bool sampling_takes(struct kernel_tally *tally, uint64_t number, uint64_t shape);
/* Where to save. A kernel's later launches get only half of the limit, to leave room for others' first. */
struct store sampling_store(bool is_first);
uint64_t sampling_next_name(void);
/* What a write's result means for the launch. */
enum obstacle sampling_obstacle(int error);
void sampling_charge(double seconds);

double capture_clock(void);

void describe_device(struct saved_launch *saved, cl_device_id device);
void remove_launch(uint64_t name);
/* A build is saved before it starts, as it may crash, and removed unless it fails. Returns its name, or 0. */
uint64_t begin_build(const struct build *build, cl_device_id device);
void end_build(uint64_t name, cl_int status);
