/* Drivers report a typedef or a struct by its name alone. A kernel added to the user's source, in a
 * build of its own, has the compiler say what the name stands for, and where each field lies.
 *
 * The kernel writes a row of answers. First come the size and kind of the type. Then, for each
 * field, depth first: its offset; its size, and that of one element along each axis; and its kind.
 */
#include "program.h"

#include "common/layout.h"
#include "compilers/opencl_text/declarations.h"
#include "compilers/opencl_text/quote.h"
#include "compilers/source_text.h"

enum {
    /* A kind is a scalar's yoke_type plus WIDTH_UNIT times the width, or RECORD, or 0. */
    WIDTH_UNIT = 256,
    RECORD = 1,
    MAX_ANSWERS = 1 << 15,
    MAX_QUOTED_BYTES = 1 << 20
};

/* The probing of one source. */
typedef struct probe {
    yoke_plugin_device *device;
    const yoke_plugin_build *build;
    size_t index; /* of the source */
    arena *pool;
    const token *tokens; /* of the source, if it may declare a struct or an atomic type */
    bool is_preprocessed;
    declarations declared;
} probe;

/* Runs the kernel `yoke_probe` of a program, and reads `bytes` of its output. */
static yoke_status run_kernel(yoke_plugin_device *device, cl_program program, void *output,
                              size_t bytes) {
    const size_t one = 1;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = NULL;
    cl_kernel kernel = clCreateKernel(program, "yoke_probe", &code);
    if (code == CL_SUCCESS)
        buffer = clCreateBuffer(device->context, CL_MEM_WRITE_ONLY, bytes, NULL, &code);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(device->uploads, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code =
            clEnqueueReadBuffer(device->uploads, buffer, CL_TRUE, 0, bytes, output, 0, NULL, NULL);
    if (buffer)
        clReleaseMemObject(buffer);
    if (kernel)
        clReleaseKernel(kernel);
    return command_check(device, code, "ask for the types of a kernel's parameters");
}

/* Builds the sources, with `suffix` after the one at `index`, and then does the same. */
static yoke_status build_and_run(yoke_plugin_device *device, const yoke_plugin_build *build,
                                 size_t index, const char *suffix, void *output, size_t bytes) {
    cl_program program = NULL;
    yoke_status status = source_build(device, build, index, suffix, &program);
    if (status == YOKE_OK)
        status = run_kernel(device, program, output, bytes);
    if (program)
        clReleaseProgram(program);
    return status;
}

/* ---- The names of the fields ---- */

/* Has the driver preprocess the source (see quote.h), and sets `tokens` unless that fails. */
static yoke_status preprocess(probe *self) {
    yoke_plugin_source quoted = *self->build->sources[self->index];
    text code = {0};
    text_put(&code, "__kernel void yoke_probe(__global char *yoke_to) {\n"
                    "__constant char *yoke_from =");
    quote_source(&quoted, &code);
    text_add(&code, ";\n__global char *yoke_end = yoke_to + %d;\n", MAX_QUOTED_BYTES);
    text_put(&code, "while (yoke_to < yoke_end && (*yoke_to++ = *yoke_from++)) {}\n}\n");
    quoted.data = code.data;
    quoted.size = code.size;
    yoke_plugin_build alone = *self->build;
    alone.sources = (const yoke_plugin_source *[]){&quoted};
    alone.flags &= ~(uint32_t)YOKE_BUILD_LINK;
    char *string = code.failed ? NULL : malloc(MAX_QUOTED_BYTES);
    yoke_status status = string
                             ? build_and_run(self->device, &alone, 0, "", string, MAX_QUOTED_BYTES)
                             : host_out_of_memory(self->device->host);
    if (status == YOKE_OK && memchr(string, '\0', MAX_QUOTED_BYTES) &&
        !(self->tokens = quote_read(self->pool, string)))
        status = host_out_of_memory(self->device->host);
    free(string);
    text_free(&code);
    return status == YOKE_ERROR_BUILD ? YOKE_OK : status;
}

static bool may_declare_types(const yoke_plugin_source *source) {
    gathered_text whole = {0};
    gather_source(&whole, source);
    bool may = whole.is_unsure || gathered_has(&whole, "struct") || gathered_has(&whole, "union") ||
               gathered_has(&whole, "atomic_");
    text_free(&whole.all);
    return may;
}

static yoke_status read_declarations(probe *self) {
    const yoke_plugin_source *source = self->build->sources[self->index];
    self->is_preprocessed = strchr(source->data, '#') != NULL;
    for (const char *const *word = source->options; *word; word++)
        self->is_preprocessed |= text_starts(*word, "-D");
    if (!may_declare_types(source))
        return YOKE_OK;
    yoke_status status = YOKE_OK;
    if (self->is_preprocessed)
        status = preprocess(self);
    else if (!(self->tokens = tokens_read(self->pool, source->data, source->size)))
        status = host_out_of_memory(self->device->host);
    if (self->tokens && !declarations_read(self->pool, self->tokens, &self->declared))
        status = host_out_of_memory(self->device->host);
    return status;
}

/* ---- The questions ---- */

static void add_test(text *to, const char *spelled, unsigned width, yoke_type type) {
    text_add(to, "__builtin_types_compatible_p(T, %s%.0u) ? %u : ", spelled, width > 1 ? width : 0,
             type + WIDTH_UNIT * width);
}

static bool is_mentioned(const token *at, const char *word) {
    while (at && at->kind != TOKEN_END && !token_is(at, word))
        at++;
    return at && at->kind != TOKEN_END;
}

/* Defines YOKE_KIND(T). It names no type that the device or the language's version may lack. */
static void add_kind_macro(const probe *self, text *to) {
    static const unsigned widths[] = {1, 2, 3, 4, 8, 16};
    for (yoke_type type = YOKE_BOOL; opencl_c_scalar_name(type); type++) {
        const char *name = opencl_c_scalar_name(type);
        /* The source may have given a built-in type's name to a macro: #define float double. */
        text_add(to, "#undef %s\n#if %s\n#define YOKE_IF_%s(T) ", name,
                 type == YOKE_F16   ? "defined cl_khr_fp16"
                 : type == YOKE_F64 ? "defined cl_khr_fp64"
                                    : "1",
                 name);
        for (size_t i = 0; i < (type == YOKE_BOOL ? 1 : COUNT_OF(widths)); i++)
            add_test(to, name, widths[i], type);
        text_add(to, "\n#else\n#define YOKE_IF_%s(T)\n#endif\n", name);
    }
    text_put(to, "#define YOKE_KIND(T) ");
    for (yoke_type type = YOKE_BOOL; opencl_c_scalar_name(type); type++)
        text_add(to, "YOKE_IF_%s(T) ", opencl_c_scalar_name(type));
    for (const opencl_c_atomic *atomic = opencl_c_atomics; atomic->name; atomic++)
        if (is_mentioned(self->tokens, atomic->name))
            add_test(to, atomic->name, 1, atomic->type);
}

typedef struct questions {
    text code;
    size_t count;
    bool hides_macros; /* a macro that came after a struct may have the name of a field */
} questions;

/* `path` leads from the type `root` to the record, and ends with a dot unless it is empty. */
static void ask_for_fields(questions *self, const char *root, const record *of, phrase *path,
                           unsigned depth) {
    size_t length = path->length;
    self->count += depth == LAYOUT_MAX_DEPTH ? MAX_ANSWERS : 0;
    for (const declaration *field = of->fields; field && self->count < MAX_ANSWERS;
         field = field->next) {
        if (field->name) {
            if (self->hides_macros)
                text_add(&self->code, "#undef %s\n", field->name);
            phrase_add(path, "%s", field->name);
            text_add(&self->code, "*yoke_to++ = __builtin_offsetof(%s, %s);\n", root, path->text);
            for (unsigned axis = 0; axis <= field->axes; axis++) {
                phrase_add(path, "%s", axis ? "[0]" : "");
                text_add(&self->code, "*yoke_to++ = sizeof(((%s *)0)->%s);\n", root, path->text);
            }
            text_add(&self->code, "*yoke_to++ = YOKE_KIND(__typeof__(((%s *)0)->%s)) 0;\n", root,
                     path->text);
            self->count += 3 + field->axes;
            phrase_add(path, ".");
        }
        if (field->record)
            ask_for_fields(self, root, field->record, path, depth + 1);
        path->text[path->length = length] = '\0';
    }
}

/* The struct or union that a parameter's type is, if the source shows it. */
static const declaration *declaration_of(const probe *self, const probed_type *type) {
    const declaration *found = declarations_find(&self->declared, type->name);
    if (!found && !self->is_preprocessed)
        found = declarations_find(&self->declared, as_written(self->device, type->name));
    return found && found->record && found->axes == 0 ? found : NULL;
}

static void ask_for_type(const probe *self, questions *asked, const probed_type *type,
                         bool with_fields) {
    const char *name = type->name;
    /* Without cl_khr_fp16, half is a type only behind a pointer. The classes of structs and unions
     * are 12 and 13. */
    text_add(&asked->code,
             "*yoke_to++ = sizeof(%s);\n"
             "*yoke_to++ = YOKE_KIND(%s) __builtin_types_compatible_p(%s *, half *) ? %u :\n"
             "__builtin_classify_type(*(__global %s *)0) / 2 == 6 ? %u : 0;\n",
             name, name, name, YOKE_F16 + WIDTH_UNIT, name, RECORD);
    asked->count += 2;
    const declaration *declared = with_fields ? declaration_of(self, type) : NULL;
    if (declared)
        ask_for_fields(asked, name, declared->record, &(phrase){0}, 0);
}

/* ---- The answers ---- */

typedef struct answers {
    const probe *from;
    const cl_uint *next;
    bool failed; /* memory ran out */
} answers;

static void read_fields(answers *self, const declaration *type, uint64_t start, yoke_layout *into);

static yoke_layout read_field(answers *self, const declaration *field) {
    const cl_uint offset = *self->next++, *sizes = self->next;
    self->next += field->axes + 1;
    cl_uint kind = *self->next++, bytes = sizes[field->axes];
    yoke_layout layout = layout_of(YOKE_STRUCT(bytes));
    if (field->is_signless && (bytes == 4 || bytes == 8)) {
        layout = layout_of(bytes == 4 ? YOKE_I32 : YOKE_U64);
        layout.flags = YOKE_LAYOUT_SIGNLESS;
    } else if (kind) {
        layout = layout_of_vector(kind % WIDTH_UNIT, kind / WIDTH_UNIT, bytes);
    }
    if (field->record)
        read_fields(self, field, offset, &layout);
    for (unsigned axis = field->axes; axis-- > 0;)
        layout_repeat(&layout, sizes[axis + 1] ? sizes[axis] / sizes[axis + 1] : 0,
                      sizes[axis + 1]);
    layout.name = as_written(self->from->device, field->name);
    layout.offset = offset;
    return layout;
}

/* A nameless union has no offset or size that can be asked for, so it gets those of its fields. */
static yoke_layout read_nameless(answers *self, const declaration *field, size_t number) {
    yoke_layout layout = layout_of(YOKE_UNKNOWN);
    read_fields(self, field, 0, &layout);
    yoke_layout *fields = (yoke_layout *)layout.fields;
    layout.offset = layout.field_count ? fields[0].offset : 0;
    for (uint32_t i = 0; i < layout.field_count; i++) {
        fields[i].offset -= layout.offset;
        if (fields[i].offset + fields[i].size > layout.size)
            layout.size = fields[i].offset + fields[i].size;
    }
    layout.type = YOKE_STRUCT(layout.size);
    layout.name = arena_format(self->from->pool, "unnamed%zu", number);
    self->failed |= !layout.name;
    return layout;
}

/* The fields of a nameless struct count as those of the struct around it. */
static void list_fields(answers *self, const record *of, uint64_t start, text *list) {
    for (const declaration *field = of->fields; field; field = field->next) {
        if (!field->name && !of->is_union && !field->record->is_union) {
            list_fields(self, field->record, start, list);
            continue;
        }
        yoke_layout layout = field->name ? read_field(self, field)
                                         : read_nameless(self, field, list->size / sizeof layout);
        layout.offset -= start;
        text_append(list, &layout, sizeof layout);
    }
}

/* Answers give offsets within the parameter's type, in which this record lies at `start`. */
static void read_fields(answers *self, const declaration *type, uint64_t start, yoke_layout *into) {
    const yoke_plugin_device *device = self->from->device;
    const record *of = type->record;
    text list = {0};
    list_fields(self, of, start, &list);
    size_t count = list.size / sizeof *into;
    into->fields = (const yoke_layout *)(void *)arena_take(self->from->pool, &list);
    into->field_count = into->fields ? (uint32_t)count : 0;
    self->failed |= !into->fields;
    into->flags = of->is_union ? YOKE_LAYOUT_UNION : 0;
    into->tag = type->type_name && of->tag ? as_written(device, of->tag) : NULL;
    const char *name = type->type_name ? type->type_name : of->tag;
    into->type_name = name ? as_written(device, name) : NULL;
}

static bool are_alike(const yoke_layout *a, const yoke_layout *b) {
    text stored[2] = {{0}, {0}};
    layout_put(&stored[0], a);
    layout_put(&stored[1], b);
    bool same = stored[0].size == stored[1].size &&
                memcmp(text_string(&stored[0]), text_string(&stored[1]), stored[0].size) == 0;
    text_free(&stored[0]);
    text_free(&stored[1]);
    return same;
}

static void read_type(answers *self, probed_type *probed, bool with_fields) {
    cl_uint bytes = *self->next++, kind = *self->next++;
    yoke_type type = kind == RECORD && bytes ? YOKE_STRUCT(bytes) : kind % WIDTH_UNIT;
    uint32_t width = kind > RECORD ? kind / WIDTH_UNIT : 1;
    const declaration *declared = with_fields ? declaration_of(self->from, probed) : NULL;
    const yoke_layout *layout = NULL;
    if (declared) {
        declaration named = *declared;
        named.type_name = strchr(probed->name, ' ') ? NULL : declared->name;
        yoke_layout whole = layout_of(type);
        read_fields(self, &named, 0, &whole);
        self->failed |= !layout_copy(self->from->pool, &whole, &layout);
    }
    /* Linked sources may mean different things by one name. */
    bool is_known = probed->type != YOKE_UNKNOWN;
    probed->is_ambiguous |= is_known && (probed->type != type || probed->width != width);
    probed->layout = bytes && (!is_known || are_alike(probed->layout, layout)) ? layout : NULL;
    probed->type = kind == RECORD && !bytes ? YOKE_UNKNOWN : type;
    probed->width = width;
}

/* YOKE_ERROR_BUILD if the source does not know one of the types, or one of the fields. */
static yoke_status ask(const probe *self, probed_type *types, size_t count, bool with_fields) {
    const yoke_host *host = self->device->host;
    questions asked = {.hides_macros = self->is_preprocessed};
    text_put(&asked.code, "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : "
                          "enable\n#endif\n" OPENCL_C_ENABLE_DOUBLES);
    add_kind_macro(self, &asked.code);
    text_put(&asked.code, "\n__kernel void yoke_probe(__global unsigned int *yoke_to) {\n");
    for (size_t i = 0; i < count; i++)
        ask_for_type(self, &asked, &types[i], with_fields);
    text_put(&asked.code, "}\n");

    cl_uint *row = asked.code.failed ? NULL : calloc(asked.count, sizeof *row);
    yoke_status status = row ? YOKE_ERROR_BUILD : host_out_of_memory(host);
    if (row && asked.count < MAX_ANSWERS)
        status = build_and_run(self->device, self->build, self->index, asked.code.data, row,
                               asked.count * sizeof *row);
    answers given = {self, row, false};
    for (size_t i = 0; i < count && status == YOKE_OK; i++)
        read_type(&given, &types[i], with_fields);
    free(row);
    text_free(&asked.code);
    return given.failed ? host_out_of_memory(host) : status;
}

/* One type that cannot be asked for fails the build, so the rest are then asked for in halves. */
static yoke_status ask_in_parts(const probe *self, probed_type *types, size_t count) {
    yoke_status status = ask(self, types, count, true);
    if (status != YOKE_ERROR_BUILD)
        return status;
    if (count == 1) {
        status = declaration_of(self, types) ? ask(self, types, 1, false) : YOKE_OK;
        return status == YOKE_ERROR_BUILD ? YOKE_OK : status;
    }
    status = ask_in_parts(self, types, count / 2);
    return status == YOKE_OK ? ask_in_parts(self, types + count / 2, count - count / 2) : status;
}

yoke_status probe_types(yoke_plugin_device *device, const yoke_plugin_build *build, arena *pool,
                        probed_type *types, size_t count) {
    yoke_status status = YOKE_OK;
    for (size_t index = 0; index < build->source_count && status == YOKE_OK; index++) {
        probe self = {.device = device, .build = build, .index = index, .pool = pool};
        status = read_declarations(&self);
        if (status == YOKE_OK)
            status = ask_in_parts(&self, types, count);
    }
    return status;
}
