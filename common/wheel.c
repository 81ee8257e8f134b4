#include "wheel.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where setup.py puts the plugins. */
#define PLUGIN_FOLDER "/yoke/lib/yoke"

static char site[PATH_MAX], toolkit[PATH_MAX], compilers[PATH_MAX];

static bool in_site(char path[PATH_MAX], const char *name) {
    return snprintf(path, PATH_MAX, "%s/%s", site, name) < PATH_MAX && access(path, F_OK) == 0;
}

/* At load time, since a plugin that was found by a relative path is lost at the next chdir. */
__attribute__((constructor)) static void find_site(void) {
    Dl_info plugin;
    char path[PATH_MAX];
    if (!dladdr(site, &plugin) || !realpath(plugin.dli_fname, path))
        return;
    size_t folder = (size_t)(strrchr(path, '/') - path), ending = strlen(PLUGIN_FOLDER);
    if (folder <= ending || memcmp(path + folder - ending, PLUGIN_FOLDER, ending) != 0)
        return;
    memcpy(site, path, folder - ending);
    /* The prefix /opt/yoke has the same folders, and no Python package. */
    if (!in_site(path, "yoke/__init__.py"))
        site[0] = '\0';
    (void)in_site(toolkit, "nvidia/cu13");
    (void)in_site(compilers, "yoke/bin");
}

const char *wheel_site(void) {
    return *site ? site : NULL;
}

const char *wheel_cuda_toolkit(void) {
    return *site ? toolkit : NULL;
}

const char *wheel_compilers(void) {
    char zig[PATH_MAX];
    return *site && in_site(zig, "ziglang/zig") ? compilers : NULL;
}
