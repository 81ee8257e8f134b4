/* The test kernels in each language, on 32-bit unsigned words:
 *   churn(y, x, n, rounds)     y[i] = x[i] after `rounds` steps of a generator, plus i, for i < n
 *   place(out, width, height)  each item writes its global and local ids at its own position
 *   turn(y[, scratch])         reverses each group's words through local or shared memory
 *   hold(), refuse()           host only: one runs until `gate_open` is set; the other fails */
#ifndef TOOLS_CONFORM_KERNELS_H
#define TOOLS_CONFORM_KERNELS_H

#include "rig.h"
#include <stdatomic.h>

typedef struct sample {
    const char *name;
    const char *kernel_name; /* of a shader */
    const char *start, *end;
} sample;

typedef struct language {
    const char *name;
    /* Each a program of its own. The device builds those that it accepts. */
    sample samples[3];
    bool has_turn; /* surely; a vendor may leave it out */
} language;

/* The last is the vendor's own, whose name is NULL until languages_add_file has been called. */
enum { LANGUAGE_COUNT = 8 };
extern language languages[LANGUAGE_COUNT];
/* Takes "LANGUAGE=FILE". Returns NULL, or what is wrong. */
const char *languages_add_file(char *word);
extern atomic_bool gate_open;

/* Call it before the first case, so that all share the blobs that any of them compiles. */
void kernels_init(void);
/* Loads the language's kernels; NULL picks the first that the device takes. */
void kernels_load(const language *chosen);
void kernels_unload(void);
/* Builds text that is no program, and gives what the plugin returns. */
yoke_status kernels_build_nonsense(const language *chosen);
bool kernel_exists(const char *name);
yoke_plugin_kernel_info kernel_named(const char *name);
/* The most items that a group of this kernel can have along x. */
uint64_t kernel_max_group(const yoke_plugin_kernel_info *kernel);
/* The smallest offset, other than 0, at which its first buffer may start. */
uint64_t kernel_alignment(const yoke_plugin_kernel_info *kernel);

yoke_plugin_arg arg_buffer(const block *of, uint64_t offset, uint64_t bytes, yoke_access access);
yoke_plugin_arg arg_word(const uint32_t *value);
/* A launch of the named kernel along one dimension. */
yoke_plugin_launch launch_of(const char *name, uint64_t size, uint64_t group,
                             const yoke_plugin_arg *args, uint32_t count);

/* One launch of churn. It points into itself once it is prepared. */
typedef struct churn {
    block *y, *x;
    uint64_t y_offset, x_offset;
    uint32_t n, rounds;
    uint64_t group; /* 0: a usual one */
    yoke_plugin_arg args[4];
    yoke_plugin_launch launch;
} churn;

/* Enough rounds to outlast a wait that does not wait, and few enough for llvmpipe, which ends any
 * loop after 65,535. */
enum { WORDS = 256, WORD_BYTES = 4, ALL_BYTES = WORDS * WORD_BYTES, SLOW_ROUNDS = 30000 };

const yoke_plugin_launch *churn_prepare(churn *self);
/* Does to the models what the launch does to the device's memory. */
void churn_model(const churn *self);
/* Queues it, and updates the models. */
void churn_queue(yoke_plugin_queue *queue, churn work);
/* Queues slow work that ends by writing WORDS words of `y`, and uses as many of `x`. */
void churn_slowly(yoke_plugin_queue *queue, block *y, block *x);

#endif
