#include "find.h"

#include "compilers/tools.h"
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* clang keeps its headers in ../lib/clang/VERSION. Where several versions share that folder, the
 * program's own name tells which it is. A wrapper such as ccache has neither, and gives 0. */
static int version_of(const char *real_path) {
    const char *name = strrchr(real_path, '/') + 1;
    if (!text_starts(name, "clang") || access(real_path, X_OK))
        return 0;
    int version = text_starts(name, "clang-") ? (int)strtol(name + strlen("clang-"), NULL, 10) : 0;
    char pattern[PATH_MAX + 32];
    (void)snprintf(pattern, sizeof pattern, "%.*s/../lib*/clang/[1-9]*",
                   SPAN(tool_folder(real_path)));
    glob_t found = {0};
    if (!version && !glob(pattern, 0, NULL, &found))
        version = (int)strtol(strrchr(found.gl_pathv[found.gl_pathc - 1], '/') + 1, NULL, 10);
    globfree(&found);
    return version;
}

/* Higher is better. The newest tested version wins, because a clang cannot read the bitcode of a
 * newer LLVM, such as libclc's. */
static int rank(int version) {
    return version < OLDEST_CLANG ? 0 : version > NEWEST_CLANG ? 1 : version;
}

static void consider(clang_program *best, span folder, const char *name) {
    clang_program other;
    if (!tool_file(other.path, "%.*s/%s", SPAN(folder), name))
        return;
    other.version = version_of(other.path);
    if (rank(other.version) > rank(best->version))
        *best = other;
}

bool clang_find(clang_program *found, const char *given) {
    *found = (clang_program){0};
    if (given[0] == '/')
        consider(found, tool_folder(given), strrchr(given, '/') + 1);
    for (span folder = {0}; !strchr(given, '/') && tool_next_folder(&folder);) {
        for (int version = NEWEST_CLANG; !*given && rank(version) > rank(found->version);
             version--) {
            char name[32];
            (void)snprintf(name, sizeof name, "clang-%d", version);
            consider(found, folder, name);
        }
        consider(found, folder, *given ? given : "clang");
    }
    return found->version > 0;
}

bool clang_find_libclc(const clang_program *clang, const char *new_name, const char *file,
                       char path[PATH_MAX]) {
    static const char *const beside_clang[] = {"../share", "../lib", "../lib64"};
    static const char *const system[] = {"/usr/lib", "/usr/lib64", "/usr/share",
                                         "/usr/local/share"};
    span folder = tool_folder(clang->path);
    if (tool_file(path, "%.*s/../lib/clang/%d/lib/%s", SPAN(folder), clang->version, new_name) ||
        tool_file(path, "%.*s/../lib/clang/%d/lib/libclc/%s", SPAN(folder), clang->version, file))
        return true;
    for (size_t i = 0; i < COUNT_OF(beside_clang); i++)
        if (tool_file(path, "%.*s/%s/clc/%s", SPAN(folder), beside_clang[i], file))
            return true;
    for (size_t i = 0; i < COUNT_OF(system); i++)
        if (tool_file(path, "%s/clc/%s", system[i], file))
            return true;
    return false;
}
