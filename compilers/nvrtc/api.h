/* The parts of NVRTC that yoke uses, so that it builds with no toolkit.
 * tests/cuda/test_declarations.c compares them with NVIDIA's header. */
#ifndef COMPILERS_NVRTC_API_H
#define COMPILERS_NVRTC_API_H

#include <stddef.h>

#define NVRTC_CONSTANTS(X) X(NVRTC_SUCCESS, 0) X(NVRTC_ERROR_OUT_OF_MEMORY, 1)

/* X(name without "nvrtc", parameters) */
#define NVRTC_FUNCTIONS(X)                                                                         \
    X(Version, (int *, int *))                                                                     \
    X(GetNumSupportedArchs, (int *))                                                               \
    X(GetSupportedArchs, (int *))                                                                  \
    X(CreateProgram,                                                                               \
      (nvrtcProgram *, const char *, const char *, int, const char *const *, const char *const *)) \
    X(DestroyProgram, (nvrtcProgram *))                                                            \
    X(AddNameExpression, (nvrtcProgram, const char *))                                             \
    X(CompileProgram, (nvrtcProgram, int, const char *const *))                                    \
    X(GetLoweredName, (nvrtcProgram, const char *, const char **))                                 \
    X(GetProgramLogSize, (nvrtcProgram, size_t *))                                                 \
    X(GetProgramLog, (nvrtcProgram, char *))                                                       \
    X(GetPTXSize, (nvrtcProgram, size_t *))                                                        \
    X(GetPTX, (nvrtcProgram, char *))                                                              \
    X(GetCUBINSize, (nvrtcProgram, size_t *))                                                      \
    X(GetCUBIN, (nvrtcProgram, char *))

/* The test that compares has NVIDIA's own. */
#ifndef CUDA_VERSION
#define DECLARE_CONSTANT(name, value) name = (value),
enum { NVRTC_CONSTANTS(DECLARE_CONSTANT) };
#undef DECLARE_CONSTANT

typedef unsigned nvrtcResult;
typedef struct nvrtc_program *nvrtcProgram;
#endif

#endif
