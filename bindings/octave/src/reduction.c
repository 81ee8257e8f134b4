/* gpuArray's reductions, scans and sorts, along one dimension. Their results keep the types that
 * yoke gives them; the callers convert those to Octave's. */
#include "binding.h"

typedef struct along {
    yoke_array *array;
    bool is_nonnegative;
    int64_t axis;
    yoke_reduce_params params;
} along;

/* From (gpuArray, dim), where a dim of 0 means all. */
static void read_along(const call *with, along *self, uint32_t flags) {
    uint64_t dim = whole_of(with->in[1], "dim");
    self->array = array_with_rank(array_find(with->in[0], &self->is_nonnegative), dim);
    self->axis = -(int64_t)dim;
    self->params = (yoke_reduce_params){.struct_size = sizeof self->params,
                                        .axes = dim ? &self->axis : NULL,
                                        .axis_count = dim != 0,
                                        .flags = flags};
}

static yoke_reduction reduction_named(const mxArray *value) {
    static const char *const names[] = {
        [YOKE_REDUCE_SUM] = "sum",          [YOKE_REDUCE_PROD] = "prod",
        [YOKE_REDUCE_MIN] = "min",          [YOKE_REDUCE_MAX] = "max",
        [YOKE_REDUCE_ALL] = "all",          [YOKE_REDUCE_ANY] = "any",
        [YOKE_REDUCE_ARGMIN] = "argmin",    [YOKE_REDUCE_ARGMAX] = "argmax",
        [YOKE_REDUCE_COUNT_NONZERO] = "nnz"};
    const char *name = text_of(value, "a reduction's name");
    for (yoke_reduction which = YOKE_REDUCE_SUM; which < COUNT_OF(names); which++)
        if (strcmp(names[which], name) == 0)
            return which;
    refuse("%s is no reduction", name);
}

static uint32_t nan_rule(yoke_reduction which) {
    return which == YOKE_REDUCE_MIN || which == YOKE_REDUCE_MAX || which == YOKE_REDUCE_ARGMIN ||
                   which == YOKE_REDUCE_ARGMAX
               ? YOKE_SKIP_NAN
               : 0;
}

/* (gpuArray, dim, name) */
static void run_reduce(const call *with) {
    yoke_reduction which = reduction_named(with->in[2]);
    along self;
    read_along(with, &self, YOKE_KEEP_AXES | nan_rule(which));
    yoke_array **result = temporary();
    check(yoke_array_reduce(which, self.array, &self.params, result));
    with->out[0] = gpu_array_new(*result, self.is_nonnegative);
}

static void run_scan(const call *with) {
    yoke_reduction which = reduction_named(with->in[2]);
    along self;
    read_along(with, &self, nan_rule(which));
    yoke_array **result = temporary();
    check(yoke_array_scan(which, self.array, &self.params, result));
    with->out[0] = gpu_array_new(*result, self.is_nonnegative);
}

/* (gpuArray, dim, order) */
static void run_norm(const call *with) {
    along self;
    read_along(with, &self, YOKE_KEEP_AXES);
    yoke_array **result = temporary();
    check(
        yoke_array_norm(self.array, real_of(with->in[2], "a norm's order"), &self.params, result));
    with->out[0] = gpu_array_new(*result, true);
}

/* (gpuArray, dim, code, identity, whether it is a scan) */
static void run_combine(const call *with) {
    bool is_scan = whole_of(with->in[4], "a flag");
    along self;
    read_along(with, &self, is_scan ? 0 : YOKE_KEEP_AXES);
    yoke_arg identity = value_arg(with->in[3], "the identity");
    yoke_array **result = temporary();
    check((is_scan ? yoke_array_scan_with : yoke_array_reduce_with)(
        text_of(with->in[2], "the code"), &identity, self.array, &self.params, result));
    with->out[0] = gpu_array_new(*result, false);
}

/* (gpuArray, dim, whether descending) gives the values and, if asked, their places from 0. */
static void run_sort(const call *with) {
    along self;
    read_along(with, &self, 0);
    yoke_array **sorted = temporary(), **places = with->wanted > 1 ? temporary() : NULL;
    uint32_t flags = whole_of(with->in[2], "a flag") ? YOKE_DESCENDING : 0;
    check(yoke_array_sort(self.array, self.axis, flags, sorted, places));
    with->out[0] = gpu_array_new(*sorted, self.is_nonnegative);
    if (places)
        with->out[1] = gpu_array_new(*places, true);
}

const command reduction_commands[] = {
    {"array_reduce", 3, run_reduce},   {"array_scan", 3, run_scan}, {"array_norm", 3, run_norm},
    {"array_combine", 5, run_combine}, {"array_sort", 3, run_sort}, {0}};
