#include "engine/base/shortage.h"

#include <stdatomic.h>

static atomic_uint count;

void note_shortage(void)
{
    count++;
}

unsigned shortage_count(void)
{
    return count;
}
