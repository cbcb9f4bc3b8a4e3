/* Some options are read from a variable when a context is made. It is set for that call only, as another
 * release of the driver, here or in a child, may end the process over them. */
#include "engine/core/environment.h"
#include "engine/core/events.h"
#include "engine/quirks/keys.h"
#include "icd_layer/hooks/targets.h"

/* `lent` stays empty if there is nothing to take back. */
static void lend_options(const struct targets *targets, struct text *lent)
{
    AUTO_TEXT struct text options = {0};
    list_for_each (plan, targets->plans) {
        for (const struct step *step = (*plan)->steps; step < (*plan)->steps + (*plan)->step_count; step++) {
            for_each_word (assignment, step->patch ? NULL : step->quirk->values[KEY_VARIABLE], " \t") {
                const char *option = context_option_of(assignment);
                if (option)
                    words_add_once(&options, option);
            }
        }
    }
    if (options.length && !variable_value(span_of(CONTEXT_VARIABLE "=")))
        text_printf(lent, CONTEXT_VARIABLE "=%s", options.data);
    if (options.failed || lent->failed)
        warn_out_of_memory();
    if (lent->length && !publish_variable(span_of(lent->data), false))
        text_truncate(lent, 0);
}

static void take_back(const struct text *lent)
{
    if (lent->length)
        withdraw_variable(span_of(lent->data));
}

cl_context hook_clCreateContext(const struct opencl_entrance *entrance,
                                const cl_context_properties *properties, cl_uint num_devices,
                                const cl_device_id *devices, context_callback pfn_notify, void *user_data,
                                cl_int *errcode_ret)
{
    AUTO_TARGETS struct targets targets = {0};
    AUTO_TEXT struct text lent = {0};
    targets_of_devices(&targets, &entrance->next, devices, num_devices);
    lend_options(&targets, &lent);
    cl_context context =
        entrance->next.clCreateContext(properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
    take_back(&lent);
    return context;
}

/* With NULL, the loader takes the same platform for both calls. */
static cl_platform_id platform_of(const cl_context_properties *properties)
{
    for (; properties && properties[0]; properties += 2)
        if (properties[0] == CL_CONTEXT_PLATFORM)
            return (cl_platform_id)properties[1]; // NOLINT(performance-no-int-to-ptr)
    return NULL;
}

cl_context hook_clCreateContextFromType(const struct opencl_entrance *entrance,
                                        const cl_context_properties *properties, cl_device_type device_type,
                                        context_callback pfn_notify, void *user_data, cl_int *errcode_ret)
{
    AUTO_TARGETS struct targets targets = {0};
    AUTO_TEXT struct text lent = {0};
    targets_of_type(&targets, &entrance->next, platform_of(properties), device_type);
    lend_options(&targets, &lent);
    cl_context context =
        entrance->next.clCreateContextFromType(properties, device_type, pfn_notify, user_data, errcode_ret);
    take_back(&lent);
    return context;
}
