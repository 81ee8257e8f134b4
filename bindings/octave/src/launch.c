/* prog.name (...) and kernel (...). Each statement that Octave runs costs microseconds, so this
 * MEX file is itself the two classes' subsref, and all of a launch happens here. */
#include "binding.h"

enum { ACCESS_MARKS = YOKE_MARK_INOUT };

typedef enum setting { SIZE, GROUP, OFFSET, ON_QUEUE, GRID, BLOCK, SHARED, SETTINGS } setting;
static const char *const setting_names[SETTINGS] = {"size", "group", "offset", "queue",
                                                    "grid", "block", "shared"};

typedef struct launch {
    yoke_kernel *kernel;
    size_t param_count;
    const mxArray *settings[SETTINGS];
    size_t arg_count;
    bool has_matrix;
    yoke_arg args[YOKE_MAX_PARAMS];
    mxArray *results[YOKE_MAX_PARAMS]; /* per parameter; NULL if it is not written */
} launch;

/* One argument, without its markers. */
typedef struct argument {
    const mxArray *value;
    uint32_t marks;
    bool is_local;
    size_t index;     /* of its parameter; param_count if it has none, which yoke reports */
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
        given->marks |= marks;
        given->is_local |= strcmp(name, "local") == 0;
        given->value = inner;
    }
}

static bool is_written(const argument *given) {
    uint32_t access = given->marks & ACCESS_MARKS;
    return (access ? access : given->param.access) != YOKE_READ;
}

/* The two mistakes that Octave invites: matrices are double unless one says otherwise, and a
 * complex one whose imaginary parts are all zero turns real, at half its length in bytes. */
static void check_class(const argument *given, yoke_type type) {
    const yoke_param *param = &given->param;
    if (given->marks & YOKE_MARK_RAW || !class_name(param->type))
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
    self->has_matrix = true;
    if (!is_written(given) && given->param.access == YOKE_READ)
        return yoke_arg_marked(YOKE_ARRAY(data, count, type), YOKE_MARK_CONSTANT);
    mxArray *copy = matrix_new(type, mxGetNumberOfDimensions(matrix), mxGetDimensions(matrix));
    if (count)
        memcpy(mxGetData(copy), data, count * yoke_type_size(type));
    if (is_written(given) && given->index < self->param_count)
        self->results[given->index] = copy;
    return YOKE_ARRAY(mxGetData(copy), count, type);
}

static yoke_arg buffer_arg(launch *self, const argument *given) {
    yoke_buffer *buffer = handle_of(given->value, BUFFER);
    if (given->param.kind == YOKE_PARAM_BUFFER)
        check_class(given, yoke_buffer_type(buffer));
    if (is_written(given) && given->index < self->param_count)
        self->results[given->index] = (mxArray *)given->value;
    return yoke_arg_buffer(buffer);
}

static yoke_arg convert(launch *self, const argument *given) {
    const mxArray *value = given->value;
    yoke_param_kind wanted = given->param.kind;
    if (given->is_local)
        return yoke_arg_marked(YOKE_LOCAL(whole_of(value, "yoke.local's size")), given->marks);
    if (wanted == YOKE_PARAM_LOCAL)
        refuse("%s is %s: give it yoke.local (bytes)", given->what, given->param.type_name);
    if (is_handle(value, BUFFER))
        return yoke_arg_marked(buffer_arg(self, given), given->marks);
    if (wanted == YOKE_PARAM_BUFFER ||
        (wanted == YOKE_PARAM_WORD && (given->marks || mxGetNumberOfElements(value) != 1)))
        return yoke_arg_marked(matrix_arg(self, given), given->marks);
    if (given->marks == YOKE_MARK_RAW || (YOKE_IS_STRUCT(given->param.type) && mxIsUint8(value))) {
        size_t bytes = yoke_type_size(type_of(value, given->what)) * mxGetNumberOfElements(value);
        return yoke_arg_data(YOKE_ARG_BYTES, data_of(value), bytes, YOKE_U8);
    }
    return yoke_arg_marked(value_arg(value, given->what), given->marks);
}

static void find_param(const launch *self, const char *name, argument *given) {
    for (given->index = name ? 0 : self->arg_count; given->index < self->param_count;
         given->index++) {
        given->param.struct_size = sizeof given->param;
        check(yoke_kernel_param(self->kernel, given->index, &given->param));
        if (!name || strcmp(given->param.name, name) == 0)
            return;
    }
    if (name)
        refuse("'%s' is neither a parameter of %s nor an option: size, group, offset, queue, grid, "
               "block or shared",
               name, yoke_kernel_signature(self->kernel));
    given->index = self->param_count;
    given->param = (yoke_param){.name = "one too many"};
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
    argument given = {.value = value};
    find_param(self, name, &given);
    describe(&given, kernel_name);
    strip_markers(&given);
    self->args[self->arg_count++] = yoke_arg_named(name, convert(self, &given));
}

/* Arguments by position come first; the first string starts the name-value pairs. */
static void read_arguments(launch *self, const mxArray *list) {
    mwIndex count = (mwIndex)mxGetNumberOfElements(list), at = 0;
    for (; at < count && !mxIsChar(mxGetCell(list, at)); at++)
        add_arg(self, NULL, mxGetCell(list, at));
    for (; at < count; at += 2) {
        const char *name = text_of(mxGetCell(list, at), "after the first name, each name");
        if (at + 1 == count)
            refuse("%s: '%s' has no value", yoke_kernel_name(self->kernel), name);
        setting which = SIZE;
        while (which < SETTINGS && strcmp(setting_names[which], name) != 0)
            which++;
        if (which == SETTINGS)
            add_arg(self, name, mxGetCell(list, at + 1));
        else if (self->settings[which])
            refuse("%s: '%s' is given twice", yoke_kernel_name(self->kernel), name);
        else
            self->settings[which] = mxGetCell(list, at + 1);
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
    return geometry;
}

static void run_kernel(const call *with, yoke_kernel *kernel, const mxArray *list) {
    launch self;
    memset(&self, 0, offsetof(launch, args));
    self.kernel = kernel;
    self.param_count = yoke_kernel_param_count(kernel);
    memset(self.results, 0, self.param_count * sizeof *self.results);
    read_arguments(&self, list);
    yoke_geometry geometry = read_geometry(&self);

    size_t written = 0;
    for (size_t i = 0; i < self.param_count; i++)
        if (self.results[i])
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
    size_t returned = with->wanted;
    if (returned == 0 && written > 0 && !is_handle(self.results[0], BUFFER))
        returned = 1;
    for (size_t i = 0; i < returned && i < written; i++) {
        matrix_settle(self.results[i]);
        with->out[i] = self.results[i];
    }
}

/* The `subs` of one level of an index, if its type starts with `opening`; else NULL. */
static const mxArray *level(const mxArray *index, mwIndex depth, char opening) {
    const mxArray *type = mxGetField(index, depth, "type");
    const mxArray *subs = mxGetField(index, depth, "subs");
    char text[3] = "";
    if (!type || !subs || mxGetString(type, text, sizeof text) != 0 || text[0] != opening)
        return NULL;
    return (opening == '.' ? mxIsChar(subs) : mxIsCell(subs)) ? subs : NULL;
}

static bool has_depth(const mxArray *index, size_t depth) {
    return mxIsStruct(index) && mxGetNumberOfElements(index) == depth;
}

/* All that is no launch goes back to the object's `member`, which gives its results in a cell. */
static void run_member(const call *with) {
    mxArray *args[] = {(mxArray *)with->in[0], (mxArray *)with->in[1],
                       mxCreateDoubleScalar((double)with->wanted)};
    mxArray *results = NULL;
    mexCallMATLAB(1, &results, COUNT_OF(args), args, "member");
    size_t room = with->wanted ? with->wanted : 1;
    for (size_t i = 0; i < room && i < mxGetNumberOfElements(results); i++)
        with->out[i] = mxGetCell(results, (mwIndex)i);
}

static void run_program_index(const call *with) {
    const mxArray *index = with->in[1];
    const mxArray *name = has_depth(index, 2) ? level(index, 0, '.') : NULL;
    const mxArray *list = name ? level(index, 1, '(') : NULL;
    yoke_kernel *kernel = NULL;
    if (list && yoke_program_kernel(handle_of(with->in[0], PROGRAM), text_of(name, "a name"),
                                    &kernel) == YOKE_OK)
        run_kernel(with, kernel, list);
    else
        run_member(with);
}

static void run_kernel_index(const call *with) {
    const mxArray *list = has_depth(with->in[1], 1) ? level(with->in[1], 0, '(') : NULL;
    if (list)
        run_kernel(with, handle_of(with->in[0], KERNEL), list);
    else
        run_member(with);
}

void run_subsref(const call *with) {
    (is_handle(with->in[0], PROGRAM) ? run_program_index : run_kernel_index)(with);
}
