/* Reads a tar archive into memory. Nothing is extracted, so no entry can choose where it lands. */
#pragma once

#include "cli/update/bundle.h"

/* Adds the data files of `bundle->source`, named from the folder that holds quirks.db. */
void read_tarball(struct bundle *bundle);
