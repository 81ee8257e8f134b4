/* The plugin's operations without the core, for what the core never asks or hides. */
/* These come before cmocka, which has a macro `fail`. */
#include "plugins/spirv/device.h"
#include "plugins/spirv/queue.h"

#include "support.h"

#include <dlfcn.h>
#include <sys/mman.h>

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)
/* The core is not involved, so a failure's message is in `message`. */
#define assert_done(call) assert_string_equal((call) == YOKE_OK ? "" : message, "")

static char message[2048];
static const yoke_plugin_ops *ops;
static yoke_plugin_backend *backend;
static const yoke_device_info *info;
static yoke_plugin_device *device;
static yoke_plugin_queue *queue;

static yoke_status note_failure(yoke_status status, int64_t native, const char *said) {
    (void)native;
    (void)snprintf(message, sizeof message, "%s", said);
    return status;
}

static int64_t switch_from_environment(const yoke_host *host, const char *key) {
    (void)host;
    bool validate = strcmp(key, "validate") == 0;
    const char *value = getenv(validate ? "YOKE_SPIRV_VALIDATE" : "YOKE_SPIRV_ZERO_COPY");
    return value ? strcmp(value, "on") == 0 : !validate;
}

static void ignore_advice(const yoke_host *host, const char *advice) {
    (void)host, (void)advice;
}

static const char *empty_setting(const yoke_host *from, const char *key) {
    (void)from, (void)key;
    return "";
}

static const yoke_host host = {.struct_size = sizeof host,
                               .setting = empty_setting,
                               .fail = note_failure,
                               .setting_number = switch_from_environment,
                               .advise = ignore_advice};

static int open_device(void **state) {
    (void)state;
    size_t count = 0, index = 0;
    assert_done(ops->open(&host, &backend, &info, &count));
    for (size_t i = 0; i < count; i++)
        index = info[i].kind == YOKE_DEVICE_GPU ? i : index;
    info += index;
    assert_done(ops->device_open(backend, index, &device));
    assert_done(ops->queue_create(device, 0, &queue));
    return 0;
}

static int close_device(void **state) {
    (void)state;
    ops->queue_destroy(device, queue);
    ops->device_close(device);
    ops->close(backend);
    return 0;
}

static yoke_status finish(void) {
    yoke_plugin_fence *fence = NULL;
    assert_done(ops->fence_create(queue, 0, &fence));
    yoke_status status = ops->fence_wait(device, fence, YOKE_FOREVER);
    ops->fence_destroy(device, fence);
    return status;
}

static yoke_plugin_memory *allocate(uint64_t bytes) {
    yoke_plugin_memory *memory = NULL;
    assert_done(ops->memory_create(device, bytes, &memory));
    return memory;
}

static int64_t allocations(void) {
    int64_t count = 0;
    assert_done(ops->attribute_get(device, NULL, "allocations", &count));
    return count;
}

static void small_buffers_share_few_allocations(void **state) {
    (void)state;
    enum { BUFFERS = 100000, SAMPLE = 499 };
    static yoke_plugin_memory *all[BUFFERS];
    int64_t before = allocations();
    for (size_t i = 0; i < BUFFERS; i++)
        all[i] = allocate(4 + i % 700);
    assert_in_range(allocations() - before, 1, 20);
    for (uint32_t i = 0; i < BUFFERS; i += SAMPLE)
        assert_done(ops->fill(queue, all[i], 0, 4, &i, sizeof i));
    assert_done(finish());
    for (uint32_t i = 0, found = 0; i < BUFFERS; i += SAMPLE) {
        assert_done(ops->download(device, &found, all[i], 0, sizeof found, 0));
        assert_int_equal(found, i);
    }
    for (size_t i = 0; i < BUFFERS; i++)
        ops->memory_destroy(device, all[i * 7 % BUFFERS]);
    assert_in_range(allocations() - before, 0, 1); /* the downloads' staging stays */
}

static void neighbours_of_any_size_do_not_overlap(void **state) {
    (void)state;
    for (uint64_t bytes = 255; bytes < 5 * MIB; bytes += bytes / 7 + 1) {
        yoke_plugin_memory *pair[] = {allocate(bytes), allocate(bytes)};
        for (uint8_t i = 0; i < 2; i++)
            assert_done(ops->fill(queue, pair[i], 0, bytes, &i, 1));
        assert_done(finish());
        for (uint8_t i = 0, found = 9; i < 2; i++) {
            assert_done(ops->download(device, &found, pair[i], bytes - 1, 1, 0));
            assert_int_equal(found, i);
            ops->memory_destroy(device, pair[i]);
        }
    }
}

static void fills_and_copies_keep_to_their_bytes(void **state) {
    (void)state;
    enum { BYTES = 40000 };
    static uint8_t model[BYTES], found[BYTES];
    static const size_t counts[] = {1, 2, 3, 7, 1100};
    yoke_plugin_memory *memory = allocate(BYTES);
    assert_done(ops->upload(device, memory, 0, model, BYTES, 0));
    uint8_t pattern[16], next = 0;
    for (size_t size = 1; size <= sizeof pattern; size *= 2) {
        for (size_t trial = 0; trial < 5 * COUNT_OF(counts); trial++) {
            size_t offset = trial % 5 * size, bytes = counts[trial / 5] * size;
            for (size_t i = 0; i < size; i++)
                pattern[i] = ++next;
            for (size_t i = 0; i < bytes; i++)
                model[offset + i] = pattern[i % size];
            memcpy(model + BYTES / 2 + trial, model + 1, bytes);
            assert_done(ops->fill(queue, memory, offset, bytes, pattern, size));
            assert_done(ops->copy(queue, memory, BYTES / 2 + trial, memory, 1, bytes));
            assert_done(finish());
            assert_done(ops->download(device, found, memory, 0, BYTES, 0));
            assert_memory_equal(found, model, BYTES);
        }
    }
    ops->memory_destroy(device, memory);
}

/* Rows lie `pitch` bytes apart on the device, and without gaps in staging memory. */
static void download_rows(uint64_t row_bytes, uint64_t pitch, uint64_t rows, uint64_t slices) {
    uint64_t slice_pitch = (rows + 1) * pitch, bytes = slices * slice_pitch;
    uint64_t packed = slices * rows * row_bytes;
    uint8_t *sent = malloc(bytes), *found = NULL;
    assert_non_null(sent);
    for (size_t i = 0; i < bytes; i++)
        sent[i] = (uint8_t)(i % 251);
    yoke_plugin_rect rect = {sizeof rect,
                             row_bytes,
                             rows,
                             slices,
                             {NULL, 0, row_bytes, rows * row_bytes},
                             {allocate(bytes), 1, pitch, slice_pitch}};
    assert_done(ops->upload(device, rect.from.memory, 0, sent, bytes, 0));
    assert_done(ops->staging_create(device, packed + 1, &rect.to.memory, (void **)&found));
    memset(found, 255, packed + 1);
    assert_done(ops->copy_rect(queue, &rect));
    assert_done(finish());
    for (uint64_t row = 0; row < slices * rows; row++)
        assert_memory_equal(found + row * row_bytes,
                            sent + 1 + row / rows * slice_pitch + row % rows * pitch, row_bytes);
    assert_int_equal(found[packed], 255);
    ops->memory_destroy(device, rect.to.memory);
    ops->memory_destroy(device, rect.from.memory);
    free(sent);
}

static void rows_of_any_width_and_number_are_copied(void **state) {
    (void)state;
    download_rows(4, 64, 4096, 1);
    download_rows(17, 19, 9, 3);
    download_rows(4096, 4100, 8, 1);
    download_rows(4097, 4100, 8, 1);
    bool has_shader = !(info->flags & YOKE_DEVICE_SLOW_ROWS);
    assert_int_equal(device->row_copier.first != NULL, has_shader);
    if (has_shader) { /* these are more than one dispatch takes */
        download_rows(1, 2, 530000, 1);
        download_rows(1, 2, 1, 66000);
    }
}

static void a_large_transfer_arrives_whole(void **state) {
    (void)state;
    enum { BYTES = 21 * MIB + 5 };
    static uint8_t sent[BYTES], found[BYTES];
    for (size_t i = 0; i < BYTES; i++)
        sent[i] = (uint8_t)(i % 251);
    yoke_plugin_memory *memory = allocate(BYTES + 3);
    assert_done(ops->upload(device, memory, 3, sent, BYTES, 0));
    assert_done(ops->download(device, found, memory, 4, BYTES - 1, 0));
    assert_int_equal(memcmp(found, sent + 1, BYTES - 1), 0);
    ops->memory_destroy(device, memory);
}

static void too_large_an_allocation_names_the_limit(void **state) {
    (void)state;
    yoke_plugin_memory *memory = NULL;
    assert_int_equal(ops->memory_create(device, info->max_allocation_bytes + 1, &memory),
                     YOKE_ERROR_DEVICE_MEMORY);
    assert_non_null(strstr(message, "maxMemoryAllocationSize"));
}

static void memory_is_imported_from_inside_a_page(void **state) {
    (void)state;
    static _Alignas(256) uint8_t bytes[9000];
    const uint8_t seven = 7;
    yoke_plugin_memory *memory = NULL;
    assert_int_equal(ops->memory_import(device, bytes + 1, 1000, YOKE_READ_WRITE, &memory),
                     YOKE_ERROR_UNSUPPORTED);
    if (!(info->flags & YOKE_DEVICE_SHARES_HOST_MEMORY))
        return;
    if (info->kind == YOKE_DEVICE_CPU)
        assert_int_equal(ops->memory_import(device, bytes, 255, YOKE_READ_WRITE, &memory),
                         YOKE_ERROR_UNSUPPORTED);
    assert_done(ops->memory_import(device, bytes + 256, 5001, YOKE_READ_WRITE, &memory));
    assert_done(ops->fill(queue, memory, 0, 5001, &seven, 1));
    assert_done(finish());
    for (size_t i = 0; i < sizeof bytes; i++)
        assert_int_equal(bytes[i], i >= 256 && i < 5257 ? 7 : 0);
    ops->memory_destroy(device, memory);
}

/* The tests below make the device pass for one with another driver. */
static adapter *disguise(void) {
    return (adapter *)device->adapter;
}

static void a_gpu_imports_no_read_only_pages(void **state) {
    (void)state;
    if (!(info->flags & YOKE_DEVICE_SHARES_HOST_MEMORY)) {
        print_message("the device imports no host memory\n");
        skip();
    }
    disguise()->info.kind = YOKE_DEVICE_GPU;
    char *pages = mmap(NULL, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    yoke_plugin_memory *memory = NULL;
    assert_int_equal(ops->memory_import(device, pages + 256, 9000, YOKE_READ, &memory),
                     YOKE_ERROR_UNSUPPORTED);
    assert_non_null(strstr(message, "read-only"));
    assert_int_equal(munmap(pages, MIB), 0);
}

static uint64_t timestamp(void) {
    yoke_plugin_fence *fence = NULL;
    uint64_t ns = 0;
    assert_done(ops->fence_create(queue, YOKE_FENCE_TIMED, &fence));
    assert_done(ops->fence_wait(device, fence, YOKE_FOREVER));
    assert_done(ops->fence_time(device, fence, &ns));
    ops->fence_destroy(device, fence);
    return ns;
}

/* The clock of 36 bits is made to wrap three times, by moving the last reading back. */
static void time_goes_on_where_timestamps_wrap(void **state) {
    (void)state;
    disguise()->compute.timestamp_bits = 36;
    const double turn_ns = 0x1p36 * device->limits->timestampPeriod;
    uint64_t first = timestamp();
    device->last_stamp_ns -= (uint64_t)(3 * turn_ns);
    double turns = (double)(timestamp() - first) / turn_ns;
    assert_true(turns >= 3 && turns < 3.5);
}

static char blob[1 << 16];
static size_t blob_size;

static yoke_status keep_blob(const yoke_plugin_build *build, yoke_output_kind kind,
                             const void *data, size_t size) {
    (void)build;
    if (kind == YOKE_OUTPUT_BLOB) {
        assert_true(size <= sizeof blob - blob_size);
        memcpy(blob + blob_size, data, size);
        blob_size += size;
    }
    return YOKE_OK;
}

static const yoke_plugin_kernel_info *load_shader(const char *code, yoke_plugin_program **program) {
    static const char *const none[] = {NULL};
    const yoke_plugin_source source = {sizeof source, "glsl", "k.comp", code,
                                       strlen(code),  none,   "k"};
    const yoke_plugin_build build = {.struct_size = sizeof build,
                                     .sources = (const yoke_plugin_source *[]){&source},
                                     .source_count = 1,
                                     .emit = keep_blob};
    const yoke_plugin_kernel_info *kernel = NULL;
    size_t count = 0;
    blob_size = 0;
    assert_done(ops->compile(device, &build));
    assert_done(ops->load(device, &build, blob, blob_size, program, &kernel, &count));
    return kernel;
}

static void lengths_are_exact_where_the_driver_rounds_ranges(void **state) {
    (void)state;
    yoke_plugin_program *program = NULL;
    const yoke_plugin_kernel_info *kernel =
        load_shader("#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                    "layout(binding = 0) buffer Y { int y[]; };\n"
                    "layout(binding = 1) readonly buffer A { uint8_t a[]; };\n"
                    "layout(binding = 2) readonly buffer B { uint16_t b[]; };\n"
                    "void main() { y[0] = a.length(); y[1] = b.length(); }",
                    &program);
    yoke_plugin_memory *y = allocate(8), *x = allocate(16);
    for (uint64_t trial = 0; trial < 12; trial++) {
        uint64_t count = trial / 2;
        disguise()->rounds_ranges = trial % 2 || disguise()->v12.driverID == VK_DRIVER_ID_MESA_RADV;
        const yoke_plugin_arg args[] = {{.memory = y, .length = 8},
                                        {.memory = count ? x : NULL, .length = count},
                                        {.memory = x, .length = 2 * count + 2}};
        const yoke_plugin_launch launch = {.struct_size = sizeof launch,
                                           .kernel = kernel->kernel,
                                           .dims = 1,
                                           .arg_count = COUNT_OF(args),
                                           .size = {1, 1, 1},
                                           .group = {1, 1, 1},
                                           .args = args};
        int32_t found[2];
        assert_done(ops->launch(queue, &launch));
        assert_done(finish());
        assert_done(ops->download(device, found, y, 0, sizeof found, 0));
        assert_int_equal(found[0], count);
        assert_int_equal(found[1], count + 1);
    }
    ops->memory_destroy(device, x);
    ops->memory_destroy(device, y);
    ops->unload(device, program);
}

static void a_shader_tells_which_dimensions_it_ignores(void **state) {
    (void)state;
    enum { Y = YOKE_KERNEL_IGNORES_Y, Z = YOKE_KERNEL_IGNORES_Z };
    static const struct {
        const char *value;
        uint32_t flags;
    } cases[] = {{"gl_GlobalInvocationID.x + gl_NumWorkGroups.y", Y | Z},
                 {"gl_WorkGroupID.xy.y", Z},
                 {"uvec2(gl_GlobalInvocationID.xz)[y[1]]", Y},
                 {"depth()", Y},
                 {"gl_GlobalInvocationID[y[1]]", 0},
                 {"gl_LocalInvocationIndex", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char code[256];
        (void)snprintf(code, sizeof code,
                       "#version 450\nlayout(binding = 0) buffer Y { uint y[]; };\n"
                       "uint depth() { return gl_LocalInvocationID.z; }\n"
                       "void main() { y[0] = %s; }",
                       cases[i].value);
        yoke_plugin_program *program = NULL;
        assert_int_equal(load_shader(code, &program)->flags & (Y | Z), cases[i].flags);
        ops->unload(device, program);
    }
}

/* The other tests' silence means something only if this one holds. */
static void validation_fails_on_a_missing_barrier(void **state) {
    (void)state;
    if (!switch_from_environment(&host, "validate")) {
        print_message("YOKE_SPIRV_VALIDATE is not on\n");
        skip();
    }
    const uint32_t word = 1;
    yoke_plugin_memory *memory = allocate(64);
    assert_done(ops->fill(queue, memory, 0, 64, &word, sizeof word));
    queue->open->recorder.span_count = 0;
    assert_done(ops->fill(queue, memory, 0, 64, &word, sizeof word));
    assert_int_equal(finish(), YOKE_ERROR_DEVICE);
    assert_non_null(strstr(message, "WRITE_AFTER_WRITE"));
    ops->memory_destroy(device, memory);
}

int main(int argc, char **argv) {
    require_device(getenv("TEST_NEEDS_GPU") ? "backend=spirv, device=gpu" : "backend=spirv");
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin) {
        (void)fprintf(stderr, "usage: %s PATH/spirv.so\n", argv[0]);
        return EXIT_FAILURE;
    }
    ops = ((const yoke_plugin *(*)(void))dlsym(plugin, "yoke_plugin_entry"))()->ops;
    const struct CMUnitTest tests[] = {
        TEST(small_buffers_share_few_allocations),
        TEST(neighbours_of_any_size_do_not_overlap),
        TEST(fills_and_copies_keep_to_their_bytes),
        TEST(rows_of_any_width_and_number_are_copied),
        TEST(a_large_transfer_arrives_whole),
        TEST(too_large_an_allocation_names_the_limit),
        TEST(memory_is_imported_from_inside_a_page),
        TEST(a_gpu_imports_no_read_only_pages),
        TEST(time_goes_on_where_timestamps_wrap),
        TEST(lengths_are_exact_where_the_driver_rounds_ranges),
        TEST(a_shader_tells_which_dimensions_it_ignores),
        TEST(validation_fails_on_a_missing_barrier),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
