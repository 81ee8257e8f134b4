/* Puts a kernel's source together, from the files of kernels/ and the text made for its task. */
#include "task.h"

static void add_file(text *source, const char *name, const char *file) {
    text_add(source, "#line 1 \"%s\"\n", name);
    text_put(source, file);
}

static void add_functions(text *source, yoke_type type) {
    const element *facts = element_of(type);
    text_add(source, "#define T %s\n#define R %s\n#define F(name) name##%s\n", facts->c_name,
             element_of(facts->part)->c_name, facts->suffix);
    text_add(source, "#define U unsigned %s\n", facts->size == 8 ? "long" : "int");
    text_add(source, "#define MOST ((T)%" PRIu64 "UL)\n#define LEAST ((T)%s)\n", facts->most,
             facts->least < 0 ? "(-MOST - 1)" : "0");
    if (facts->kind <= KIND_INTEGER)
        add_file(source, "integer.cl", kernel_integer);
    else if (facts->kind == KIND_REAL)
        add_file(source, "real.cl", kernel_real);
    else
        add_file(source, "complex.cl", kernel_complex);
    add_file(source, "search.cl", kernel_search);
    text_put(source, "#undef T\n#undef R\n#undef F\n#undef U\n#undef MOST\n#undef LEAST\n");
}

static bool is_first_use(const plan *expression, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (expression->steps[i].cell->op == expression->steps[index].cell->op)
            return false;
    return true;
}

/* It comes before the templates' macros, whose names are then free for the user's variables. */
static void add_user_code(text *source, const task *work) {
    text code = {0};
    if (work->combine && work->combine->definition)
        text_put(&code, work->combine->definition);
    for (size_t i = 0; work->plan && i < work->plan->step_count; i++) {
        const operation *op = work->plan->steps[i].cell->op;
        if (op && op->definition && is_first_use(work->plan, i))
            text_put(&code, op->definition);
    }
    if (code.size) {
        add_file(source, "user.cl", kernel_user);
        text_append(source, code.data, code.size);
    }
    source->failed |= code.failed;
    text_free(&code);
}

static void add_options(text *body, const task *work) {
    const element *facts = element_of(work->type);
    text_add(body, "#line 1 \"options\"\n#define T %s\n#define INDEX %s\n#define PACK %d\n",
             facts->c_name, work->wide ? "long" : "int", work->pack);
    text_add(body, "#define GROUP %" PRId64 "\n#define SERIAL %d\n", task_group_items(work),
             work->target->serial);
    text_add(body, "#define IS_REAL %d\n#define IS_COMPLEX %d\n", facts->kind == KIND_REAL,
             facts->kind == KIND_COMPLEX);
    for (size_t i = 0; i < work->option_count; i++)
        text_add(body, "#define %s %" PRId64 "\n", work->options[i].macro, work->options[i].value);
}

static void add_combine(text *body, const task *work, uint32_t *types) {
    const element *facts = element_of(work->type);
    const char *part = element_of(facts->part)->c_name;
    if (facts->kind == KIND_COMPLEX) {
        *types |= 1U << work->type;
        text_add(body, "#define IDENTITY_PARAMS %s start_x, %s start_y\n", part, part);
        text_add(body, "#define IDENTITY complex_%s(start_x, start_y)\n", facts->suffix);
    } else {
        text_add(body, "#define IDENTITY_PARAMS %s start_x\n#define IDENTITY ((T)start_x)\n",
                 facts->kind == KIND_REAL ? part : "long");
    }
    static const char *const names[] = {"a", "b"};
    text_put(body, "FUNCTION T combine(T a, T b) {\n    return ");
    operation_write(work->combine, work->type, work->type, names, body, types);
    text_put(body, ";\n}\n");
    if (work->template == kernel_matmul) {
        text_put(body, "FUNCTION T product(T a, T b) {\n    return ");
        operation_write(operation_for(YOKE_OP_MULTIPLY), work->type, work->type, names, body,
                        types);
        text_put(body, ";\n}\n");
    }
    if (work->template == kernel_scan || work->template == kernel_chain ||
        work->template == kernel_sort)
        add_file(body, "group.cl", kernel_group);
}

void task_write_source(const task *self, text *source) {
    text body = {0};
    uint32_t types = 0;
    add_options(&body, self);
    if (self->combine)
        add_combine(&body, self, &types);
    if (self->plan) {
        text_put(&body, "#line 1 \"expression\"\n");
        plan_write(self->plan, &body, &types);
        add_file(&body, "expression.cl", kernel_expression);
    }
    add_file(&body, "template", self->template);

    text_add(source, "#define HAS_WARPS %d\n", self->target->cuda && !self->target->serial);
    add_file(source, "dialect.cl", kernel_dialect);
    for (yoke_type type = YOKE_BOOL; type <= YOKE_C128; type++)
        if (types >> type & 1)
            add_functions(source, type);
    add_user_code(source, self);
    text_append(source, body.data, body.size);
    source->failed |= body.failed;
    text_free(&body);
}
