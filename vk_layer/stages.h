/* Finds the code in a pipeline's stages. */
#pragma once

#include "vk_layer/edit.h"

/* For the create-info of any kind of pipeline. */
edit_function edit_pipeline;
