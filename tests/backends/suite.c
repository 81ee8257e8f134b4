/* Usage: suite OPTIONS [relay]
 * With `relay`, it passes buffers between the backends instead of testing one. */
#include "suite.h"

#include <unistd.h>

/* In words. It puts a buffer at an offset that every device takes. */
enum { GUARD = 64, MOST = 64 };

yoke_context *context;
static const char *options;
static uint32_t *models[MOST];
static size_t model_count;
static yoke_kernel *affine_kernel;

int suite_setup(void **state) {
    (void)state;
    context = open_context(options);
    return 0;
}

int suite_teardown(void **state) {
    (void)state;
    while (model_count)
        free(models[--model_count]);
    affine_kernel = NULL;
    yoke_status status = yoke_context_close(context);
    if (status != YOKE_OK)
        print_error("at the close: %s\n", yoke_last_error());
    return (int)status;
}

void reopen(const char *more) {
    char all[512];
    (void)snprintf(all, sizeof all, "%s, %s", options, more);
    assert_int_equal(suite_teardown(NULL), 0);
    context = NULL;
    context = open_context(all);
}

static int takes_opencl(void) {
    yoke_device *device = NULL;
    yoke_device_info info = {.struct_size = sizeof info};
    assert_ok(yoke_context_device(context, NULL, &device));
    assert_ok(yoke_device_describe(device, &info));
    while (*info.languages && strcmp(*info.languages, "opencl") != 0)
        info.languages++;
    return *info.languages != NULL;
}

yoke_kernel *kernel_named(const char *name) {
    char portable[4096], shader[4096];
    const char *top = getenv("TOP_SRCDIR");
    assert_non_null(top);
    (void)snprintf(portable, sizeof portable, "%s/tests/backends/kernels/suite.cl", top);
    (void)snprintf(shader, sizeof shader, "%s/tests/backends/kernels/%s.comp", top, name);
    size_t count = access(shader, F_OK) == 0 ? 2 : 1;
    if (count == 1 && !takes_opencl()) {
        print_message("skipped: '%s' uses what only OpenCL C has\n", name);
        skip();
    }
    yoke_source sources[] = {{sizeof *sources, .path = portable},
                             {sizeof *sources, .path = shader}};
    yoke_program_params params = {sizeof params, sources, .source_count = count};
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_create(context, &params, &program));
    assert_ok(yoke_program_kernel(program, name, &kernel));
    return kernel;
}

yoke_queue *new_queue(void) {
    yoke_queue *queue = NULL;
    assert_ok(yoke_queue_create(context, NULL, 0, &queue));
    return queue;
}

tracked track(size_t count) {
    static uint32_t random = 1;
    tracked all = {.count = GUARD + count + GUARD};
    assert_true(model_count < MOST);
    all.model = models[model_count++] = calloc(all.count, sizeof *all.model);
    if (!all.model)
        abort();
    for (size_t i = 0; i < all.count; i++)
        all.model[i] = random = random * 1664525U + 1013904223U;
    assert_ok(yoke_buffer_from(context, all.model, all.count, YOKE_U32, &all.whole));
    all.buffer = all.whole;
    /* The guards must be on the device too, or a stray write there would never come back. */
    assert_ok(yoke_buffer_prefetch(all.whole, NULL));
    return part_of(all, GUARD, count);
}

tracked part_of(tracked parent, size_t start, size_t count) {
    tracked part = {NULL, parent.whole, parent.model + start, count, parent.guard + start};
    assert_ok(yoke_buffer_view(parent.buffer, start, count, &part.buffer));
    return part;
}

static void compare(yoke_buffer *buffer, const uint32_t *expected) {
    size_t count = yoke_buffer_count(buffer);
    uint32_t *found = NULL;
    assert_ok(yoke_buffer_map(buffer, 0, count, YOKE_READ, (void **)&found));
    for (size_t i = 0; i < count; i++)
        if (found[i] != expected[i])
            fail_msg("word %zu of %zu is %u, and should be %u", i, count, found[i], expected[i]);
    assert_ok(yoke_buffer_unmap(buffer, found));
}

/* The host's copy of the guards is still valid, so the device's is seen only through a copy. */
void check(tracked self) {
    compare(self.whole, self.model - self.guard);
    yoke_buffer *copy = NULL;
    assert_ok(yoke_buffer_new(context, yoke_buffer_count(self.whole), YOKE_U32, &copy));
    launch_affine(NULL, (tracked){copy, .count = yoke_buffer_count(copy)},
                  (tracked){.buffer = self.whole}, 1);
    uint32_t *found = NULL;
    assert_ok(yoke_buffer_map(copy, 0, YOKE_ALL, YOKE_READ_WRITE, (void **)&found));
    for (size_t i = 0; i < yoke_buffer_count(copy); i++)
        found[i]--;
    assert_ok(yoke_buffer_unmap(copy, found));
    compare(copy, self.model - self.guard);
    assert_ok(yoke_buffer_close(copy));
}

void launch_affine(yoke_queue *queue, tracked y, tracked x, uint32_t a) {
    if (!affine_kernel)
        affine_kernel = kernel_named("affine");
    yoke_geometry whole_groups = yoke_with_group(YOKE_SIZE((y.count + 31) / 32 * 32), 32, 1, 1);
    assert_ok(YOKE_LAUNCH_ON(queue, affine_kernel, whole_groups, y.buffer, x.buffer, a, y.count));
}

void model_affine(tracked y, tracked x, uint32_t a) {
    for (size_t i = 0; i < y.count; i++)
        y.model[i] += a * x.model[i] + 1;
}

void affine(yoke_queue *queue, tracked y, tracked x, uint32_t a) {
    launch_affine(queue, y, x, a);
    model_affine(y, x, a);
}

int main(int argc, char **argv) {
    if (argc < 2)
        return EXIT_FAILURE;
    options = argv[1];
    require_device(options);
    if (argc > 2)
        return run_relay_tests() != 0;
    return run_launch_tests() + run_buffer_tests() + run_queue_tests() != 0;
}
