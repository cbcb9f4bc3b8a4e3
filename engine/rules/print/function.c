#include "engine/rules/print/function.h"

static void print_phis(struct printer *p, bool declares)
{
    spv_for_each_in (inst, spv_functions(p->b.module), spv_end(p->b.module)) {
        if (spv_opcode(inst) == SpvOpPhi && declares)
            text_printf(&p->out->code, " %s v%u;", c_name(printer_shape(p, spv_result(inst))).text,
                        spv_result(inst));
        for (uint32_t i = 0; spv_opcode(inst) == SpvOpPhi && !declares && i < spv_arg_count(inst); i += 2)
            if (spv_arg(inst, i + 1) == p->label)
                text_printf(&p->out->code, " v%u = %s;", spv_result(inst), print_value(p, spv_arg(inst, i)));
    }
}

static void print_parameter(struct printer *p, struct spv_inst inst)
{
    struct text *code = &p->out->code;
    spv_id id = spv_result(inst), pointee_type = spv_pointee_type(&p->b, id);
    struct spv_shape shape = pointee_type ? spv_shape_of(&p->b, pointee_type) : printer_shape(p, id);
    text_add(code, code->length && code->data[code->length - 1] != '(' ? ", " : "");
    add_c_type(code, &(struct c_type){shape, pointee_type, false, false, spv_storage_class(&p->b, id)});
    text_printf(code, " v%u", id);
}

/* Each instruction is a statement, so that the compiler contracts none with the next. */
static bool print_statement(struct printer *p, struct spv_inst inst)
{
    struct text *code = &p->out->code;
    struct spv_shape shape = printer_type(p, spv_result_type(inst));
    spv_id first = spv_arg(inst, 0);
    const char *text = "";
    switch (spv_opcode(inst)) {
    case SpvOpFunctionParameter:
        print_parameter(p, inst);
        break;
    case SpvOpLabel:
        text_printf(code, p->label ? " b%u:;" : ")\n{", spv_result(inst));
        if (!p->label)
            print_phis(p, true);
        p->label = spv_result(inst);
        break;
    case SpvOpVariable:
        shape = printer_type(p, spv_pointee_type(&p->b, spv_result(inst)));
        text_printf(code, " volatile %s v%u;", c_name(shape).text, spv_result(inst));
        break;
    case SpvOpStore:
        text_printf(code, " %s = %s;", print_pointee(p, first), print_value(p, spv_arg(inst, 1)));
        break;
    case SpvOpBranch:
        print_phis(p, false);
        text_printf(code, " goto b%u;", first);
        break;
    case SpvOpBranchConditional:
        text_printf(code, " if (%s) goto b%u; else goto b%u;", print_value(p, first), spv_arg(inst, 1),
                    spv_arg(inst, 2));
        break;
    case SpvOpReturnValue:
        text_printf(code, " return %s;", print_value(p, first));
        break;
    case SpvOpPhi:
    case SpvOpReturn:
    case SpvOpFunctionEnd:
        break;
    default:
        text = print_expression(p, inst, shape);
        /* C++ for OpenCL lets no goto pass an initialiser. */
        if (text && shape.kind && spv_has_opcode(p->b.module, SpvOpBranch))
            text_printf(code, " %s v%u; v%u = %s;", c_name(shape).text, spv_result(inst), spv_result(inst),
                        text);
        else if (text && shape.kind)
            text_printf(code, " %s v%u = %s;", c_name(shape).text, spv_result(inst), text);
        else if (text)
            text_printf(code, " %s;", text);
    }
    return text;
}

bool print_function(struct printed *printed, const struct spv_module *module, const char *name)
{
    struct printer p = {.out = printed};
    spv_builder_init(&p.b, module, SPV_ALL_FEATURES);
    struct spv_inst head = spv_functions(module);
    bool is_said = true;
    text_printf(&printed->code, "SPVMEND_FUNCTION %s %s(",
                c_name(printer_type(&p, spv_result_type(head))).text, name);
    spv_for_each_in (inst, spv_next(head), spv_end(module))
        is_said = is_said && print_statement(&p, inst);
    text_add(&printed->code, " }\n");
    printed->code.failed |= p.b.arena.failed || spv_failed(&p.b);
    spv_builder_free(&p.b);
    return is_said;
}
