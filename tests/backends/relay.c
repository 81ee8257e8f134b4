/* One context with every device of every backend. */
#include "suite.h"

enum { MOST_DEVICES = 16 };

static int runs_the_kernels(const yoke_device_info *info) {
    for (const char *const *each = info->languages; *each; each++)
        if (!strcmp(*each, "opencl") || !strcmp(*each, "glsl"))
            return 1;
    return 0;
}

static size_t find_queues(yoke_queue *queues[MOST_DEVICES]) {
    size_t count = 0;
    yoke_backend_info backend = {.struct_size = sizeof backend};
    for (size_t b = 0; yoke_context_backend(context, b, &backend) == YOKE_OK; b++)
        for (unsigned i = 0; i < backend.device_count && count < MOST_DEVICES; i++) {
            char which[64];
            yoke_device *device = NULL;
            yoke_device_info info = {.struct_size = sizeof info};
            (void)snprintf(which, sizeof which, "%s:%u", backend.name, i);
            assert_ok(yoke_context_device(context, which, &device));
            assert_ok(yoke_device_describe(device, &info));
            if (!runs_the_kernels(&info))
                continue;
            print_message("%s: %s\n", which, info.name);
            assert_ok(yoke_device_queue(device, &queues[count++]));
        }
    if (count < 2) {
        print_message("skipped: there is only one device\n");
        skip();
    }
    return count;
}

static void one_buffer_passes_between_every_pair_of_devices(void **state) {
    (void)state;
    yoke_queue *queues[MOST_DEVICES];
    size_t count = find_queues(queues);
    tracked y = track(10001), x = track(10001);
    for (size_t from = 0; from < count; from++)
        for (size_t to = 0; to < count; to++) {
            affine(queues[from], y, x, 3);
            affine(queues[to], y, y, 2);
        }
    check(y);
}

static void each_device_works_on_its_own_part(void **state) {
    (void)state;
    yoke_queue *queues[MOST_DEVICES];
    size_t count = find_queues(queues);
    tracked y = track(count * 101 + 101), x = track(y.count);
    for (size_t round = 0; round < 4; round++)
        for (size_t i = 0; i < count; i++)
            affine(queues[i], part_of(round % 2 ? x : y, i * 101, 101),
                   part_of(round % 2 ? y : x, i * 101 + 50, 101), 3);
    check(y);
    check(x);
}

int run_relay_tests(void) {
    const struct CMUnitTest relay[] = {TEST(one_buffer_passes_between_every_pair_of_devices),
                                       TEST(each_device_works_on_its_own_part)};
    return cmocka_run_group_tests(relay, NULL, NULL);
}
