#include "cli/verify/reproducer.h"

#include "cli/common/cli.h"
#include "cli/probe_file/numbers.h"
#include "cli/verify/analysis/layout.h"

#include <inttypes.h>
#include <math.h>

enum {
    INLINE_LIMIT = 2048,
    BYTES_IN_LINE = 24,
};

static const char HEAD[] =
    "/* cc reproduce.c -lOpenCL && ./a.out [PLATFORM [DEVICE]]\n"
    " * It exits with 0 if the results are right, 1 if they are wrong, and 2 if a call fails. */\n"
    "#define CL_TARGET_OPENCL_VERSION 300\n"
    "#define CL_USE_DEPRECATED_OPENCL_1_2_APIS\n"
    "#include <CL/cl.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include "
    "<string.h>\n\n"
    "#define NEED(condition) if (!(condition)) exit(2 + 0 * fprintf(stderr, \"failed: %s\\n\", #condition))\n"
    "static cl_device_id device;\nstatic cl_context context;\nstatic cl_command_queue queue;\n"
    "static size_t size;\nstatic int wrong;\n\n"
    "static char *load(const char *name)\n{\n"
    "    FILE *file = fopen(name, \"rb\");\n"
    "    NEED(file && fseek(file, 0, SEEK_END) == 0);\n"
    "    char *bytes = calloc((size = ftell(file)) + 1, 1);\n"
    "    rewind(file);\n"
    "    NEED(fread(bytes, 1, size, file) == size);\n"
    "    return bytes;\n}\n\n"
    "#define CHECK(type, pattern, buffer, offset, right, slack) { \\\n"
    "    type got, wanted = right; \\\n"
    "    fetch(buffer, offset, sizeof got, &got); \\\n"
    "    int is_right = wanted != wanted ? got != got : got == wanted || (got > wanted ? got - wanted : "
    "wanted - got) < slack; \\\n"
    "    printf(\"buffer %d, byte %d: \" pattern \", should be \" pattern \"\\n\", buffer, offset, got, "
    "wanted); \\\n"
    "    wrong |= !is_right; }\n\n";

static const char OPEN_DEVICE[] =
    "int main(int argc, char **argv)\n{\n"
    "    cl_platform_id platforms[16];\n    cl_device_id devices[64];\n    cl_uint count;\n"
    "    unsigned platform = argc > 1 ? atoi(argv[1]) : 0, index = argc > 2 ? atoi(argv[2]) : 0;\n"
    "    NEED(!clGetPlatformIDs(16, platforms, &count) && platform < count);\n"
    "    NEED(!clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, 64, devices, &count) && index < "
    "count);\n"
    "    device = devices[index];\n"
    "    NEED(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));\n"
    "    NEED(queue = clCreateCommandQueue(context, device, 0, NULL));\n\n";

static const char *literal(struct span bytes, bool is_text)
{
    AUTO_TEXT struct text text = {0};
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char c = (unsigned char)bytes.start[i];
        bool is_plain = is_text && c >= ' ' && c <= '~' && !strchr("\"\\?", c);
        text_add(&text, !is_text && i && i % BYTES_IN_LINE == 0 ? "\"\n        \"" : "");
        text_printf(&text, is_plain ? "%c" : is_text ? "\\%03o" : "\\x%02x", c);
    }
    return format("\"%s\"", keep(&text).start);
}

static const char *quoted(const char *string)
{
    return literal(span_of(string ? string : ""), true);
}

const char *reproducer_unit_file(const struct build *build, size_t index)
{
    return format("kernel%s.%s", index ? format("%zu", index) : "",
                  is_spirv(build->units[index].code) ? "spv" : "cl");
}

static void put(const struct reproducer *r, const struct folder *folder, const char *name,
                struct span content)
{
    folder_put(folder, format("%s/%s", r->folder, name), content);
}

static void add_build(struct reproducer *r, const struct folder *folder)
{
    const struct build *build = r->launch.build;
    struct text *c = &r->program;
    text_printf(c, "    cl_program units[%zu];\n    const char *code;\n", build->unit_count);
    for (size_t i = 0; i < build->unit_count; i++) {
        put(r, folder, reproducer_unit_file(build, i), build->units[i].code);
        text_printf(
            c, "    code = load(\"%s\");\n    NEED(units[%zu] = %s);\n", reproducer_unit_file(build, i), i,
            is_spirv(build->units[i].code) ? "clCreateProgramWithIL(context, code, size, NULL)"
                                           : "clCreateProgramWithSource(context, 1, &code, NULL, NULL)");
        for (size_t j = 0; j < build->constant_count; j++)
            text_printf(c, "    clSetProgramSpecializationConstant(units[%zu], %u, %zu, %s);\n", i,
                        build->constants[j].id, build->constants[j].value.length,
                        literal(build->constants[j].value, false));
        if (build->is_linked)
            text_printf(
                c, "    NEED(!clCompileProgram(units[%zu], 1, &device, %s, 0, NULL, NULL, NULL, NULL));\n", i,
                quoted(build->units[i].options));
    }
    if (build->is_linked)
        text_printf(
            c, "    NEED(units[0] = clLinkProgram(context, 1, &device, %s, %zu, units, NULL, NULL, NULL));\n",
            quoted(build->options), build->unit_count);
    else
        text_printf(c, "    NEED(!clBuildProgram(units[0], 1, &device, %s, NULL, NULL));\n",
                    quoted(build->options));
    text_printf(c, "    cl_kernel kernel = clCreateKernel(units[0], %s, NULL);\n    NEED(kernel);\n\n",
                quoted(r->launch.kernel));
}

static bool has_shared_memory(const struct launch *launch)
{
    for (size_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].address)
            return true;
    return false;
}

static void add_memory_functions(struct text *c, const struct launch *launch)
{
    text_printf(c, "static cl_mem buffers[%zu];\n", launch->buffer_count + 1);
    if (has_shared_memory(launch)) {
        text_printf(c, "static char *shared[%zu];\nstatic const uint64_t once_at[][2] = {",
                    launch->buffer_count);
        for (size_t i = 0; i < launch->buffer_count; i++)
            text_printf(c, "{0x%" PRIx64 ", %zu}, ", launch->buffers[i].address,
                        launch->buffers[i].bytes.length);
        text_add(c, "};\n\n/* A copy, whose pointers lead to where the shared memory is now. */\n"
                    "static void *moved(const char *bytes, size_t length)\n{\n"
                    "    uint64_t *words = memcpy(malloc(length), bytes, length);\n"
                    "    for (size_t i = 0; i < length / 8; i++)\n"
                    "        for (size_t j = 0; j < sizeof shared / sizeof *shared; j++)\n"
                    "            if (shared[j] && words[i] - once_at[j][0] < once_at[j][1]) {\n"
                    "                words[i] += (uintptr_t)shared[j] - once_at[j][0];\n                "
                    "break;\n            }\n"
                    "    return words;\n}\n");
    }
    text_printf(
        c,
        "\nstatic void fetch(int buffer, size_t offset, size_t length, void *to)\n{\n    NEED(%s"
        "!clEnqueueReadBuffer(queue, buffers[buffer], CL_TRUE, offset, length, to, 0, NULL, NULL));\n}\n\n",
        has_shared_memory(launch) ? "shared[buffer] ? !clEnqueueSVMMemcpy(queue, CL_TRUE, to, shared[buffer] "
                                    "+ offset, length, 0, NULL, NULL) :\n         "
                                  : "");
}

static const char *with_pointers(const struct launch *launch, const char *bytes, size_t length)
{
    return has_shared_memory(launch) ? format("moved(%s, %zu)", bytes, length) : bytes;
}

static void add_buffers(struct reproducer *r, const struct folder *folder)
{
    const struct launch *launch = &r->launch;
    struct text *c = &r->program;
    for (size_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].address)
            text_printf(
                c,
                "    NEED(shared[%1$zu] = clSVMAlloc(context, CL_MEM_READ_WRITE, once_at[%1$zu][1], 128));\n"
                "    clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, %2$zu * sizeof *shared, "
                "shared);\n",
                i, i + 1);
    for (size_t i = 0; i < launch->buffer_count; i++) {
        struct span bytes = launch->buffers[i].bytes;
        const char *file = format("buffer%zu.bin", i);
        if (bytes.length > INLINE_LIMIT) {
            put(r, folder, file, bytes);
            strings_add(&r->data_files, file, NULL);
        }
        const char *content = with_pointers(
            launch, bytes.length > INLINE_LIMIT ? format("load(\"%s\")", file) : literal(bytes, false),
            bytes.length);
        if (launch->buffers[i].address)
            text_printf(
                c, "    NEED(!clEnqueueSVMMemcpy(queue, CL_TRUE, shared[%zu], %s, %zu, 0, NULL, NULL));\n", i,
                content, bytes.length);
        else
            text_printf(
                c,
                "    buffers[%zu] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, %zu,\n        %s, NULL);\n",
                i, bytes.length, content);
    }
}

static void add_argument(struct text *c, const struct launch *launch, size_t index)
{
    const struct argument *a = &launch->arguments[index];
    const struct buffer *buffer = a->kind == ARGUMENT_BUFFER ? &launch->buffers[a->buffer] : NULL;
    const char *rest = "sizeof(cl_mem), NULL";
    if (a->kind == ARGUMENT_VALUE)
        rest = format("%zu, %s", a->value.length,
                      with_pointers(launch, literal(a->value, false), a->value.length));
    else if (a->kind == ARGUMENT_LOCAL)
        rest = format("%" PRIu64 ", NULL", a->size);
    else if (buffer && buffer->address)
        rest = format("shared[%u] + %" PRIu64, a->buffer, a->offset);
    else if (buffer && a->size == buffer->bytes.length)
        rest = format("sizeof(cl_mem), &buffers[%u]", a->buffer);
    else if (buffer)
        rest = format(
            "sizeof(cl_mem), &(cl_mem){clCreateSubBuffer(buffers[%u], 0, CL_BUFFER_CREATE_TYPE_REGION,\n"
            "        &(cl_buffer_region){%" PRIu64 ", %" PRIu64 "}, NULL)}",
            a->buffer, a->offset, a->size);
    text_printf(c, "    NEED(!clSetKernelArg%s(kernel, %zu, %s));\n",
                buffer && buffer->address ? "SVMPointer" : "", index, rest);
}

static const char *sizes(const uint64_t *values, uint32_t count)
{
    AUTO_TEXT struct text list = {0};
    for (uint32_t i = 0; i < count; i++)
        text_join(&list, ", ", format("%" PRIu64, values[i]));
    return format("(size_t[]){%s}", text_string(&list));
}

/* A float is right if it is nearer to the reference's value than to the wrong one. */
static void add_check(struct text *c, const struct example *example, const struct blame *blame)
{
    const char *right = blame->right.buffers[example->buffer].start + example->offset;
    if (example->kind != LAYOUT_FLOAT || example->size < sizeof(float)) {
        bool is_signed = example->kind == LAYOUT_SIGNED;
        text_printf(c, "    CHECK(%sint%zu_t, \"%%%s%c\", %zu, %zu, 0x%" PRIx64 ", 0)\n",
                    is_signed ? "" : "u", 8 * example->size, example->size == 8 ? "l" : "",
                    is_signed ? 'd' : 'u', example->buffer, example->offset,
                    spv_low_bits((uint64_t)integer_at(right, example->size), 8 * (unsigned)example->size));
        return;
    }
    double wanted = float_at(right, example->size);
    double gap =
        fabs(float_at(blame->wrong.buffers[example->buffer].start + example->offset, example->size) - wanted);
    text_printf(c, "    CHECK(%s, \"%%.%dg\", %zu, %zu, %s, %g)\n", example->size == 4 ? "float" : "double",
                float_digits(example->size), example->buffer, example->offset,
                isnan(wanted)   ? "0.0 / 0.0"
                : isinf(wanted) ? (wanted < 0 ? "-1.0 / 0.0" : "1.0 / 0.0")
                                : format("%.17g", wanted),
                !isfinite(wanted) ? 0
                : isfinite(gap)   ? gap / 2
                                  : fabs(wanted) / 2 + 1);
}

static void add_launch(struct reproducer *r, const struct folder *folder, const struct blame *blame,
                       struct arena *arena)
{
    const struct launch *launch = &r->launch;
    struct text *c = &r->program;
    add_buffers(r, folder);
    for (size_t i = 0; i < launch->argument_count; i++)
        add_argument(c, launch, i);
    bool has_offset = launch->offset[0] || launch->offset[1] || launch->offset[2];
    text_printf(c,
                "    NEED(!clEnqueueNDRangeKernel(queue, kernel, %u, %s, %s, %s, 0, NULL, NULL));\n    "
                "NEED(!clFinish(queue));\n\n",
                launch->dimensions, has_offset ? sizes(launch->offset, launch->dimensions) : "NULL",
                sizes(launch->global, launch->dimensions),
                launch->local[0] ? sizes(launch->local, launch->dimensions) : "NULL");

    struct traits traits = traits_of(arena, &blame->saved.launch, blame->types);
    struct comparison comparison =
        compare_results(&blame->saved.launch, &traits, &blame->wrong, &blame->right);
    for (size_t i = 0; i < comparison.example_count; i++)
        add_check(c, &comparison.examples[i], blame);
}

struct reproducer write_reproducer(const struct folder *folder, const struct blame *blame,
                                   struct arena *arena)
{
    struct reproducer r = {
        format(FOLDER_REPRODUCERS "/%s", blame_stem(blame)),
        .launch = vary_launch(arena, &blame->saved.launch, NULL, &blame->symptom.variant, FOR_ITS_DRIVER)};
    const struct launch *launch = &r.launch;
    struct text *c = &r.program;
    text_add(c, HEAD);
    add_memory_functions(c, launch);
    text_add(c, OPEN_DEVICE);
    add_build(&r, folder);
    if (!is_only_a_build(launch))
        add_launch(&r, folder, blame, arena);
    text_add(c, "    puts(wrong ? \"WRONG\" : \"right\");\n    return wrong;\n}\n");
    put(&r, folder, "reproduce.c", keep(c));
    return r;
}

void reproducer_free(struct reproducer *reproducer)
{
    text_free(&reproducer->program);
    list_free(reproducer->data_files);
}
