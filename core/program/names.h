/* A sorted table of names, so that a program with thousands of kernels finds each one quickly. */
#ifndef CORE_PROGRAM_NAMES_H
#define CORE_PROGRAM_NAMES_H

#include <stdlib.h>
#include <string.h>

typedef struct name_entry {
    const char *name;
    size_t index; /* in the array that the table is for */
} name_entry;

static inline int names_compare(const void *a, const void *b) {
    return strcmp(((const name_entry *)a)->name, ((const name_entry *)b)->name);
}

static inline void names_sort(name_entry *table, size_t count) {
    qsort(table, count, sizeof *table, names_compare);
}

static inline const name_entry *names_find(const name_entry *table, size_t count,
                                           const char *name) {
    return bsearch(&(name_entry){name, 0}, table, count, sizeof *table, names_compare);
}

#endif
