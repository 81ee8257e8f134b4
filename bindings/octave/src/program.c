/* Programs and kernels. */
#include "binding.h"

static const char *const program_options[] = {
    "options", "language", "kernel_name", "name_expressions", "constants", "link", NULL};

static void create(const call *with, yoke_source *sources, size_t count) {
    yoke_context *context = handle_of(with->in[0], CONTEXT);
    options given = options_of(with, 1 + count, program_options);
    for (size_t i = 0; i < count; i++) {
        sources[i].struct_size = sizeof *sources;
        sources[i].language = text_of(option(given, "language"), "language");
        sources[i].kernel_name = text_of(option(given, "kernel_name"), "kernel_name");
    }
    size_t unused = 0;
    const mxArray *link = option(given, "link");
    yoke_program_params params = {
        .struct_size = sizeof params,
        .sources = sources,
        .source_count = count,
        .options = text_of(option(given, "options"), "options"),
        .name_expressions =
            texts_of(option(given, "name_expressions"), "each name expression", &unused),
        .constants = texts_of(option(given, "constants"), "each constant", &unused),
        .flags = link && whole_of(link, "link") ? YOKE_PROGRAM_LINK : 0,
    };
    yoke_program *program = NULL;
    check(yoke_program_create(context, &params, &program));
    with->out[0] = handle_add(PROGRAM, program, with->in[0]);
}

static void run_load(const call *with) {
    yoke_source *sources = mxCalloc(with->count, sizeof *sources);
    size_t count = 0;
    for (; 1 + count < with->count; count++) {
        const char *path = path_of(with->in[1 + count]);
        if (count > 0 && is_among(path, program_options))
            break;
        sources[count].path = path;
    }
    if (count == 0)
        refuse("load needs the name of a file");
    create(with, sources, count);
}

static void run_from_source(const call *with) {
    const mxArray *code = with->in[1];
    yoke_source source = {.size = mxGetNumberOfElements(code)};
    if (mxIsUint8(code) && source.size > 0)
        source.data = mxGetData(code);
    else
        source.data = text_of(code, "a program's source");
    create(with, &source, 1);
}

static void run_kernels(const call *with) {
    yoke_program *program = handle_of(with->in[0], PROGRAM);
    const char *name = NULL;
    size_t count = 0;
    yoke_status status;
    while ((status = yoke_program_kernel_name(program, count, &name)) == YOKE_OK)
        count++;
    check(status == YOKE_ERROR_NOT_FOUND ? YOKE_OK : status);
    with->out[0] = mxCreateCellMatrix(1, (mwSize)count);
    for (size_t i = 0; i < count; i++) {
        check(yoke_program_kernel_name(program, i, &name));
        mxSetCell(with->out[0], (mwIndex)i, mxCreateString(name));
    }
}

static void run_log(const call *with) {
    const char *log = NULL;
    check(yoke_program_log(handle_of(with->in[0], PROGRAM), NULL, &log));
    with->out[0] = mxCreateString(log);
}

static void run_device(const call *with) {
    yoke_device *device = NULL;
    check(yoke_program_device(handle_of(with->in[0], PROGRAM), &device));
    with->out[0] = describe_device(device);
}

static void run_kernel(const call *with) {
    static const char *const known[] = {"order", NULL};
    yoke_program *program = handle_of(with->in[0], PROGRAM);
    const char *name = text_of(with->in[1], "a kernel's name");
    size_t count = 0;
    const char **order =
        texts_of(option(options_of(with, 2, known), "order"), "each name in the order", &count);
    yoke_kernel *kernel = NULL;
    check(order ? yoke_program_kernel_ordered(program, name, order, count, &kernel)
                : yoke_program_kernel(program, name, &kernel));
    with->out[0] = handle_add(KERNEL, kernel, with->in[0]);
}

static void run_signature(const call *with) {
    with->out[0] = mxCreateString(yoke_kernel_signature(handle_of(with->in[0], KERNEL)));
}

static const yoke_layout *layout_of(const call *with) {
    const yoke_layout *layout = NULL;
    check(yoke_program_layout(handle_of(with->in[0], PROGRAM), NULL,
                              text_of(with->in[1], "a struct's name"), &layout));
    return layout;
}

static void run_pack(const call *with) {
    with->out[0] = structs_pack(layout_of(with), with->in[2], "pack's data");
}

/* Without bytes, it gives one struct of zeros. */
static void run_unpack(const call *with) {
    const yoke_layout *layout = layout_of(with);
    const mxArray *bytes = with->count > 2 ? with->in[2] : NULL;
    size_t size = bytes ? mxGetNumberOfElements(bytes) : layout->size;
    if (!layout->size || size % layout->size != 0 || (bytes && !mxIsUint8(bytes)))
        refuse("unpack takes uint8 bytes, %zu for each %s, got %zu of class %s",
               (size_t)layout->size, layout->type_name, size, bytes ? class_of(bytes) : "uint8");
    const mwSize dims[] = {1, (mwSize)(size / layout->size)};
    with->out[0] =
        structs_unpack(layout, bytes ? mxGetData(bytes) : mxCalloc(size, 1), COUNT_OF(dims), dims);
}

const command program_commands[] = {
    {"program_pack", 3, run_pack},          {"program_unpack", 2, run_unpack},
    {"program_load", 1, run_load},          {"program_from_source", 2, run_from_source},
    {"program_kernels", 1, run_kernels},    {"program_log", 1, run_log},
    {"program_device", 1, run_device},      {"program_kernel", 2, run_kernel},
    {"kernel_signature", 1, run_signature}, {0}};
