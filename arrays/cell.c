/* Making and freeing cells and arrays. */
#include "cell.h"

#include <stdlib.h>
#include <string.h>

/* A chain is evaluated once it weighs this much. That bounds a kernel's compile time and its
 * parameters, and the memory that a lazy array keeps alive. An operation or a number weighs 1.
 * A buffer weighs more the larger it is, so that a chain reads half the device's memory at most. */
enum { MOST_WEIGHT = 96, LOAD_WEIGHT = 4 };

static void drop_inputs(cell *self) {
    while (self->input_count) {
        input *last = &self->inputs[--self->input_count];
        list_remove(&last->link);
        array_drop(last->value);
    }
}

static void free_cell(cell *self) {
    list_remove(&self->link);
    drop_inputs(self);
    if (self->buffer)
        service_close(self->buffer);
    free(self);
}

void array_drop(array *self) {
    if (!self || --self->references)
        return;
    if (!--self->cell->references)
        free_cell(self->cell);
    free(self);
}

array *array_view(call *c, cell *of, int64_t offset, const int64_t *shape, const int64_t *strides,
                  size_t ndim) {
    int64_t count = shape_count(c, shape, ndim), step = 1;
    array *self = count < 0 ? NULL : call_reserve(c, sizeof *self + 2 * ndim * sizeof *shape);
    if (!self) {
        if (!of->references)
            free_cell(of);
        return NULL;
    }
    *self = (array){1, of, of->type, false, count ? offset : 0, count, ndim, self->shape + ndim};
    for (size_t i = ndim; i--;) {
        self->shape[i] = shape[i];
        self->strides[i] = strides ? strides[i] : step;
        step *= shape[i] ? shape[i] : 1;
    }
    of->references++;
    return call_own(c, self);
}

static cell *make_cell(call *c, target *place, yoke_type type, const int64_t *shape, size_t ndim,
                       size_t inputs) {
    int64_t count = call_check_type(c, place, type) ? shape_count(c, shape, ndim) : -1;
    if (count < 0)
        return NULL;
    cell *self = call_reserve(c, sizeof *self + inputs * sizeof(input) + ndim * sizeof *shape);
    if (!self)
        return NULL;
    *self = (cell){.target = place, .type = type, .count = count, .ndim = ndim};
    self->shape = (int64_t *)(self->inputs + inputs);
    if (ndim)
        memcpy(self->shape, shape, ndim * sizeof *shape);
    list_init(&self->readers);
    list_init(&self->link);
    return self;
}

void cell_settle(cell *self, yoke_buffer *buffer) {
    list_remove(&self->link);
    self->buffer = buffer;
    self->facts.aligned = true;
    self->op = NULL;
    double share =
        (double)self->count * element_of(self->type)->size / (double)self->target->memory;
    self->weight = LOAD_WEIGHT + (share < 1 ? (int)(2 * MOST_WEIGHT * share) : MOST_WEIGHT);
    drop_inputs(self);
}

array *array_over(call *c, target *place, yoke_buffer *buffer, const int64_t *shape, size_t ndim) {
    service_disown(buffer);
    cell *self = make_cell(c, place, yoke_buffer_type(buffer), shape, ndim, 0);
    if (!self) {
        service_close(buffer);
        return NULL;
    }
    cell_settle(self, buffer);
    return array_view(c, self, 0, shape, NULL, ndim);
}

array *array_new(call *c, target *place, yoke_type type, const int64_t *shape, size_t ndim) {
    int64_t count = call_check_type(c, place, type) ? shape_count(c, shape, ndim) : -1;
    yoke_buffer *buffer;
    if (count < 0 || !call_ok(c, yoke_buffer_new(c->engine->context, (size_t)count, type, &buffer)))
        return NULL;
    return array_over(c, place, buffer, shape, ndim);
}

static void make_lazy(call *c, cell *self, const operation *op) {
    self->op = op;
    self->weight = 1;
    self->recorded = c->recording;
    self->recorder = pthread_self();
    list_append(&c->engine->lazy, &self->link);
}

array *array_full(call *c, target *place, number value, yoke_type type, const int64_t *shape,
                  size_t ndim) {
    number converted;
    if (!call_check_type(c, place, type))
        return NULL;
    yoke_status status = number_convert(value, type, &converted);
    if (status)
        return FAIL(c, status, "the number %s does not fit %s; use a type that holds it",
                    number_spell(value).text, yoke_type_name(type));
    cell *self = make_cell(c, place, type, shape, ndim, 0);
    if (!self)
        return NULL;
    make_lazy(c, self, &operation_number);
    self->value = converted;
    return array_view(c, self, 0, shape, NULL, ndim);
}

array *array_zeros(call *c, target *place, yoke_type type, const int64_t *shape, size_t ndim) {
    return array_full(c, place, number_integer(0), type, shape, ndim);
}

array *array_counter(call *c, target *place, int64_t offset, const int64_t *shape,
                     const int64_t *strides, size_t ndim) {
    int64_t count = shape_count(c, shape, ndim), reach = strides ? 1 : count;
    for (size_t i = 0; i < ndim && strides && count > 0; i++)
        reach += llabs(strides[i]) * (shape[i] - 1);
    reach += llabs(offset);
    cell *self = make_cell(c, place, YOKE_I64, &reach, 1, 0);
    if (!self)
        return NULL;
    make_lazy(c, self, &operation_counter);
    return array_view(c, self, offset, shape, strides, ndim);
}

bool array_find_cell_axes(const array *view, int8_t *axes) {
    const cell *self = view->cell;
    int unmatched = 0;
    for (size_t j = 0; j < view->ndim; j++)
        unmatched += view->shape[j] > 1 && view->strides[j] != 0;
    int64_t stride = 1;
    for (size_t k = self->ndim; k--; stride *= self->shape[k]) {
        axes[k] = -1;
        if (self->shape[k] == 1)
            continue;
        for (size_t j = 0; j < view->ndim; j++)
            if (view->shape[j] == self->shape[k] && view->strides[j] == stride)
                axes[k] = (int8_t)j;
        if (axes[k] < 0)
            return false;
        unmatched--;
    }
    return !unmatched && !view->offset;
}

/* Counts each cell once. */
static int weigh(cell *self, uint64_t visit) {
    if (self->visit == visit)
        return 0;
    self->visit = visit;
    int weight = self->op ? 1 : self->weight;
    for (size_t i = 0; i < self->input_count; i++)
        weight += weigh(self->inputs[i].value->cell, visit);
    return weight;
}

static int weigh_inputs(call *c, array *const *inputs, size_t count) {
    int weight = 1;
    for (size_t i = 0; i < count; i++)
        weight += inputs[i]->cell->weight;
    if (weight <= MOST_WEIGHT)
        return weight;
    weight = 1;
    c->engine->visits++;
    for (size_t i = 0; i < count; i++)
        weight += weigh(inputs[i]->cell, c->engine->visits);
    return weight;
}

static void add_input(cell *self, array *value) {
    input *added = &self->inputs[self->input_count++];
    *added = (input){.reader = self, .value = array_hold(value)};
    list_append(&value->cell->readers, &added->link);
}

void cell_give_up(cell *self) {
    list_remove(&self->link);
    drop_inputs(self);
    self->op = &operation_lost;
}

void cell_redefine(call *c, cell *self, array *value) {
    drop_inputs(self);
    add_input(self, value);
    self->op = &operation_copy;
    self->weight = 1 + value->cell->weight;
    if (value->cell->shared)
        (void)cell_watch(c, value->cell);
}

static array *refuse_shapes(call *c, const operation *op, const int64_t *shape, size_t ndim,
                            const array *other) {
    return FAIL(c, YOKE_ERROR_ARGUMENT,
                "%s: the shapes %s and %s do not broadcast; from the last axis back, lengths must "
                "be equal or 1",
                op->name, shape_spell(shape, ndim).text, SHAPE_OF(other));
}

/* Whether a kernel has computed it already, and it is more than one operation. In a loop that sums
 * x and then moves x on, each pass would otherwise build a kernel for a longer chain. */
static bool is_used_chain(const cell *self) {
    for (size_t i = 0; self->uses && i < self->input_count; i++)
        if (cell_is_computed(self->inputs[i].value->cell))
            return true;
    return false;
}

/* Evaluates the inputs that the new cell's kernel could not, or should not, compute itself. */
static int prepare_inputs(call *c, const operation *op, const target *place, array *const *inputs,
                          size_t count) {
    int8_t axes[YOKE_MAX_NDIM];
    for (size_t i = 0; i < count; i++) {
        const cell *each = inputs[i]->cell;
        if ((op->has_table && i == 0) ||
            (cell_is_computed(each) && (each->target != place || is_used_chain(each) ||
                                        !array_find_cell_axes(inputs[i], axes))))
            (void)array_evaluate(c, inputs[i]);
    }
    int weight = weigh_inputs(c, inputs, count);
    if (weight <= MOST_WEIGHT)
        return weight;
    for (size_t i = 0; i < count; i++)
        if (cell_is_computed(inputs[i]->cell))
            (void)array_evaluate(c, inputs[i]);
    return weigh_inputs(c, inputs, count);
}

array *array_lazy(call *c, const operation *op, yoke_type type, array *const *inputs,
                  size_t count) {
    int64_t shape[YOKE_MAX_NDIM] = {0};
    size_t ndim = 0;
    for (size_t i = 0; i < count; i++) {
        if (!inputs[i])
            return NULL;
        if (!(op->has_table && i == 0) && !shape_broadcast(shape, &ndim, inputs[i]))
            return refuse_shapes(c, op, shape, ndim, inputs[i]);
    }
    target *place = inputs[0]->cell->target;
    int64_t elements = shape_count(c, shape, ndim);
    if (elements <= 0)
        return array_zeros(c, place, type, shape, ndim);
    int weight = prepare_inputs(c, op, place, inputs, count);
    cell *self = make_cell(c, place, type, shape, ndim, count);
    if (!self)
        return NULL;
    make_lazy(c, self, op);
    self->weight = weight;
    bool can_wait = true;
    for (size_t i = 0; i < count; i++) {
        add_input(self, inputs[i]);
        if (inputs[i]->cell->shared)
            can_wait &= cell_watch(c, inputs[i]->cell);
    }
    array *made = array_view(c, self, 0, shape, NULL, ndim);
    return can_wait ? made : array_evaluate(c, made);
}
