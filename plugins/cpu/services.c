/* The functions that a module calls while it runs. They run on its fibers. */
#include "launch.h"

#include "sanitize/sanitize.h"
#include <fenv.h>

static void fail(module_worker *module, const char *place, const void *code, const char *what) {
    worker *self = worker_of(module);
    fault_report(self, (fault_site){place, code}, (fault_site){0}, "%s %s",
                 thread_name(self, module->thread).text, what);
}

static int print(module_worker *module, const char *format, va_list *values) {
    worker *self = worker_of(module);
    if (!sanitize_allows_effects(self))
        return 0;
    self->launch->has_printed = true;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    (void)vprintf(format, *values);
#pragma GCC diagnostic pop
    return 1;
}

/* As on a GPU, a kernel that asks for too much gets NULL. */
static int allocate(module_worker *module, unsigned long size, void **memory) {
    worker *self = worker_of(module);
    if (!sanitize_allows_effects(self))
        return 0;
    heap_block *made = size < PTRDIFF_MAX / 2 ? malloc(sizeof *made + size) : NULL;
    *memory = made ? made->data : NULL;
    if (!made)
        return 1;
    yoke_plugin_program *program = self->launch->kernel->program;
    pthread_mutex_lock(&program->heap_lock);
    *made = (heap_block){program->heap, &program->heap, size};
    if (made->next)
        made->next->link = &made->next;
    program->heap = made;
    pthread_mutex_unlock(&program->heap_lock);
    return 1;
}

static int release(module_worker *module, void *memory, const void *code) {
    worker *self = worker_of(module);
    if (!memory)
        return 1;
    if (!sanitize_allows_effects(self))
        return 0;
    yoke_plugin_program *program = self->launch->kernel->program;
    if (self->checker && sanitize_heap_start(program, memory, 0) != memory) {
        fail(module, NULL, code, "freed memory that is not from malloc, or is free already");
        return 0;
    }
    heap_block *freed = (heap_block *)((char *)memory - offsetof(heap_block, data));
    pthread_mutex_lock(&program->heap_lock);
    *freed->link = freed->next;
    if (freed->next)
        freed->next->link = freed->link;
    pthread_mutex_unlock(&program->heap_lock);
    free(freed);
    return 1;
}

static void set_rounding(rounding mode) {
    static const int modes[] = {[ROUND_NEAREST] = FE_TONEAREST,
                                [ROUND_TO_ZERO] = FE_TOWARDZERO,
                                [ROUND_UP] = FE_UPWARD,
                                [ROUND_DOWN] = FE_DOWNWARD};
    fesetround(modes[mode]);
}

const module_services services = {.wait = block_wait,
                                  .event = sanitize_event,
                                  .fail = fail,
                                  .print = print,
                                  .allocate = allocate,
                                  .release = release,
                                  .place_shared = sanitize_place_shared,
                                  .set_rounding = set_rounding,
                                  .nanoseconds = clock_ns};
