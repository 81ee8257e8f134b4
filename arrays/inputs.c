/* A plan as a kernel's text and as its arguments, which must agree in order.
 *
 * In the text, leaf i is the pointer p<i> with the strides s<i>_<axis>, n<axis> is a length, step i
 * is t<i>, and if that is a number it comes in as k<i>. */
#include "task.h"

#include <stdio.h>

static bool is_number(const step *each) {
    return each->leaf == NO_LEAF && each->cell->op == &operation_number;
}

/* The outermost axis of the rows, and of the columns, needs no length. */
static bool has_length(const plan *self, size_t axis) {
    return axis != 0 && axis != self->row_axes;
}

static bool has_stride(const plan *self, const leaf *each, size_t axis) {
    return each->role != ROLE_TABLE && (axis < self->row_axes || each->pace == PACE_STRIDED);
}

static const char *c_name(const cell *of) {
    return element_of(of->type)->c_name;
}

void task_add_inputs(task *self) {
    const plan *from = self->plan;
    for (size_t axis = 0; axis < from->ndim; axis++)
        if (has_length(from, axis))
            task_integer(self, from->shape[axis]);
    for (const leaf *each = from->leaves; each < from->leaves + from->leaf_count; each++) {
        if (each->role != ROLE_COUNT)
            task_buffer(self, &(array){.cell = each->cell},
                        each->role == ROLE_STORE ? self->store_access : YOKE_READ);
        task_integer(self, each->offset);
        for (size_t axis = 0; axis < from->ndim; axis++)
            if (has_stride(from, each, axis))
                task_integer(self, each->strides[axis]);
    }
    for (const step *each = from->steps; each < from->steps + from->step_count; each++)
        if (is_number(each))
            task_number(self, each->cell->value, each->cell->type);
}

/* The kernel's parameters, the members of `inputs`, and the members' first values. */
typedef struct lists {
    text params, members, values;
} lists;

static void declare_index(lists *to, const char *name) {
    text_add(&to->params, ", INDEX %s", name);
    text_add(&to->members, "    INDEX %s;\n", name);
    text_add(&to->values, "%s, ", name);
}

static void declare_leaf(lists *to, const plan *self, size_t i) {
    const leaf *each = &self->leaves[i];
    if (each->role == ROLE_COUNT) {
        text_add(&to->params, ", long o%zu", i);
        text_add(&to->members, "    long p%zu;\n", i);
        text_add(&to->values, "o%zu, ", i);
    } else {
        const char *access = each->role == ROLE_STORE ? "" : "const ", *type = c_name(each->cell);
        text_add(&to->params, ", GLOBAL %s%s *%s%zu, long o%zu", access, type,
                 *access ? "in" : "out", i, i);
        text_add(&to->members, "    GLOBAL %s%s *p%zu;\n", access, type, i);
        text_add(&to->values, "%s%zu + o%zu, ", *access ? "in" : "out", i, i);
    }
    for (size_t axis = 0; axis < self->ndim; axis++) {
        char name[48];
        (void)snprintf(name, sizeof name, "s%zu_%zu", i, axis);
        if (has_stride(self, each, axis))
            declare_index(to, name);
    }
}

static void declare_number(lists *to, const cell *of, size_t i, uint32_t *types) {
    const element *facts = element_of(of->type);
    const char *part = facts->kind <= KIND_INTEGER ? "long" : element_of(facts->part)->c_name;
    text_add(&to->params, ", %s k%zu", part, i);
    text_add(&to->members, "    %s k%zu;\n", facts->c_name, i);
    if (facts->kind == KIND_COMPLEX) {
        *types |= 1U << of->type;
        text_add(&to->params, ", %s j%zu", part, i);
        text_add(&to->values, "complex_%s(k%zu, j%zu), ", facts->suffix, i, i);
    } else {
        text_add(&to->values, "(%s)k%zu, ", facts->c_name, i);
    }
}

static void write_inputs(const plan *self, text *source, uint32_t *types) {
    lists all = {0};
    for (size_t axis = 0; axis < self->ndim; axis++) {
        char name[24];
        (void)snprintf(name, sizeof name, "n%zu", axis);
        if (has_length(self, axis))
            declare_index(&all, name);
    }
    for (size_t i = 0; i < self->leaf_count; i++)
        declare_leaf(&all, self, i);
    for (size_t i = 0; i < self->step_count; i++)
        if (is_number(&self->steps[i]))
            declare_number(&all, self->steps[i].cell, i, types);
    text_add(source, "#define ROW_AXES %zu\n#define INPUT_PARAMS %s\n#define INPUT_VALUES {%s}\n",
             self->row_axes, text_string(&all.params), text_string(&all.values));
    text_add(source, "typedef struct {\n%s} inputs;\n", text_string(&all.members));
    source->failed |= all.params.failed || all.members.failed || all.values.failed;
    text_free(&all.params);
    text_free(&all.members);
    text_free(&all.values);
}

/* A function that moves every leaf to place `at` of the axes from `first` to `end`. */
static void write_move(const plan *self, text *source, const char *name, size_t first, size_t end) {
    text_add(source, "FUNCTION inputs %s(inputs in, INDEX place) {\n", name);
    text_put(source, "    UNSIGNED_INDEX rest = place;\n    INDEX at;\n");
    for (size_t axis = end; axis-- > first;) {
        if (axis > first)
            text_add(source, "    at = rest %% in.n%zu, rest /= in.n%zu;\n", axis, axis);
        else
            text_put(source, "    at = rest;\n");
        for (size_t i = 0; i < self->leaf_count; i++) {
            if (has_stride(self, &self->leaves[i], axis))
                text_add(source, "    in.p%zu += at * in.s%zu_%zu;\n", i, i, axis);
            else if (self->leaves[i].pace == PACE_UNIT)
                text_add(source, "    in.p%zu += at;\n", i);
        }
    }
    text_put(source, "    return in;\n}\n");
}

static bool is_fetched(const leaf *each) {
    return each->role == ROLE_LOAD || each->role == ROLE_COUNT;
}

static void write_fetches(const plan *self, text *source) {
    text_put(source, "typedef struct {\n    char unused;\n");
    for (size_t i = 0; i < self->leaf_count; i++)
        if (is_fetched(&self->leaves[i]))
            text_add(source, "    %s v%zu;\n", c_name(self->leaves[i].cell), i);
    text_put(source, "} element;\nFUNCTION element fetch(inputs in, INDEX column) {\n"
                     "    element e = {0};\n    in = move_along(in, column);\n");
    for (size_t i = 0; i < self->leaf_count; i++)
        if (is_fetched(&self->leaves[i]))
            text_add(source, "    e.v%zu = %sin.p%zu;\n", i,
                     self->leaves[i].role == ROLE_LOAD ? "*" : "", i);
    text_put(source, "    return e;\n}\n"
                     "FUNCTION void fetch_pack(inputs in, INDEX column, element *e) {\n");
    for (size_t i = 0; i < self->leaf_count; i++) {
        const leaf *each = &self->leaves[i];
        if (each->role == ROLE_LOAD && each->pace == PACE_UNIT)
            text_add(source, "    LOAD_PACK(%s, in.p%zu + column, e, v%zu)\n", c_name(each->cell),
                     i, i);
        else if (is_fetched(each))
            text_add(source,
                     "    UNROLLED for (int k = 0; k < PACK; k++)\n"
                     "        e[k].v%zu = %smove_along(in, column + k).p%zu;\n",
                     i, each->role == ROLE_LOAD ? "*" : "", i);
    }
    text_put(source, "}\n");
}

static void write_stores(const plan *self, text *source) {
    size_t i = self->leaf_count - 1;
    text_add(source,
             "FUNCTION void store(inputs in, INDEX column, T value) {\n"
             "    *move_along(in, column).p%zu = value;\n}\n"
             "FUNCTION void store_pack(inputs in, INDEX column, const T *values) {\n"
             "    STORE_PACK(T, in.p%zu + column, values)\n}\n",
             i, i);
}

static void write_placeholder(char letter, yoke_type from, yoke_type to, text *source,
                              uint32_t *types) {
    const element *result = element_of(to);
    if (letter == 's' || letter == 't') {
        *types |= 1U << (letter == 's' ? from : to);
        text_put(source, element_of(letter == 's' ? from : to)->suffix);
    } else if (letter == 'M' || (letter == 'L' && result->least < 0)) {
        text_add(source, "((%s)%s%" PRIu64 "UL)", result->c_name, letter == 'L' ? "~" : "",
                 result->most);
    } else if (letter == 'L') {
        text_add(source, "((%s)0)", result->c_name);
    } else {
        text_put(source, element_of(letter == 'S'   ? from
                                    : letter == 'T' ? to
                                                    : result->part)
                             ->c_name);
    }
}

void operation_write(const operation *op, yoke_type from, yoke_type to, const char *const *inputs,
                     text *source, uint32_t *types) {
    const char *code = op->code[kind_of(from)];
    if (!*code || op->definition) {
        text_put(source, op->definition ? code : op->name);
        if (!op->definition) {
            text_put(source, "_");
            write_placeholder('s', from, to, source, types);
        }
        for (size_t i = 0; i < op->arity; i++)
            text_add(source, "%s%s", i ? ", " : "(", inputs[i]);
        text_put(source, ")");
        return;
    }
    for (; *code; code++) {
        if (*code != '$')
            text_append(source, code, 1);
        else if (*++code <= '9')
            text_put(source, inputs[*code - '0']);
        else
            write_placeholder(*code, from, to, source, types);
    }
}

static void write_step(const plan *self, size_t i, text *source, uint32_t *types) {
    const step *each = &self->steps[i];
    const cell *of = each->cell;
    if (each->leaf != NO_LEAF && self->leaves[each->leaf].role == ROLE_TABLE) {
        text_add(source, "    GLOBAL const %s *t%zu = in.p%d;\n", c_name(of), i, each->leaf);
        return;
    }
    text_add(source, "    %s t%zu = ", c_name(of), i);
    if (each->leaf != NO_LEAF) {
        text_add(source, "e.v%d", each->leaf);
    } else if (is_number(each)) {
        text_add(source, "in.k%zu", i);
    } else {
        char names[MAX_OPERANDS][8];
        const char *inputs[MAX_OPERANDS];
        for (size_t k = 0; k < of->input_count; k++) {
            (void)snprintf(names[k], sizeof names[k], "t%d", each->inputs[k]);
            inputs[k] = names[k];
        }
        operation_write(of->op, of->inputs[of->input_count - 1].value->type, of->type, inputs,
                        source, types);
    }
    text_put(source, ";\n");
}

static void write_compute(const plan *self, text *source, uint32_t *types) {
    text_add(source, "#define SECOND %s\ntypedef struct {\n",
             c_name(self->steps[self->results[self->result_count - 1]].cell));
    for (size_t i = 0; i < self->result_count; i++)
        text_add(source, "    %s r%zu;\n", c_name(self->steps[self->results[i]].cell), i);
    text_put(source, "} result;\nFUNCTION result compute(inputs in, element e) {\n    result r;\n");
    for (size_t i = 0; i < self->step_count; i++)
        write_step(self, i, source, types);
    for (size_t i = 0; i < self->result_count; i++)
        text_add(source, "    r.r%zu = t%d;\n", i, self->results[i]);
    text_put(source, "    return r;\n}\n");
}

void plan_write(const plan *self, text *source, uint32_t *types) {
    write_inputs(self, source, types);
    write_move(self, source, "seek", 0, self->row_axes);
    write_move(self, source, "move_along", self->row_axes, self->ndim);
    write_fetches(self, source);
    if (self->store)
        write_stores(self, source);
    write_compute(self, source, types);
}
