#include "headers.h"

#include "common/includes.h"
#include "common/words.h"
#include <limits.h>

#define FROM_LIBCUXX(name)                                                                         \
    { name, "#include <cuda/std/" name ">\nnamespace std { using namespace ::cuda::std; }\n" }

static const char integers[] =
    "#include <cuda/std/cstdint>\n"
    "namespace std { using namespace ::cuda::std; }\n"
    "using std::int8_t; using std::int16_t; using std::int32_t; using std::int64_t;\n"
    "using std::uint8_t; using std::uint16_t; using std::uint32_t; using std::uint64_t;\n"
    "using std::intptr_t; using std::uintptr_t;\n";

static const char floats[] = "#include <cuda/std/cfloat>\n"
                             "#ifndef FLT_MAX\n"
                             "#define FLT_MAX 3.402823466e+38F\n"
                             "#define FLT_MIN 1.175494351e-38F\n"
                             "#define FLT_EPSILON 1.192092896e-7F\n"
                             "#define FLT_MANT_DIG 24\n"
                             "#define FLT_MAX_EXP 128\n"
                             "#define FLT_MIN_EXP (-125)\n"
                             "#define DBL_MAX 1.7976931348623157e+308\n"
                             "#define DBL_MIN 2.2250738585072014e-308\n"
                             "#define DBL_EPSILON 2.2204460492503131e-16\n"
                             "#define DBL_MANT_DIG 53\n"
                             "#define DBL_MAX_EXP 1024\n"
                             "#define DBL_MIN_EXP (-1021)\n"
                             "#endif\n";

/* The functions are built in. */
static const char maths[] = "#include <cuda/std/cmath>\n"
                            "#ifndef INFINITY\n"
                            "#define INFINITY __builtin_huge_valf()\n"
                            "#endif\n"
                            "#ifndef NAN\n"
                            "#define NAN __builtin_nanf(\"\")\n"
                            "#endif\n"
                            "#ifndef M_PI\n"
                            "#define M_PI 3.14159265358979323846\n"
                            "#endif\n";

/* thrust/complex.h declares operators for streams, and functions for the host, which NVRTC refuses
 * even if nothing calls them. Without their mark they are device functions. */
static const char streams[] = "#pragma once\n"
                              "#undef __host__\n"
                              "#define __host__\n"
                              "namespace std {\n"
                              "template <class, class> class basic_istream;\n"
                              "template <class, class> class basic_ostream;\n"
                              "struct ios_base { enum { failbit = 4 }; };\n"
                              "}\n";

/* The real one also has the algorithms that the host launches, which NVRTC cannot compile. */
static const char cub[] = "#include <cub/block/block_adjacent_difference.cuh>\n"
                          "#include <cub/block/block_discontinuity.cuh>\n"
                          "#include <cub/block/block_exchange.cuh>\n"
                          "#include <cub/block/block_histogram.cuh>\n"
                          "#include <cub/block/block_load.cuh>\n"
                          "#include <cub/block/block_merge_sort.cuh>\n"
                          "#include <cub/block/block_radix_sort.cuh>\n"
                          "#include <cub/block/block_reduce.cuh>\n"
                          "#include <cub/block/block_scan.cuh>\n"
                          "#include <cub/block/block_store.cuh>\n"
                          "#include <cub/warp/warp_exchange.cuh>\n"
                          "#include <cub/warp/warp_load.cuh>\n"
                          "#include <cub/warp/warp_merge_sort.cuh>\n"
                          "#include <cub/warp/warp_reduce.cuh>\n"
                          "#include <cub/warp/warp_scan.cuh>\n"
                          "#include <cub/warp/warp_store.cuh>\n";

static const struct {
    const char *name, *text;
} stand_ins[] = {
    FROM_LIBCUXX("array"),
    FROM_LIBCUXX("climits"),
    FROM_LIBCUXX("complex"),
    FROM_LIBCUXX("cstddef"),
    FROM_LIBCUXX("limits"),
    FROM_LIBCUXX("tuple"),
    FROM_LIBCUXX("type_traits"),
    FROM_LIBCUXX("utility"),
    {"cmath", "#include <math.h>\n#include <float.h>\n"
              "namespace std { using namespace ::cuda::std; }\n"},
    {"limits.h", "#include <climits>\n"},
    {"cstdint", integers},
    {"stdint.h", integers},
    {"cfloat", floats},
    {"float.h", floats},
    {"math.h", maths},
    {"iostream", streams},
    {"sstream", streams},
    {"cub/cub.cuh", cub},
    /* assert, printf, malloc, memcpy and size_t are built in. */
    {"assert.h", ""},
    {"cassert", ""},
    {"cstdio", ""},
    {"cstdlib", ""},
    {"cstring", ""},
    {"stddef.h", ""},
    {"stdio.h", ""},
    {"stdlib.h", ""},
    {"string.h", ""},
};
_Static_assert(COUNT_OF(stand_ins) < MAX_HEADERS, "the caller has a header of its own");

void headers_add_stand_ins(header_list *list, const char *const *options) {
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        char path[PATH_MAX];
        if (includes_find(stand_ins[i].name, NULL, options, path))
            continue;
        list->names[list->count] = stand_ins[i].name;
        list->texts[list->count++] = stand_ins[i].text;
    }
}
