#include "headers.h"

#include "common/words.h"
#include <sys/stat.h>

#define BUILT_IN ""
#define C_LIBRARY "#include <c_library.cuh>\n"
#define GROUPS "#include <stdint.h>\n#include <limits.h>\n#pragma yoke include \"groups.cuh\"\n"
#define CUDA_STD "extern \"C++\" { namespace cuda { namespace std { using namespace ::std; } } }\n"
#define FROM_HOST(name) "cuda/std/" name, "#include <" name ">\n" CUDA_STD

/* The headers that a source may include, each with its whole content. */
static const struct {
    const char *name, *content;
} stand_ins[] = {
    {"builtin_types.h", BUILT_IN},
    {"cuda.h", BUILT_IN},
    {"cuda_device_runtime_api.h", BUILT_IN},
    {"cuda_runtime.h", BUILT_IN},
    {"cuda_runtime_api.h", BUILT_IN},
    {"device_atomic_functions.h", BUILT_IN},
    {"device_functions.h", BUILT_IN},
    {"device_launch_parameters.h", BUILT_IN},
    {"device_types.h", BUILT_IN},
    {"vector_functions.h", BUILT_IN},
    {"vector_types.h", BUILT_IN},
    {"cuda_fp16.h", "#include <cuda_fp16.cuh>\n"},
    {"cuda_bf16.h", "#include <cuda_bf16.cuh>\n"},
    {"math_constants.h", "#include <math_constants.cuh>\n"},
    {"cuComplex.h", "#pragma yoke include \"complex.cuh\"\n"},
    {"cooperative_groups.h", GROUPS},
    {"cooperative_groups/memcpy_async.h", GROUPS},
    {"cooperative_groups/reduce.h", GROUPS},
    {"cooperative_groups/scan.h", GROUPS},
    {"assert.h", C_LIBRARY},
    {"cassert", C_LIBRARY},
    {"cmath", C_LIBRARY},
    {"cstdio", C_LIBRARY},
    {"cstdlib", C_LIBRARY},
    {"cstring", C_LIBRARY},
    {"math.h", C_LIBRARY},
    {"stdint.h", "#include <stdint.cuh>\n"},
    {"stdio.h", C_LIBRARY},
    {"stdlib.h", C_LIBRARY},
    {"string.h", C_LIBRARY},
    {"cuda/std/cassert", BUILT_IN},
    {"cuda/std/cmath", C_LIBRARY CUDA_STD},
    {FROM_HOST("array")},
    {FROM_HOST("cfloat")},
    {FROM_HOST("climits")},
    {FROM_HOST("cstddef")},
    {FROM_HOST("cstdint")},
    {FROM_HOST("limits")},
    {FROM_HOST("tuple")},
    {FROM_HOST("type_traits")},
    {FROM_HOST("utility")},
};

static const char *const subfolders[] = {"cooperative_groups", "cuda", "cuda/std"};

static void write_header(workspace *folder, const char *name, const char *content) {
    text copy = {0};
    text_put(&copy, content);
    workspace_write(folder, name, &copy);
}

void host_headers_write(workspace *folder) {
    /* If one cannot be made, the first file in it says why. */
    for (size_t i = 0; i < COUNT_OF(subfolders) && !folder->status; i++)
        (void)mkdir(workspace_path(folder, subfolders[i]).path, 0700);
    for (const host_header *each = host_headers; each->name; each++)
        write_header(folder, each->name, (const char *)each->content);
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        write_header(folder, stand_ins[i].name, stand_ins[i].content);
}
