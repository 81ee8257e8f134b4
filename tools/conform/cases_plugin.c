/* The descriptor, and opening the backend. */
#include "cases.h"

#include <stdlib.h>

static void expect_group(int present, int of, const char *names) {
    EXPECT(present == 0 || present == of, "a plugin has all or none of %s", names);
}

static void check_operations(void) {
    yoke_plugin_ops has;
    sized_read(&has, sizeof has, rig.plugin->ops, 0);
    const char *missing = contract_missing_operation(&has);
    EXPECT(!missing, "the required operation %s is missing", missing);
    expect_group(!!has.host_pin + !!has.host_unpin, 2, "host_pin and host_unpin");
    expect_group(!!has.graph_create + !!has.graph_launch + !!has.graph_destroy, 3,
                 "graph_create, graph_launch and graph_destroy");
    expect_group(!!has.attribute_name + !!has.attribute_get, 2, "attribute_name and attribute_get");
    expect_group(!!has.memory_wrap + !!has.memory_pointer + !!has.queue_native + !!has.queue_order +
                     !!has.device_sync,
                 5, "memory_wrap, memory_pointer, queue_native, queue_order and device_sync");
}

static void check_keys(void) {
    const yoke_plugin *plugin = rig.plugin;
    EXPECT(plugin->keys || !plugin->key_count, "key_count is set, but keys is NULL");
    for (size_t i = 0; i < plugin->key_count; i++) {
        yoke_plugin_key key;
        sized_read(&key, sizeof key, plugin->keys, i);
        EXPECT(key.name && key.help && *key.help, "key %zu needs a name and a help text", i);
        yoke_context *context = NULL;
        if (!host_setting_text(plugin, key.name) &&
            host_open_context(plugin, NULL, &context) != YOKE_OK)
            conclude(FAILED, "yoke skips the plugin: %s", yoke_last_error());
    }
}

static void descriptor(void) {
    const yoke_plugin *plugin = rig.plugin;
    EXPECT(plugin->struct_size >= offsetof(yoke_plugin, ops) + sizeof plugin->ops,
           "struct_size is %zu; set it to sizeof(yoke_plugin)", plugin->struct_size);
    EXPECT(text_is_name(plugin->name, ""), "the name '%s' must be lower-case letters and digits",
           plugin->name);
    EXPECT(plugin->description && *plugin->description, "there is no description");
    EXPECT(plugin->languages && plugin->languages[0], "there is no language");
    check_operations();
    check_keys();
}

static void check_device(const instance *opened, size_t index) {
    yoke_device_info info;
    sized_read(&info, sizeof info, opened->infos, index);
    EXPECT(info.name && *info.name, "device %zu has no name", index);
    EXPECT(!opened->ops.compile || (info.driver && *info.driver),
           "%s gives no driver version, so its cached blobs would outlive the driver", info.name);
    for (const char *const *each = info.languages; each && *each; each++)
        EXPECT(words_have(rig.plugin->languages, *each), "%s takes %s, which the descriptor omits",
               info.name, *each);
    EXPECT(info.memory_bytes, "%s has no memory_bytes", info.name);
    EXPECT(!(info.offset_alignment & (info.offset_alignment - 1)),
           "the offset_alignment of %s is no power of two", info.name);
    EXPECT(!(info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY) || opened->ops.memory_import,
           "%s shares the host's memory, but there is no memory_import", info.name);
    EXPECT(!info.dlpack_type || opened->ops.memory_pointer,
           "%s has a dlpack_type, but there is no memory_pointer", info.name);
}

/* Each context opens the backend for itself, so openings overlap and follow one another. */
static void openings(void) {
    instance first, second;
    yoke_status status = instance_open(&first, rig.plugin);
    if (status == YOKE_ERROR_NO_DEVICE && *host_message())
        conclude(NO_DEVICE, "%s", host_message());
    expect_status(status, status == YOKE_ERROR_NO_DEVICE ? status : YOKE_OK, "open");
    EXPECT(first.count, "open lists no device; fail with YOKE_ERROR_NO_DEVICE instead");
    MUST(instance_open(&second, rig.plugin));
    EXPECT(second.count == first.count, "open lists %zu devices, and then %zu", first.count,
           second.count);
    instance_close(&first);
    for (size_t i = 0; i < second.count; i++)
        check_device(&second, i);
    instance_close(&second);
}

/* The one case that goes through the core, which also picks the device for the others. */
static void context(void) {
    yoke_context *opened = NULL;
    yoke_device *device = NULL;
    yoke_device_info info = {.struct_size = sizeof info};
    yoke_status status = host_open_context(rig.plugin, rig.device_choice, &opened);
    if (status == YOKE_ERROR_NO_DEVICE)
        conclude(NO_DEVICE, "%s", yoke_last_error());
    EXPECT(status == YOKE_OK && yoke_context_device(opened, NULL, &device) == YOKE_OK &&
               yoke_device_describe(device, &info) == YOKE_OK,
           "%s", yoke_last_error());
    if (strcmp(info.backend, rig.plugin->name) != 0)
        conclude(NO_DEVICE, "the device key names one of %s", info.backend);
    *rig.device_index = info.index;
    char name[256];
    (void)snprintf(name, sizeof name, "%s:%u, %s", info.backend, (unsigned)info.index, info.name);
    EXPECT(yoke_context_close(opened) == YOKE_OK, "%s", yoke_last_error());
    conclude(PASSED, "%s", name);
}

const conform_case first_cases[] = {{"plugin/descriptor", NEEDS_NOTHING, descriptor},
                                    {"plugin/open", NEEDS_NOTHING, openings},
                                    {"plugin/context", NEEDS_NOTHING, context},
                                    {0}};
