/* Random work under random faults, with loans, loops, graphs and blocks. Whatever the host reads
 * must be what the calls that succeeded put there, or be reported lost. SEEDS sets the number of
 * runs. */
#include "../core/random_block.h"

enum { BUFFERS = 3, LENGTH = 24, QUEUES = 3, STEPS = 60 };

typedef struct cell {
    uint32_t value;
    bool unknown; /* a call failed that may have queued its command all the same */
} cell;

typedef struct world {
    fixture f;
    char options[512];
    uint64_t random;
    yoke_queue *queues[QUEUES];
    yoke_buffer *buffers[BUFFERS];
    yoke_loan *loans[BUFFERS];
    uint32_t *lent[BUFFERS];
    uint32_t wrapped[LENGTH]; /* the memory of buffer 0 */
    cell model[BUFFERS][LENGTH];
} world;

typedef struct part {
    cell *cells;
    uint32_t count;
    yoke_buffer *view;
} part;

static struct { long right, lost; } reads;

static bool works(yoke_status status) {
    if (status == YOKE_ERROR_ARGUMENT || status == YOKE_ERROR_STATE)
        fail_msg("%s", yoke_last_error());
    return status == YOKE_OK;
}

static part part_of(world *w, uint32_t buffer, uint32_t count) {
    uint32_t start = draw(&w->random, LENGTH - count + 1);
    return (part){&w->model[buffer][start], count, view_of(w->buffers[buffer], start, count)};
}

/* Two parts of one length, in different buffers. */
static void pick_pair(world *w, part *a, part *b) {
    uint32_t first = draw(&w->random, BUFFERS), count = 1 + draw(&w->random, LENGTH);
    *a = part_of(w, first, count);
    *b = part_of(w, (first + 1 + draw(&w->random, BUFFERS - 1)) % BUFFERS, count);
}

static yoke_queue *pick_queue(world *w) {
    return w->queues[draw(&w->random, QUEUES)];
}

static void model_mix_with(part y, part x, uint32_t a, bool worked) {
    for (uint32_t i = 0; i < y.count; i++)
        y.cells[i] = (cell){3 * y.cells[i].value + x.cells[i].value + a,
                            !worked || y.cells[i].unknown || x.cells[i].unknown};
}

static void model_mix(part y, part x, bool worked) {
    model_mix_with(y, x, 1, worked);
}

static bool mix(const world *w, yoke_queue *queue, part y, part x) {
    return works(YOKE_LAUNCH_ON(queue, w->f.mix, YOKE_SIZE(y.count), y.view, x.view, 1));
}

static void step_mix(world *w) {
    part y, x;
    pick_pair(w, &y, &x);
    model_mix(y, x, mix(w, pick_queue(w), y, x));
}

/* Long enough to be batched, and then broken off by a launch that reads its result. */
static void step_loop(world *w) {
    part y, x;
    pick_pair(w, &y, &x);
    yoke_queue *queue = pick_queue(w);
    assert_ok(yoke_compute_begin(w->f.ctx, NULL));
    for (uint32_t i = 100 + draw(&w->random, 150), change = draw(&w->random, 2); i > 0; i--)
        model_mix_with(y, x, i * change,
                       works(YOKE_LAUNCH_ON(queue, w->f.mix, YOKE_SIZE(y.count), y.view, x.view,
                                            (uint64_t)i * change)));
    model_mix(x, y, mix(w, draw(&w->random, 3) ? queue : pick_queue(w), x, y));
    works(yoke_compute_end(w->f.ctx));
}

static void step_replay(world *w) {
    part y, x;
    yoke_graph *graph;
    pick_pair(w, &y, &x);
    yoke_queue *queue = pick_queue(w);
    assert_ok(yoke_record_begin(w->f.ctx, &graph));
    bool recorded =
        mix(w, queue, y, x) && mix(w, draw(&w->random, 3) ? queue : pick_queue(w), x, y);
    assert_ok(yoke_record_end(graph));
    uint32_t times = recorded ? draw(&w->random, 70) : 0;
    for (bool worked = works(yoke_graph_replay(graph, times)); times > 0; times--) {
        model_mix(y, x, worked);
        model_mix(x, y, worked);
    }
}

static void step_overwrite(world *w) {
    part to, from;
    uint32_t how = draw(&w->random, 4), values[LENGTH];
    pick_pair(w, &to, &from);
    for (uint32_t i = 0, first = draw(&w->random, 1000); i < LENGTH; i++)
        values[i] = first + (how ? i : 0);
    yoke_queue *queue = pick_queue(w);
    bool worked = works(how == 0   ? yoke_buffer_fill(to.view, values, queue)
                        : how == 1 ? yoke_buffer_write(to.view, 0, to.count, values)
                        : how == 2 ? yoke_buffer_copy(to.view, from.view, queue)
                                   : YOKE_LAUNCH_ON(queue, w->f.count, YOKE_SIZE(to.count),
                                                    YOKE_OUT(to.view), values[0]));
    for (uint32_t i = 0; i < to.count; i++) {
        to.cells[i] = how == 2 ? from.cells[i] : (cell){values[i], false};
        to.cells[i].unknown |= !worked;
    }
}

static void judge_value(const world *w, cell expected, uint32_t found) {
    if (!expected.unknown && found != expected.value)
        fail_msg("%s: read %u in place of %u", w->options, found, expected.value);
    reads.right += !expected.unknown;
}

/* A failure may leave the block's own elements old or new, but those between them as they were. */
static void step_block(world *w) {
    uint32_t to = draw(&w->random, BUFFERS), from = draw(&w->random, BUFFERS),
             how = draw(&w->random, 3);
    random_block target = draw_block(&w->random, LENGTH, NULL),
                 source = draw_block(&w->random, LENGTH, &target);
    uint32_t data[LENGTH];
    cell cells[LENGTH];
    for (size_t i = 0; i < source.count; i++) {
        data[i] = draw(&w->random, 1000);
        cells[i] = how == 1 ? (cell){data[i], false} : w->model[from][source.indices[i]];
    }
    bool worked =
        works(how == 0   ? yoke_buffer_read_block(w->buffers[from], &source.block, data)
              : how == 1 ? yoke_buffer_write_block(w->buffers[to], &target.block, data)
                         : yoke_buffer_copy_block(w->buffers[to], &target.block, w->buffers[from],
                                                  &source.block, pick_queue(w)));
    for (size_t i = 0; i < target.count; i++) {
        if (how)
            w->model[to][target.indices[i]] = (cell){cells[i].value, cells[i].unknown || !worked};
        else if (worked)
            judge_value(w, cells[i], data[i]);
    }
}

static void step_plain_array(world *w) {
    part x = part_of(w, draw(&w->random, BUFFERS), 1 + draw(&w->random, LENGTH));
    uint32_t y[LENGTH] = {0};
    bool worked = works(YOKE_LAUNCH_ON(pick_queue(w), w->f.mix, YOKE_SIZE(x.count),
                                       YOKE_ARRAY(y, x.count, YOKE_U32), x.view, 0));
    for (uint32_t i = 0; worked && i < x.count; i++)
        judge_value(w, x.cells[i], y[i]);
}

static void judge(const world *w, part p) {
    for (uint32_t i = 0, found; i < p.count; i++) {
        yoke_status status = yoke_buffer_read(p.view, i, 1, &found);
        reads.lost += status == YOKE_ERROR_DATA_LOST;
        if (works(status))
            judge_value(w, p.cells[i], found);
    }
}

static void step_move(world *w) {
    part p = part_of(w, draw(&w->random, BUFFERS), 1 + draw(&w->random, LENGTH));
    uint32_t how = draw(&w->random, 4);
    if (how == 0)
        works(yoke_buffer_prefetch(p.view, yoke_queue_device(pick_queue(w))));
    if (how == 1)
        works(yoke_buffer_evict(p.view));
    if (how >= 2)
        judge(w, p);
}

/* Lends a buffer, or changes and returns one that is lent. */
static void step_loan(world *w) {
    uint32_t index = draw(&w->random, BUFFERS), at = draw(&w->random, LENGTH);
    yoke_device *device = draw(&w->random, 3) ? yoke_queue_device(pick_queue(w)) : NULL;
    if (!w->loans[index]) {
        works(yoke_buffer_lend(w->buffers[index], device, YOKE_STREAM_NONE,
                               (void **)&w->lent[index], &w->loans[index]));
        return;
    }
    cell *changed = &w->model[index][at];
    works(yoke_context_finish(w->f.ctx));
    changed->value = w->lent[index][at] = draw(&w->random, 1000);
    if (draw(&w->random, 2)) {
        changed->unknown |= !works(yoke_loan_return(w->loans[index]));
        w->loans[index] = NULL;
    }
}

static void choose_options(world *w, unsigned seed) {
    static const char *const modes[] = {"", "mock.shared_memory=on,", "minimize_copies=off,",
                                        "memory_limit=400,", "mock.optional=off,"};
    static const char *const kinds[] = {"launch", "late", "call", "upload", "download", "alloc"};
    size_t used = (size_t)snprintf(
        w->options, sizeof w->options,
        "backend=mock, mock.devices=2, mock.seed=%u, mock.alignment=%d, %s mock.fail='lost:%u",
        seed, seed % 2 ? 16 : 1, modes[seed % 5], 1 + draw(&w->random, 6000));
    for (int i = 0; i < 12; i++) { /* the first calls, which set the world up, succeed */
        uint32_t nth = i % 6 < 3 ? 30 + draw(&w->random, 1000) : 1 + draw(&w->random, 40);
        used += (size_t)snprintf(w->options + used, sizeof w->options - used, ", %s:%u%s",
                                 kinds[i % 6], nth, i == 11 ? "'" : "");
    }
}

static void run(unsigned seed) {
    static void (*const steps[])(world *) = {
        step_mix,       step_mix,       step_mix,       step_loop,  step_replay,     step_overwrite,
        step_overwrite, step_overwrite, step_overwrite, step_move,  step_move,       step_move,
        step_loan,      step_block,     step_block,     step_block, step_plain_array};
    world w = {.random = seed};
    choose_options(&w, seed);
    w.f.ctx = open_context(w.options);
    assert_ok(load_kernels(&w.f));
    for (int i = 0; i < QUEUES; i++)
        w.queues[i] = queue_on(&w.f, i == 2 ? "1" : "0");
    assert_ok(yoke_buffer_wrap(w.f.ctx, w.wrapped, LENGTH, YOKE_U32, &w.buffers[0]));
    for (int i = 1; i < BUFFERS; i++)
        w.buffers[i] = zeros(&w.f, LENGTH);
    for (int i = 0; i < STEPS; i++) {
        assert_ok(yoke_scope_begin(w.f.ctx));
        steps[draw(&w.random, sizeof steps / sizeof *steps)](&w);
        assert_ok(yoke_scope_end(w.f.ctx));
    }
    for (int i = 0; i < BUFFERS; i++)
        judge(&w, (part){w.model[i], LENGTH, w.buffers[i]});
    works(yoke_context_close(w.f.ctx));
    for (int i = 0; i < BUFFERS; i++)
        works(yoke_loan_return(w.loans[i]));
    assert_no_violations();
}

static void what_is_read_is_right_or_reported_lost(void **state) {
    (void)state;
    const char *wanted = getenv("SEEDS");
    unsigned seeds = wanted ? (unsigned)strtoul(wanted, NULL, 10) : 60;
    for (unsigned seed = 0; seed < seeds; seed++)
        run(seed);
    assert_true(reads.right > 20L * seeds);
    assert_true(reads.lost > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_read_is_right_or_reported_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
