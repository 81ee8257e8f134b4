/* When lazy cells get their buffers: on demand, and before what they read is written. */
#include "arrays.h"

static array *whole_of(call *c, cell *self) {
    return array_view(c, self, 0, self->shape, NULL, self->ndim);
}

/* A CPU's driver fills and copies on one thread, so from this size a kernel is worth building. */
#define WORTH_THREADS ((int64_t)1 << 21)

/* A fill and a copy need no kernel to be built. */
static bool compute(call *c, cell *self, const array *to) {
    yoke_queue *queue = self->target->queue;
    bool by_driver = !self->target->serial || self->count < WORTH_THREADS;
    if (by_driver && self->op == &operation_number) {
        char bytes[16];
        number_store(self->value, self->type, bytes);
        return call_ok(c, yoke_buffer_fill(to->cell->buffer, bytes, queue));
    }
    const array *from = by_driver && self->op == &operation_copy ? self->inputs[0].value : NULL;
    if (from && from->cell->buffer && from->count == from->cell->count && array_is_contiguous(from))
        return call_ok(c, yoke_buffer_copy(to->cell->buffer, from->cell->buffer, queue));
    self->uses = 0;
    return array_store(c, to, whole_of(c, self), YOKE_WRITE);
}

array *array_evaluate(call *c, array *self) {
    if (!self || c->status)
        return NULL;
    cell *lazy = self->cell;
    if (lazy->buffer)
        return self;
    size_t before = c->count;
    const array *made = array_new(c, lazy->target, lazy->type, lazy->shape, lazy->ndim);
    if (!made || (lazy->count && !compute(c, lazy, made)))
        return NULL;
    if (!lazy->buffer) { /* the user's log or interrupt function may have evaluated it meanwhile */
        cell_settle(lazy, made->cell->buffer);
        made->cell->buffer = NULL;
    }
    call_keep_only(c, before, NULL, 0);
    return self;
}

array *array_contiguous(call *c, array *self) {
    if (!self)
        return NULL;
    bool wasteful =
        !self->cell->buffer && !cell_is_computed(self->cell) && self->count < self->cell->count;
    return array_evaluate(c, array_is_contiguous(self) && !wasteful ? self : array_copy(c, self));
}

bool cell_watch(call *c, cell *self) {
    if (list_empty(&self->link))
        list_append(&c->engine->watched, &self->link);
    return service_watch(self->buffer);
}

bool cell_share(call *c, cell *self) {
    if (!self->shared &&
        !call_ok(c, service_describe(c->engine->context, self->buffer, &self->facts)))
        return false;
    self->shared = true;
    self->bounds_era = 0;
    if (!list_empty(&self->readers))
        (void)cell_watch(c, self);
    return true;
}

bool cells_share_memory(const cell *a, const cell *b) {
    return a == b || (a->shared && b->shared && a->facts.storage_id == b->facts.storage_id);
}

/* A lazy cell that depends on this one and that someone can see. Evaluating that one, and not the
 * direct reader, keeps their chain in one kernel. */
static cell *find_visible_reader(const cell *self, const cell *spared, uint64_t visit) {
    LIST_EACH (link, &self->readers) {
        cell *reader = LIST_ITEM(link, input, link)->reader;
        if (reader == spared || reader->visit == visit)
            continue;
        reader->visit = visit;
        cell *found = reader->handles || list_empty(&reader->readers)
                          ? reader
                          : find_visible_reader(reader, spared, visit);
        if (found)
            return found;
    }
    return NULL;
}

/* Evaluates a reader before a write. If failed work has lost its inputs, the cell is given up, so
 * that it does not block the write that repairs them. */
static bool evaluate_cell(call *c, cell *self) {
    size_t before = c->count;
    if (c->status)
        return false;
    if (!array_evaluate(c, whole_of(c, self)) && self->op &&
        (c->status == YOKE_ERROR_DATA_LOST || c->status == YOKE_ERROR_DEVICE_LOST)) {
        cell_give_up(self);
        c->status = YOKE_OK;
    }
    call_keep_only(c, before, NULL, 0);
    return !c->status;
}

static cell *find_reader_of_storage(engine *owner, uint64_t storage_id, const cell *spared) {
    uint64_t visit = ++owner->visits;
    LIST_EACH (link, &owner->watched) {
        cell *each = LIST_ITEM(link, cell, link), *found;
        if (list_empty(&each->readers))
            list_remove(link);
        else if (each->facts.storage_id == storage_id &&
                 (found = find_visible_reader(each, spared, visit)))
            return found;
    }
    return NULL;
}

bool storage_evaluate_readers(call *c, uint64_t storage_id, const cell *spared) {
    for (cell *found; (found = find_reader_of_storage(c->engine, storage_id, spared));)
        if (!evaluate_cell(c, found))
            return false;
    return !c->status;
}

bool cell_before_write(call *c, cell *self, const cell *spared) {
    self->bounds_era = 0;
    if (self->shared)
        return storage_evaluate_readers(c, self->facts.storage_id, spared);
    for (cell *found; (found = find_visible_reader(self, spared, ++c->engine->visits));)
        if (!evaluate_cell(c, found))
            return false;
    return !c->status;
}

bool cells_evaluate_all(call *c, bool recorded) {
    list *lazy = &c->engine->lazy, waiting;
    list_init(&waiting);
    LIST_EACH (link, lazy) {
        const cell *each = LIST_ITEM(link, cell, link);
        if (each->handles &&
            (!recorded || (each->recorded && pthread_equal(each->recorder, pthread_self())))) {
            list_remove(link);
            list_append(&waiting, link);
        }
    }
    while (!list_empty(&waiting)) { /* an evaluation may take others off the list */
        list *link = waiting.next;
        list_remove(link);
        list_append(lazy, link);
        (void)evaluate_cell(c, LIST_ITEM(link, cell, link));
    }
    return !c->status;
}

yoke_status yoke_array_evaluate(yoke_array *const *arrays, size_t count) {
    if (count && !arrays)
        return error_null("arrays");
    for (size_t i = 0; i < count; i++) {
        call c;
        (void)array_evaluate(&c, call_begin(&c, arrays[i], __func__));
        TRY(call_end(&c));
    }
    return YOKE_OK;
}
