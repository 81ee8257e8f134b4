/* Finds clang, libclc and libdevice, and checks that they suit each other. */
#include "opencl_ptx.h"

#include "common/wheel.h"
#include "compilers/tools.h"
#include <stdlib.h>

#define LIBCLC_FILE "nvptx64--nvidiacl.bc"
#define LIBDEVICE_FILE "nvvm/libdevice/libdevice.10.bc"

/* Bitcode opens with a block that names its writer, such as "LLVM15.0.6", in 6-bit characters
 * among which 52 to 61 are the digits. Gives the major version, or 0 for any other file. */
static int bitcode_version(const char *path) {
    enum { FIRST_DIGIT_BIT = 158, ZERO = 52 };
    unsigned char head[24] = {0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return 0;
    size_t size = fread(head, 1, sizeof head, file);
    (void)fclose(file);
    if (size != sizeof head || memcmp(head, "BC\xC0\xDE", 4) != 0)
        return 0;
    int version = 0;
    for (int bit = FIRST_DIGIT_BIT; bit < FIRST_DIGIT_BIT + 12; bit += 6) {
        int digit = ((head[bit / 8] | head[bit / 8 + 1] << 8) >> bit % 8 & 63) - ZERO;
        if (digit < 0 || digit > 9)
            break;
        version = 10 * version + digit;
    }
    return version;
}

static void search_libdevice(opencl_ptx_tools *tools, const char *toolkit) {
    const char *const roots[] = {toolkit,
                                 wheel_cuda_toolkit(),
                                 secure_getenv("CUDA_HOME"),
                                 secure_getenv("CUDA_PATH"),
                                 secure_getenv("CONDA_PREFIX"),
                                 "/usr/local/cuda",
                                 "/opt/cuda",
                                 "/usr/lib/cuda"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (roots[i] && tool_file(tools->libdevice, "%s/" LIBDEVICE_FILE, roots[i]))
            return;
}

/* Gives the advice, and is false. */
#define LACKS(tools, ...) (phrase_add(&(tools)->advice, __VA_ARGS__), false)

static bool find_clang(opencl_ptx_tools *tools, const char *given) {
    if (clang_find(&tools->clang, given))
        return true;
    if (*given)
        return LACKS(tools,
                     "OpenCL C needs clang %d or later, and [cuda] clang = %s is not the absolute "
                     "path of one, nor its name on PATH",
                     OLDEST_CLANG, given);
    if (wheel_site())
        return LACKS(tools, "OpenCL C needs clang: " WHEEL_EXTRA("cpu"));
    return LACKS(tools,
                 "OpenCL C needs clang %d to %d and libclc: install clang-N and libclc-N of one "
                 "version N, or set [cuda] clang",
                 OLDEST_CLANG, NEWEST_CLANG);
}

static bool find_libclc(opencl_ptx_tools *tools, const char *given) {
    if (!*given)
        (void)clang_find_libclc(&tools->clang, "nvptx64-nvidia-cuda/libclc.bc", LIBCLC_FILE,
                                tools->libclc);
    else if (!tool_file(tools->libclc, "%s", given))
        return LACKS(tools, "OpenCL C needs libclc, and [cuda] libclc = %s is no readable file",
                     given);
    if (!tools->libclc[0])
        return LACKS(
            tools, "OpenCL C needs libclc: install libclc-%d, or set [cuda] libclc to " LIBCLC_FILE,
            tools->clang.version);
    int version = tools->libclc_version = bitcode_version(tools->libclc);
    if (!version)
        return LACKS(tools, "OpenCL C needs libclc's " LIBCLC_FILE ", and %s is not LLVM bitcode",
                     tools->libclc);
    if (version > tools->clang.version)
        return LACKS(tools,
                     "OpenCL C needs a clang as new as its libclc, but %s is version %d and %s is "
                     "version %d: install clang-%d",
                     tools->clang.path, tools->clang.version, tools->libclc, version, version);
    return true;
}

static bool find_libdevice(opencl_ptx_tools *tools, const opencl_ptx_settings *settings) {
    const char *given = settings->libdevice;
    if (!strcmp(given, "off"))
        return true;
    if (*given)
        return tool_file(tools->libdevice, "%s", given) ||
               LACKS(tools, "OpenCL C is off: [cuda] libdevice = %s is no readable file", given);
    search_libdevice(tools, settings->toolkit);
    if (!tools->libdevice[0])
        phrase_add(&tools->advice,
                   "OpenCL C's maths is faster with libdevice: install the CUDA toolkit, "
                   "or set [cuda] libdevice to libdevice.10.bc");
    return true;
}

void opencl_ptx_find_tools(opencl_ptx_tools *tools, const opencl_ptx_settings *settings) {
    memset(tools, 0, sizeof *tools);
    tools->seconds = settings->compile_seconds;
    tools->usable = find_clang(tools, settings->clang) && find_libclc(tools, settings->libclc) &&
                    find_libdevice(tools, settings);
    phrase_add(&tools->id, "yoke " PACKAGE_VERSION ", " SIGNATURE_FORMAT ", clang %d",
               tools->clang.version);
    tool_identify(&tools->id, tools->clang.path);
    tool_identify(&tools->id, tools->libclc);
    tool_identify(&tools->id, tools->libdevice);
}
