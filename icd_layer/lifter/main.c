/* spvmend-lift: OpenCL C to SPIR-V, by the opencl-clang library that Intel's runtimes bring. */
#include "engine/base/file.h"
#include "engine/base/list.h"
#include "icd_layer/lifter/protocol.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The library's C++ result, as the Itanium ABI lays it out. */
struct result {
    const struct {
        size_t (*size)(const struct result *result);
        const void *(*code)(const struct result *result);
        void *name, *type;
        const char *(*log)(const struct result *result);
    } * methods;
};

typedef int compile_function(const char *source, const char **headers, unsigned header_count,
                             const char **header_names, const char *precompiled, size_t precompiled_size,
                             const char *options, const char *runtime_options, const char *version,
                             struct result **result);

struct request {
    const char *fields[LIFT_FIELD_COUNT];
    LIST(const char *) names;
    LIST(const char *) headers;
};

static bool parse(struct request *request, const struct text *input)
{
    size_t count = 0;
    for (size_t at = 0; at < input->length; at += strlen(input->data + at) + 1, count++) {
        const char *field = input->data + at;
        if (count < LIFT_FIELD_COUNT)
            request->fields[count] = field;
        else if (request->names.count == request->headers.count ? !list_push(request->names, field)
                                                                : !list_push(request->headers, field))
            return false;
    }
    return count >= LIFT_FIELD_COUNT && request->names.count == request->headers.count;
}

/* Returns why there is no module, or NULL. */
static const char *lift(const struct request *request)
{
    const char *const *fields = request->fields;
    void *library = dlopen(fields[LIFT_LIBRARY], RTLD_LAZY);
    compile_function *compile = library ? (compile_function *)dlsym(library, "Compile") : NULL;
    if (!compile)
        return dlerror();

    struct result *result = NULL;
    int status = compile(fields[LIFT_SOURCE], request->headers.items, (unsigned)request->headers.count,
                         request->names.items, NULL, 0, fields[LIFT_OPTIONS], fields[LIFT_RUNTIME_OPTIONS],
                         fields[LIFT_VERSION], &result);
    if (!result)
        return "it does not take these options";
    if (status != 0)
        return result->methods->log(result);
    size_t size = result->methods->size(result);
    int error = write_descriptor(STDOUT_FILENO, &size, sizeof(size));
    error = error ? error : write_descriptor(STDOUT_FILENO, result->methods->code(result), size);
    const char *log = result->methods->log(result);
    error = error || !log ? error : write_descriptor(STDOUT_FILENO, log, strlen(log));
    return error ? strerror(error) : NULL;
}

int main(void)
{
    /* A crash here is an answer, and no reason for a core file. */
    prctl(PR_SET_DUMPABLE, 0);
    static struct text input;
    static struct request request;
    bool is_read = read_descriptor(STDIN_FILENO, LIFT_SIZE_LIMIT, &input) == 0 && parse(&request, &input);
    const char *problem =
        is_read ? lift(&request) : LIFTER_NAME " is run by spvmend's OpenCL layer, and got no request";
    if (problem)
        fprintf(stderr, "%s\n", problem);
    /* The library takes longer to shut down than to compile. */
    _exit(problem ? 1 : 0);
}
