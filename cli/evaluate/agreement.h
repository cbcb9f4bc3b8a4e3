#pragma once

#include "engine/rules/rules.h"

/* Unless the set says that it changes results, reports each rule whose replacement, worked out exactly, is
 * not what the specification allows for the matched instruction. Before format 3 that is a warning, and no
 * error. The set must have passed rules_check. */
void check_agreement(const struct rule_set *set, struct reporter *reporter);
