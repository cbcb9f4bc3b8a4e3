/* The messages between the command and a runner. The command sends a launch. The runner answers with an empty
 * message when the code is built, and with a result.
 *
 * A message is its length and then its fields. A number is 8 bytes, in the host's order. Bytes are their
 * count, themselves, and 1 to 8 zeros that keep the next field aligned. */
#pragma once

#include "cli/launch/launch.h"
#include "engine/base/arena.h"

enum {
    WIRE_NUMBER_SIZE = sizeof(uint64_t)
};

void wire_add_launch(struct text *message, const struct launch *launch);
void wire_add_result(struct text *message, const struct launch_result *result);

/* The size of the message that `bytes` start with, or 0 until they hold its length. */
size_t wire_message_size(struct span bytes);
/* Each is false for a message that is cut short or makes no sense. What it gives points into the message. */
bool wire_read_launch(struct span message, struct arena *arena, struct launch *launch);
bool wire_read_result(struct span message, struct launch_result *result);

uint64_t build_hash(const struct build *build);
