/* Which launches are saved, and the count of them all. */
#pragma once

#include "cli/capture/kernels.h"
#include "cli/saved/store.h"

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
void sampling_note_failed_build(void);
double capture_clock(void);
