/* Times candidates, each a build of the kernel and a group, and finds the fastest that is right.
 * Call it with the context unlocked. */
#ifndef CORE_RUN_TUNE_SEARCH_H
#define CORE_RUN_TUNE_SEARCH_H

#include "run/tune_data.h"

typedef struct candidate {
    yoke_trial
        trial;    /* `seconds` is 0 until it has been timed; `kernel` is NULL if it did not build */
    size_t build; /* those of one build stand together, the most promising first */
    bool group_is_required, is_tried;
} candidate;

typedef struct search {
    const yoke_tune_params *params;
    const yoke_geometry *geometry;
    tune_data *data;
    candidate *candidates;
    size_t count;
    const candidate *best; /* NULL while none has been right */
} search;

/* Runs the launch as the user gave it, keeps its results as the right ones, and gives its time. */
yoke_status search_begin(search *self, yoke_kernel *kernel, double *seconds);
/* Tries the candidates, the neighbours of the fastest first, until the time is up. Each build gets
 * one try at least. */
yoke_status search_run(search *self, double untuned_seconds);

#endif
