/* The arguments of a task, and its launch. */
#include "task.h"

void task_begin(task *self, call *c, target *place, const char *template, const char *title,
                yoke_type type, const plan *expression) {
    self->call = c;
    self->target = place;
    self->template = template;
    self->title = title;
    self->type = type;
    self->combine = NULL;
    self->plan = expression;
    self->wide = expression && expression->wide;
    self->pack = USUAL_PACK;
    self->option_count = self->count = 0;
    self->store_access = YOKE_READ_WRITE;
}

void task_option(task *self, const char *macro, int64_t value) {
    self->options[self->option_count++] = (option){macro, value};
}

/* It is filled in place: copying a struct that was just written stalls the processor. */
static yoke_arg *add(task *self, yoke_arg_kind as) {
    if (self->count == YOKE_MAX_PARAMS) {
        call_fail(self->call, YOKE_ERROR_UNSUPPORTED,
                  "these views have too many axes for one kernel; copy some of them first");
        self->count--;
    }
    yoke_arg *next = &self->args[self->count++];
    *next = (yoke_arg){.struct_size = sizeof *next, .kind = as};
    return next;
}

void task_integer(task *self, int64_t value) {
    add(self, YOKE_ARG_INT)->value.i = value;
}

void task_unsigned(task *self, uint64_t value) {
    add(self, YOKE_ARG_UINT)->value.u = value;
}

void task_number(task *self, number value, yoke_type type) {
    if (kind_of(type) <= KIND_INTEGER) {
        task_integer(self, (int64_t)value.bits);
        return;
    }
    add(self, YOKE_ARG_FLOAT)->value.f = value.real;
    if (kind_of(type) == KIND_COMPLEX)
        add(self, YOKE_ARG_FLOAT)->value.f = value.imaginary;
}

void task_buffer(task *self, const array *value, yoke_access access) {
    yoke_arg *next = add(self, YOKE_ARG_BUFFER);
    next->value.buffer = value ? value->cell->buffer : NULL;
    next->marks = YOKE_MARK_RAW | access;
}

void task_kept_buffer(task *self, array **kept, int64_t words, yoke_access access) {
    if (!*kept) {
        array *made = array_new(self->call, self->target, YOKE_U64, &words, 1);
        *kept = made ? array_hold(made) : NULL;
    }
    task_buffer(self, *kept, access);
}

void task_input(task *self, const array *value) {
    if (value)
        task_buffer(self, value, YOKE_READ);
    else
        task_kept_buffer(self, &self->target->zeros, 2, YOKE_READ);
}

bool task_run(task *self, int64_t groups) {
    if (self->plan)
        task_add_inputs(self);
    yoke_kernel *kernel = self->call->status ? NULL : task_kernel(self);
    if (!kernel || !groups)
        return kernel != NULL;
    for (size_t i = 0; self->plan && i < self->plan->step_count; i++)
        self->plan->steps[i].cell->uses += self->plan->steps[i].cell->uses < 2;
    uint64_t items = (uint64_t)task_group_items(self);
    yoke_geometry geometry = yoke_with_group(YOKE_SIZE((uint64_t)groups * items), items, 0, 0);
    return call_ok(self->call,
                   yoke_launch(kernel, self->target->queue, &geometry, self->args, self->count));
}
