/* Reads the keywords that describe a launch, such as size= and group=, into a geometry. */
#include "keywords.h"

static const char *const keyword_names[KEYWORD_COUNT] = {
    "size", "group", "offset", "queue", "grid", "block", "shared", "cooperative", "cluster"};
static PyObject *keywords[KEYWORD_COUNT];

/* Names in source code are interned, and then need no comparison of their text. */
int keyword_index(PyObject *name, unsigned hidden) {
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (name == keywords[i])
            return hidden & 1U << i ? -1 : i;
    for (int i = 0; i < KEYWORD_COUNT && !PyUnicode_CHECK_INTERNED(name); i++)
        if (PyUnicode_Compare(name, keywords[i]) == 0)
            return hidden & 1U << i ? -1 : i;
    return -1;
}

unsigned keyword_hidden_by(const char *parameter) {
    for (int i = COOPERATIVE; i < KEYWORD_COUNT; i++)
        if (strcmp(parameter, keyword_names[i]) == 0)
            return 1U << i;
    return 0;
}

static bool read_number(PyObject *value, uint64_t *number) {
    size_t size;
    bool valid = as_size(value, &size);
    *number = size;
    return valid;
}

/* Reads a keyword that takes one to three numbers. Returns how many, or 0 with an exception. */
static uint32_t read_triple(const launch_keywords *self, int keyword, uint64_t numbers[3]) {
    PyObject *value = self->given[keyword];
    Py_ssize_t dims = 0;
    if (!PyTuple_Check(value) && !PyList_Check(value)) {
        dims = read_number(value, numbers);
    } else {
        PyObject *tuple = PySequence_Tuple(value);
        dims = tuple && PyTuple_GET_SIZE(tuple) <= 3 ? PyTuple_GET_SIZE(tuple) : 0;
        for (Py_ssize_t i = 0; i < dims; i++)
            if (!read_number(PyTuple_GET_ITEM(tuple, i), &numbers[i]))
                dims = 0;
        Py_XDECREF(tuple);
    }
    if (dims == 0)
        refuse("%s: %s= takes a whole number that is not negative, or a tuple of up to three, "
               "got %R",
               yoke_kernel_name(self->kernel), keyword_names[keyword], value);
    return (uint32_t)dims;
}

static bool read_like_size(const launch_keywords *self, int keyword, uint32_t dims,
                           uint64_t numbers[3]) {
    uint32_t found = self->given[keyword] ? read_triple(self, keyword, numbers) : dims;
    if (found != 0 && found != dims)
        return refuse("%s: %s= needs as many dimensions as the launch has, %u, got %R",
                      yoke_kernel_name(self->kernel), keyword_names[keyword], dims,
                      self->given[keyword]);
    return found != 0;
}

static bool read_size(const launch_keywords *self, yoke_geometry *geometry) {
    geometry->dims = read_triple(self, SIZE, geometry->size);
    return geometry->dims && read_like_size(self, GROUP, geometry->dims, geometry->group);
}

/* As in CUDA, a dimension that the grid or the block leaves out is 1. */
static bool read_grid(const launch_keywords *self, yoke_geometry *geometry) {
    geometry->flags = YOKE_GEOMETRY_GRID;
    geometry->group[1] = geometry->group[2] = 1;
    uint32_t grid = read_triple(self, GRID, geometry->size);
    uint32_t block = grid ? read_triple(self, BLOCK, geometry->group) : 0;
    geometry->dims = grid > block ? grid : block;
    return block != 0;
}

static bool read_cooperation(const launch_keywords *self, yoke_geometry *geometry) {
    int cooperative = self->given[COOPERATIVE] ? PyObject_IsTrue(self->given[COOPERATIVE]) : 0;
    geometry->flags |= cooperative > 0 ? YOKE_GEOMETRY_COOPERATIVE : 0;
    if (cooperative < 0 || !self->given[CLUSTER])
        return cooperative >= 0;
    geometry->cluster[1] = geometry->cluster[2] = 1;
    return read_triple(self, CLUSTER, geometry->cluster) != 0;
}

bool read_geometry(const launch_keywords *self, yoke_geometry *geometry) {
    PyObject *const *given = self->given;
    bool by_size = given[SIZE] && !given[GRID] && !given[BLOCK];
    bool by_grid = given[GRID] && given[BLOCK] && !given[SIZE] && !given[GROUP];
    if (!by_size && !by_grid)
        return refuse("%s: a launch takes either size= (work-items, with group= if you wish), or "
                      "both grid= and block=",
                      yoke_kernel_name(self->kernel));
    return (by_size ? read_size(self, geometry) : read_grid(self, geometry)) &&
           read_like_size(self, OFFSET, geometry->dims, geometry->offset) &&
           read_cooperation(self, geometry) &&
           (!given[SHARED] || read_number(given[SHARED], &geometry->shared_bytes));
}

int keywords_init(void) {
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (!(keywords[i] = PyUnicode_InternFromString(keyword_names[i])))
            return -1;
    return 0;
}
