#include "build.h"

#include "common/includes.h"
#include "disk.h"
#include <string.h>
#include <unistd.h>

static yoke_status note_dependency(build *self, const void *data, size_t size) {
    text path = {0};
    text_append(&path, data, size);
    text *dependencies = &self->outputs[PART_DEPENDENCIES];
    if (!entry_note_dependency(dependencies, text_string(&path), self->started)) {
        self->reusable = false;
        self->why_uncached = "a file that the compiler read has just changed";
    }
    dependencies->failed |= path.failed;
    text_free(&path);
    return dependencies->failed ? error_host_memory() : YOKE_OK;
}

static yoke_status emit(const yoke_plugin_build *request, yoke_output_kind kind, const void *data,
                        size_t size) {
    build *self = (build *)request;
    text *output;
    switch (kind) {
    case YOKE_OUTPUT_BLOB:
        output = &self->outputs[PART_BLOB];
        break;
    case YOKE_OUTPUT_LOG:
    case YOKE_OUTPUT_CODE:
        output = &self->outputs[kind == YOKE_OUTPUT_LOG ? PART_LOG : PART_CODE];
        /* A driver's count often takes in the NUL, which would hide what is appended later. */
        size = size ? strnlen(data, size) : 0;
        break;
    case YOKE_OUTPUT_DEPENDENCY:
        return note_dependency(self, data, size);
    default:
        return YOKE_OK; /* a later release's kind */
    }
    text_append(output, data, size);
    return output->failed ? error_host_memory() : YOKE_OK;
}

static yoke_status choose_sources(build *self, const recipe *from) {
    if (!from->link) {
        self->request.sources = setup_variant(self->device, from->sources, from->count);
        self->request.source_count = self->request.sources ? 1 : 0;
        return self->request.sources
                   ? YOKE_OK
                   : setup_refuse_sources(self->device, from->sources, from->count);
    }
    for (size_t i = 0; i < from->count; i++)
        if (!setup_device_takes(self->device, from->sources[i]))
            return setup_refuse_sources(self->device, &from->sources[i], 1);
    self->request.sources = from->sources;
    self->request.source_count = from->count;
    self->request.flags = YOKE_BUILD_LINK;
    return YOKE_OK;
}

static void digest_device(digest *key, const yoke_device *device) {
    struct stat plugin = {0};
    (void)stat(setup_plugin_path(device), &plugin);
    digest_add_identity(key, &plugin);
    digest_add_string(key, device->info.backend);
    digest_add_string(key, device->info.name);
    digest_add_string(key, device->info.vendor);
    digest_add_string(key, device->info.driver);
}

static void digest_include(void *key, include_event event, size_t number, const text *contents) {
    digest_add_number(key, event);
    digest_add_number(key, number);
    digest_add(key, contents->data, contents->size);
}

/* Returns NULL, or why the key does not cover every input. */
static const char *make_key(const build *self, digest *key) {
    const yoke_plugin_build *request = &self->request;
    const yoke_device *device = self->device;
    *key = (digest){0};
    digest_add_number(key, ENTRY_VERSION);
    digest_device(key, device);
    digest_add_number(key, request->flags & YOKE_BUILD_LINK);
    digest_add_words(key, request->name_expressions);
    digest_add_words(key, request->constants);
    for (size_t i = 0; i < request->source_count; i++) {
        const yoke_plugin_source *source = request->sources[i];
        if (source_is_host(source))
            return "host functions need no compiler";
        if (device->ops->compiler_id)
            digest_add_string(key, device->ops->compiler_id(device->native, source->language));
        digest_add_string(key, source->language);
        digest_add_string(key, source->name);
        digest_add_string(key, source->kernel_name);
        digest_add_words(key, source->options);
        digest_add(key, source->data, source->size);
        const char *why_uncached =
            source_is_text(source) ? includes_walk(source, digest_include, key) : NULL;
        if (why_uncached)
            return why_uncached;
    }
    return NULL;
}

yoke_status build_plan(build *self, const recipe *from, yoke_device *device) {
    *self = (build){.device = device,
                    .request = {.struct_size = sizeof self->request,
                                .name_expressions = from->name_expressions,
                                .constants = from->constants,
                                .fingerprint = self->fingerprint,
                                .emit = emit}};
    TRY(choose_sources(self, from));
    self->why_uncached = make_key(self, &self->key);
    self->reusable = !self->why_uncached;
    clock_gettime(CLOCK_REALTIME, &self->started);
    if (!self->reusable) {
        /* A fingerprint never seen before keeps the driver's own cache out of it too. */
        digest_add(&self->key, &self->started, sizeof self->started);
        digest_add_number(&self->key, (uint64_t)getpid());
    }
    digest_spell(self->key, self->fingerprint);
    return YOKE_OK;
}

void build_free(build *self) {
    for (size_t i = 0; i < PART_COUNT; i++)
        text_free(&self->outputs[i]);
}

static yoke_status load(build *self, const entry *from, loaded *result) {
    yoke_device *device = self->device;
    *result = (loaded){0};
    TRY(device->ops->load(device->native, &self->request, from ? from->parts[PART_BLOB].data : NULL,
                          from ? from->parts[PART_BLOB].size : 0, &result->native, &result->kernels,
                          &result->count));
    result->present = true;
    return YOKE_OK;
}

/* An entry that does not load is a cache miss, and leaves result->present false. */
static yoke_status try_entry(build *self, const entry *found, const char *origin, loaded *result) {
    if (!found || !entry_is_fresh(found))
        return YOKE_OK;
    for (size_t i = PART_LOG; i <= PART_CODE; i++)
        text_append(&self->outputs[i], found->parts[i].data, found->parts[i].size);
    yoke_status status = load(self, found, result);
    if (status == YOKE_OK)
        self->origin = origin;
    else
        build_free(self);
    return status == YOKE_ERROR_DEVICE_LOST || status == YOKE_ERROR_HOST_MEMORY ? status : YOKE_OK;
}

/* An included file that was edited during the compile would be filed under its old contents. */
static void confirm_key(build *self) {
    digest now;
    if (self->reusable && (make_key(self, &now) || !XXH128_isEqual(now, self->key))) {
        self->reusable = false;
        self->why_uncached = "an included file has just changed";
    }
}

static yoke_status compile(build *self, entry **made, loaded *result) {
    yoke_device *device = self->device;
    self->compiled = true;
    self->origin = "compiled";
    if (device->ops->compile) {
        TRY(device->ops->compile(device->native, &self->request));
        *made = entry_encode(self->key, self->outputs);
        if (!*made)
            return error_host_memory();
    }
    TRY(load(self, *made, result));
    confirm_key(self);
    return YOKE_OK;
}

static yoke_status run_in(build *self, int folder, entry **made, loaded *result) {
    if (folder >= 0) {
        self->request.flags |= YOKE_BUILD_CACHED;
        *made = disk_read(folder, self->key);
        TRY(try_entry(self, *made, "found in the disk cache", result));
        if (result->present)
            return YOKE_OK;
        entry_drop(*made);
        *made = NULL;
    }
    TRY(compile(self, made, result));
    if (folder >= 0 && self->reusable &&
        !disk_write(folder, *made, setup_size(self->device->context, "cache_size")))
        self->why_uncached = "it is larger than cache_size, or cache_dir cannot be written";
    return YOKE_OK;
}

static int open_cache(build *self) {
    if (!self->why_uncached && !self->device->ops->compile)
        self->why_uncached = "the backend makes nothing to keep";
    return self->why_uncached ? -1 : disk_open(self->device->context, &self->why_uncached);
}

yoke_status build_run(build *self, const entry *remembered, entry **made, loaded *result) {
    *made = NULL;
    TRY(try_entry(self, remembered, "found in memory", result));
    if (result->present)
        return YOKE_OK;
    int folder = open_cache(self);
    yoke_status status = run_in(self, folder, made, result);
    if (folder >= 0)
        close(folder);
    return status;
}
