/* Arrays as arguments of the user's kernels. Each becomes a buffer or, by value, a number. */
#include "arrays.h"

#include <stdlib.h>

typedef struct argument {
    array *given;       /* NULL if it is no array */
    array *passed;      /* that, or its contiguous copy */
    yoke_access access; /* 0 for a value */
    yoke_buffer *view;  /* on a part of the cell's buffer, to be closed */
    const char *name;
    yoke_layout layout;
    double value[2];
} argument;

enum { FEW_ARGUMENTS = 12 };

static bool find_param(const yoke_kernel *kernel, const yoke_arg *arg, size_t position,
                       yoke_param *param) {
    param->struct_size = sizeof *param;
    for (size_t i = arg->name ? 0 : position; i < yoke_kernel_param_count(kernel); i++)
        if (!yoke_kernel_param(kernel, i, param) && (!arg->name || !strcmp(param->name, arg->name)))
            return true;
    return false;
}

static void pass_value(call *c, argument *self, const yoke_param *param, yoke_arg *arg) {
    array *given = self->given;
    if (given->count != 1) {
        call_fail(c, YOKE_ERROR_ARGUMENT,
                  "parameter '%s' is %s, so an array for it has one element; got the shape %s",
                  param->name, param->type_name, SHAPE_OF(given));
        return;
    }
    if (!array_read(c, given, self->value))
        return;
    if (kind_of(given->type) == KIND_COMPLEX) {
        *arg = yoke_arg_data(YOKE_ARG_VECTOR, self->value, 2, element_of(given->type)->part);
    } else {
        number found = number_load(self->value, given->type);
        *arg = found.kind == KIND_REAL ? yoke_arg_float(found.real)
               : found.negative        ? yoke_arg_int((int64_t)found.bits)
                                       : yoke_arg_uint(found.bits);
        arg->type = given->type;
    }
    arg->name = self->name;
}

static void examine(call *c, argument *self, const yoke_kernel *kernel, yoke_arg *arg,
                    size_t position) {
    yoke_param param;
    self->given = call_array(c, arg->value.array);
    self->name = arg->name;
    if (!self->given)
        return;
    /* The launch itself refuses an argument that has no parameter. */
    bool known = find_param(kernel, arg, position, &param);
    if (known && param.kind == YOKE_PARAM_VALUE &&
        !(param.flags & (YOKE_PARAM_2D | YOKE_PARAM_3D))) {
        pass_value(c, self, &param, arg);
        return;
    }
    self->access = arg->marks & YOKE_MARK_INOUT ? arg->marks & YOKE_MARK_INOUT
                   : !known                     ? YOKE_READ
                   : param.access               ? param.access
                                                : YOKE_READ_WRITE;
    if (self->access & YOKE_WRITE && !array_check_writable(c, self->given))
        c->status = error_wrap(
            c->status, "parameter '%s' is %s, but %s, or make the parameter const",
            known ? param.name : "?", known ? param.type_name : "written", yoke_last_error());
}

static void describe(const array *value, yoke_layout *layout) {
    size_t axes = value->ndim < YOKE_MAX_AXES ? value->ndim : YOKE_MAX_AXES;
    *layout =
        (yoke_layout){.struct_size = sizeof *layout, .type = value->type, .axes = (uint32_t)axes};
    for (size_t i = 0; i < axes; i++)
        layout->shape[i] = (uint64_t)value->shape[value->ndim - axes + i];
}

/* A view that is given twice is one memory to the kernel, even where it is copied. */
static void pass_memory(call *c, argument *self, const argument *first, yoke_arg *arg) {
    while (first < self && !(first->access && array_is_same_view(first->given, self->given)))
        first++;
    if (first < self)
        self->passed = first->passed;
    else if (array_evaluate(c, self->given))
        self->passed = array_contiguous(c, self->given);
    const array *passed = self->passed;
    if (!passed || (passed->count != passed->cell->count &&
                    !call_ok(c, yoke_buffer_view(passed->cell->buffer, (size_t)passed->offset,
                                                 (size_t)passed->count, &self->view))))
        return;
    describe(passed, &self->layout);
    arg->kind = YOKE_ARG_BUFFER;
    arg->value.buffer = self->view ? self->view : passed->cell->buffer;
    arg->layout = arg->layout ? arg->layout : &self->layout;
}

static void launch(call *c, argument *all, yoke_arg *args, size_t count, yoke_kernel *kernel,
                   layer_launcher *run, void *user) {
    for (size_t i = 0; i < count && !c->status; i++)
        if (args[i].kind == YOKE_ARG_NDARRAY)
            examine(c, &all[i], kernel, &args[i], i);
    for (size_t i = 0; i < count && !c->status; i++)
        if (all[i].access)
            pass_memory(c, &all[i], all, &args[i]);
    for (size_t i = 0; i < count && !c->status; i++)
        if (all[i].access & YOKE_WRITE)
            (void)cell_before_write(c, all[i].given->cell, NULL);
    if (c->status) {
        c->status = error_wrap(c->status, "%s: %s", yoke_kernel_name(kernel), yoke_last_error());
        return;
    }
    (void)call_ok(c, run(user, args, count));
    for (size_t i = 0; i < count && !c->status; i++)
        if (all[i].access & YOKE_WRITE && all[i].passed != all[i].given)
            (void)array_assign(c, all[i].given, all[i].passed);
}

yoke_status launch_with_arrays(layer *found, yoke_kernel *kernel, const yoke_arg *given,
                               size_t count, layer_launcher *run, void *user) {
    call c;
    argument few[FEW_ARGUMENTS];
    yoke_arg args[YOKE_MAX_PARAMS];
    call_begin_inside(&c, found);
    argument *all = count <= FEW_ARGUMENTS ? few : call_allocate(&c, count, sizeof *all);
    if (!all)
        return call_end_inside(&c);
    for (size_t i = 0; i < count; i++) {
        sized_read(&args[i], sizeof *args, given, i);
        all[i].passed = NULL;
        all[i].view = NULL;
        all[i].access = 0;
    }
    launch(&c, all, args, count, kernel, run, user);
    for (size_t i = 0; i < count; i++)
        if (all[i].view)
            service_close(all[i].view);
    if (all != few)
        free(all);
    return call_end_inside(&c);
}
