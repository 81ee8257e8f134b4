#include "tools.h"

#include "common/wheel.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool tool_file(char path[PATH_MAX], const char *format, ...) {
    char name[PATH_MAX];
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

span tool_folder(const char *path) {
    return span_between(path, strrchr(path, '/'));
}

bool tool_next_folder(span *folder) {
    const char *last = wheel_compilers();
    if (last && folder->start == last)
        return false;
    const char *at = folder->start ? span_end(*folder) : secure_getenv("PATH");
    if (!at)
        at = "/usr/local/bin:/usr/bin";
    at += strspn(at, ":");
    *folder = span_between(at, strchrnul(at, ':'));
    if (!folder->length && last)
        *folder = span_between(last, strchr(last, '\0'));
    return folder->length > 0;
}

bool tool_program(char path[PATH_MAX], const char *name) {
    char real[PATH_MAX];
    if (tool_file(real, "%s", name))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
    for (span folder = {0}; !strchr(name, '/') && tool_next_folder(&folder);) {
        /* ccache would only fill its own cache, and hide which compiler runs. */
        if (tool_file(real, "%.*s/%s", SPAN(folder), name) && strcmp(basename(real), "ccache") != 0)
            return snprintf(path, PATH_MAX, "%.*s/%s", SPAN(folder), name) < PATH_MAX;
    }
    path[0] = '\0';
    return false;
}

void tool_identify(phrase *id, const char *path) {
    struct stat info = {0};
    (void)stat(path, &info);
    phrase_add(id, ", %jd@%jd", (intmax_t)info.st_size, (intmax_t)info.st_mtime);
}
