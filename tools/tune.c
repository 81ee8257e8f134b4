#include "tune.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BAR_WIDTH 40

typedef struct row {
    char *candidate, *problem;
    double seconds;
} row;

typedef struct table {
    uint32_t dims;
    row *rows;
    size_t count, total;
} table;

/* As the options that would choose it: "--group 16,8 -D TILE=16". */
static char *describe(const yoke_trial *trial, uint32_t dims) {
    phrase words = {0};
    phrase_add(&words, trial->group[0] ? "--group " : "the untuned group");
    for (uint32_t d = 0; d < dims && trial->group[0]; d++)
        phrase_add(&words, "%s%" PRIu64, d ? "," : "", trial->group[d]);
    for (const char *const *define = trial->defines; *define; define++)
        phrase_add(&words, " -D %s", *define);
    return tool_format("%s", words.text);
}

static int add_row(const yoke_trial *trial, size_t done, size_t total, void *user) {
    table *self = user;
    if (!self->rows)
        self->rows = tool_allocate(total * sizeof *self->rows);
    char *problem = trial->problem
                        ? tool_format("%.*s", (int)strcspn(trial->problem, "\n"), trial->problem)
                        : NULL;
    self->rows[self->count++] = (row){describe(trial, self->dims), problem, trial->seconds};
    self->total = total;
    if (isatty(STDERR_FILENO)) {
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', BAR_WIDTH * done / total);
        (void)fprintf(stderr, "\rtuning [%-*s] %zu of %zu", BAR_WIDTH, bar, done, total);
    }
    return 0;
}

static int fastest_first(const void *left, const void *right) {
    const row *a = left, *b = right;
    if (!a->problem != !b->problem)
        return a->problem ? 1 : -1;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static void print_table(const table *self, const yoke_trial *best) {
    qsort(self->rows, self->count, sizeof *self->rows, fastest_first);
    printf("%12s %8s  %s\n", "microseconds", "speed-up", "candidate");
    for (const row *each = self->rows; each < self->rows + self->count; each++)
        if (each->problem)
            printf("%12s %8s  %s: %s\n", "rejected", "", each->candidate, each->problem);
        else
            printf("%12.1f %8.2f  %s\n", each->seconds * 1e6, best->untuned_seconds / each->seconds,
                   each->candidate);
    if (self->count < self->total)
        printf("%zu more were not tried in the time\n", self->total - self->count);
    char *winner = describe(best, self->dims);
    printf("best: %s, %.1f microseconds; untuned: %.1f\n", winner, best->seconds * 1e6,
           best->untuned_seconds * 1e6);
    free(winner);
}

bool tune(yoke_kernel **kernel, const char *const *defines, yoke_geometry *geometry,
          const yoke_arg *args, size_t count) {
    table found = {.dims = geometry->dims};
    yoke_tune_params params = {
        .struct_size = sizeof params, .defines = defines, .progress = add_row, .user = &found};
    yoke_trial best = {.struct_size = sizeof best};
    yoke_status status = yoke_kernel_tune(*kernel, &params, geometry, args, count, &best);
    if (isatty(STDERR_FILENO))
        (void)fputs("\r\033[K", stderr);
    if (status == YOKE_OK) {
        print_table(&found, &best);
        *kernel = best.kernel;
        memcpy(geometry->group, best.group, sizeof best.group);
    }
    for (size_t i = 0; i < found.count; i++) {
        free(found.rows[i].candidate);
        free(found.rows[i].problem);
    }
    free(found.rows);
    return tool_check(status);
}
