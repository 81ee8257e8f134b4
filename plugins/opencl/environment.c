/* Finds the OpenCL drivers that conda or pip installed in the Python environment of yoke's wheel.
 *
 * The loader reads only the system's list, and a library must not set the variable that would
 * change that. So each driver is asked for its platforms as the loader would ask. A platform
 * carries its driver's table of functions, through which the loader then makes every call. */
#include "opencl.h"

#include "common/symbols.h"
#include "common/wheel.h"
#include <dirent.h>
#include <limits.h>
#include <unistd.h>

/* From site-packages to the top of the environment. */
#define TOP "/../../.."

typedef struct platform_list {
    cl_platform_id *ids;
    cl_uint count, room;
    phrase *problem;
} platform_list;

static void add_driver(platform_list *list, const char *file) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library && !list->problem->length && access(file, F_OK) == 0)
        phrase_add(list->problem, "the environment's OpenCL driver %s does not load: %s",
                   basename(file), dlerror());
    void *(*find)(const char *name);
    bool is_driver = library && find_symbol(library, "clGetExtensionFunctionAddress", &find);
    void *symbol = is_driver ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_int (*get_platforms)(cl_uint room, cl_platform_id * ids, cl_uint * count);
    memcpy(&get_platforms, &symbol, sizeof symbol);
    cl_platform_id ids[8];
    cl_uint count = 0;
    if (!symbol || get_platforms(COUNT_OF(ids), ids, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < COUNT_OF(ids); i++) {
        bool known = false;
        for (cl_uint j = 0; j < list->count; j++)
            known |= list->ids[j] == ids[i];
        if (!known && list->count < list->room)
            list->ids[list->count++] = ids[i];
    }
}

/* An .icd file holds its driver's path. Some hold only its name, or a path on the maker's machine,
 * so the name is also tried beside the file and in the environment's lib folder. */
static void add_listed(platform_list *list, const char *icd) {
    char named[PATH_MAX] = "", path[2 * PATH_MAX];
    FILE *file = fopen(icd, "re");
    if (file) {
        if (!fgets(named, sizeof named, file))
            named[0] = '\0';
        (void)fclose(file);
    }
    named[strcspn(named, "\r\n")] = '\0';
    const char *name = basename(named);
    if (named[0] == '/')
        add_driver(list, named);
    (void)snprintf(path, sizeof path, "%s" TOP "/lib/%s", wheel_site(), name);
    add_driver(list, path);
    (void)snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(icd, '/') - icd), icd, name);
    add_driver(list, path);
}

static int is_icd(const struct dirent *file) {
    const char *ending = strrchr(file->d_name, '.');
    return ending && strcmp(ending, ".icd") == 0;
}

cl_uint environment_add_platforms(cl_platform_id *ids, cl_uint count, cl_uint room,
                                  phrase *problem) {
    static const char *const lists[] = {TOP "/etc/OpenCL/vendors", "/pyopencl/.libs"};
    platform_list list = {ids, count, room, problem};
    if (!wheel_site())
        return count;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        char path[2 * PATH_MAX];
        struct dirent **names;
        int length = snprintf(path, PATH_MAX, "%s%s", wheel_site(), lists[i]);
        int found = length < PATH_MAX ? scandir(path, &names, is_icd, alphasort) : -1;
        for (int j = 0; j < found; j++) {
            (void)snprintf(path + length, PATH_MAX, "/%s", names[j]->d_name);
            add_listed(&list, path);
            free(names[j]);
        }
        if (found >= 0)
            free(names);
    }
    return list.count;
}
