# Distributions have Level Zero for a few processor architectures only.
find_path(LEVEL_ZERO_INCLUDE_DIR level_zero/ze_ddi.h)
if(NOT LEVEL_ZERO_INCLUDE_DIR)
    message(WARNING "Level Zero's headers (libze-dev) are missing, so Level Zero programs will not be mended.")
    return()
endif()

spvmend_add_interposer(spvmend-level-zero devices.c binaries.c entries.c module.c)
target_include_directories(spvmend-level-zero SYSTEM PRIVATE "${LEVEL_ZERO_INCLUDE_DIR}")
