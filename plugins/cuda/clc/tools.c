/* Finds clang, libclc and libdevice, and tells their versions from the files alone. */
#include "clc.h"
#include "text.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBCLC_FILE "nvptx64--nvidiacl.bc"
#define LIBDEVICE_FILE "nvvm/libdevice/libdevice.10.bc"

enum { OLDEST_CLANG = 14, NEWEST_CLANG = 19 };

/* Sets `path` to the real path of a readable file, or makes it empty. The name must be absolute:
 * nothing is taken from the current folder. */
__attribute__((format(printf, 2, 3))) static bool try_file(char path[CLC_PATH_BYTES],
                                                           const char *format, ...) {
    char name[CLC_PATH_BYTES];
    va_list values;
    va_start(values, format);
    int length = vsnprintf(name, sizeof name, format, values);
    va_end(values);
    struct stat info;
    bool found = (size_t)length < sizeof name && name[0] == '/' && realpath(name, path) &&
                 !stat(path, &info) && S_ISREG(info.st_mode) && !access(path, R_OK);
    if (!found)
        path[0] = '\0';
    return found;
}

static clc_span folder_of(const char *real_path) {
    return clc_span_between(real_path, strrchr(real_path, '/'));
}

/* clang keeps its headers in ../lib/clang/VERSION. Where several versions share that folder, the
 * program's own name tells which it is. A wrapper such as ccache has neither, and gives 0. */
static int clang_version(const char *real_path) {
    const char *name = strrchr(real_path, '/') + 1;
    if (!clc_starts(name, "clang") || access(real_path, X_OK))
        return 0;
    int version = clc_starts(name, "clang-") ? (int)strtol(name + strlen("clang-"), NULL, 10) : 0;
    char pattern[CLC_PATH_BYTES + 32];
    (void)snprintf(pattern, sizeof pattern, "%.*s/../lib*/clang/[1-9]*",
                   CLC_SPAN(folder_of(real_path)));
    glob_t found = {0};
    if (!version && !glob(pattern, 0, NULL, &found))
        version = (int)strtol(strrchr(found.gl_pathv[found.gl_pathc - 1], '/') + 1, NULL, 10);
    globfree(&found);
    return version;
}

/* Tested versions come first, the newest of them best: clang reads no newer LLVM's bitcode. */
static int rank(int version) {
    return version < OLDEST_CLANG ? 0 : version > NEWEST_CLANG ? 1 : version;
}

static void consider_clang(clc_tools *tools, clc_span folder, const char *name) {
    char path[CLC_PATH_BYTES];
    if (!try_file(path, "%.*s/%s", CLC_SPAN(folder), name))
        return;
    int version = clang_version(path);
    if (rank(version) > rank(tools->clang_version)) {
        tools->clang_version = version;
        memcpy(tools->clang, path, strlen(path) + 1);
    }
}

static void search_clang(clc_tools *tools, const char *given) {
    const char *list = secure_getenv("PATH");
    for (const char *at = list ? list : "/usr/local/bin:/usr/bin"; *at; at += *at == ':') {
        clc_span folder = clc_span_between(at, strchrnul(at, ':'));
        at += folder.length;
        for (int version = NEWEST_CLANG; !*given && version >= OLDEST_CLANG; version--) {
            char name[32];
            (void)snprintf(name, sizeof name, "clang-%d", version);
            if (version > rank(tools->clang_version))
                consider_clang(tools, folder, name);
        }
        consider_clang(tools, folder, *given ? given : "clang");
    }
}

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

static void search_libclc(clc_tools *tools) {
    static const char *const beside_clang[] = {"../share", "../lib", "../lib64"};
    static const char *const system[] = {"/usr/lib", "/usr/lib64", "/usr/share",
                                         "/usr/local/share"};
    for (size_t i = 0; tools->clang[0] && i < sizeof beside_clang / sizeof *beside_clang; i++)
        if (try_file(tools->libclc, "%.*s/%s/clc/" LIBCLC_FILE, CLC_SPAN(folder_of(tools->clang)),
                     beside_clang[i]))
            return;
    for (size_t i = 0; i < sizeof system / sizeof *system; i++)
        if (try_file(tools->libclc, "%s/clc/" LIBCLC_FILE, system[i]))
            return;
}

static void search_libdevice(clc_tools *tools) {
    const char *const roots[] = {secure_getenv("CUDA_HOME"),
                                 secure_getenv("CUDA_PATH"),
                                 secure_getenv("CONDA_PREFIX"),
                                 "/usr/local/cuda",
                                 "/opt/cuda",
                                 "/usr/lib/cuda"};
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++)
        if (roots[i] && try_file(tools->libdevice, "%s/" LIBDEVICE_FILE, roots[i]))
            return;
}

__attribute__((format(printf, 2, 3))) static bool lacks(clc_tools *tools, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(tools->advice, sizeof tools->advice, format, values);
    va_end(values);
    return false;
}

static bool find_clang(clc_tools *tools, const char *given) {
    if (!strchr(given, '/'))
        search_clang(tools, given);
    else if (try_file(tools->clang, "%s", given))
        tools->clang_version = clang_version(tools->clang);
    if (tools->clang_version >= OLDEST_CLANG)
        return true;
    if (*given)
        return lacks(tools,
                     "OpenCL C needs clang %d or later, and [cuda] clang = %s is not the absolute "
                     "path of one, nor its name on PATH",
                     OLDEST_CLANG, given);
    return lacks(tools,
                 "OpenCL C needs clang %d to %d and libclc: install clang-N and libclc-N of one "
                 "version N, or set [cuda] clang",
                 OLDEST_CLANG, NEWEST_CLANG);
}

static bool find_libclc(clc_tools *tools, const char *given) {
    if (!*given)
        search_libclc(tools);
    else if (!try_file(tools->libclc, "%s", given))
        return lacks(tools, "OpenCL C needs libclc, and [cuda] libclc = %s is no readable file",
                     given);
    if (!tools->libclc[0])
        return lacks(
            tools, "OpenCL C needs libclc: install libclc-%d, or set [cuda] libclc to " LIBCLC_FILE,
            tools->clang_version);
    int version = bitcode_version(tools->libclc);
    if (!version)
        return lacks(tools, "OpenCL C needs libclc's " LIBCLC_FILE ", and %s is not LLVM bitcode",
                     tools->libclc);
    if (version > tools->clang_version)
        return lacks(tools,
                     "OpenCL C needs a clang as new as its libclc, but %s is version %d and %s is "
                     "version %d: install clang-%d",
                     tools->clang, tools->clang_version, tools->libclc, version, version);
    return true;
}

static bool find_libdevice(clc_tools *tools, const char *given) {
    if (!strcmp(given, "off"))
        return true;
    if (*given)
        return try_file(tools->libdevice, "%s", given) ||
               lacks(tools, "OpenCL C is off: [cuda] libdevice = %s is no readable file", given);
    search_libdevice(tools);
    if (!tools->libdevice[0])
        (void)lacks(tools, "OpenCL C's maths is faster with libdevice: install the CUDA toolkit, "
                           "or set [cuda] libdevice to libdevice.10.bc");
    return true;
}

static void identify(clc_tools *tools) {
    const char *const paths[] = {tools->clang, tools->libclc, tools->libdevice};
    size_t length = (size_t)snprintf(tools->id, sizeof tools->id, "yoke %s, clang %d",
                                     PACKAGE_VERSION, tools->clang_version);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        struct stat info = {0};
        (void)stat(paths[i], &info);
        length += (size_t)snprintf(tools->id + length, sizeof tools->id - length, ", %jd@%jd",
                                   (intmax_t)info.st_size, (intmax_t)info.st_mtime);
    }
}

void clc_find_tools(const yoke_host *host, clc_tools *tools) {
    memset(tools, 0, sizeof *tools);
    tools->seconds = (int)host->setting_number(host, "compile_seconds");
    tools->usable = find_clang(tools, host->setting(host, "clang")) &&
                    find_libclc(tools, host->setting(host, "libclc")) &&
                    find_libdevice(tools, host->setting(host, "libdevice"));
    identify(tools);
}
