/* What launch.c needs of keywords.c. */
#ifndef PYTHON_KEYWORDS_H
#define PYTHON_KEYWORDS_H

#include "binding.h"

/* From COOPERATIVE on, a parameter of the same name hides the keyword: they came after 1.0.0. */
enum { SIZE, GROUP, OFFSET, QUEUE, GRID, BLOCK, SHARED, COOPERATIVE, CLUSTER, KEYWORD_COUNT };

typedef struct launch_keywords {
    yoke_kernel *kernel;            /* for messages */
    PyObject *given[KEYWORD_COUNT]; /* NULL for one left out or None */
} launch_keywords;

/* -1 for a name that is no keyword, or one whose bit is set in `hidden`. */
int keyword_index(PyObject *name, unsigned hidden);
/* The bit of the keyword that a parameter of this name hides, or 0. */
unsigned keyword_hidden_by(const char *parameter);
/* False means that an exception is set. */
bool read_geometry(const launch_keywords *self, yoke_geometry *geometry);

#endif
