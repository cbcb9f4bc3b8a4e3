#pragma once

#include "engine/rules/syntax.h"

/* Fills in what can be told about a whole rule from its text. */
void rule_find_traits(struct rule *rule);
