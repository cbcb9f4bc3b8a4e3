/* On an axis where the workgroup has one invocation, the local id can only be 0. */
#include "engine/spirv/builtins.h"
#include "patches/pass.h"

enum {
    AXES = 3
};

#define SIZE_IS_ONE UINT32_MAX

/* For each axis: SIZE_IS_ONE, the specialisation constant that is its size, or 0 where the id must stay. */
struct sizes {
    spv_id of[AXES];
};

/* The operands of the LocalSize or LocalSizeId modes, or 0 where entry points differ. Returns the mode. */
static uint32_t read_modes(const struct spv_module *module, uint32_t operands[AXES])
{
    uint32_t found = 0;
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module)) {
        uint32_t mode = spv_arg(inst, 1);
        if ((spv_opcode(inst) != SpvOpExecutionMode && spv_opcode(inst) != SpvOpExecutionModeId) ||
            (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId))
            continue;
        for (uint32_t axis = 0; axis < AXES; axis++) {
            uint32_t operand = spv_arg(inst, 2 + axis);
            operands[axis] = !found || (mode == found && operand == operands[axis]) ? operand : 0;
        }
        found = mode;
    }
    return found;
}

static spv_id size_from_constant(struct spv_builder *b, spv_id constant)
{
    uint32_t opcode = spv_opcode(spv_def(b, constant));
    if (opcode == SpvOpSpecConstant || opcode == SpvOpSpecConstantOp)
        return constant;
    return spv_is_splat_of(b, constant, 1) ? SIZE_IS_ONE : 0;
}

static struct sizes find_sizes(struct spv_builder *b)
{
    struct sizes sizes = {0};
    uint32_t mode = read_modes(b->module, sizes.of);
    /* The built-in overrides the modes. */
    struct spv_inst builtin = spv_group_size_builtin(b);
    bool has_parts =
        spv_opcode(builtin) == SpvOpConstantComposite || spv_opcode(builtin) == SpvOpSpecConstantComposite;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        if (spv_exists(builtin))
            sizes.of[axis] = has_parts ? size_from_constant(b, spv_arg(builtin, axis)) : 0;
        else if (mode == SpvExecutionModeLocalSize)
            sizes.of[axis] = sizes.of[axis] == 1 ? SIZE_IS_ONE : 0;
        else
            sizes.of[axis] = size_from_constant(b, sizes.of[axis]);
    }
    return sizes;
}

/* A size that the program sets later is tested, and the driver folds the test once it knows. */
static spv_id fold_axis(struct spv_builder *b, spv_id size, spv_id type, spv_id id)
{
    if (!size)
        return id;
    if (size == SIZE_IS_ONE)
        return spv_splat(b, type, 0);
    spv_id is_one = spv_emit(b, SpvOpIEqual, spv_bool_like(b, type), size, spv_splat(b, type, 1));
    return spv_emit(b, SpvOpSelect, type, is_one, spv_splat(b, type, 0), id);
}

static spv_id load_again(struct spv_builder *b, struct spv_inst load)
{
    b->cursor = spv_before(b, load);
    return spv_insert(b, b->cursor, SpvOpLoad, spv_result_type(load), 0, spv_args(load), spv_arg_count(load));
}

static void fold_vector(struct spv_builder *b, struct spv_inst load, const struct sizes *sizes)
{
    spv_id type = spv_arg(spv_def(b, spv_result_type(load)), 0), whole = load_again(b, load), ids[AXES];
    for (uint32_t axis = 0; axis < AXES; axis++)
        ids[axis] =
            fold_axis(b, sizes->of[axis], type, spv_emit(b, SpvOpCompositeExtract, type, whole, axis));
    spv_replace_words(b, load, SpvOpCompositeConstruct, ids, AXES);
}

struct state {
    bool is_ready;
    struct sizes sizes;
};

static bool is_local_id(struct spv_builder *b, spv_id pointer)
{
    return spv_arg(spv_decoration(b, pointer, SpvDecorationBuiltIn), 2) == SpvBuiltInLocalInvocationId;
}

static bool fold_load(struct spv_builder *b, struct spv_inst load, void *data)
{
    struct state *state = data;
    struct spv_inst pointer = spv_def(b, spv_arg(load, 0));
    bool is_chain =
        spv_opcode(pointer) == SpvOpAccessChain || spv_opcode(pointer) == SpvOpInBoundsAccessChain;
    if (!is_local_id(b, is_chain ? spv_arg(pointer, 0) : spv_result(pointer)))
        return false;
    if (!state->is_ready)
        *state = (struct state){true, find_sizes(b)};

    const spv_id *sizes = state->sizes.of;
    uint64_t axis = 0;
    if (spv_shape_of(b, spv_result_type(load)).lanes == AXES && (sizes[0] || sizes[1] || sizes[2])) {
        fold_vector(b, load, &state->sizes);
        return true;
    }
    if (!is_chain || !spv_is_splat(b, spv_arg(pointer, 1), &axis) || axis >= AXES || !sizes[axis])
        return false;
    spv_id id = fold_axis(b, sizes[axis], spv_result_type(load), load_again(b, load));
    spv_replace(b, load, SpvOpCopyObject, id);
    return true;
}

static bool is_shader(const struct spv_module *module)
{
    return !module->is_kernel;
}

const struct pass pass_fold_local_id = {
    .summary = "Replace a shader's local invocation id by 0 on each axis where the workgroup's size is 1",
    .applies = is_shader,
    .opcodes = (const uint16_t[]){SpvOpLoad, 0},
    .state_size = sizeof(struct state),
    .visit = fold_load,
};
