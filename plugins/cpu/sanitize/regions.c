/* Gives buffers and shared variables memory of their own, and the shadows that go with it.
 *
 * An access is checked before it is made, so the space between regions need not be reserved: each
 * is simply mapped at an address that is far from the others. If the system picks another address,
 * only an access that is very far out may be taken for one to a neighbour. */
#include "checker.h"

#include "compilers/cpp/mangled.h"
#include <sys/mman.h>
#include <unistd.h>

/* Two stretches of addresses that Linux leaves unused. */
#define ARGUMENT_AREA 0x110000000000U
#define SHARED_AREA 0x320000000000U
#define AREA_BYTES 0x200000000000U
enum {
    SHARED_PLACES = 61,
    /* Fewer threads than this take less time than waking the other workers. */
    TRIAL_MIN_THREADS = 1 << 14,
    MAX_FENCE_TIMES = 1 << 26
};

/* `file` is -1 for new memory. */
static void *map(void *wish, size_t bytes, int file) {
    void *start =
        mmap(wish, bytes, PROT_READ | PROT_WRITE,
             file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED, file, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (bytes >= 8 << 20)
        (void)madvise(start, bytes, MADV_HUGEPAGE);
    return start;
}

/* Maps at place `index` of `count`. Launches that run at once take turns within a place. */
static bool map_apart(mapping *self, uintptr_t area, size_t index, size_t count, size_t bytes,
                      int file) {
    static _Atomic uintptr_t turn;
    const uintptr_t step = 2 << 20, spacing = AREA_BYTES / count / step * step;
    uintptr_t shift = atomic_fetch_add(&turn, (bytes / step + 1) * step) % ((uintptr_t)1 << 35);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    *self = (mapping){map((void *)(area + index * spacing + shift), bytes, file), bytes};
    return self->start != NULL;
}

static void unmap(void *start, size_t bytes) {
    if (start)
        munmap(start, bytes);
}

/* ---- Shadows ---- */

static size_t cell_count(const shadow *self) {
    return 5 * self->words;
}

bool shadow_create(shadow *self, uint64_t bytes) {
    self->words = bytes / 4 + 1;
    self->writes = map(NULL, 3 * cell_count(self) * sizeof(record), -1);
    if (!self->writes)
        return false;
    self->reads = self->writes + cell_count(self);
    self->others = self->reads + cell_count(self);
    return true;
}

static void shadow_free(shadow *self) {
    unmap(self->writes, 3 * cell_count(self) * sizeof(record));
    self->writes = NULL;
}

/* ---- Programs ---- */

static bool add_variable(yoke_plugin_program *program, const Elf64_Sym *symbol) {
    sanitized_program *self = program->sanitized;
    char plain[MANGLED_NAME_MAX];
    const char *name = module_symbol_name(&program->file, symbol);
    if (mangled_plain_name(name, plain))
        name = arena_copy(&program->signatures.pool, plain);
    self->variables[self->variable_count++] = (region){.start = program->base + symbol->st_value,
                                                       .bytes = symbol->st_size,
                                                       .kind = REGION_VARIABLE,
                                                       .is_writable = true,
                                                       .element_size = 1,
                                                       .name = name,
                                                       .offset = self->variable_bytes};
    self->variable_bytes += (symbol->st_size + 15) / 16 * 16;
    return name != NULL;
}

bool sanitize_load(yoke_plugin_program *program, size_t workers) {
    const module_file *file = &program->file;
    arena *pool = &program->signatures.pool;
    sanitized_program *self = program->sanitized =
        arena_array(pool, 1, sizeof *self + workers * sizeof(shared_variable *));
    if (!self || !(self->variables = arena_array(pool, file->symbol_count, sizeof(region))))
        return false;
    self->worker_count = workers;
    self->constant_bytes = module_constants_end(file);
    for (const Elf64_Sym *each = file->symbols; each < file->symbols + file->symbol_count; each++) {
        size_t end = each->st_value + each->st_size;
        if (ELF64_ST_TYPE(each->st_info) == STT_TLS && end > self->local_storage_bytes)
            self->local_storage_bytes = end;
        if (module_is_variable(file, each) && !add_variable(program, each))
            return false;
    }
    return true;
}

void sanitize_unload(yoke_plugin_program *program) {
    sanitized_program *self = program->sanitized;
    for (size_t i = 0; self && i < self->worker_count; i++) {
        for (shared_variable *each = self->shared[i], *next; each; each = next) {
            next = each->next;
            unmap(each->memory.start, each->memory.bytes);
            free(each);
        }
    }
}

static shared_variable *add_shared(shared_variable **list, size_t size) {
    size_t index = 0;
    for (const shared_variable *each = *list; each; each = each->next)
        index++;
    shared_variable *made = calloc(1, sizeof *made);
    if (!made || !map_apart(&made->memory, SHARED_AREA, index % SHARED_PLACES, SHARED_PLACES,
                            size ? size : SHARED_BYTES, -1)) {
        free(made);
        return NULL;
    }
    made->region = (region){.start = made->memory.start,
                            .bytes = size,
                            .kind = REGION_SHARED,
                            .is_writable = true,
                            .is_dynamic = size == 0};
    made->next = *list;
    return *list = made;
}

void *sanitize_place_shared(module_worker *module, const char *name, unsigned long size,
                            unsigned long element_size) {
    worker *by = worker_of(module);
    shared_variable **list = &by->checker->program->shared[by->index];
    shared_variable *found = size ? NULL : *list;
    while (found && !found->region.is_dynamic)
        found = found->next;
    if (!found && !(found = add_shared(list, size))) {
        fault_report(by, (fault_site){0}, (fault_site){0}, "out of host memory");
        return NULL;
    }
    found->region.name = name;
    found->region.element_size = element_size;
    return found->memory.start;
}

/* ---- Launches ---- */

static bool overlaps(const argument_group *group, const launch_arg *arg) {
    return arg->data < group->home + group->bytes && group->home < arg->data + arg->length;
}

/* Makes a group of argument `first` and all that overlap it, directly or through others. */
static argument_group *gather_group(sanitized_launch *self, size_t first,
                                    argument_group **group_of) {
    argument_group *group = &self->groups[self->group_count++];
    *group = (argument_group){.home = self->args[first]->data, .bytes = self->args[first]->length};
    for (size_t i = first; i < self->region_count; i++) {
        const launch_arg *arg = self->args[i];
        if (group_of[i] || !arg->data || !overlaps(group, arg))
            continue;
        unsigned char *end = group->home + group->bytes;
        group->home = arg->data < group->home ? arg->data : group->home;
        end = arg->data + arg->length > end ? arg->data + arg->length : end;
        group->bytes = (uint64_t)(end - group->home);
        group->is_writable |= arg->is_writable;
        group_of[i] = group;
        i = first; /* the group has grown */
    }
    return group;
}

/* Each copy is aligned as its home is, so that a misaligned access stays one. */
static bool map_group(sanitized_launch *self, argument_group *group,
                      argument_group *const *group_of) {
    size_t members = 0, shift = (uintptr_t)group->home % MEMORY_ALIGNMENT;
    for (size_t i = 0; i < self->region_count; i++)
        members += group_of[i] == group;
    int file = members > 1 ? memfd_create("yoke-arguments", MFD_CLOEXEC) : -1;
    bool is_mapped = members == 1 || (file >= 0 && !ftruncate(file, (off_t)(shift + group->bytes)));
    for (size_t i = 0; is_mapped && i < self->region_count; i++) {
        if (group_of[i] != group)
            continue;
        is_mapped = map_apart(&self->mappings[i], ARGUMENT_AREA, i, self->region_count + 1,
                              shift + group->bytes, file);
        if (!is_mapped)
            break;
        region *its = &self->regions[i];
        its->offset = shift + (uint64_t)(self->args[i]->data - group->home);
        its->start = (unsigned char *)self->mappings[i].start + its->offset;
        its->shadow = group->is_writable ? &group->shadow : NULL;
    }
    if (file >= 0)
        close(file);
    return is_mapped;
}

static bool map_arguments(sanitized_launch *self, launch *run) {
    argument_group *group_of[YOKE_MAX_PARAMS] = {0};
    for (size_t i = 0; i < run->arg_count; i++) {
        const yoke_param *param = &run->kernel->info->params[i];
        if (!run->args[i].is_buffer)
            continue;
        self->args[self->region_count] = &run->args[i];
        self->regions[self->region_count++] =
            (region){.bytes = run->args[i].length,
                     .is_writable = run->args[i].is_writable,
                     .element_size = param->size ? param->size : 1,
                     .name = param->name};
    }
    for (size_t i = 0; i < self->region_count; i++) {
        if (self->args[i]->data && !group_of[i] &&
            !map_group(self, gather_group(self, i, group_of), group_of))
            return false;
        run->args[self->args[i] - run->args].pointer = self->regions[i].start;
    }
    return true;
}

/* Forgets every access. */
static void forget(sanitized_launch *self, const sanitized_program *program) {
    for (size_t i = 0; i < self->group_count; i++)
        shadow_free(&self->groups[i].shadow);
    shadow_free(&self->variables);
    unmap(self->fence_times, self->fence_time_count * sizeof *self->fence_times);
    self->fence_times = NULL;
    for (size_t i = 0; i < program->worker_count; i++) {
        checker *each = self->checkers[i];
        if (!each)
            continue;
        for (size_t k = 0; k < each->shadow_count; k++)
            shadow_free(&each->shadows[k]);
        free(each);
        self->checkers[i] = NULL;
    }
}

/* `all` is false when only what may have been written needs copying again. */
static bool start(sanitized_launch *self, const launch *run, bool all) {
    for (size_t i = 0; i < self->region_count; i++)
        if (self->regions[i].start && (all || self->regions[i].is_writable))
            memcpy(self->regions[i].start, self->args[i]->data, self->regions[i].bytes);
    for (argument_group *each = self->groups; each < self->groups + self->group_count; each++)
        if (each->is_writable && !shadow_create(&each->shadow, MEMORY_ALIGNMENT + each->bytes))
            return false;
    self->fence_time_count =
        run->block_count < MAX_FENCE_TIMES ? run->block_count : MAX_FENCE_TIMES;
    self->fence_times = map(NULL, self->fence_time_count * sizeof *self->fence_times, -1);
    return self->fence_times &&
           shadow_create(&self->variables, run->kernel->program->sanitized->variable_bytes);
}

static void fail_for_memory(launch *run) {
    run->outcome.status = YOKE_ERROR_HOST_MEMORY;
    (void)snprintf(run->outcome.message, sizeof run->outcome.message,
                   "%s: the sanitizer is out of host memory", run->kernel->info->name);
}

void sanitize_prepare(launch *run) {
    size_t workers = run->kernel->program->sanitized->worker_count;
    sanitized_launch *self = run->sanitized = calloc(1, sizeof *self + workers * sizeof(checker *));
    if (self && map_arguments(self, run) && start(self, run, true)) {
        uint64_t threads = (uint64_t)run->block[0] * run->block[1] * run->block[2];
        self->is_trial = workers > 1 && run->block_count > TRIAL_MIN_THREADS / threads;
        return;
    }
    fail_for_memory(run);
    if (self)
        sanitize_finish(run);
}

bool sanitize_is_trial(const launch *run) {
    return run->sanitized && run->sanitized->is_trial;
}

bool sanitize_restart(launch *run) {
    sanitized_launch *self = run->sanitized;
    if (!self->is_trial)
        return true;
    self->is_trial = false;
    forget(self, run->kernel->program->sanitized);
    if (start(self, run, false))
        return true;
    fail_for_memory(run);
    return false;
}

void sanitize_finish(launch *run) {
    sanitized_launch *self = run->sanitized;
    bool succeeded = run->failed_block == NO_BLOCK && run->outcome.status == YOKE_OK;
    for (size_t i = 0; i < self->region_count; i++) {
        const region *each = &self->regions[i];
        if (succeeded && each->start && each->is_writable)
            memcpy(self->args[i]->data, each->start, each->bytes);
        unmap(self->mappings[i].start, self->mappings[i].bytes);
    }
    forget(self, run->kernel->program->sanitized);
    free(self);
    run->sanitized = NULL;
}
