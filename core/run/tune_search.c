#include "run/tune_search.h"

#include <math.h>
#include <string.h>

#define DEFAULT_SECONDS 1.2
/* A candidate is timed until it has had both the runs and the time, or has had the most of either.
 */
#define FEWEST_RUNS 3
#define MOST_RUNS 20
#define ENOUGH_SECONDS 2e-3
#define MOST_SECONDS 0.05
#define HOPELESS_RATIO 1.5
/* Comparing larger results than this is slow, so only a new fastest candidate has it done. */
#define CHEAP_BYTES ((uint64_t)4 << 20)

static yoke_status time_by_events(yoke_kernel *kernel, const yoke_geometry *geometry,
                                  const tune_data *data, yoke_event *start, double *seconds) {
    yoke_event *end = NULL;
    yoke_status status = yoke_launch(kernel, data->queue, geometry, data->args, data->count);
    if (!status)
        status = yoke_queue_record(data->queue, YOKE_EVENT_TIMED, &end);
    if (!status)
        status = yoke_queue_finish(data->queue);
    if (!status)
        status = yoke_event_elapsed(start, end, seconds);
    (void)yoke_event_close(start);
    (void)yoke_event_close(end);
    return status;
}

static yoke_status time_one_run(yoke_kernel *kernel, const yoke_geometry *geometry,
                                const tune_data *data, double *seconds) {
    TRY(tune_data_reset(data));
    if (data->queue->device->ops->fence_time) {
        yoke_event *start;
        TRY(yoke_queue_record(data->queue, YOKE_EVENT_TIMED, &start));
        return time_by_events(kernel, geometry, data, start, seconds);
    }
    TRY(yoke_queue_finish(data->queue));
    uint64_t started = clock_ns();
    TRY(yoke_launch(kernel, data->queue, geometry, data->args, data->count));
    TRY(yoke_queue_finish(data->queue));
    *seconds = (double)(clock_ns() - started) / 1e9;
    return YOKE_OK;
}

/* Gives the shortest run. The first is not counted, since a driver may compile for the group. */
static yoke_status time_runs(const search *self, yoke_kernel *kernel, const yoke_geometry *geometry,
                             double *shortest) {
    double seconds, total = 0;
    TRY(time_one_run(kernel, geometry, self->data, &seconds));
    for (int runs = 1; runs <= MOST_RUNS; runs++) {
        TRY(time_one_run(kernel, geometry, self->data, &seconds));
        seconds = fmax(seconds, 1e-9);
        *shortest = runs == 1 ? seconds : fmin(*shortest, seconds);
        total += seconds;
        if (total > (runs < FEWEST_RUNS ? MOST_SECONDS : ENOUGH_SECONDS) ||
            (self->best && total > ENOUGH_SECONDS / 10 &&
             *shortest > HOPELESS_RATIO * self->best->trial.seconds))
            break;
    }
    return YOKE_OK;
}

yoke_status search_begin(search *self, yoke_kernel *kernel, double *seconds) {
    TRY(time_runs(self, kernel, self->geometry, seconds));
    return tune_data_expect(self->data);
}

static yoke_status judge(search *self, candidate *next) {
    yoke_trial *trial = &next->trial;
    yoke_geometry geometry = *self->geometry;
    memcpy(geometry.group, trial->group, sizeof geometry.group);
    /* A kernel that requires a group gets it by itself, even along a dimension past the size's. */
    if (next->group_is_required && !(geometry.flags & YOKE_GEOMETRY_GRID))
        memset(geometry.group, 0, sizeof geometry.group);
    TRY(time_runs(self, trial->kernel, &geometry, &trial->seconds));
    bool is_fastest = !self->best || trial->seconds < self->best->trial.seconds;
    const char *differing = NULL;
    if (is_fastest || self->data->output_bytes <= CHEAP_BYTES)
        TRY(tune_data_compare(self->data, self->params->tolerance, &differing));
    if (differing)
        return error_set(YOKE_ERROR_ARGUMENT, "its results in '%s' differ", differing);
    if (is_fastest)
        self->best = next;
    return YOKE_OK;
}

/* A candidate that is refused, fails or is wrong gets a `problem`, and the search goes on. */
static yoke_status try_candidate(search *self, candidate *next) {
    next->is_tried = true;
    yoke_status status = next->trial.kernel ? judge(self, next) : YOKE_OK;
    if (status != YOKE_ERROR_ARGUMENT && status != YOKE_ERROR_DEVICE &&
        status != YOKE_ERROR_UNSUPPORTED)
        return status;
    next->trial.problem = arena_copy(&self->data->pool, yoke_last_error());
    return next->trial.problem ? YOKE_OK : error_host_memory();
}

static double distance(const uint64_t a[3], const uint64_t b[3]) {
    double steps = 0;
    for (int d = 0; d < 3; d++)
        steps += a[d] && b[d] ? fabs(log2((double)a[d] / (double)b[d])) : 0;
    return steps;
}

/* Finds the untried candidate of one build that is nearest to that build's fastest, and scores it:
 * the lower, the more promising. Returns the first candidate of the next build. */
static candidate *score_build(const search *self, candidate *first, candidate **nearest,
                              double *score) {
    const candidate *fastest = NULL;
    candidate *end = first;
    for (; end < self->candidates + self->count && end->build == first->build; end++)
        if (end->is_tried && !end->trial.problem &&
            (!fastest || end->trial.seconds < fastest->trial.seconds))
            fastest = end;
    double handicap =
        fastest && self->best ? 4 * log2(fastest->trial.seconds / self->best->trial.seconds) : 2;
    for (candidate *each = first; each < end; each++) {
        double own = first->is_tried ? handicap + distance(each->trial.group,
                                                           (fastest ? fastest : first)->trial.group)
                                     : -HUGE_VAL;
        if (!each->is_tried && (!*nearest || own < *score)) {
            *nearest = each;
            *score = own;
        }
    }
    return end;
}

yoke_status search_run(search *self, double untuned_seconds) {
    const yoke_tune_params *params = self->params;
    double limit = params->seconds > 0 ? params->seconds : DEFAULT_SECONDS;
    uint64_t started = clock_ns();
    for (size_t done = 1; done <= self->count; done++) {
        candidate *next = NULL;
        double score = 0;
        for (candidate *first = self->candidates; first < self->candidates + self->count;)
            first = score_build(self, first, &next, &score);
        /* The caller's own groups are all tried, unless it also set a time. */
        bool is_late = (double)(clock_ns() - started) / 1e9 > limit &&
                       (params->seconds > 0 || !params->group_count);
        if (!next || (is_late && self->best && score > -HUGE_VAL))
            break;
        TRY(try_candidate(self, next));
        next->trial.untuned_seconds = untuned_seconds;
        if (params->progress && params->progress(&next->trial, done, self->count, params->user))
            return error_set(YOKE_ERROR_INTERRUPTED,
                             "the tuning was stopped after %zu of %zu candidates", done,
                             self->count);
    }
    return YOKE_OK;
}
