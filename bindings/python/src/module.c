/* Creates the module yoke._yoke from the other files' functions and types, and yoke.h's constants.
 */
#include "array.h"

#define CONSTANT(name)                                                                             \
    { #name, YOKE_##name }

static const struct {
    const char *name;
    long long value;
} constants[] = {
    CONSTANT(OPEN_NO_DEVICE),
    CONSTANT(PROGRAM_DEFER),
    CONSTANT(PROGRAM_LINK),
    CONSTANT(READ),
    CONSTANT(WRITE),
    CONSTANT(READ_WRITE),
    CONSTANT(PARAM_BUFFER),
    CONSTANT(PARAM_VALUE),
    CONSTANT(PARAM_LOCAL),
    CONSTANT(PARAM_SAMPLER),
    CONSTANT(PARAM_2D),
    CONSTANT(PARAM_3D),
    CONSTANT(PARAM_SAMPLED),
    CONSTANT(ARG_SAMPLER),
    CONSTANT(SAMPLER_NORMALIZED),
    CONSTANT(SAMPLER_EDGE),
    CONSTANT(SAMPLER_BORDER),
    CONSTANT(SAMPLER_REPEAT),
    CONSTANT(SAMPLER_MIRROR),
    CONSTANT(SAMPLER_LINEAR),
    {"MARK_SAMPLER", YOKE_MARK_SAMPLER(1)},
    CONSTANT(ARG_VECTOR),
    CONSTANT(ARG_BYTES),
    CONSTANT(ARG_LOCAL),
    CONSTANT(ARG_ARRAY),
    CONSTANT(ARG_CHUNK_SIZE),
    CONSTANT(ARG_CHUNK_START),
    CONSTANT(MARK_RAW),
    CONSTANT(MARK_CONSTANT),
    CONSTANT(MARK_WHOLE),
    CONSTANT(STRUCT_FLAG),
    CONSTANT(BF16),
    CONSTANT(F8_E4M3),
    CONSTANT(F8_E5M2),
    CONSTANT(STREAM_NONE),
    CONSTANT(STREAM_DEFAULT),
    CONSTANT(ARG_FIELDS),
    CONSTANT(ARG_NATIVE),
    CONSTANT(MAX_AXES),
    CONSTANT(MAX_NDIM),
    CONSTANT(KEEP_AXES),
    CONSTANT(SKIP_NAN),
    CONSTANT(INCLUDE_INITIAL),
    CONSTANT(DESCENDING),
    CONSTANT(SEARCH_RIGHT),
    CONSTANT(REDUCE_SUM),
    CONSTANT(REDUCE_PROD),
    CONSTANT(REDUCE_MIN),
    CONSTANT(REDUCE_MAX),
    CONSTANT(REDUCE_ALL),
    CONSTANT(REDUCE_ANY),
    CONSTANT(REDUCE_ARGMIN),
    CONSTANT(REDUCE_ARGMAX),
    CONSTANT(REDUCE_COUNT_NONZERO),
    CONSTANT(REDUCE_MEAN),
    CONSTANT(REDUCE_VAR),
    CONSTANT(REDUCE_STD),
    CONSTANT(LAYOUT_SIGNLESS),
    CONSTANT(LAYOUT_UNION),
    CONSTANT(MAX_SOURCE_BYTES),
    {"BLOCK_MAP", BLOCK_MAP},
    {"BLOCK_SCOPE", BLOCK_SCOPE},
    {"BLOCK_COMPUTE", BLOCK_COMPUTE},
    {"BLOCK_RECORD", BLOCK_RECORD},
};

/* Adds a dict that gives each code from `first` to `last` by its name. */
static bool add_codes(PyObject *module, const char *title, const char *(*name_of)(uint32_t),
                      uint32_t first, uint32_t last) {
    PyObject *codes = PyDict_New();
    int result = PyModule_AddObjectRef(module, title, codes);
    for (uint32_t each = first; each <= last && name_of(each) && result == 0; each++) {
        PyObject *code = PyLong_FromUnsignedLong(each);
        result = code ? PyDict_SetItemString(codes, name_of(each), code) : -1;
        Py_XDECREF(code);
    }
    Py_XDECREF(codes);
    return result == 0;
}

static bool fill_module(PyObject *module) {
    PyMethodDef *tables[] = {call_functions,   handle_functions,  context_functions,
                             device_functions, program_functions, launch_functions,
                             buffer_functions, queue_functions,   dlpack_functions,
                             layout_functions, array_functions,   array_call_functions};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            return false;
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (PyModule_AddIntConstant(module, constants[i].name, (long)constants[i].value) < 0)
            return false;
    return add_codes(module, "TYPES", yoke_type_name, YOKE_BOOL, YOKE_C128) &&
           add_codes(module, "OPS", yoke_op_name, YOKE_OP_ABS, UINT32_MAX) &&
           handle_init(module) == 0 && argument_init(module) == 0 &&
           PyModule_AddType(module, &handle_type) == 0 &&
           PyModule_AddType(module, &kernel_type) == 0 &&
           PyModule_AddType(module, &argument_type) == 0 &&
           PyModule_AddType(module, &block_type) == 0 &&
           PyModule_AddType(module, &array_type) == 0 &&
           PyModule_AddStringConstant(module, "VERSION", yoke_version()) == 0;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the name is Python's choice */
PyMODINIT_FUNC PyInit__yoke(void);

PyMODINIT_FUNC PyInit__yoke(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "yoke._yoke", .m_size = -1};
    if (call_init() < 0 || keywords_init() < 0 || plain_init() < 0 || tensor_init() < 0)
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module))
        Py_CLEAR(module);
    return module;
}
