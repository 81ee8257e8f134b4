#include "choice.h"

#include "common/spelling.h"
#include "descriptor.h"
#include "setup.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum selector_kind {
    SELECT_AUTO,
    SELECT_GPU,
    SELECT_CPU,
    SELECT_RANK,
    SELECT_INDEX,
    SELECT_LABEL, /* backend:index */
    SELECT_NAME
} selector_kind;

typedef struct selector {
    selector_kind kind;
    uint64_t index;
    char backend[MAX_PLUGIN_NAME + 1];
} selector;

typedef struct search {
    const registry *all;
    const device_request *request;
    selector selector;
    bool needs_fp64;
    yoke_device *best;
    phrase seen; /* a line for each device or backend that was passed over */
} search;

static const char *const keywords[] = {"auto", "gpu", "cpu", "rank"};

static selector parse_selector(const char *which) {
    selector parsed = {.kind = SELECT_INDEX};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcmp(which, keywords[i]) == 0)
            return (selector){.kind = (selector_kind)i};
    if (text_number(which, &parsed.index))
        return parsed;
    size_t length = strcspn(which, ":");
    parsed.kind = SELECT_NAME;
    if (which[length] && length <= MAX_PLUGIN_NAME &&
        text_number(which + length + 1, &parsed.index)) {
        memcpy(parsed.backend, which, length);
        parsed.kind = SELECT_LABEL;
    }
    return parsed;
}

bool choice_is_exact(const char *which) {
    selector_kind kind = parse_selector(which).kind;
    return kind == SELECT_INDEX || kind == SELECT_LABEL;
}

static const config_setting *setting_of(const registry *all, const char *key) {
    return config_find(&all->config.main, key);
}

/* Steps through "a,b,c". A name too long for a plugin's is cut to one that is still too long. */
static bool next_name(const char **names, char name[static MAX_PLUGIN_NAME + 2]) {
    size_t length = strcspn(*names, ",");
    (void)snprintf(name, MAX_PLUGIN_NAME + 2, "%.*s", (int)length, *names);
    *names += length + ((*names)[length] == ',');
    return length != 0;
}

static void add_skipped_files(const registry *all, phrase *lines) {
    for (const backend *file = all->files; file; file = file->next)
        if (!file->plugin)
            phrase_add(lines, "\n  %s was skipped: %s", file->path, file->problem.message);
}

static yoke_status refuse_backend(const registry *all, yoke_status status, const char *name) {
    phrase hint = {0};
    if (config_find(&all->config.main, name)) {
        phrase_add(&hint, "; to set the key of that name, write %s=VALUE", name);
    } else if (!phrase_add_nearest(&hint, name, all->names, all->ranked_count) &&
               !phrase_add_nearest(&hint, name, keywords, 1)) {
        phrase_add(&hint, "; %s", all->ranked_count ? "the installed ones are " : "there is none");
        phrase_add_list(&hint, all->names, all->ranked_count);
        add_skipped_files(all, &hint);
    }
    return error_set(status, "no backend '%s' is installed%s", name, hint.text);
}

/* A list may name backends that this machine lacks, so that one file suits many machines. */
static yoke_status check_backend_names(const registry *all, const char *names) {
    char name[MAX_PLUGIN_NAME + 2];
    bool any = false;
    for (const char *rest = names; next_name(&rest, name);) {
        if (registry_find(all, name))
            any = true;
        else if (spelling_nearest(name, all->names, all->ranked_count) ||
                 config_find(&all->config.main, name))
            return refuse_backend(all, YOKE_ERROR_CONFIG, name);
    }
    return any ? YOKE_OK : refuse_backend(all, YOKE_ERROR_CONFIG, names);
}

yoke_status choice_check_settings(const registry *all) {
    const config_setting *backends = setting_of(all, "backend"),
                         *device = setting_of(all, "device");
    const char *names = backends->value.text;
    if (strcmp(names, "auto") == 0)
        return YOKE_OK;
    if (check_backend_names(all, names) != YOKE_OK)
        return error_wrap(YOKE_ERROR_CONFIG, "%s: [yoke] backend: %s", backends->place,
                          yoke_last_error());
    selector parsed = parse_selector(device->value.text);
    char name[MAX_PLUGIN_NAME + 2];
    bool agree = parsed.kind != SELECT_LABEL;
    while (!agree && next_name(&names, name))
        agree = strcmp(name, parsed.backend) == 0;
    if (!agree)
        return error_set(YOKE_ERROR_CONFIG,
                         "device = %s (%s) is not a device of backend = %s (%s); change either",
                         device->value.text, device->place, backends->value.text, backends->place);
    return YOKE_OK;
}

static bool is_gpu(const yoke_device *device) {
    return device->info.kind == YOKE_DEVICE_GPU;
}

/* Why the device will not do, or NULL. */
static const char *objection(const search *self, const yoke_device *device) {
    selector_kind kind = self->selector.kind;
    if (kind == SELECT_GPU && !is_gpu(device))
        return "is no GPU";
    if (kind == SELECT_CPU && device->info.kind != YOKE_DEVICE_CPU)
        return "is no CPU";
    if (kind == SELECT_NAME && !strcasestr(device->info.name, self->request->which))
        return "has another name";
    if (self->needs_fp64 && !(device->info.flags & YOKE_DEVICE_FP64))
        return "lacks double precision, and require_fp64 is on";
    for (size_t i = 0; i < self->request->source_count; i++)
        if (setup_device_takes(device, self->request->sources[i]) &&
            !(self->request->untranslated &&
              backend_translates(device->backend, self->request->sources[i])))
            return NULL;
    return self->request->source_count ? "does not take the program" : NULL;
}

static bool outranks(const yoke_device *a, const yoke_device *b) {
    int32_t a_priority = a->backend->plugin->priority, b_priority = b->backend->plugin->priority;
    if (is_gpu(a) != is_gpu(b))
        return is_gpu(a);
    if (a_priority != b_priority)
        return a_priority > b_priority;
    return a->info.compute_units > b->info.compute_units;
}

static void consider_device(search *self, yoke_device *device) {
    const char *why = objection(self, device);
    if (why)
        phrase_add(&self->seen, "\n  %s (%s) %s", device->label, device->info.name, why);
    else if (!self->best || outranks(device, self->best))
        self->best = device;
}

static yoke_status consider_backend(search *self, backend *each) {
    yoke_status status = backend_start(each);
    if (backend_failure_is_final(status))
        return error_wrap(status, "backend %s: %s", each->name, yoke_last_error());
    if (status != YOKE_OK)
        phrase_add(&self->seen, "\n  %s: %s", each->plugin ? each->name : each->path,
                   yoke_last_error());
    for (size_t i = 0; status == YOKE_OK && i < each->device_count; i++)
        consider_device(self, &each->devices[i]);
    return YOKE_OK;
}

static bool could_win(const search *self, const backend *next) {
    return !self->best || next->plugin->priority == self->best->backend->plugin->priority ||
           (!is_gpu(self->best) && self->selector.kind != SELECT_CPU);
}

static yoke_status search_by_priority(search *self) {
    for (size_t i = 0; i < self->all->ranked_count && could_win(self, self->all->ranked[i]); i++) {
        backend *each = self->all->ranked[i];
        if (each->plugin->flags & YOKE_PLUGIN_EXPLICIT_ONLY)
            phrase_add(&self->seen, "\n  %s: used only with backend = %s", each->name, each->name);
        else
            TRY(consider_backend(self, each));
    }
    if (!self->all->files)
        phrase_add(&self->seen, "\n  there is no plugin in %s", self->all->installed_folder);
    add_skipped_files(self->all, &self->seen);
    return YOKE_OK;
}

static yoke_status search_in_order(search *self, const char *names) {
    char name[MAX_PLUGIN_NAME + 2];
    while (!self->best && next_name(&names, name)) {
        backend *each = registry_find(self->all, name);
        if (each)
            TRY(consider_backend(self, each));
        else
            phrase_add(&self->seen, "\n  %s: not installed", name);
    }
    return YOKE_OK;
}

static yoke_status refuse_search(const search *self) {
    const char *which = self->request->which;
    phrase hint = {0};
    if (self->selector.kind == SELECT_NAME && registry_find(self->all, which))
        phrase_add(&hint, "; did you mean '%s:0'?", which);
    else if (self->selector.kind == SELECT_NAME)
        phrase_add_nearest(&hint, which, keywords, COUNT_OF(keywords));
    return error_set(YOKE_ERROR_NO_DEVICE, "no device for backend = %s, device = %s%s%s",
                     setting_of(self->all, "backend")->value.text, which, hint.text,
                     self->seen.text);
}

/* Sets `best`, or fails. */
static yoke_status search_backends(search *self) {
    const char *names = setting_of(self->all, "backend")->value.text;
    if (self->request->within && self->selector.kind == SELECT_RANK)
        TRY(consider_backend(self, self->request->within));
    else if (strcmp(names, "auto") == 0)
        TRY(search_by_priority(self));
    else
        TRY(search_in_order(self, names));
    return self->best ? YOKE_OK : refuse_search(self);
}

/* Replaces `best` by the device with the selector's index in `owner`. */
static yoke_status take_indexed(search *self, backend *owner) {
    yoke_status status = backend_start(owner);
    if (status != YOKE_OK)
        return error_wrap(status, "backend %s: %s", owner->name, yoke_last_error());
    self->best = NULL;
    self->seen = (phrase){0};
    if (self->selector.index < owner->device_count) {
        consider_device(self, &owner->devices[self->selector.index]);
    } else {
        phrase_add(&self->seen, "\n  %s has %zu, counted from 0:", owner->name,
                   owner->device_count);
        for (size_t i = 0; i < owner->device_count; i++)
            phrase_add(&self->seen, "\n  %s (%s)", owner->devices[i].label,
                       owner->devices[i].info.name);
    }
    return self->best ? YOKE_OK : refuse_search(self);
}

static yoke_status choose_by_index(search *self) {
    backend *owner = self->request->within;
    if (self->selector.kind == SELECT_LABEL) {
        owner = registry_find(self->all, self->selector.backend);
        if (!owner)
            return refuse_backend(self->all, YOKE_ERROR_NO_DEVICE, self->selector.backend);
    } else if (!owner) {
        TRY(search_backends(self));
        owner = self->best->backend;
    }
    return take_indexed(self, owner);
}

/* The launcher nearest to the process comes first: torchrun and mpirun often run under Slurm. */
static yoke_status read_local_rank(uint64_t *rank, phrase *reason) {
    static const char *const variables[] = {"LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
                                            "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                                            "SLURM_LOCALID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = secure_getenv(variables[i]);
        if (!value || !*value)
            continue;
        if (!text_number(value, rank))
            return error_set(YOKE_ERROR_CONFIG, "%s: expected a rank of 0 or more, found '%.80s'",
                             variables[i], value);
        phrase_add(reason, "local rank %" PRIu64 ", from %s", *rank, variables[i]);
        return YOKE_OK;
    }
    *rank = 0;
    phrase_add(reason, "local rank 0, since no launcher set one");
    return YOKE_OK;
}

static bool is_peer(const search *self, const yoke_device *device) {
    return is_gpu(device) == is_gpu(self->best) && !objection(self, device);
}

/* Ranks take turns over the best backend's GPUs, or over all its devices if it has none. */
static yoke_status choose_by_rank(search *self, phrase *reason) {
    uint64_t rank = 0;
    TRY(read_local_rank(&rank, reason));
    TRY(search_backends(self));
    backend *owner = self->best->backend;
    size_t peers = 1;
    for (size_t i = 0; i < owner->device_count; i++)
        peers += &owner->devices[i] != self->best && is_peer(self, &owner->devices[i]);
    uint64_t turn = rank % peers;
    for (size_t i = 0; i < owner->device_count; i++)
        if (is_peer(self, &owner->devices[i]) && turn-- == 0) {
            self->best = &owner->devices[i];
            break;
        }
    return YOKE_OK;
}

static void explain_best(const search *self, phrase *reason) {
    const char *names = setting_of(self->all, "backend")->value.text;
    if (self->selector.kind == SELECT_NAME)
        phrase_add(reason, "the best device with '%s' in its name", self->request->which);
    else if (self->selector.kind == SELECT_CPU)
        phrase_add(reason, "the best CPU");
    else
        phrase_add(reason,
                   is_gpu(self->best) ? "the best GPU" : "no GPU, so the best other device");
    if (strcmp(names, "auto") == 0)
        phrase_add(reason, ", by plugin priority and then compute units");
    else
        phrase_add(reason, " of %s, by compute units", self->best->backend->name);
}

yoke_status choice_make(const registry *all, const device_request *request, yoke_device **device,
                        phrase *reason) {
    search self = {.all = all,
                   .request = request,
                   .selector = parse_selector(request->which),
                   .needs_fp64 =
                       !request->any_precision && setting_of(all, "require_fp64")->value.number};
    if (choice_is_exact(request->which)) {
        TRY(choose_by_index(&self));
        phrase_add(reason, "named by its index");
    } else if (self.selector.kind == SELECT_RANK) {
        TRY(choose_by_rank(&self, reason));
    } else {
        TRY(search_backends(&self));
        explain_best(&self, reason);
    }
    *device = self.best;
    return YOKE_OK;
}
