/* Random work on two devices and four queues, against plain arrays. A second model follows where
 * each element is valid, and so how many bytes each step may copy. SEEDS sets the number of runs.
 * reliability/random.c does the like with failures injected. */
#include "random_block.h"

enum { BUFFERS = 4, LENGTH = 96, QUEUES = 4, STEPS = 300 };
enum { HOST = 1, DEVICE_0 = 2, DEVICE_1 = 4, ZERO = 8 };

typedef struct world {
    fixture f;
    uint64_t random;
    bool counted, minimize;
    bool loops; /* as programs do, it mostly uses whole buffers and stays on one queue */
    uint32_t last_queue;
    int devices;
    yoke_queue *queues[QUEUES];
    yoke_buffer *buffers[BUFFERS];
    uint32_t wrapped[LENGTH]; /* the memory of buffer 0 */
    uint32_t model[BUFFERS][LENGTH];
    uint8_t valid[BUFFERS][LENGTH];
    uint64_t due; /* bytes that the steps so far had to copy */
} world;

typedef struct part {
    uint32_t buffer, start, count;
    yoke_buffer *view;
} part;

static part pick(world *w, uint32_t count) {
    part p = {draw(&w->random, BUFFERS), draw(&w->random, LENGTH - count + 1), count, NULL};
    p.view = view_of(w->buffers[p.buffer], p.start, count);
    return p;
}

static uint32_t pick_count(world *w) {
    if (w->loops && draw(&w->random, 32))
        return LENGTH;
    return draw(&w->random, 4) ? draw(&w->random, LENGTH / 2) : LENGTH;
}

static bool overlap(part a, part b) {
    return a.buffer == b.buffer && a.start < b.start + b.count && b.start < a.start + a.count;
}

static void model_read(world *w, part p, uint8_t place) {
    for (uint8_t *v = &w->valid[p.buffer][p.start], *end = v + p.count; v < end; v++) {
        w->due += *v & (place | ZERO) ? 0 : sizeof(uint32_t);
        *v |= place;
    }
}

static void model_write(world *w, part p, uint8_t place) {
    memset(&w->valid[p.buffer][p.start], place, p.count);
}

static yoke_queue *pick_queue(world *w, uint8_t *place) {
    uint32_t index = w->loops && draw(&w->random, 8) ? w->last_queue : draw(&w->random, QUEUES);
    w->last_queue = index;
    *place = index % w->devices ? DEVICE_1 : DEVICE_0;
    return w->queues[index];
}

static void model_mix(world *w, part y, part x, uint32_t a, uint8_t place) {
    for (uint32_t i = 0; i < y.count; i++) {
        uint32_t *to = &w->model[y.buffer][y.start + i];
        *to = 3 * *to + w->model[x.buffer][x.start + i] + a;
    }
    model_read(w, x, place);
    model_read(w, y, place);
    model_write(w, y, place);
}

/* Sometimes once, sometimes in a loop that gets batched, sometimes recorded and replayed. */
static void step_mix(world *w) {
    uint8_t place;
    yoke_queue *queue = pick_queue(w, &place);
    part y = pick(w, pick_count(w)), x = pick(w, y.count);
    x = overlap(x, y) ? y : x;
    uint32_t a = draw(&w->random, 100), how = draw(&w->random, 40), times = how < 2 ? 200 : 1;
    uint32_t change = how == 0 ? draw(&w->random, 2) : 0;
    yoke_graph *graph = NULL;
    if (how == 0)
        assert_ok(yoke_compute_begin(w->f.ctx, NULL));
    if (how == 1 || how == 2)
        assert_ok(yoke_record_begin(w->f.ctx, &graph));
    for (uint32_t i = 0; i < (graph ? 1 : times); i++)
        assert_ok(
            YOKE_LAUNCH_ON(queue, w->f.mix, YOKE_SIZE(y.count), y.view, x.view, a + i * change));
    if (how == 0)
        assert_ok(yoke_compute_end(w->f.ctx));
    if (graph) {
        assert_ok(yoke_record_end(graph));
        assert_ok(yoke_graph_replay(graph, times));
    }
    for (uint32_t i = 0; i < times; i++)
        model_mix(w, y, x, a + i * change, place);
}

static void step_write_only(world *w) {
    uint8_t place;
    yoke_queue *queue = pick_queue(w, &place);
    part y = pick(w, pick_count(w));
    uint32_t first = draw(&w->random, 1000), filled = draw(&w->random, 2);
    if (filled)
        assert_ok(yoke_buffer_fill(y.view, &first, queue));
    else
        assert_ok(YOKE_LAUNCH_ON(queue, w->f.count, YOKE_SIZE(y.count), YOKE_OUT(y.view), first));
    for (uint32_t i = 0; i < y.count; i++)
        w->model[y.buffer][y.start + i] = first + (filled ? 0 : i);
    model_write(w, y, place);
}

static void step_copy(world *w) {
    uint8_t place;
    yoke_queue *queue = pick_queue(w, &place);
    part to = pick(w, pick_count(w)), from = pick(w, to.count);
    assert_ok(yoke_buffer_copy(to.view, from.view, queue));
    memmove(&w->model[to.buffer][to.start], &w->model[from.buffer][from.start],
            to.count * sizeof(uint32_t));
    place = overlap(to, from) ? HOST : place;
    model_read(w, from, place);
    model_write(w, to, place);
}

static void step_map(world *w) {
    part p = pick(w, pick_count(w));
    yoke_access access = (yoke_access)(1 + draw(&w->random, 3));
    uint32_t *model = &w->model[p.buffer][p.start], *data = w->wrapped + p.start;
    bool mapped = w->minimize || p.buffer != 0; /* else wrapped memory is always current */
    if (mapped)
        assert_ok(yoke_buffer_map(p.view, 0, YOKE_ALL, access, (void **)&data));
    if (access & YOKE_READ) {
        assert_memory_equal(data, model, p.count * sizeof *data);
        model_read(w, p, HOST);
    }
    if (access & YOKE_WRITE) {
        for (uint32_t i = 0; i < p.count; i++)
            data[i] = model[i] = draw(&w->random, 1000);
        model_write(w, p, HOST);
    }
    if (mapped)
        assert_ok(yoke_buffer_unmap(p.view, data));
}

static void step_read_or_write(world *w) {
    part p = pick(w, pick_count(w));
    uint32_t *model = &w->model[p.buffer][p.start], found[LENGTH];
    if (draw(&w->random, 2)) {
        assert_ok(yoke_buffer_read(w->buffers[p.buffer], p.start, p.count, found));
        assert_memory_equal(found, model, p.count * sizeof *found);
        model_read(w, p, HOST);
        return;
    }
    for (uint32_t i = 0; i < p.count; i++)
        model[i] = draw(&w->random, 1000);
    assert_ok(yoke_buffer_write(p.view, 0, p.count, model));
    model_write(w, p, HOST);
}

static void step_move(world *w) {
    uint8_t place;
    yoke_queue *queue = pick_queue(w, &place);
    part p = pick(w, pick_count(w));
    uint32_t how = draw(&w->random, 4);
    if (how == 0) {
        assert_ok(yoke_buffer_prefetch(p.view, yoke_queue_device(queue)));
        model_read(w, p, place);
    } else if (how == 1) {
        assert_ok(yoke_queue_finish(queue));
    } else if (how == 2) {
        assert_ok(yoke_buffer_sync(p.view));
        model_read(w, p, HOST);
    } else {
        assert_ok(yoke_buffer_evict(w->buffers[p.buffer]));
        for (uint8_t *v = w->valid[p.buffer]; v < w->valid[p.buffer] + LENGTH; v++) {
            w->due += *v & (HOST | ZERO) ? 0 : sizeof(uint32_t);
            *v = *v & (HOST | ZERO) ? *v & (HOST | ZERO) : HOST;
        }
    }
}

/* A new buffer takes memory from the pool, with the old one's commands still on it. */
static void step_replace(world *w) {
    uint32_t index = 1 + draw(&w->random, BUFFERS - 1);
    assert_ok(yoke_buffer_release(w->buffers[index]));
    w->buffers[index] = zeros(&w->f, LENGTH);
    assert_ok(yoke_buffer_keep(w->buffers[index]));
    memset(w->model[index], 0, sizeof w->model[index]);
    memset(w->valid[index], ZERO, LENGTH);
}

/* The bytes that a block may cost depend on how the buffer is spread, so these steps are left out
 * of the counted runs; blocks.c counts them. */
static void step_block(world *w) {
    if (w->counted)
        return;
    uint8_t place;
    yoke_queue *queue = pick_queue(w, &place);
    uint32_t to = draw(&w->random, BUFFERS), from = draw(&w->random, BUFFERS), data[LENGTH];
    random_block target = draw_block(&w->random, LENGTH, NULL),
                 source = draw_block(&w->random, LENGTH, &target);
    uint32_t how = draw(&w->random, 4);
    for (size_t i = 0; i < source.count; i++)
        data[i] = how == 1 ? draw(&w->random, 1000) : w->model[from][source.indices[i]];
    if (how == 0) {
        uint32_t found[LENGTH];
        assert_ok(yoke_buffer_read_block(w->buffers[from], &source.block, found));
        assert_memory_equal(found, data, source.count * sizeof *data);
        return;
    }
    assert_ok(how == 1 ? yoke_buffer_write_block(w->buffers[to], &target.block, data)
                       : yoke_buffer_copy_block(w->buffers[to], &target.block, w->buffers[from],
                                                &source.block, how == 2 ? queue : NULL));
    for (size_t i = 0; i < target.count; i++)
        w->model[to][target.indices[i]] = data[i];
}

/* Both arguments are plain arrays, or the one that is written is. */
static void step_plain_array(world *w) {
    uint8_t place;
    yoke_queue *queue = pick_queue(w, &place);
    part x = pick(w, pick_count(w));
    uint32_t y[LENGTH], *model = &w->model[x.buffer][x.start];
    bool both = draw(&w->random, 2);
    for (uint32_t i = 0; i < x.count; i++)
        y[i] = i;
    assert_ok(YOKE_LAUNCH_ON(queue, w->f.mix, YOKE_SIZE(x.count), YOKE_ARRAY(y, x.count, YOKE_U32),
                             both ? YOKE_ARRAY(model, x.count, YOKE_U32) : YOKE_ARG(x.view), 7));
    for (uint32_t i = 0; i < x.count; i++)
        assert_int_equal(y[i], 3 * i + model[i] + 7);
    w->due += (both ? 3 : 2) * sizeof *y * x.count;
    if (!both)
        model_read(w, x, place);
}

static void run(const char *options, uint64_t seed, bool counted) {
    static void (*const steps[])(world *) = {
        step_mix,     step_mix,   step_mix,   step_mix,           step_write_only, step_write_only,
        step_copy,    step_copy,  step_map,   step_read_or_write, step_move,       step_move,
        step_replace, step_block, step_block, step_block,         step_plain_array};
    world w = {.random = seed, .counted = counted, .devices = strstr(options, "mock") ? 2 : 1};
    w.loops = seed % 3 == 2;
    w.f.ctx = open_context(options);
    assert_ok(load_kernels(&w.f));
    w.minimize = yoke_context_mode(w.f.ctx) & YOKE_MODE_MINIMIZE_COPIES;
    for (int i = 0; i < QUEUES; i++)
        w.queues[i] = queue_on(&w.f, i % w.devices ? "1" : "0");
    assert_ok(yoke_buffer_wrap(w.f.ctx, w.wrapped, LENGTH, YOKE_U32, &w.buffers[0]));
    for (int i = 1; i < BUFFERS; i++)
        w.buffers[i] = zeros(&w.f, LENGTH);
    memset(w.valid, ZERO, sizeof w.valid);
    memset(w.valid[0], HOST, LENGTH);

    for (int i = 0; i < STEPS; i++) {
        assert_ok(yoke_scope_begin(w.f.ctx));
        steps[draw(&w.random, sizeof steps / sizeof *steps)](&w);
        assert_ok(yoke_scope_end(w.f.ctx));
        yoke_stats stats = stats_of(w.f.ctx);
        uint64_t copied = stats.upload_bytes + stats.download_bytes + stats.device_copy_bytes;
        if (counted && copied != w.due)
            fail_msg("%s, step %d: %d bytes copied where %d were stale", options, i, (int)copied,
                     (int)w.due);
    }
    for (int i = 1; i < BUFFERS; i++) {
        uint32_t found[LENGTH];
        assert_ok(yoke_buffer_read(w.buffers[i], 0, LENGTH, found));
        assert_memory_equal(found, w.model[i], sizeof found);
    }
    close_mock(&w.f);
    assert_memory_equal(w.wrapped, w.model[0], sizeof w.wrapped);
}

static unsigned seeds(void) {
    const char *wanted = getenv("SEEDS");
    return wanted ? (unsigned)strtoul(wanted, NULL, 10) : 18;
}

static void run_on_mock(const char *more, bool limited, bool counted) {
    for (unsigned seed = 0; seed < seeds(); seed++) {
        char options[256];
        uint64_t random = seed;
        /* Two whole buffers are the most that one step needs. */
        size_t limit = limited ? sizeof(uint32_t) * LENGTH * 2 + draw(&random, 1600) : 1 << 30;
        snprintf(options, sizeof options,
                 "backend=mock, mock.devices=2, mock.seed=%u, memory_limit=%zu, %s", seed, limit,
                 more);
        run(options, seed, counted);
    }
}

static void only_stale_bytes_are_copied(void **state) {
    (void)state;
    run_on_mock("minimize_copies=on", false, true);
}

static void copying_everything_gives_the_same_results(void **state) {
    (void)state;
    run_on_mock("minimize_copies=off", false, false);
    run_on_mock("minimize_copies=off, mock.shared_memory=on, mock.alignment=16", true, false);
}

static void memory_limits_give_the_same_results(void **state) {
    (void)state;
    run_on_mock("minimize_copies=on", true, false);
    run_on_mock("mock.alignment=16", true, false);
}

static void staged_views_give_the_same_results(void **state) {
    (void)state;
    run_on_mock("mock.alignment=64", false, false);
}

static void shared_memory_gives_the_same_results(void **state) {
    (void)state;
    run_on_mock("mock.shared_memory=on", false, false);
    run_on_mock("mock.shared_memory=on, mock.alignment=32", false, false);
}

static void refused_optional_operations_give_the_same_results(void **state) {
    (void)state;
    run_on_mock("mock.optional=off", false, false);
}

static void a_plugin_with_only_the_required_operations_gives_the_same_results(void **state) {
    (void)state;
    char options[4096];
    snprintf(options, sizeof options,
             "backend=example, memory_limit=1200, plugin_path='%s/tests/conform/plugins/.libs'",
             getenv("TOP_BUILDDIR"));
    for (unsigned seed = 0; seed < seeds(); seed++)
        run(options, seed, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_stale_bytes_are_copied),
        cmocka_unit_test(copying_everything_gives_the_same_results),
        cmocka_unit_test(memory_limits_give_the_same_results),
        cmocka_unit_test(staged_views_give_the_same_results),
        cmocka_unit_test(shared_memory_gives_the_same_results),
        cmocka_unit_test(refused_optional_operations_give_the_same_results),
        cmocka_unit_test(a_plugin_with_only_the_required_operations_gives_the_same_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
