/* The mock backend with what else a vendor may offer: attributes that can be set, occupancy, global
 * variables and an extension. */
#include "knobs.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/plugin.h>

static const yoke_plugin_ops *mock;
static knobs state = {.struct_size = sizeof state};

static const char *attribute_name(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                                  size_t index) {
    return index ? mock->attribute_name(device, kernel, index - 1) : "turn";
}

static yoke_status attribute_get(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                                 const char *name, int64_t *value) {
    if (strcmp(name, "turn") != 0)
        return mock->attribute_get(device, kernel, name, value);
    *value = state.turn[kernel != NULL];
    return YOKE_OK;
}

static yoke_status attribute_set(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                                 const char *name, int64_t value) {
    if (strcmp(name, "turn") != 0)
        return YOKE_ERROR_NOT_FOUND;
    state.turn[kernel != NULL] = value;
    return mock->attribute_get(device, NULL, "pending", &state.pending);
}

/* A compute unit has room for 2,048 items and 48 KiB. */
static yoke_status occupancy(yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                             uint64_t group_items, uint64_t shared_bytes, uint32_t *groups) {
    (void)device;
    (void)kernel;
    uint64_t most = 2048 / group_items;
    *groups = (uint32_t)(most * shared_bytes > 48 << 10 ? (48 << 10) / shared_bytes : most);
    return YOKE_OK;
}

static yoke_status program_global(yoke_plugin_device *device, yoke_plugin_program *program,
                                  const char *name, void **pointer, uint64_t *bytes) {
    (void)device;
    (void)program;
    *pointer = state.table;
    *bytes = sizeof state.table;
    return strcmp(name, "table") == 0 ? YOKE_OK : YOKE_ERROR_NOT_FOUND;
}

static const void *extension(yoke_plugin_device *device, const char *name) {
    (void)device;
    return strcmp(name, "knobs") == 0 ? &state : NULL;
}

const yoke_plugin *yoke_plugin_entry(void) {
    static yoke_plugin plugin;
    static yoke_plugin_ops ops;
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/plugins/.libs/mock.so", getenv("TOP_BUILDDIR"));
    void *module = dlopen(path, RTLD_NOW);
    if (!module)
        return NULL;
    plugin = *((const yoke_plugin *(*)(void))dlsym(module, "yoke_plugin_entry"))();
    mock = plugin.ops;
    ops = *mock;
    ops.attribute_name = attribute_name;
    ops.attribute_get = attribute_get;
    ops.attribute_set = attribute_set;
    ops.occupancy = occupancy;
    ops.program_global = program_global;
    ops.extension = extension;
    plugin.name = "knobs";
    plugin.ops = &ops;
    return &plugin;
}
