/* A context with two buffers and a few kernels, whose log is captured. */
#ifndef TESTS_OBSERVE_SCENE_H
#define TESTS_OBSERVE_SCENE_H

#include "fixture.h"
#include <time.h>

#define ITEMS 1000

typedef struct scene {
    yoke_context *context;
    yoke_queue *queue;
    yoke_kernel *add, *twice, *nap, *values;
    yoke_buffer *x, *y;
    uint64_t napped_ns; /* by the last `nap`, on its own clock */
} scene;

static inline uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline int do_nothing(const yoke_call *call) {
    return 0;
}

static inline int take_nap(const yoke_call *call) {
    uint64_t started = now_ns();
    usleep((useconds_t)call->size[0] * 1000);
    *(uint64_t *)call->user = now_ns() - started;
    return 0;
}

static inline void open_scene(scene *self, const char *settings) {
    static const float data[ITEMS] = {1};
    const yoke_function functions[] = {
        {sizeof *functions, "add", "float *y, const float *x, float a", do_nothing, NULL},
        {sizeof *functions, "twice", "float *y", do_nothing, NULL},
        {sizeof *functions, "nap", "", take_nap, &self->napped_ns},
        {sizeof *functions, "values", "char c, ulong u, half h, int2 v, struct(8) s, local int *l",
         do_nothing, NULL}};
    char options[256];
    (void)snprintf(options, sizeof options, "backend=mock, mock.devices=2, mock.checks=off, %s",
                   settings);
    self->context = capture(open_context(options));
    yoke_program *program;
    assert_ok(yoke_program_from_functions(self->context, functions, COUNT_OF(functions), &program));
    self->add = kernel_of(program, "add");
    self->twice = kernel_of(program, "twice");
    self->nap = kernel_of(program, "nap");
    self->values = kernel_of(program, "values");
    assert_ok(yoke_device_queue(device_of(self->context, NULL), &self->queue));
    assert_ok(yoke_buffer_from(self->context, data, ITEMS, YOKE_F32, &self->x));
    assert_ok(yoke_buffer_from(self->context, data, ITEMS, YOKE_F32, &self->y));
}

static inline void launch_add(const scene *self) {
    assert_ok(YOKE_LAUNCH(self->add, YOKE_SIZE(ITEMS), self->y, self->x, 2.5));
}

static inline void launch_twice(const scene *self, yoke_buffer *buffer) {
    assert_ok(YOKE_LAUNCH(self->twice, YOKE_SIZE(1), buffer));
}

#endif
