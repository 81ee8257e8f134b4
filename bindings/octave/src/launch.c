/* prog.name (...) and kernel (...). Each statement that Octave runs costs microseconds, so
 * interpreter.cpp calls this file directly, and all of a launch happens here. */
#include "binding.h"

enum { ACCESS_MARKS = YOKE_MARK_INOUT };

/* A parameter that has the name of a setting from COOPERATIVE on hides that setting. */
typedef enum setting {
    SIZE,
    GROUP,
    OFFSET,
    ON_QUEUE,
    GRID,
    BLOCK,
    SHARED,
    COOPERATIVE,
    CLUSTER,
    DEFINES, /* from here on, only for a tuning */
    GROUPS,
    SECONDS,
    TOLERANCE,
    SETTINGS
} setting;
static const char *const setting_names[SETTINGS] = {
    "size",        "group",   "offset",  "queue",  "grid",    "block",    "shared",
    "cooperative", "cluster", "defines", "groups", "seconds", "tolerance"};

/* What the call returns for a parameter. All is NULL if the kernel does not write it. */
typedef struct result {
    mxArray *value;            /* a matrix or a buffer; or the bytes of a struct array, */
    const mxArray *structs;    /* which has the size of this one */
    const yoke_layout *layout; /* and this layout */
    yoke_array *array;         /* for a gpuArray, in place of `value` */
} result;

typedef struct launch {
    yoke_kernel *kernel;
    size_t param_count;
    const mxArray *settings[SETTINGS];
    size_t arg_count;
    bool has_matrix, is_tuning;
    yoke_arg args[YOKE_MAX_PARAMS];
    result results[YOKE_MAX_PARAMS]; /* per parameter */
} launch;

/* One argument, without its markers. */
typedef struct argument {
    const mxArray *value;
    uint32_t marks;
    bool is_local, is_null, is_sampler;
    size_t index;     /* of its parameter; param_count or more if it has none, which yoke reports */
    yoke_param param; /* zeros then */
    char what[160];   /* "saxpy: parameter 'y'" */
} argument;

static void strip_markers(argument *given) {
    while (mxIsStruct(given->value) && mxGetNumberOfElements(given->value) == 1) {
        const mxArray *marker = mxGetField(given->value, 0, "yoke_marker");
        const mxArray *inner = mxGetField(given->value, 0, "value");
        if (!marker || !inner)
            return;
        const char *name = text_of(marker, "a marker");
        uint32_t marks = strcmp(name, "readonly") == 0 ? YOKE_MARK_READONLY
                         : strcmp(name, "out") == 0    ? YOKE_MARK_OUT
                         : strcmp(name, "inout") == 0  ? YOKE_MARK_INOUT
                         : strcmp(name, "raw") == 0    ? YOKE_MARK_RAW
                                                       : 0;
        if ((marks & ACCESS_MARKS) && (given->marks & ACCESS_MARKS))
            refuse("%s can have only one of yoke.readonly, yoke.out and yoke.inout", given->what);
        const mxArray *flags = mxGetField(given->value, 0, "flags");
        given->marks |= flags ? YOKE_MARK_SAMPLER(whole_of(flags, "a sampler")) : marks;
        given->is_sampler |= strcmp(name, "sampler") == 0;
        given->is_local |= strcmp(name, "local") == 0;
        given->is_null |= strcmp(name, "null") == 0;
        given->value = inner;
    }
}

static bool takes_image(const argument *given) {
    return given->param.flags & (YOKE_PARAM_2D | YOKE_PARAM_3D);
}

static bool needs_shape(const argument *given) {
    return given->param.layout || takes_image(given);
}

static bool is_written(const argument *given) {
    uint32_t access = given->marks & ACCESS_MARKS;
    return (access ? access : given->param.access) != YOKE_READ;
}

static void set_result(launch *self, const argument *given, result made) {
    if (is_written(given) && given->index < self->param_count)
        self->results[given->index] = made;
}

/* The two mistakes that Octave invites: matrices are double unless one says otherwise, and a
 * complex one whose imaginary parts are all zero turns real, at half its length in bytes. */
static void check_class(const argument *given, yoke_type type) {
    const yoke_param *param = &given->param;
    if (given->marks & YOKE_MARK_RAW || takes_image(given) || !class_name(param->type))
        return;
    if ((type == YOKE_F64 || type == YOKE_C128) && param->type != YOKE_F64)
        refuse("%s is %s, got a double matrix: use %s ()", given->what, param->type_name,
               class_name(param->type));
    if (param->width == 2 && param->type == type && (type == YOKE_F32 || type == YOKE_F64))
        refuse("%s is %s, got a real matrix: use complex (), or yoke.raw () if it holds the pairs",
               given->what, param->type_name);
}

/* The kernel gets a copy of any matrix that it could write: Octave shares data between aliases. */
static yoke_arg matrix_arg(launch *self, const argument *given) {
    const mxArray *matrix = given->value;
    yoke_type type = type_of(matrix, given->what);
    check_class(given, type);
    size_t count = mxGetNumberOfElements(matrix);
    const void *data = data_of(matrix);
    size_t rank = mxGetNumberOfDimensions(matrix);
    const mwSize *dims = mxGetDimensions(matrix);
    yoke_arg arg = YOKE_ARRAY(data, count, type);
    arg.layout = needs_shape(given) ? matrix_layout(type, rank, dims) : NULL;
    self->has_matrix = true;
    if (!is_written(given) && given->param.access == YOKE_READ)
        return yoke_arg_marked(arg, YOKE_MARK_CONSTANT);
    mxArray *copy = matrix_new(type, rank, dims);
    if (count)
        memcpy(mxGetData(copy), data, count * yoke_type_size(type));
    set_result(self, given, (result){.value = copy});
    arg.value.data = mxGetData(copy);
    return arg;
}

static yoke_arg structs_arg(launch *self, const argument *given) {
    const yoke_layout *layout = given->param.layout;
    if (!layout || !layout->field_count)
        refuse("%s is %s, got a struct", given->what, given->param.type_name);
    mxArray *bytes = structs_pack(layout, given->value, given->what);
    self->has_matrix = true;
    set_result(self, given, (result){.value = bytes, .structs = given->value, .layout = layout});
    size_t size = mxGetNumberOfElements(bytes);
    return yoke_arg_marked(YOKE_ARRAY((const void *)mxGetData(bytes), size, YOKE_U8),
                           YOKE_MARK_RAW);
}

/* A gpuArray is a value, like a matrix: the kernel writes a copy of it. */
static yoke_arg gpu_array_arg(launch *self, const argument *given) {
    yoke_array *array = array_find(given->value, NULL);
    if (given->param.kind == YOKE_PARAM_VALUE && !takes_image(given))
        return YOKE_ARG(array);
    check_class(given, yoke_array_type(array));
    if (is_written(given)) {
        yoke_array **copy = temporary();
        check(yoke_array_copy(array, NULL, copy));
        set_result(self, given, (result){.array = array = *copy});
    }
    return YOKE_ARG(array);
}

static const yoke_layout *buffer_layout(const mxArray *value, yoke_type type) {
    const mxArray *size = mxGetField(call_octave("struct", 1, &value), 0, "dims");
    size_t rank = mxGetNumberOfElements(size);
    mwSize *dims = mxCalloc(rank, sizeof *dims);
    for (size_t i = 0; i < rank; i++)
        dims[i] = (mwSize)whole_at(size, i, "a dimension");
    return matrix_layout(type, rank, dims);
}

static yoke_arg buffer_arg(launch *self, const argument *given) {
    yoke_buffer *buffer = handle_of(given->value, BUFFER);
    if (given->param.kind == YOKE_PARAM_BUFFER)
        check_class(given, yoke_buffer_type(buffer));
    set_result(self, given, (result){.value = (mxArray *)given->value});
    yoke_arg arg = yoke_arg_buffer(buffer);
    arg.layout = needs_shape(given) ? buffer_layout(given->value, yoke_buffer_type(buffer)) : NULL;
    return arg;
}

static yoke_arg convert(launch *self, const argument *given) {
    const mxArray *value = given->value;
    yoke_param_kind wanted = given->param.kind;
    if (given->is_local)
        return yoke_arg_marked(YOKE_LOCAL(whole_of(value, "yoke.local's size")), given->marks);
    if (given->is_sampler)
        return yoke_arg_marked(YOKE_SAMPLER(0), given->marks);
    if (given->is_null) {
        set_result(self, given, (result){.value = (mxArray *)value});
        return yoke_arg_marked(YOKE_NULL, given->marks);
    }
    if (wanted == YOKE_PARAM_LOCAL)
        refuse("%s is %s: give it yoke.local (bytes)", given->what, given->param.type_name);
    if (is_handle(value, BUFFER))
        return yoke_arg_marked(buffer_arg(self, given), given->marks);
    if (is_handle(value, ARRAY))
        return yoke_arg_marked(gpu_array_arg(self, given), given->marks);
    if (mxIsStruct(value))
        return yoke_arg_marked(wanted == YOKE_PARAM_BUFFER ? structs_arg(self, given)
                                                           : struct_arg(value, given->what),
                               given->marks);
    if (wanted == YOKE_PARAM_BUFFER || takes_image(given) ||
        (wanted == YOKE_PARAM_WORD && (given->marks || mxGetNumberOfElements(value) != 1)))
        return yoke_arg_marked(matrix_arg(self, given), given->marks);
    if (given->marks == YOKE_MARK_RAW || (YOKE_IS_STRUCT(given->param.type) && mxIsUint8(value))) {
        size_t bytes = yoke_type_size(type_of(value, given->what)) * mxGetNumberOfElements(value);
        return yoke_arg_data(YOKE_ARG_BYTES, data_of(value), bytes, YOKE_U8);
    }
    return yoke_arg_marked(value_arg(value, given->what), given->marks);
}

static yoke_param param_at(const launch *self, size_t index) {
    yoke_param param = {.struct_size = sizeof param, .name = "one too many"};
    if (index < self->param_count)
        check(yoke_kernel_param(self->kernel, index, &param));
    return param;
}

/* param_count if there is none. */
static size_t param_named(const launch *self, const char *name) {
    size_t index = 0;
    while (index < self->param_count && strcmp(param_at(self, index).name, name) != 0)
        index++;
    return index;
}

/* snprintf would take a twentieth of a launch's time. */
static void describe(argument *given, const char *kernel_name) {
    enum { NAME_BYTES = 70 };
    char *end = mempcpy(given->what, kernel_name, strnlen(kernel_name, NAME_BYTES));
    end = stpcpy(end, ": parameter '");
    end = mempcpy(end, given->param.name, strnlen(given->param.name, NAME_BYTES));
    stpcpy(end, "'");
}

static void add_arg(launch *self, const char *name, const mxArray *value) {
    const char *kernel_name = yoke_kernel_name(self->kernel);
    if (self->arg_count == YOKE_MAX_PARAMS)
        refuse("%s takes %zu arguments, got more than %d", kernel_name, self->param_count,
               YOKE_MAX_PARAMS);
    size_t index = name ? param_named(self, name) : self->arg_count;
    if (name && index == self->param_count)
        refuse("'%s' is neither a parameter of %s nor an option: size, group, offset, queue, grid, "
               "block, shared, cooperative or cluster",
               name, yoke_kernel_signature(self->kernel));
    argument given = {.value = value, .index = index, .param = param_at(self, index)};
    describe(&given, kernel_name);
    strip_markers(&given);
    self->args[self->arg_count++] = yoke_arg_named(name, convert(self, &given));
}

/* Arguments by position come first; the first string starts the name-value pairs. */
static void read_arguments(launch *self, const mxArray **list, size_t count) {
    size_t at = 0;
    for (; at < count && !mxIsChar(list[at]); at++)
        add_arg(self, NULL, list[at]);
    for (; at < count; at += 2) {
        const char *name = text_of(list[at], "after the first name, each name");
        if (at + 1 == count)
            refuse("%s: '%s' has no value", yoke_kernel_name(self->kernel), name);
        setting which = SIZE;
        while (which < SETTINGS && strcmp(setting_names[which], name) != 0)
            which++;
        if (which >= (self->is_tuning ? SETTINGS : DEFINES) ||
            (which >= COOPERATIVE && param_named(self, name) < self->param_count))
            add_arg(self, name, list[at + 1]);
        else if (self->settings[which])
            refuse("%s: '%s' is given twice", yoke_kernel_name(self->kernel), name);
        else
            self->settings[which] = list[at + 1];
    }
}

/* Gives the number of dimensions, or 0 if the setting was not given. */
static uint32_t read_triple(const launch *self, setting which, uint64_t *to) {
    const mxArray *value = self->settings[which];
    if (!value)
        return 0;
    size_t count = mxGetNumberOfElements(value);
    if (count < 1 || count > 3)
        refuse("%s: '%s' takes 1 to 3 numbers, got %zu", yoke_kernel_name(self->kernel),
               setting_names[which], count);
    for (size_t i = 0; i < count; i++)
        to[i] = whole_at(value, i, setting_names[which]);
    return (uint32_t)count;
}

static yoke_geometry read_geometry(const launch *self) {
    const char *name = yoke_kernel_name(self->kernel);
    const mxArray *const *given = self->settings;
    if (!given[SIZE] == !given[GRID])
        refuse("%s needs either \"size\", the number of work-items, or \"grid\" and \"block\"",
               name);
    if (given[GROUP] && given[BLOCK])
        refuse("%s: \"block\" is another name for \"group\": give one of them", name);
    yoke_geometry geometry = yoke_size(1, 1, 1, 1);
    if (given[GROUP] || given[BLOCK])
        geometry = yoke_with_group(geometry, 1, 1, 1);
    geometry.dims = read_triple(self, given[SIZE] ? SIZE : GRID, geometry.size);
    uint32_t group_dims = read_triple(self, given[BLOCK] ? BLOCK : GROUP, geometry.group);
    if (given[GRID]) {
        geometry.flags = YOKE_GEOMETRY_GRID;
        geometry.dims = group_dims = group_dims > geometry.dims ? group_dims : geometry.dims;
    }
    uint32_t offset_dims = read_triple(self, OFFSET, geometry.offset);
    if (group_dims && group_dims != geometry.dims)
        refuse("%s: the size has %u dimensions, but the group %u", name, geometry.dims, group_dims);
    if (offset_dims && offset_dims != geometry.dims)
        refuse("%s: the size has %u dimensions, but the offset %u", name, geometry.dims,
               offset_dims);
    if (given[SHARED])
        geometry.shared_bytes = whole_of(given[SHARED], "shared");
    if (given[COOPERATIVE] && whole_of(given[COOPERATIVE], "cooperative"))
        geometry.flags |= YOKE_GEOMETRY_COOPERATIVE;
    for (uint32_t d = read_triple(self, CLUSTER, geometry.cluster); d > 0 && d < 3; d++)
        geometry.cluster[d] = 1;
    return geometry;
}

static mxArray *value_of(const result *made) {
    if (made->array)
        return gpu_array_new(made->array, false);
    if (made->structs)
        return structs_unpack(made->layout, mxGetData(made->value),
                              mxGetNumberOfDimensions(made->structs),
                              mxGetDimensions(made->structs));
    matrix_settle(made->value);
    return made->value;
}

static yoke_geometry read_launch(launch *self, yoke_kernel *kernel, const mxArray **list,
                                 size_t count, bool is_tuning) {
    memset(self, 0, offsetof(launch, args));
    self->kernel = kernel;
    self->is_tuning = is_tuning;
    self->param_count = yoke_kernel_param_count(kernel);
    memset(self->results, 0, self->param_count * sizeof *self->results);
    read_arguments(self, list, count);
    return read_geometry(self);
}

/* (kernel, arguments...) */
static void run_tune(const call *with) {
    launch self;
    yoke_kernel *kernel = handle_of(with->in[0], KERNEL);
    yoke_geometry geometry = read_launch(&self, kernel, with->in + 1, with->count - 1, true);
    const mxArray *const *given = self.settings;
    tune_options own = {given[ON_QUEUE], given[DEFINES], given[GROUPS], given[SECONDS],
                        given[TOLERANCE]};
    with->out[0] = tune_kernel(with->in[0], own, &geometry, self.args, self.arg_count);
}

/* The kernel's arguments are the call's from `first` on. */
static void launch_kernel(const call *with, yoke_kernel *kernel, size_t first) {
    launch self;
    yoke_geometry geometry =
        read_launch(&self, kernel, with->in + first, with->count - first, false);

    size_t written = 0;
    for (size_t i = 0; i < self.param_count; i++)
        if (self.results[i].value || self.results[i].array)
            self.results[written++] = self.results[i];
    if (with->wanted > written && self.arg_count == self.param_count)
        refuse("%s returns the %zu parameters that it writes, but the call asks for %zu",
               yoke_kernel_signature(kernel), written, with->wanted);
    /* Octave frees the matrices when this call ends, so the kernel must have ended by then. */
    if (self.has_matrix)
        defer_interrupts();
    check(yoke_launch(kernel, queue_of(self.settings[ON_QUEUE]), &geometry, self.args,
                      self.arg_count));

    /* `ans` gets a matrix, but would only keep a buffer's memory from being freed. */
    bool is_quiet = !written || (self.results[0].value && is_handle(self.results[0].value, BUFFER));
    for (size_t i = 0; i < (with->wanted ? with->wanted : !is_quiet); i++)
        with->out[i] = value_of(&self.results[i]);
}

/* (program, a kernel's name, arguments...) */
static void run_program_launch(const call *with) {
    yoke_program *program = handle_of(with->in[0], PROGRAM);
    yoke_kernel *kernel = NULL;
    check(yoke_program_kernel(program, text_of(with->in[1], "a kernel's name"), &kernel));
    launch_kernel(with, kernel, 2);
}

/* (kernel, arguments...) */
static void run_kernel_launch(const call *with) {
    launch_kernel(with, handle_of(with->in[0], KERNEL), 1);
}

const command launch_commands[] = {{"program_launch", 2, run_program_launch},
                                   {"kernel_launch", 1, run_kernel_launch},
                                   {"kernel_tune", 1, run_tune},
                                   {0}};
