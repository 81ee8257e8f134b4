#include "module.h"

#include "base/abi.h"
#include "common/name_table.h"
#include "fields.h"
#include "kernel.h"
#include "lookalikes.h"
#include "queue/queue.h"
#include "show.h"
#include "source.h"
#include <stdlib.h>

#define REMEMBERED_BYTES ((size_t)64 << 20)
#define REMEMBERED_ENTRIES 1024
#define DEFAULT_GROUP_ITEMS 256

#define MOST_UNUSED_MODULES 256

struct builds {
    list modules;
    list unused; /* modules to unload once their device is idle */
    size_t unused_count;
    list entries; /* least recently used first */
    size_t entry_count, entry_bytes;
};

static void forget(struct builds *builds, entry *item) {
    list_remove(&item->link);
    builds->entry_count--;
    builds->entry_bytes -= item->bytes.capacity;
    entry_drop(item);
}

static entry *find_entry(struct builds *builds, digest key) {
    LIST_EACH (link, &builds->entries) {
        entry *item = LIST_ITEM(link, entry, link);
        if (XXH128_isEqual(item->key, key))
            return item;
    }
    return NULL;
}

static void remember(struct builds *builds, entry *item) {
    item->references++;
    entry *earlier = find_entry(builds, item->key);
    if (earlier)
        forget(builds, earlier);
    list_append(&builds->entries, &item->link);
    builds->entry_count++;
    builds->entry_bytes += item->bytes.capacity;
    LIST_EACH (link, &builds->entries)
        if (builds->entry_bytes > REMEMBERED_BYTES || builds->entry_count > REMEMBERED_ENTRIES)
            forget(builds, LIST_ITEM(link, entry, link));
}

static yoke_status need_builds(yoke_context *context) {
    if (context->builds)
        return YOKE_OK;
    context->builds = calloc(1, sizeof *context->builds);
    if (!context->builds)
        return error_host_memory();
    list_init(&context->builds->modules);
    list_init(&context->builds->unused);
    list_init(&context->builds->entries);
    return YOKE_OK;
}

void builds_free(yoke_context *context) {
    struct builds *builds = context->builds;
    if (!builds)
        return;
    builds_unload_unused(context);
    /* A module whose global is on loan outlives the context. */
    LIST_EACH (link, &builds->modules)
        list_remove(link);
    LIST_EACH (link, &builds->entries)
        forget(builds, LIST_ITEM(link, entry, link));
    free(builds);
    context->builds = NULL;
}

static void unload(module *self) {
    yoke_device *device = self->device;
    if (self->plugin.present) {
        device->generation++;
        context_unlock(device->context);
        device->ops->unload(device->native, self->plugin.native);
        context_lock(device->context);
    }
    entry_drop(self->entry);
    recipe_drop(self->recipe);
    arena_free(&self->memory);
    free(self);
}

/* The idle modules move to a private list first, since each unload unlocks the context. */
void builds_unload_unused(yoke_context *context) {
    struct builds *builds = context->builds;
    if (!builds)
        return;
    list idle;
    list_init(&idle);
    LIST_EACH (link, &builds->unused) {
        if (queues_busy(LIST_ITEM(link, module, link)->device))
            continue;
        list_remove(link);
        list_append(&idle, link);
        builds->unused_count--;
    }
    LIST_EACH (link, &idle)
        unload(LIST_ITEM(link, module, link));
}

static yoke_status wait_for_own_launches(yoke_queue *queue, const void *data) {
    const module *self = data;
    for (size_t i = 0; i < self->kernel_count; i++)
        (void)queue_wait((point){queue, queue_last_launch(queue, self->kernels[i].kernel)}, false);
    return YOKE_OK;
}

/* A driver may wait for the whole device when it unloads a module, so on a busy device that is put
 * off. Host functions are waited for, since their caller may now free what they use. */
void module_drop(module *self) {
    if (--self->users > 0)
        return;
    yoke_device *device = self->device;
    struct builds *builds = device->context->builds;
    list_remove(&self->link);
    if (!self->plugin.present || !builds || source_is_host(self->sources[0])) {
        (void)queues_visit(device->context, device, wait_for_own_launches, self);
        unload(self);
        return;
    }
    if (builds->unused_count >= MOST_UNUSED_MODULES) {
        device_drain(device);
        unload(self);
    } else {
        list_append(&builds->unused, &self->link);
        builds->unused_count++;
    }
    builds_unload_unused(device->context);
}

const yoke_plugin_kernel_info *module_kernel(const module *self, const char *name) {
    return name_table_find(self->names, span_of(name));
}

/* A layout that the plugin got wrong is left out, so that the struct is still checked by size. */
static yoke_status copy_layout(arena *memory, yoke_param *param) {
    yoke_layout vector = layout_of_vector(param->type, param->width, param->size);
    const yoke_layout *layout = param->layout;
    if (!layout && param->width > 1) {
        vector.flags = param->flags & YOKE_PARAM_SIGNLESS ? YOKE_LAYOUT_SIGNLESS : 0;
        layout = &vector;
    }
    if (layout && fields_validate(layout) != YOKE_OK)
        layout = NULL;
    return layout_copy(memory, layout, &param->layout) ? YOKE_OK : error_host_memory();
}

static yoke_status copy_params(arena *memory, yoke_plugin_kernel_info *info) {
    yoke_param *params = arena_array(memory, info->param_count, sizeof *params);
    if (!params)
        return error_host_memory();
    for (size_t i = 0; i < info->param_count; i++) {
        yoke_param *param = &params[i];
        TRY(ABI_READ(yoke_param, param, info->params ? abi_element(info->params, i) : NULL));
        if (!param->name)
            param->name = arena_format(memory, "arg%zu", i);
        if (!param->name)
            return error_host_memory();
        if (!param->type_name)
            param->type_name = yoke_type_name(param->type);
        if (param->width == 0)
            param->width = 1;
        if (param->kind == YOKE_PARAM_SAMPLER && param->size != sizeof(uint64_t))
            param->size = sizeof(uint32_t);
        if ((param->kind == YOKE_PARAM_BUFFER || param->kind == YOKE_PARAM_IMAGE) &&
            param->access == 0)
            param->access = YOKE_READ_WRITE;
        TRY(copy_layout(memory, param));
    }
    info->params = params;
    return YOKE_OK;
}

static yoke_status copy_kernel(module *self, size_t index) {
    yoke_plugin_kernel_info *info = &self->kernels[index];
    const yoke_plugin_kernel_info *theirs = self->plugin.kernels;
    TRY(ABI_READ(yoke_plugin_kernel_info, info, theirs ? abi_element(theirs, index) : NULL));
    if (!info->name)
        return error_set(YOKE_ERROR_BUILD, "the plugin gave kernel %zu no name", index);
    if (info->max_group_items == 0)
        info->max_group_items = self->device->info.max_group_items;
    if (info->max_group_items == 0)
        info->max_group_items = DEFAULT_GROUP_ITEMS;
    if (info->preferred_group_items == 0)
        info->preferred_group_items = DEFAULT_GROUP_ITEMS;
    return copy_params(&self->memory, info);
}

static yoke_status take_results(module *self, build *work) {
    self->kernels = arena_array(&self->memory, self->plugin.count, sizeof *self->kernels);
    self->log = arena_take(&self->memory, &work->outputs[PART_LOG]);
    self->code = arena_take(&self->memory, &work->outputs[PART_CODE]);
    self->names = arena_array(&self->memory, 1, sizeof *self->names);
    if (!self->kernels || !self->names || !self->log || !self->code)
        return error_host_memory();
    for (size_t i = 0; i < self->plugin.count; i++) {
        TRY(copy_kernel(self, i));
        if (!name_table_add(self->names, &self->memory, span_of(self->kernels[i].name),
                            &self->kernels[i]))
            return error_host_memory();
    }
    self->kernel_count = self->plugin.count;
    return YOKE_OK;
}

/* Waits while the key is being built for any device, since a device of the same model can then load
 * that blob without compiling. */
static module *find_module(yoke_context *context, const build *work) {
    for (;; context_await(context)) {
        module *found = NULL;
        bool busy = false;
        LIST_EACH (link, &context->builds->modules) {
            module *other = LIST_ITEM(link, module, link);
            if (!XXH128_isEqual(other->key, work->key))
                continue;
            busy |= other->loading;
            if (other->device == work->device)
                found = other;
        }
        if (!busy)
            return found;
    }
}

/* The loaded module with the build's key, with the caller counted as a user; or NULL. */
static module *share_module(yoke_context *context, const build *work) {
    for (module *found; work->reusable && (found = find_module(context, work));) {
        found->users++;
        context_unlock(context);
        bool fresh = !found->entry || entry_is_fresh(found->entry);
        context_lock(context);
        if (fresh)
            return found;
        list_remove(&found->link);
        module_drop(found);
    }
    return NULL;
}

static yoke_status fill_module(module *self, build *work) {
    yoke_context *context = self->device->context;
    entry *remembered = find_entry(context->builds, work->key);
    if (remembered)
        remembered->references++;
    context_unlock(context);
    yoke_status status = build_run(work, remembered, &self->entry, &self->plugin);
    if (status == YOKE_OK)
        status = take_results(self, work);
    context_lock(context);
    if (self->entry)
        entry_drop(remembered);
    else
        self->entry = remembered;
    return device_note(self->device, status);
}

static yoke_status make_module(recipe *from, build *work, module **made) {
    yoke_context *context = work->device->context;
    module *self = malloc(sizeof *self);
    if (!self)
        return error_host_memory();
    *self = (module){.users = 1,
                     .loading = true,
                     .device = work->device,
                     .key = work->key,
                     .recipe = from,
                     .sources = work->request.sources};
    from->references++;
    list_append(&context->builds->modules, &self->link);
    yoke_status status = fill_module(self, work);
    self->loading = false;
    self->is_reusable = work->reusable;
    context_notify(context);
    if (status != YOKE_OK || !work->reusable)
        list_remove(&self->link);
    else if (self->entry)
        remember(context->builds, self->entry);
    *made = self;
    return status;
}

/* Puts the compiler's log into the message, unless the plugin has. */
static yoke_status explain(const build *work, yoke_status status) {
    if (status == YOKE_ERROR_HOST_MEMORY || !work->request.sources)
        return status;
    const char *log = text_string(&work->outputs[PART_LOG]);
    size_t length = strlen(log);
    while (length > 0 && strchr(" \r\n", log[length - 1]))
        length--;
    if (memmem(yoke_last_error(), strlen(yoke_last_error()), log, length))
        length = 0;
    phrase hints = {0};
    for (size_t i = 0; i < work->request.source_count && status == YOKE_ERROR_BUILD; i++)
        lookalikes_describe(work->request.sources[i], &hints);
    return error_wrap(status, "cannot build %s for %s: %s%s%s%.*s", work->request.sources[0]->name,
                      work->device->label, yoke_last_error(), hints.text, length ? "\n" : "",
                      (int)(length < 65536 ? length : 65536), log);
}

static yoke_status obtain(recipe *from, yoke_device *device, build *work, module **found) {
    yoke_context *context = device->context;
    TRY(device_use(device));
    TRY(need_builds(context));
    uint64_t started = clock_ns();
    context_unlock(context);
    yoke_status status = build_plan(work, from, device);
    context_lock(context);
    TRY(status);
    show_sources(work);
    *found = share_module(context, work);
    if (*found)
        work->origin = "already loaded";
    else
        status = make_module(from, work, found);
    context->stats.compiles += work->compiled;
    if (status != YOKE_OK)
        return explain(work, status);
    context->stats.cache_hits += !work->compiled;
    show_module(*found, work, clock_ns() - started);
    return YOKE_OK;
}

yoke_status module_obtain(recipe *from, yoke_device *device, module **found, text *log) {
    build work = {0};
    module *made = NULL;
    yoke_status status = obtain(from, device, &work, &made);
    if (status == YOKE_OK)
        *found = made;
    else if (made)
        module_drop(made);
    *log = work.outputs[PART_LOG];
    work.outputs[PART_LOG] = (text){0};
    build_free(&work);
    return status;
}
