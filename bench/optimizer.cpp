#include "bench/modules.h"

#include <spirv-tools/optimizer.hpp>

bool optimizer_pass(const uint32_t *code, size_t size)
{
    static const spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<uint32_t> output;
    return optimizer.Run(code, size / sizeof(uint32_t), &output, options);
}
