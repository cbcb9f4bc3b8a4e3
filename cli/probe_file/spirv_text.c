#include "cli/probe_file/spirv_text.h"

#include "engine/spirv/module.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

bool assemble(const char *path, const char *text, uint32_t minor, struct text *code,
              struct reporter *reporter)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_binary binary = NULL;
    spv_diagnostic problem = NULL;
    bool is_done = spvTextToBinary(context, text, strlen(text), &binary, &problem) == SPV_SUCCESS;
    if (is_done) {
        binary->code[1] = SPV_VERSION_WORD(1, minor);
        text_add_bytes(code, binary->code, binary->wordCount * sizeof(uint32_t));
    } else {
        report(reporter, path, problem ? (unsigned)problem->position.line + 1 : 1, "%s",
               problem ? problem->error : "cannot be assembled");
    }
    spvDiagnosticDestroy(problem);
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return is_done;
}

void disassemble(struct span code, struct text *text)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text listing = NULL;
    spv_diagnostic problem = NULL;
    if (spvBinaryToText(context, (const uint32_t *)(const void *)code.start, code.length / sizeof(uint32_t),
                        SPV_BINARY_TO_TEXT_OPTION_INDENT, &listing, &problem) == SPV_SUCCESS)
        text_add_bytes(text, listing->str, listing->length);
    else
        text_printf(text, "; This SPIRV-Tools cannot read the module, but a newer spirv-dis may: %s\n",
                    problem ? problem->error : "unknown error");
    spvDiagnosticDestroy(problem);
    spvTextDestroy(listing);
    spvContextDestroy(context);
}
