#include "descriptor.h"

#include "base/abi.h"
#include "common/contract.h"
#include "value.h"

#define MAX_KEYS 256

/* The core tests one operation of a group, and then calls the others. */
static void drop_partial_groups(yoke_plugin_ops *ops) {
    if (!ops->copy)
        ops->image_create = NULL;
    if (!ops->host_pin || !ops->host_unpin) {
        ops->host_pin = NULL;
        ops->host_unpin = NULL;
    }
    if (!ops->graph_create || !ops->graph_launch || !ops->graph_destroy) {
        ops->graph_create = NULL;
        ops->graph_update = NULL;
        ops->graph_launch = NULL;
        ops->graph_destroy = NULL;
    }
    if (!ops->memory_wrap || !ops->memory_pointer || !ops->queue_native || !ops->queue_order ||
        !ops->device_sync) {
        ops->memory_wrap = NULL;
        ops->memory_pointer = NULL;
        ops->queue_native = NULL;
        ops->queue_order = NULL;
        ops->device_sync = NULL;
        ops->program_global = NULL;
    }
}

static yoke_status read_ops(arena *pool, yoke_plugin *plugin) {
    yoke_plugin_ops *ops = arena_array(pool, 1, sizeof *ops);
    if (!ops)
        return error_host_memory();
    TRY(ABI_READ(yoke_plugin_ops, ops, plugin->ops));
    const char *missing = contract_missing_operation(ops);
    if (missing)
        return error_set(YOKE_ERROR_UNSUPPORTED, "it lacks the required operation '%s'", missing);
    drop_partial_groups(ops);
    plugin->ops = ops;
    return YOKE_OK;
}

static yoke_status check_key(arena *pool, yoke_plugin_key *key) {
    if (!key->name || !text_is_name(key->name, "_"))
        return error_set(YOKE_ERROR_UNSUPPORTED,
                         "a key's name must be lower-case letters, digits and _, but is '%s'",
                         key->name ? key->name : "");
    if (key->type < YOKE_KEY_TEXT || key->type > YOKE_KEY_PATH)
        return error_set(YOKE_ERROR_UNSUPPORTED, "its key '%s' has the unknown type %d", key->name,
                         (int)key->type);
    if (key->type == YOKE_KEY_CHOICE && !words_count(key->choices))
        return error_set(YOKE_ERROR_UNSUPPORTED, "its key '%s' has no choices", key->name);
    if (!key->help)
        key->help = "";
    key_value value;
    yoke_status status = value_default(pool, key, &value);
    if (status != YOKE_OK)
        return error_wrap(status, "the default of its key '%s': %s", key->name, yoke_last_error());
    return YOKE_OK;
}

static yoke_status read_keys(arena *pool, yoke_plugin *plugin) {
    if (!plugin->key_count)
        return YOKE_OK;
    if (plugin->key_count > MAX_KEYS)
        return error_set(YOKE_ERROR_UNSUPPORTED, "it declares %zu keys; the limit is %d",
                         plugin->key_count, MAX_KEYS);
    TRY(abi_check(plugin->keys, "yoke_plugin_key"));
    yoke_plugin_key *keys = arena_array(pool, plugin->key_count, sizeof *keys);
    if (!keys)
        return error_host_memory();
    for (size_t i = 0; i < plugin->key_count; i++) {
        sized_read(&keys[i], sizeof *keys, plugin->keys, i);
        TRY(check_key(pool, &keys[i]));
    }
    plugin->keys = keys;
    return YOKE_OK;
}

static yoke_status check_name(const char *name) {
    if (!text_is_name(name, "") || strlen(name) > MAX_PLUGIN_NAME || strcmp(name, "auto") == 0 ||
        strcmp(name, "yoke") == 0)
        return error_set(YOKE_ERROR_UNSUPPORTED,
                         "its name must be 1 to %d lower-case letters and digits, and neither "
                         "'auto' nor 'yoke', but is '%.80s'",
                         MAX_PLUGIN_NAME, name);
    return YOKE_OK;
}

static yoke_status check_endings(const yoke_plugin *plugin) {
    for (size_t i = 0; i < words_count(plugin->endings); i++) {
        const char *ending = plugin->endings[i], *equals = strchr(ending, '=');
        if (*ending != '.' || !equals || !words_have(plugin->languages, equals + 1))
            return error_set(YOKE_ERROR_UNSUPPORTED,
                             "each of its endings must be like '.toy=toy', with one of its "
                             "languages, but one is '%.80s'",
                             ending);
    }
    return YOKE_OK;
}

yoke_status descriptor_read(arena *pool, const yoke_plugin *theirs, yoke_plugin *ours) {
    if (!theirs)
        return error_set(YOKE_ERROR_UNSUPPORTED, "its yoke_plugin_entry returned NULL");
    if (theirs->abi != YOKE_PLUGIN_ABI)
        return error_set(YOKE_ERROR_UNSUPPORTED,
                         "it was built for plugin ABI %u, and this yoke has ABI %d; rebuild it",
                         (unsigned)theirs->abi, YOKE_PLUGIN_ABI);
    if (theirs->struct_size < offsetof(yoke_plugin, ops) + sizeof theirs->ops)
        return error_set(YOKE_ERROR_UNSUPPORTED,
                         "its descriptor's struct_size is %zu; set it to sizeof(yoke_plugin)",
                         theirs->struct_size);
    /* Not with sized_read: in this one struct, `abi` comes before the size. */
    memset(ours, 0, sizeof *ours);
    memcpy(ours, theirs, theirs->struct_size < sizeof *ours ? theirs->struct_size : sizeof *ours);
    ours->struct_size = sizeof *ours;
    if (!ours->description)
        ours->description = "";
    if (!ours->languages)
        ours->languages = words_none;
    TRY(check_name(ours->name ? ours->name : ""));
    TRY(check_endings(ours));
    TRY(read_ops(pool, ours));
    return read_keys(pool, ours);
}

static bool copy_text(arena *pool, const char **text) {
    *text = arena_copy(pool, *text ? *text : "");
    return *text != NULL;
}

yoke_status descriptor_read_device(arena *pool, const yoke_plugin *plugin,
                                   const yoke_device_info *theirs, size_t index,
                                   yoke_device_info *ours) {
    TRY(abi_check(theirs, "yoke_device_info"));
    contract_read_device(plugin, theirs, index, ours);
    ours->languages = arena_copy_words(pool, ours->languages);
    bool copied = ours->languages && copy_text(pool, &ours->name) &&
                  copy_text(pool, &ours->vendor) && copy_text(pool, &ours->driver);
    return copied ? YOKE_OK : error_host_memory();
}
