/* Finds NVRTC, and the CUDA toolkit's headers of the same version. */
#include "nvrtc.h"

#include "common/symbols.h"
#include "common/wheel.h"
#include "compilers/tools.h"
#include <stdlib.h>
#include <unistd.h>

enum { OLDEST_MAJOR = 12, ROOT_COUNT = 6, MAX_ARCHITECTURES = 256 };

int nvrtc_architecture(const nvrtc *compiler, int sm) {
    int known[MAX_ARCHITECTURES];
    int count = 0;
    int best = 0;
    if (compiler->GetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MAX_ARCHITECTURES ||
        compiler->GetSupportedArchs(known) != NVRTC_SUCCESS)
        return sm;
    for (int i = 0; i < count; i++)
        if (known[i] <= sm && known[i] > best)
            best = known[i];
    return best;
}

typedef struct search {
    nvrtc *found;
    const nvrtc_settings *settings;
    const char *roots[ROOT_COUNT]; /* of toolkits; the first is the one that the user named */
    const char *file;              /* of the library that was found */
    const char *reason;            /* why the last one does not serve */
} search;

/* Keeps the library, in place of any before it, if it is an NVRTC. Returns whether it also compiles
 * for every device. It stays loaded either way: NVIDIA's libraries do not bear being unloaded. */
static bool try_library(search *s, const char *name) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    s->reason = library ? "it lacks functions of NVRTC 12" : dlerror();
    nvrtc opened = {.usable = library != NULL};
#define RESOLVE(function, parameters)                                                              \
    opened.usable = opened.usable && find_symbol(library, "nvrtc" #function, &opened.function);
    NVRTC_FUNCTIONS(RESOLVE)
    Dl_info where;
    if (!opened.usable || !dladdr(dlsym(library, "nvrtcVersion"), &where))
        return false;
    int major = 0;
    int minor = 0;
    (void)opened.Version(&major, &minor);
    opened.version = 1000 * major + 10 * minor;
    /* NVRTC opens this by its bare name, and in some wheels the loader would not find it. */
    char builtins[PATH_MAX];
    if (where.dli_fname[0] == '/' && tool_file(builtins, "%.*s/libnvrtc-builtins.so.%d.%d",
                                               SPAN(tool_folder(where.dli_fname)), major, minor))
        (void)dlopen(builtins, RTLD_NOW | RTLD_LOCAL);
    *s->found = opened;
    s->file = where.dli_fname;
    return nvrtc_architecture(s->found, s->settings->oldest_sm) != 0;
}

static bool try_root(search *s, const char *root, int major) {
    char path[PATH_MAX];
    return root && *root &&
           ((tool_file(path, "%s/lib64/libnvrtc.so.%d", root, major) && try_library(s, path)) ||
            (tool_file(path, "%s/lib/libnvrtc.so.%d", root, major) && try_library(s, path)));
}

/* A toolkit that the user named, or installed with the wheel, comes before the loader's own search,
 * and the usual ones after. */
static void open_newest(search *s) {
    for (int major = s->settings->driver_major; major >= OLDEST_MAJOR; major--)
        if (try_root(s, s->roots[0], major) || try_root(s, wheel_cuda_toolkit(), major))
            return;
    for (int major = s->settings->driver_major; major >= OLDEST_MAJOR; major--) {
        char name[32];
        (void)snprintf(name, sizeof name, "libnvrtc.so.%d", major);
        if (try_library(s, name))
            return;
        (void)snprintf(name, sizeof name, "/usr/local/cuda-%d", major);
        for (size_t i = 1; i <= ROOT_COUNT; i++)
            if (try_root(s, i < ROOT_COUNT ? s->roots[i] : name, major))
                return;
    }
}

/* The version of the headers in a folder, 12040 for 12.4; 0 if they do not tell. */
static int headers_version(const char *folder) {
    static const char key[] = "#define CUDART_VERSION ";
    char path[PATH_MAX];
    text header = {0};
    if (tool_file(path, "%s/cuda_runtime_api.h", folder))
        (void)text_load(&header, path, 16 << 20);
    const char *found = strstr(text_string(&header), key);
    int version = found ? (int)strtol(found + strlen(key), NULL, 10) : 0;
    text_free(&header);
    return version;
}

/* Takes the headers in root/folder if their version and NVRTC's agree when divided by `unit`. */
static bool try_headers(nvrtc *compiler, const char *root, const char *folder, int unit) {
    char path[PATH_MAX];
    if (!root || !*root ||
        snprintf(path, sizeof path, "%s/%s/cuda_fp16.h", root, folder) >= (int)sizeof path ||
        access(path, R_OK) != 0)
        return false;
    *strrchr(path, '/') = '\0';
    int version = headers_version(path);
    if ((!version || version / unit == compiler->version / unit) &&
        realpath(path, compiler->include))
        return true;
    *compiler->include = '\0';
    return false;
}

/* Looks beside the NVRTC library first, and then in the toolkits. NVIDIA's wheels for CUDA 12 keep
 * the headers in a neighbouring package. */
static bool search_headers(const search *s, int unit) {
    char folder[PATH_MAX];
    const char *slash = strrchr(s->file, '/');
    (void)snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash - s->file) : 0, s->file);
    bool found = try_headers(s->found, folder, "../include", unit) ||
                 try_headers(s->found, folder, "../../cuda_runtime/include", unit) ||
                 try_headers(s->found, folder, "../../include", unit);
    for (size_t i = 1; i < ROOT_COUNT && !found; i++)
        found = try_headers(s->found, s->roots[i], "include", unit);
    return found;
}

/* Headers of NVRTC's own minor version are best. Another minor version will do, but no other major
 * one. */
static bool find_headers(const search *s) {
    enum { SAME_MINOR = 10, SAME_MAJOR = 1000 };
    return try_headers(s->found, s->roots[0], "include", SAME_MAJOR) ||
           search_headers(s, SAME_MINOR) || search_headers(s, SAME_MAJOR);
}

void nvrtc_open(nvrtc *compiler, const nvrtc_settings *settings) {
    memset(compiler, 0, sizeof *compiler);
    search s = {.found = compiler,
                .file = "",
                .settings = settings,
                .roots = {settings->toolkit, secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"),
                          secure_getenv("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"}};
    if (*settings->library)
        (void)try_library(&s, settings->library);
    else
        open_newest(&s);
    int major = compiler->version / 1000;
    if (!compiler->usable && *settings->library)
        phrase_add(&compiler->advice,
                   "CUDA C needs NVRTC, and %s does not serve: %s; set `nvrtc` in [cuda]",
                   settings->library, s.reason);
    else if (!compiler->usable && wheel_site() && settings->driver_major >= 13)
        phrase_add(&compiler->advice, "CUDA C needs NVRTC: " WHEEL_EXTRA("cuda"));
    else if (!compiler->usable)
        phrase_add(&compiler->advice,
                   "CUDA C needs NVRTC: install libnvrtc%d or the CUDA %d toolkit, or set `nvrtc` "
                   "in [cuda]",
                   settings->driver_major, settings->driver_major);
    else if (!nvrtc_architecture(compiler, settings->oldest_sm))
        phrase_add(&compiler->advice, NVRTC_TOO_NEW, major, settings->oldest_sm);
    if (compiler->usable && !find_headers(&s) && !compiler->advice.length)
        phrase_add(&compiler->advice,
                   "CUDA C cannot include cuda_fp16.h and the like: install the CUDA %d toolkit, "
                   "or set `toolkit` in [cuda]",
                   major);
    if (compiler->usable) {
        phrase_add(&compiler->id, "NVRTC %d %s %s", compiler->version, s.file, compiler->include);
        tool_identify(&compiler->id, s.file);
    }
}
