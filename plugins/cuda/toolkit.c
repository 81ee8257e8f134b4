/* Finds NVRTC and the CUDA toolkit's headers. */
#include "cuda_c.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OLDEST_MAJOR = 12, ROOT_COUNT = 5 };

static void *open_in(const char *root, int major) {
    static const char *const folders[] = {"lib64", "lib"};
    void *library = NULL;
    for (size_t i = 0; i < sizeof folders / sizeof *folders && !library && root && *root; i++) {
        char path[PATH_MAX];
        int length = snprintf(path, sizeof path, "%s/%s/libnvrtc.so.%d", root, folders[i], major);
        library = length < (int)sizeof path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    }
    return library;
}

/* A toolkit that the user named comes before the loader's own search, and the usual ones after. */
static void *open_newest(const char *const roots[ROOT_COUNT], int driver_major) {
    void *library = NULL;
    for (int major = driver_major; major >= OLDEST_MAJOR && !library; major--)
        library = open_in(roots[0], major);
    for (int major = driver_major; major >= OLDEST_MAJOR && !library; major--) {
        char name[32];
        (void)snprintf(name, sizeof name, "libnvrtc.so.%d", major);
        library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        for (size_t i = 1; i < ROOT_COUNT && !library; i++)
            library = open_in(roots[i], major);
    }
    return library;
}

static bool resolve(void *library, const char *symbol, void *field) {
    void *address = dlsym(library, symbol);
    memcpy(field, &address, sizeof address);
    return address != NULL;
}

static bool resolve_all(nvrtc *compiler, void *library) {
    bool found = true;
#define RESOLVE(name, parameters) found &= resolve(library, "nvrtc" #name, &compiler->name);
    NVRTC_FUNCTIONS(RESOLVE)
    return found;
}

static bool find_headers_in(nvrtc *compiler, const char *root, const char *folder) {
    char path[PATH_MAX];
    if (!root || !*root ||
        snprintf(path, sizeof path, "%s/%s/cuda_fp16.h", root, folder) >= (int)sizeof path ||
        access(path, R_OK) != 0)
        return false;
    *strrchr(path, '/') = '\0';
    if (realpath(path, compiler->include))
        return true;
    *compiler->include = '\0';
    return false;
}

/* Those beside the library suit it best. NVIDIA's wheels for CUDA 12 keep them one folder over. */
static bool find_headers(nvrtc *compiler, const char *const roots[ROOT_COUNT], const char *file) {
    char folder[PATH_MAX];
    const char *slash = strrchr(file, '/');
    (void)snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash - file) : 0, file);
    bool found = find_headers_in(compiler, roots[0], "include") ||
                 find_headers_in(compiler, folder, "../include") ||
                 find_headers_in(compiler, folder, "../../cuda_runtime/include") ||
                 find_headers_in(compiler, folder, "../../include");
    for (size_t i = 1; i < ROOT_COUNT && !found; i++)
        found = find_headers_in(compiler, roots[i], "include");
    return found;
}

static void identify(nvrtc *compiler, const char *file) {
    struct stat status = {0};
    int major = 0;
    int minor = 0;
    (void)stat(file, &status);
    (void)compiler->Version(&major, &minor);
    (void)snprintf(compiler->id, sizeof compiler->id, "NVRTC %d.%d %s %lld %lld %s", major, minor,
                   file, (long long)status.st_size, (long long)status.st_mtime, compiler->include);
}

void nvrtc_open(nvrtc *compiler, const char *library, const char *toolkit, int driver_major) {
    const char *const roots[ROOT_COUNT] = {toolkit, secure_getenv("CUDA_HOME"),
                                           secure_getenv("CUDA_PATH"), "/usr/local/cuda",
                                           "/opt/cuda"};
    memset(compiler, 0, sizeof *compiler);
    /* It stays loaded: NVIDIA's libraries do not bear being unloaded. */
    void *handle =
        *library ? dlopen(library, RTLD_NOW | RTLD_LOCAL) : open_newest(roots, driver_major);
    Dl_info where;
    if (!handle && !*library) {
        (void)snprintf(compiler->advice, sizeof compiler->advice,
                       "CUDA C needs NVRTC: install libnvrtc%d or the CUDA %d toolkit, or set "
                       "`nvrtc` in [cuda]",
                       driver_major, driver_major);
    } else if (!handle || !resolve_all(compiler, handle) ||
               !dladdr(dlsym(handle, "nvrtcVersion"), &where)) {
        const char *reason = handle ? "it lacks functions of NVRTC 12" : dlerror();
        (void)snprintf(compiler->advice, sizeof compiler->advice,
                       "CUDA C needs NVRTC, and %s does not serve: %s; set `nvrtc` in [cuda]",
                       *library ? library : "the libnvrtc found", reason);
    } else {
        compiler->usable = true;
        if (!find_headers(compiler, roots, where.dli_fname))
            (void)snprintf(compiler->advice, sizeof compiler->advice,
                           "CUDA C cannot include cuda_fp16.h and the like: install the CUDA "
                           "toolkit, or set `toolkit` in [cuda]");
        identify(compiler, where.dli_fname);
    }
}
