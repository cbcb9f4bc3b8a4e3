/* stop-idle-lanes for compute shaders. */
#pragma once

#include "engine/spirv/builder.h"

bool shader_can_have_idle_rounds(const struct spv_module *module);
void stop_idle_lanes_in_shader(struct spv_builder *b);
