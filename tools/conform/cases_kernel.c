/* Programs and launches, in each language. */
#include "cases.h"

const language *case_language;

static void check_param(const yoke_plugin_kernel_info *kernel, size_t index, yoke_param_kind kind,
                        bool written) {
    yoke_param param;
    sized_read(&param, sizeof param, kernel->params, index);
    EXPECT(param.name && param.type_name, "parameter %zu has no name or type_name", index);
    if (kind == YOKE_PARAM_BUFFER && param.kind == YOKE_PARAM_WORD)
        return;
    EXPECT(param.kind == kind, "'%s' is of kind %d where %d is right", param.name, (int)param.kind,
           (int)kind);
    EXPECT(param.type == YOKE_U32 || param.type == YOKE_UNKNOWN ||
               (param.type == YOKE_I32 && (param.flags & YOKE_PARAM_SIGNLESS)),
           "'%s' has the type %s where uint32 is right", param.name, yoke_type_name(param.type));
    EXPECT(param.size == WORD_BYTES || param.size == 0, "'%s' has %u bytes where 4 is right",
           param.name, (unsigned)param.size);
    EXPECT(kind != YOKE_PARAM_BUFFER || param.access == YOKE_READ_WRITE ||
               (param.access == YOKE_READ && !written),
           "'%s' has the access %d, which does not cover its use", param.name, (int)param.access);
}

static void signature(void) {
    yoke_plugin_kernel_info kernel = kernel_named("churn");
    EXPECT(kernel.param_count == 4, "churn has %zu parameters where 4 is right",
           kernel.param_count);
    check_param(&kernel, 0, YOKE_PARAM_BUFFER, true);
    check_param(&kernel, 1, YOKE_PARAM_BUFFER, false);
    check_param(&kernel, 2, YOKE_PARAM_VALUE, false);
    check_param(&kernel, 3, YOKE_PARAM_VALUE, false);
    if (ops->compiler_id)
        (void)ops->compiler_id(rig.device, case_language->name);
}

static void buffers(void) {
    yoke_plugin_kernel_info kernel = kernel_named("churn");
    uint64_t step = kernel_alignment(&kernel);
    uint64_t far = (ALL_BYTES / step + 4) * step;
    block *y = block_new(far + ALL_BYTES + 1), *x = block_new(far + ALL_BYTES + 1);
    const churn jobs[] = {
        {.y = y, .x = x, .n = WORDS, .rounds = 1},
        {.y = y, .x = x, .y_offset = step, .x_offset = 3 * step, .n = WORDS - 3, .rounds = 2},
        {.y = y, .x = y, .y_offset = far, .x_offset = step, .n = WORDS, .rounds = 3},
        {.y = y, .x = y, .y_offset = step, .x_offset = step, .n = 7, .rounds = 4},
        {.y = y, .x = x, .n = 0}};
    const char *const names[] = {
        "a launch", "a launch on buffers at offsets", "a launch on two parts of one allocation",
        "a launch that gets one buffer twice", "a launch on empty buffers"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        churn_queue(rig.queue, jobs[i]);
        finish_and_check(rig.queue, y, names[i]);
        block_check(x, names[i]);
    }
}

static void largest_group(void) {
    yoke_plugin_kernel_info kernel = kernel_named("churn");
    uint64_t group = kernel_max_group(&kernel);
    EXPECT(kernel.required_group[0] <= group, "churn requires a group that the limits rule out");
    if (group > 1 << 20)
        group = 1 << 20;
    block *y = block_new(2 * group * WORD_BYTES), *x = block_new(y->bytes);
    churn_queue(rig.queue,
                (churn){.y = y, .x = x, .n = (uint32_t)(2 * group), .rounds = 1, .group = group});
    finish_and_check(rig.queue, y, "a launch with the largest group that the limits allow");
}

enum { EXTENT = 16 };

static void model_place(block *out, const yoke_plugin_launch *launch) {
    const uint64_t *group = launch->group, *offset = launch->offset;
    for (uint64_t k = 0; k < launch->size[2]; k++)
        for (uint64_t j = 0; j < launch->size[1]; j++)
            for (uint64_t i = 0; i < launch->size[0]; i++) {
                uint64_t x = offset[0] + i, y = offset[1] + j, z = offset[2] + k;
                uint64_t inner = i % group[0] + 4 * (j % group[1]) + 16 * (k % group[2]);
                ((uint32_t *)out->model)[(z * EXTENT + y) * EXTENT + x] =
                    (uint32_t)(x | y << 8 | z << 16 | inner << 24);
            }
}

static void run_place(yoke_plugin_launch launch, const char *what) {
    static const uint32_t extent = EXTENT;
    block *out = block_new((uint64_t)EXTENT * EXTENT * EXTENT * WORD_BYTES);
    yoke_plugin_arg args[] = {arg_buffer(out, 0, out->bytes, YOKE_READ_WRITE), arg_word(&extent),
                              arg_word(&extent)};
    launch.args = args;
    launch.arg_count = COUNT_OF(args);
    model_place(out, &launch);
    MUST(ops->launch(rig.queue, &launch));
    finish_and_check(rig.queue, out, what);
}

static void geometry(void) {
    yoke_plugin_kernel_info kernel = kernel_named("place");
    if (kernel_max_group(&kernel) < 16 || rig.info.max_group[1] < 2 || rig.info.max_group[2] < 2)
        conclude(UNSUPPORTED, "the case needs groups of 4 x 2 x 2");
    yoke_plugin_launch launch = {.struct_size = sizeof launch,
                                 .kernel = kernel.kernel,
                                 .dims = 3,
                                 .size = {12, 4, 10},
                                 .group = {4, 2, 2}};
    run_place(launch, "a launch in three dimensions");
    if (kernel.flags & YOKE_KERNEL_TAKES_OFFSET) {
        memcpy(launch.offset, (uint64_t[]){3, 1, 5}, sizeof launch.offset);
        run_place(launch, "a launch with a global offset");
    }
    if (kernel.flags & YOKE_KERNEL_MASKS) {
        memcpy(launch.size, (uint64_t[]){11, 3, 9}, sizeof launch.size);
        run_place(launch, "a launch whose group leaves a rest");
    }
}

/* The size is prime, so only the plugin's own choice can cover it. */
static void own_group(void) {
    yoke_plugin_kernel_info kernel = kernel_named("churn");
    if (!(kernel.flags & (YOKE_KERNEL_PICKS_GROUP | YOKE_KERNEL_MASKS)))
        conclude(UNSUPPORTED, "the kernel neither picks its group nor masks");
    churn work = {.y = block_new(ALL_BYTES), .x = block_new(ALL_BYTES), .n = WORDS, .rounds = 1};
    churn_prepare(&work);
    work.launch.size[0] = 251;
    if (kernel.flags & YOKE_KERNEL_PICKS_GROUP)
        memset(work.launch.group, 0, sizeof work.launch.group);
    MUST(ops->launch(rig.queue, &work.launch));
    work.n = 251;
    churn_model(&work);
    finish_and_check(rig.queue, work.y, "a launch of exactly 251 items");
}

/* Two groups: each device has room for them at once, and a cluster may have that many. */
static void launch_together(uint32_t kernel_flag, uint64_t launch_flags, uint64_t cluster) {
    yoke_plugin_kernel_info kernel = kernel_named("churn");
    if (!(kernel.flags & kernel_flag))
        conclude(UNSUPPORTED, "the kernel does not take such a launch");
    churn work = {.y = block_new(ALL_BYTES), .x = block_new(ALL_BYTES), .n = 1, .rounds = 1};
    uint64_t group = churn_prepare(&work)->group[0];
    work.n = 2 * group < WORDS ? (uint32_t)(2 * group) : WORDS;
    churn_prepare(&work);
    work.launch.size[0] = 2 * group;
    work.launch.flags = launch_flags;
    for (int d = 0; cluster && d < 3; d++)
        work.launch.cluster[d] = d ? 1 : cluster;
    if (launch_flags) {
        uint32_t each = 0;
        EXPECT(ops->occupancy, "a kernel that takes cooperative launches needs `occupancy`");
        MUST(ops->occupancy(rig.device, kernel.kernel, group, 0, &each));
        if ((uint64_t)each * rig.info.compute_units < 2)
            conclude(UNSUPPORTED, "two groups do not fit at once");
    }
    MUST(ops->launch(rig.queue, &work.launch));
    churn_model(&work);
    finish_and_check(rig.queue, work.y,
                     cluster ? "a launch of one cluster" : "a cooperative launch");
}

static void cooperative(void) {
    launch_together(YOKE_KERNEL_TAKES_COOPERATIVE, YOKE_LAUNCH_COOPERATIVE, 0);
}

static void clusters(void) {
    launch_together(YOKE_KERNEL_TAKES_CLUSTER, 0, 2);
}

static void local_memory(void) {
    enum { GROUP = 16, BYTES = GROUP * WORD_BYTES };
    if (!case_language->has_turn && !kernel_exists("turn"))
        conclude(UNSUPPORTED, "yoke-conform has no such kernel in %s", case_language->name);
    yoke_plugin_kernel_info kernel = kernel_named("turn");
    bool shared = kernel.param_count == 1;
    if (rig.info.local_bytes < BYTES || kernel_max_group(&kernel) < GROUP ||
        (shared && !(kernel.flags & YOKE_KERNEL_TAKES_SHARED_BYTES)))
        conclude(UNSUPPORTED, "the device has too little local memory");
    block *y = block_new(ALL_BYTES);
    yoke_plugin_arg args[] = {arg_buffer(y, 0, ALL_BYTES, YOKE_READ_WRITE),
                              {.kind = YOKE_PARAM_LOCAL, .length = BYTES}};
    yoke_plugin_launch launch = launch_of("turn", WORDS, GROUP, args, shared ? 1 : 2);
    launch.shared_bytes = shared ? BYTES : 0;
    uint32_t before[WORDS];
    memcpy(before, y->model, sizeof before);
    for (size_t i = 0; i < WORDS; i++)
        ((uint32_t *)y->model)[i] = before[i ^ (GROUP - 1)];
    MUST(ops->launch(rig.queue, &launch));
    finish_and_check(rig.queue, y, "a launch with local memory");
}

/* `where` stores how far its buffer lies past a multiple of 256. */
static void alignment(void) {
    if (strcmp(case_language->name, "host") != 0)
        conclude(UNSUPPORTED, "yoke-conform has no such kernel in %s", case_language->name);
    for (uint64_t words = 1; words < WORDS; words *= 3) {
        block *out = block_new(words * WORD_BYTES);
        yoke_plugin_arg arg = arg_buffer(out, 0, out->bytes, YOKE_READ_WRITE);
        yoke_plugin_launch launch = launch_of("where", 1, 1, &arg, 1);
        memset(out->model, 0, WORD_BYTES);
        MUST(ops->launch(rig.queue, &launch));
        finish_and_check(rig.queue, out,
                         "a launch that stores its allocation's address modulo 256");
    }
}

static void bad_source(void) {
    if (!strcmp(case_language->name, "host"))
        conclude(UNSUPPORTED, "host functions have no source to get wrong");
    *host_message() = '\0';
    expect_status(kernels_build_nonsense(case_language), YOKE_ERROR_BUILD, "a build of nonsense");
    block *y = block_new(ALL_BYTES);
    churn_queue(rig.queue, (churn){.y = y, .x = block_new(ALL_BYTES), .n = WORDS, .rounds = 1});
    finish_and_check(rig.queue, y, "a launch that follows a failed build");
}

const conform_case kernel_cases[] = {{"signature", NEEDS_KERNELS, signature},
                                     {"buffers", NEEDS_KERNELS, buffers},
                                     {"largest-group", NEEDS_KERNELS, largest_group},
                                     {"geometry", NEEDS_KERNELS, geometry},
                                     {"any-size", NEEDS_KERNELS, own_group},
                                     {"cooperative", NEEDS_KERNELS, cooperative},
                                     {"clusters", NEEDS_KERNELS, clusters},
                                     {"local-memory", NEEDS_KERNELS, local_memory},
                                     {"alignment", NEEDS_KERNELS, alignment},
                                     {"bad-source", NEEDS_KERNELS, bad_source},
                                     {0}};
