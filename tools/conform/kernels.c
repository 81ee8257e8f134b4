/* Builds and launches the test kernels. */
#include "kernels.h"

#include <sys/param.h>

enum { SAMPLES = COUNT_OF(languages[0].samples), MAX_BLOB = 16 << 20 };

/* A blob is compiled by the first case that needs it, and loaded by later ones, as a cached one
 * would be by other processes. */
typedef struct blob {
    size_t size;
    bool whole;
    _Alignas(16) unsigned char data[MAX_BLOB];
} blob;

typedef struct build {
    yoke_plugin_build build; /* first, so that `emit` finds the rest */
    yoke_plugin_source source;
    const yoke_plugin_source *sources[1];
    char fingerprint[33];
    blob *blob;
} build;

typedef struct program {
    yoke_plugin_program *native;
    const yoke_plugin_kernel_info *kernels;
    size_t count;
} program;

static blob *blobs;
static program programs[SAMPLES];
static size_t program_count;

void kernels_init(void) {
    blobs = shared_memory(sizeof *blobs * LANGUAGE_COUNT * SAMPLES);
}

static yoke_status emit(const yoke_plugin_build *from, yoke_output_kind kind, const void *data,
                        size_t size) {
    blob *to = ((const build *)from)->blob;
    if (kind != YOKE_OUTPUT_BLOB || size == 0)
        return YOKE_OK;
    EXPECT(!to->whole, "load emitted a blob; only compile may");
    EXPECT(size <= MAX_BLOB - to->size, "a small kernel's blob is over %d bytes", MAX_BLOB);
    memcpy(to->data + to->size, data, size);
    to->size += size;
    return YOKE_OK;
}

static void build_init(build *self, const language *in, const sample *from, blob *to) {
    static const char *const none[] = {NULL};
    size_t size = (size_t)(from->end - from->start);
    *self = (build){.build = {sizeof self->build, self->sources, 1, none, none, self->fingerprint,
                              YOKE_BUILD_CACHED, emit},
                    .source = {sizeof self->source, in->name, from->name, from->start, size, none,
                               from->kernel_name},
                    .sources = {&self->source},
                    .blob = to};
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 1099511628211U + (unsigned char)from->start[i];
    (void)snprintf(self->fingerprint, sizeof self->fingerprint, "%016" PRIx64 "%016zx", hash, size);
}

static bool is_accepted(const build *self) {
    return words_have(rig.info.languages, self->source.language) &&
           (!ops->accepts || ops->accepts(rig.instance.backend, *rig.device_index, &self->source));
}

static yoke_status build_run(build *self, program *made) {
    blob *its = self->blob;
    if (ops->compile && !its->whole) {
        its->size = 0;
        yoke_status status = ops->compile(rig.device, &self->build);
        if (status != YOKE_OK)
            return status;
        its->whole = true;
    }
    return ops->load(rig.device, &self->build, ops->compile ? its->data : NULL, its->size,
                     &made->native, &made->kernels, &made->count);
}

static bool find_kernel(const char *name, yoke_plugin_kernel_info *info) {
    for (const program *each = programs; each < programs + program_count; each++)
        for (size_t i = 0; i < each->count; i++) {
            sized_read(info, sizeof *info, each->kernels, i);
            if (info->name && !strcmp(info->name, name))
                return true;
        }
    return false;
}

static bool load_language(const language *chosen) {
    bool is_vendors = chosen == &languages[LANGUAGE_COUNT - 1];
    for (size_t i = 0;
         i < SAMPLES && chosen->samples[i].name && (is_vendors || !kernel_exists("place")); i++) {
        build work;
        build_init(&work, chosen, &chosen->samples[i], &blobs[(chosen - languages) * SAMPLES + i]);
        if (!is_accepted(&work))
            continue;
        yoke_status status = build_run(&work, &programs[program_count++]);
        if (status == YOKE_ERROR_NO_DEVICE) /* to delegate to */
            conclude(UNSUPPORTED, "%s", host_message());
        expect_status(status, YOKE_OK, "compile or load");
        /* `host` blobs may hold addresses, and the core never stores them. */
        work.blob->whole &= strcmp(chosen->name, "host") != 0;
    }
    return program_count > 0;
}

void kernels_load(const language *chosen) {
    if (chosen && !load_language(chosen))
        conclude(UNSUPPORTED, "this device takes no %s here", chosen->name);
    for (size_t i = 0; !program_count && i < LANGUAGE_COUNT; i++)
        load_language(&languages[i]);
    if (!program_count)
        conclude(UNSUPPORTED, "yoke-conform has no kernels in this device's languages");
}

void kernels_unload(void) {
    while (program_count)
        ops->unload(rig.device, programs[--program_count].native);
}

yoke_status kernels_build_nonsense(const language *chosen) {
    _Alignas(8) static const char text[] = "this is no program!\n";
    build work;
    build_init(&work, chosen, &(sample){"<nonsense>", "main", text, text + strlen(text)},
               shared_memory(sizeof(blob)));
    if (!is_accepted(&work))
        conclude(UNSUPPORTED, "accepts turns the source away before any build");
    program made = {0};
    return build_run(&work, &made);
}

bool kernel_exists(const char *name) {
    yoke_plugin_kernel_info info;
    return find_kernel(name, &info);
}

yoke_plugin_kernel_info kernel_named(const char *name) {
    yoke_plugin_kernel_info info;
    EXPECT(find_kernel(name, &info), "load does not list the kernel '%s'", name);
    EXPECT(!info.problem, "the kernel '%s' cannot be launched: %s", name, info.problem);
    return info;
}

uint64_t kernel_max_group(const yoke_plugin_kernel_info *kernel) {
    uint64_t device = MIN(rig.info.max_group_items, rig.info.max_group[0]);
    return kernel->max_group_items ? MIN(kernel->max_group_items, device) : device;
}

uint64_t kernel_alignment(const yoke_plugin_kernel_info *kernel) {
    uint64_t alignment = WORD_BYTES;
    while (alignment < rig.info.offset_alignment || alignment < kernel->params[0].alignment)
        alignment *= 2;
    return alignment;
}

yoke_plugin_arg arg_buffer(const block *of, uint64_t offset, uint64_t bytes, yoke_access access) {
    return (yoke_plugin_arg){
        YOKE_PARAM_BUFFER, access, bytes ? of->memory : NULL, offset, bytes, NULL};
}

yoke_plugin_arg arg_word(const uint32_t *value) {
    return (yoke_plugin_arg){.kind = YOKE_PARAM_VALUE, .length = WORD_BYTES, .value = value};
}

yoke_plugin_launch launch_of(const char *name, uint64_t size, uint64_t group,
                             const yoke_plugin_arg *args, uint32_t count) {
    return (yoke_plugin_launch){.struct_size = sizeof(yoke_plugin_launch),
                                .kernel = kernel_named(name).kernel,
                                .dims = 1,
                                .arg_count = count,
                                .size = {size, 1, 1},
                                .group = {group, 1, 1},
                                .args = args};
}

const yoke_plugin_launch *churn_prepare(churn *self) {
    yoke_plugin_kernel_info kernel = kernel_named("churn");
    uint64_t group = kernel.required_group[0] ? kernel.required_group[0]
                     : self->group            ? self->group
                                              : MIN(64, kernel_max_group(&kernel));
    uint64_t bytes = (uint64_t)self->n * WORD_BYTES;
    bool aliased = self->x == self->y && self->x_offset == self->y_offset;
    self->args[0] = arg_buffer(self->y, self->y_offset, bytes, YOKE_READ_WRITE);
    self->args[1] =
        arg_buffer(self->x, self->x_offset, bytes, aliased ? YOKE_READ_WRITE : YOKE_READ);
    self->args[2] = arg_word(&self->n);
    self->args[3] = arg_word(&self->rounds);
    uint64_t size = self->n ? (self->n + group - 1) / group * group : group;
    self->launch = launch_of("churn", size, group, self->args, COUNT_OF(self->args));
    return &self->launch;
}

/* All the rounds together are one multiplication and one addition. */
void churn_model(const churn *self) {
    uint32_t factor = 1, term = 0;
    for (uint32_t r = 0; r < self->rounds; r++) {
        factor *= 1664525U;
        term = term * 1664525U + 1013904223U;
    }
    uint32_t *y = (uint32_t *)(self->y->model + self->y_offset);
    const uint32_t *x = (const uint32_t *)(self->x->model + self->x_offset);
    for (uint32_t i = 0; i < self->n; i++)
        y[i] = x[i] * factor + term + i;
}

/* The description is spoilt at once, since it is valid only during the call. */
void churn_queue(yoke_plugin_queue *queue, churn work) {
    churn_model(&work);
    MUST(ops->launch(queue, churn_prepare(&work)));
    explicit_bzero(&work, sizeof work);
}

void churn_slowly(yoke_plugin_queue *queue, block *y, block *x) {
    churn_queue(queue, (churn){.y = y, .x = x, .n = WORDS, .rounds = SLOW_ROUNDS});
    churn_queue(queue, (churn){.y = x, .x = y, .n = WORDS, .rounds = SLOW_ROUNDS});
    churn_queue(queue, (churn){.y = y, .x = x, .n = WORDS, .rounds = SLOW_ROUNDS});
}
