/* A tuning calls yoke as a user would, with the context unlocked, on a queue and in a scope of its
 * own. It makes the candidates (tune_groups.c), runs them on scratch data (tune_data.c,
 * tune_search.c), and remembers the winner (program/tuned.c). */
#include "run/tune.h"
#include "base/abi.h"
#include "base/thread.h"
#include "common/words.h"
#include "memory/buffer.h"
#include "program/tuned.h"
#include "run/arguments.h"
#include "run/geometry.h"
#include "run/tune_groups.h"
#include "run/tune_search.h"

#include <stdlib.h>

#define MAX_BUILDS 1024
/* What `tune = on` takes for a large launch: either will do. */
#define LARGE_ITEMS ((uint64_t)1 << 16)
#define LARGE_BYTES ((uint64_t)4 << 20)
/* yoke's own pick is kept if the best group that can be named is this much slower. */
#define NAMED_GROUP_RATIO 1.5

typedef struct tuning {
    yoke_context *context;
    yoke_kernel *kernel;
    kernel_target *target;
    yoke_tune_params params;
    yoke_geometry geometry;
    bool is_automatic;
    tune_data data;
    text candidates; /* an array of candidate */
    yoke_trial *result;
} tuning;

/* ---- Builds ---- */

static yoke_status count_builds(const char *const *defines, size_t *builds) {
    *builds = 1;
    for (size_t i = 0; i < words_count(defines); i++) {
        const char *values = strchr(defines[i], '=');
        if (!values || values == defines[i] || !values[1])
            return error_set(YOKE_ERROR_ARGUMENT,
                             "expected a macro and its values, as in TILE=8,16,32, found '%s'",
                             defines[i]);
        size_t count = 1;
        while ((values = strchr(values + 1, ',')))
            count++;
        *builds *= count;
        if (*builds > MAX_BUILDS)
            return error_set(YOKE_ERROR_ARGUMENT, "the -D values make more than %d builds",
                             MAX_BUILDS);
    }
    return YOKE_OK;
}

/* Takes one value of "NAME=a,b,c" by the last digit of `choice`, and moves on to its next digit. */
static const char *choose_value(arena *pool, const char *define, size_t *choice) {
    const char *value = strchr(define, '=') + 1;
    int name_length = (int)(value - define);
    size_t count = 1;
    for (const char *at = value; *at; at++)
        count += *at == ',';
    for (size_t skipped = *choice % count; skipped > 0; skipped--)
        value = strchr(value, ',') + 1;
    *choice /= count;
    value += strspn(value, " ");
    return arena_format(pool, "%.*s%.*s", name_length, define, (int)strcspn(value, ","), value);
}

/* Sets the trial's `defines`, and `tile` to the largest number among their values. */
static yoke_status choose_defines(tuning *self, size_t choice, yoke_trial *trial, uint64_t *tile) {
    size_t count = words_count(self->params.defines);
    const char **defines = arena_array(&self->data.pool, count + 1, sizeof *defines);
    for (size_t i = count; defines && i-- > 0;) {
        uint64_t number;
        defines[i] = choose_value(&self->data.pool, self->params.defines[i], &choice);
        if (!defines[i])
            return error_host_memory();
        if (text_number(strchr(defines[i], '=') + 1, &number) && number > *tile &&
            number <= UINT32_MAX)
            *tile = number;
    }
    trial->defines = defines;
    return defines ? YOKE_OK : error_host_memory();
}

static yoke_status find_target(yoke_kernel *kernel, yoke_device *device, kernel_target **target) {
    yoke_program *program = (yoke_program *)kernel->program;
    TRY(program_enter(program, &device, "yoke_kernel_tune"));
    return program_leave(program, kernel_target_for(kernel, device, target));
}

static yoke_status build_with_defines(tuning *self, yoke_trial *trial, kernel_target **target) {
    const char *order[YOKE_MAX_PARAMS];
    for (size_t i = 0; i < self->kernel->param_count; i++)
        order[i] = self->kernel->params[i].name;
    yoke_device *device = self->target->device;
    TRY(program_redefine((yoke_program *)self->kernel->program, device, &trial->defines,
                         &trial->program));
    TRY(yoke_program_kernel_ordered(trial->program, self->kernel->name, order,
                                    self->kernel->param_count, &trial->kernel));
    return find_target(trial->kernel, device, target);
}

/* ---- Candidates ---- */

static void list_groups(const tuning *self, const kernel_target *target, uint64_t tile,
                        text *groups) {
    const uint64_t *required = target->info.required_group;
    if (required[0])
        text_append(groups, required, sizeof target->info.required_group);
    else if (self->params.group_count)
        text_append(groups, self->params.groups,
                    self->params.group_count * sizeof *self->params.groups);
    else if (geometry_group_is_free(target, &self->geometry))
        tune_groups_list(&(group_request){target, self->target, &self->geometry, &self->data, tile},
                         groups);
    if (groups->size == 0)
        text_append(groups, self->geometry.group, sizeof self->geometry.group);
}

static yoke_status add_candidates(tuning *self, size_t build) {
    candidate next = {.trial = {.struct_size = sizeof next.trial, .kernel = self->kernel},
                      .build = build};
    kernel_target *target = self->target;
    uint64_t tile = 0;
    TRY(choose_defines(self, build, &next.trial, &tile));
    yoke_status status =
        *next.trial.defines ? build_with_defines(self, &next.trial, &target) : YOKE_OK;
    if (status == YOKE_ERROR_BUILD || status == YOKE_ERROR_NOT_FOUND ||
        status == YOKE_ERROR_ARGUMENT || status == YOKE_ERROR_UNSUPPORTED) {
        next.trial.kernel = NULL;
        next.trial.problem = arena_copy(&self->data.pool, yoke_last_error());
        text_append(&self->candidates, &next, sizeof next);
        return next.trial.problem && !self->candidates.failed ? YOKE_OK : error_host_memory();
    }
    TRY(status);
    text groups = {0};
    next.group_is_required = target->info.required_group[0];
    list_groups(self, target, tile, &groups);
    for (size_t at = 0; at < groups.size; at += sizeof next.trial.group) {
        memcpy(next.trial.group, groups.data + at, sizeof next.trial.group);
        for (uint32_t d = self->geometry.dims; d < 3 && !next.group_is_required; d++)
            next.trial.group[d] = next.trial.group[0] ? 1 : 0;
        text_append(&self->candidates, &next, sizeof next);
    }
    bool failed = groups.failed || self->candidates.failed;
    text_free(&groups);
    return failed ? error_host_memory() : YOKE_OK;
}

/* ---- The result ---- */

/* With the context locked. */
static void note_group(kernel_target *target, const yoke_geometry *geometry,
                       const uint64_t group[3]) {
    tuned_group item = {.dims = geometry->dims};
    for (uint32_t d = 0; d < 3; d++) {
        item.size[d] = d < geometry->dims ? geometry->size[d] : 1;
        item.group[d] = group[d];
    }
    tuned_set(target->tuned, &item);
    target->geometry = (known_geometry){0};
}

static yoke_status remember(const tuning *self, const yoke_trial *winner) {
    kernel_target *target;
    TRY(find_target(winner->kernel, self->target->device, &target));
    context_lock(self->context);
    if (geometry_group_is_free(target, &self->geometry)) {
        note_group(target, &self->geometry, winner->group);
        tuned_save(target->tuned, self->context);
    }
    context_unlock(self->context);
    return YOKE_OK;
}

static yoke_status choose_winner(tuning *self, const search *found, double untuned_seconds) {
    static const char *const no_defines[] = {NULL};
    yoke_trial *winner = self->result;
    if (words_count(self->params.defines) || self->params.group_count) {
        if (!found->best)
            return error_set(YOKE_ERROR_ARGUMENT,
                             "no candidate ran and gave the results of the launch as it was given; "
                             "the first: %s",
                             found->candidates->trial.problem);
    } else if (!found->best || found->best->trial.seconds >
                                   untuned_seconds * (self->is_automatic ? 1 : NAMED_GROUP_RATIO)) {
        *winner = (yoke_trial){.defines = no_defines,
                               .seconds = untuned_seconds,
                               .untuned_seconds = untuned_seconds,
                               .kernel = self->kernel};
        memcpy(winner->group, self->geometry.group, sizeof winner->group);
        return YOKE_OK;
    }
    *winner = found->best->trial;
    if (!winner->program)
        winner->defines = no_defines;
    return winner->program ? yoke_program_keep(winner->program) : YOKE_OK;
}

static yoke_status search_in_scope(tuning *self, const yoke_arg *args, size_t count) {
    yoke_queue *queue;
    size_t builds;
    TRY(count_builds(self->params.defines, &builds));
    TRY(yoke_queue_create(self->context, self->target->device, 0, &queue));
    TRY(tune_data_open(&self->data, self->kernel, queue, args, count));
    search found = {.params = &self->params, .geometry = &self->geometry, .data = &self->data};
    double untuned_seconds;
    TRY(search_begin(&found, self->kernel, &untuned_seconds));
    for (size_t build = 0; build < builds; build++)
        TRY(add_candidates(self, build));
    found.candidates = (void *)self->candidates.data;
    found.count = self->candidates.size / sizeof *found.candidates;
    TRY(search_run(&found, untuned_seconds));
    TRY(choose_winner(self, &found, untuned_seconds));
    return remember(self, self->result);
}

/* `args` have this release's size. */
static yoke_status run_tuning(tuning *self, const yoke_arg *args, size_t count) {
    for (uint32_t d = self->geometry.dims; d < 3; d++)
        self->geometry.group[d] = self->geometry.group[0] ? 1 : 0;
    /* A launch of no items checks the arguments. */
    TRY(yoke_launch_sized(self->kernel, self->target->device->queue, YOKE_SIZE(0), args, count));
    TRY(yoke_scope_begin(self->context));
    saved_error failure = {0};
    error_save(&failure, search_in_scope(self, args, count));
    error_save(&failure, tune_data_close(&self->data));
    text_free(&self->candidates);
    /* Any other failure here is about scratch data, which a rejected candidate may have lost. */
    while (yoke_scope_end(self->context) == YOKE_ERROR_INTERRUPTED)
        continue;
    return error_restore(&failure);
}

static yoke_status copy_arguments(const yoke_arg *args, size_t count, yoke_arg **copy) {
    if (count)
        TRY(abi_check(args, "yoke_arg"));
    *copy = calloc(count + 1, sizeof **copy);
    for (size_t i = 0; *copy && i < count; i++)
        sized_read(&(*copy)[i], sizeof **copy, args, i);
    return *copy ? YOKE_OK : error_host_memory();
}

/* ---- tune = on ---- */

static bool is_due(const kernel_target *target, const yoke_geometry *geometry, const yoke_arg *args,
                   size_t count) {
    if (count != target->info.param_count || !args ||
        args->struct_size < offsetof(yoke_arg, layout) || geometry->dims > 3)
        return false;
    uint64_t size[3], items = 1, bytes = 0;
    for (uint32_t d = 0; d < 3; d++)
        items *= size[d] = d < geometry->dims ? geometry->size[d] : 1;
    bool has_local_args = false;
    for (size_t i = 0; i < count; i++) {
        const yoke_arg *arg = abi_element(args, i);
        has_local_args |= arg->kind == YOKE_ARG_LOCAL;
        if (arg->kind == YOKE_ARG_BUFFER &&
            buffer_is_usable(arg->value.buffer, target->device->context))
            bytes += range_size(arg->value.buffer->span);
        else if (arg->kind == YOKE_ARG_ARRAY || arg->kind == YOKE_ARG_NATIVE)
            bytes += arg->count * yoke_type_size(arg->type);
    }
    return (items >= LARGE_ITEMS || (items > 1 && bytes >= LARGE_BYTES)) && !geometry->group[0] &&
           !target->is_host_function && geometry_group_is_free(target, geometry) &&
           !tune_groups_are_tied(target, geometry, has_local_args) &&
           !tuned_find(target->tuned, geometry->dims, size);
}

yoke_status tune_if_due(yoke_kernel *kernel, kernel_target *target, const yoke_geometry *geometry,
                        const yoke_arg *args, size_t count) {
    yoke_context *context = target->device->context;
    const thread_state *state = thread_find(context);
    if ((state && state->recording) || !is_due(target, geometry, args, count))
        return YOKE_OK;
    /* From here on the launch counts as tuned, for the tuning's own launches and other threads'. */
    note_group(target, geometry, (uint64_t[3]){0});
    context_unlock(context);
    yoke_trial result;
    tuning self = {.context = context,
                   .kernel = kernel,
                   .target = target,
                   .geometry = *geometry,
                   .is_automatic = true,
                   .result = &result};
    yoke_arg *copy = NULL;
    yoke_status status = copy_arguments(args, count, &copy);
    if (!status)
        status = run_tuning(&self, copy, count);
    free(copy);
    context_lock(context);
    return status == YOKE_ERROR_INTERRUPTED ? status : YOKE_OK;
}

/* ---- yoke_kernel_tune ---- */

static yoke_status prepare(tuning *self, yoke_device *device) {
    TRY(thread_check_live(self->context, "a tuning"));
    TRY(device_use(device));
    TRY(kernel_target_for(self->kernel, device, &self->target));
    TRY(geometry_learn(self->target, &self->geometry, 0));
    if (self->target->geometry.empty)
        return error_set(YOKE_ERROR_ARGUMENT, "a launch of no items cannot be tuned");
    if (self->params.group_count && !self->params.groups)
        return error_null("groups");
    return YOKE_OK;
}

/* The launch that the candidates are compared with must not use the last tuning's group. */
static yoke_status tune_afresh(void *user, const yoke_arg *args, size_t count) {
    tuning *self = user;
    context_lock(self->context);
    tuned_table before = *self->target->tuned;
    note_group(self->target, &self->geometry, (uint64_t[3]){0});
    context_unlock(self->context);
    yoke_status status = run_tuning(self, args, count);
    if (status || self->result->kernel != self->kernel) {
        context_lock(self->context);
        *self->target->tuned = before;
        self->target->geometry = (known_geometry){0};
        context_unlock(self->context);
    }
    return status;
}

yoke_status yoke_kernel_tune(yoke_kernel *kernel, const yoke_tune_params *params,
                             const yoke_geometry *geometry, const yoke_arg *args, size_t count,
                             yoke_trial *best) {
    if (!kernel)
        return error_null("kernel");
    yoke_trial result;
    tuning self = {.context = kernel->program->context, .kernel = kernel, .result = &result};
    if (params)
        TRY(ABI_READ(yoke_tune_params, &self.params, params));
    TRY(ABI_READ(yoke_geometry, &self.geometry, geometry));
    TRY(abi_check(best, "yoke_trial"));
    yoke_program *program = (yoke_program *)kernel->program;
    yoke_device *device = self.params.device;
    TRY(program_enter(program, &device, __func__));
    yoke_arg *copy = NULL;
    yoke_status status = prepare(&self, device);
    layer *arrays = arguments_have_ndarray(args, count) ? self.context->layer : NULL;
    context_unlock(self.context);
    if (!status)
        status = copy_arguments(args, count, &copy);
    if (!status)
        status = arrays ? arrays->hooks->launch(arrays, kernel, copy, count, tune_afresh, &self)
                        : tune_afresh(&self, copy, count);
    free(copy);
    (void)yoke_take_warning(); /* the launch itself gives it */
    context_lock(self.context);
    if (status)
        return program_leave(
            program, error_wrap(status, "cannot tune %s: %s", kernel->name, yoke_last_error()));
    return program_leave(program, ABI_WRITE(yoke_trial, best, &result));
}
