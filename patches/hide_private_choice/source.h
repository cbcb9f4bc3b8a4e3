#pragma once

#include "engine/source/survey.h"

/* False if every private array is only ever indexed by constants and by counters of `for` loops. */
bool source_may_choose_privately(const struct survey *survey, bool is_unit);
