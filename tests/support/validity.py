"""For modules from real producers, which are often invalid before spvmend sees them."""

import harness


def rewrite_keeping_validity(module, *patches):
    is_valid = harness.run(harness.current_tool("spirv-val"), harness.scratch_file(module), check=False).returncode == 0
    return harness.rewrite(module, *patches, valid=is_valid)
