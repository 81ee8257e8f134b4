/* Public calls that create, build, query and close a program. */
#include "program.h"

#include "base/abi.h"
#include "setup/setup.h"
#include "show.h"
#include <stdlib.h>

static void unload(yoke_program *self) {
    for (yoke_kernel *kernel = self->kernels; kernel; kernel = kernel->next)
        kernel->targets = NULL;
    device_build *builds = self->builds;
    self->builds = NULL;
    recipe_drop(self->recipe);
    self->recipe = NULL;
    for (; builds; builds = builds->next)
        if (builds->module)
            module_drop(builds->module);
}

void program_hold(object *program) {
    object_hold(program);
    ((yoke_program *)program)->holds++;
}

void program_drop(object *program) {
    yoke_program *self = (yoke_program *)program;
    if (--self->holds == 0 && program->closed)
        unload(self);
    object_drop(program);
}

static yoke_status close_program(object *program) {
    yoke_program *self = (yoke_program *)program;
    if (self->holds == 0)
        unload(self);
    return YOKE_OK;
}

static void destroy_program(object *program) {
    arena_free(&((yoke_program *)program)->memory);
    free(program);
}

static const object_class program_class = {"program", close_program, destroy_program};

OBJECT_LIFETIME(program)

yoke_status program_enter(yoke_program *self, yoke_device **device, const char *call) {
    TRY(object_enter((object *)self, &program_class, call));
    yoke_context *context = self->base.context;
    if (device && *device && (*device)->context != context)
        return context_leave(
            context, error_set(YOKE_ERROR_ARGUMENT,
                               "%s: the device belongs to another context than the program", call));
    if (device && !*device)
        *device = self->home;
    program_hold(&self->base);
    return YOKE_OK;
}

yoke_status program_leave(yoke_program *self, yoke_status status) {
    yoke_context *context = self->base.context;
    program_drop(&self->base);
    return context_leave(context, status);
}

static device_build *find_build(const yoke_program *self, const yoke_device *device) {
    device_build *found = self->builds;
    while (found && found->device != device)
        found = found->next;
    return found;
}

static yoke_status run_build(yoke_program *self, device_build *state) {
    text log = {0};
    state->status = YOKE_BUILD_RUNNING;
    yoke_status status = module_obtain(self->recipe, state->device, &state->module, &log);
    state->status = status == YOKE_OK ? YOKE_BUILD_DONE : YOKE_BUILD_FAILED;
    context_notify(self->base.context);
    /* The caller may still have an earlier log, so each that differs is kept. */
    if (status != YOKE_OK && !(state->log && strcmp(state->log, text_string(&log)) == 0))
        state->log = arena_take(&self->memory, &log);
    text_free(&log);
    return status;
}

yoke_status program_module(yoke_program *self, yoke_device *device, module **found) {
    device_build *state = find_build(self, device);
    if (!state) {
        state = arena_array(&self->memory, 1, sizeof *state);
        if (!state)
            return error_host_memory();
        *state = (device_build){.next = self->builds, .device = device};
        self->builds = state;
    }
    while (state->status == YOKE_BUILD_RUNNING)
        context_await(self->base.context);
    if (state->status != YOKE_BUILD_DONE)
        TRY(run_build(self, state));
    *found = state->module;
    return YOKE_OK;
}

/* How many of the sources decide the home device. Of those that are linked, the first one does. */
static size_t deciding(const recipe *from) {
    return from->link ? 1 : from->count;
}

/* A deferred program is not built now, so a failed translation could not send it to another device.
 * It therefore gets a home that needs no translation, if there is one. */
static yoke_status find_home(yoke_context *context, const recipe *from, bool defer,
                             yoke_device **home) {
    TRY(setup_home_device(context, from->sources, deciding(from), home));
    return defer ? setup_avoid_translation(from->sources, deciding(from), home) : YOKE_OK;
}

/* After the home device has failed with `refusal`, builds for one that need not translate, and
 * makes that the home. */
static yoke_status build_elsewhere(yoke_program *self, yoke_status refusal) {
    yoke_context *context = self->base.context;
    yoke_device *refuser = self->home;
    char *message = arena_copy(&self->memory, yoke_last_error());
    int64_t native = yoke_last_native_error();
    if (!message)
        return error_host_memory();
    context_unlock(context);
    yoke_status status =
        setup_avoid_translation(self->recipe->sources, deciding(self->recipe), &self->home);
    context_lock(context);
    TRY(status);
    if (self->home == refuser)
        return error_from_plugin(refusal, native, message);
    show_refusal(message, self->home);
    module *built;
    return program_module(self, self->home, &built);
}

typedef enum first_build { BUILD_LATER, BUILD_AT_HOME, BUILD_WHERE_IT_CAN } first_build;

/* Takes over the recipe. The program is built before it is registered with its scope, so that a
 * failed build leaves nothing behind. */
static yoke_status adopt(yoke_context *context, recipe *from, yoke_device *home, first_build when,
                         yoke_program **made) {
    yoke_program *self = calloc(1, sizeof *self);
    if (!self) {
        recipe_drop(from);
        return error_host_memory();
    }
    self->base.context = context;
    self->recipe = from;
    self->home = home;
    module *built;
    yoke_status status = when == BUILD_LATER ? YOKE_OK : program_module(self, home, &built);
    if (when == BUILD_WHERE_IT_CAN &&
        (status == YOKE_ERROR_BUILD || status == YOKE_ERROR_UNSUPPORTED))
        status = build_elsewhere(self, status);
    if (status != YOKE_OK) {
        unload(self);
        destroy_program(&self->base);
        return status;
    }
    object_init(&self->base, &program_class, context);
    *made = self;
    return YOKE_OK;
}

/* From `params`, or if that is NULL from the functions. */
static yoke_status create(yoke_context *context, const yoke_program_params *params,
                          const yoke_function *functions, size_t count, const char *call,
                          yoke_program **made) {
    if (!made)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: program is NULL", call);
    *made = NULL;
    TRY(context_enter(context, call));
    context_unlock(context);
    recipe *from = NULL;
    yoke_device *home = NULL;
    bool defer = params && (params->flags & YOKE_PROGRAM_DEFER);
    yoke_status status = params ? recipe_from_params(context, params, &from)
                                : recipe_from_functions(functions, count, &from);
    if (status == YOKE_OK)
        status = find_home(context, from, defer, &home);
    context_lock(context);
    if (status == YOKE_OK)
        status = adopt(context, from, home, defer ? BUILD_LATER : BUILD_WHERE_IT_CAN, made);
    else
        recipe_drop(from);
    return context_leave(context, status);
}

yoke_status yoke_program_create(yoke_context *context, const yoke_program_params *params,
                                yoke_program **program) {
    yoke_program_params ours;
    TRY(ABI_READ(yoke_program_params, &ours, params));
    if (ours.flags & ~(uint32_t)(YOKE_PROGRAM_DEFER | YOKE_PROGRAM_LINK))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "%s: flags is 0x%x; expected YOKE_PROGRAM_DEFER or YOKE_PROGRAM_LINK",
                         __func__, ours.flags);
    return create(context, &ours, NULL, 0, __func__, program);
}

static yoke_status create_single(yoke_context *context, yoke_source source, const char *options,
                                 const char *call, yoke_program **made) {
    source.struct_size = sizeof source;
    yoke_program_params params = {.sources = &source, .source_count = 1, .options = options};
    return create(context, &params, NULL, 0, call, made);
}

yoke_status yoke_program_load(yoke_context *context, const char *path, const char *options,
                              yoke_program **program) {
    if (!path)
        return error_null("path");
    return create_single(context, (yoke_source){.path = path}, options, __func__, program);
}

yoke_status yoke_program_from_source(yoke_context *context, const char *code, const char *language,
                                     const char *options, yoke_program **program) {
    if (!code)
        return error_null("text");
    yoke_source source = {.data = code, .size = strlen(code), .language = language};
    return create_single(context, source, options, __func__, program);
}

yoke_status yoke_program_from_functions(yoke_context *context, const yoke_function *functions,
                                        size_t count, yoke_program **program) {
    return create(context, NULL, functions, count, __func__, program);
}

yoke_status yoke_program_device(yoke_program *program, yoke_device **device) {
    if (!device)
        return error_null("device");
    TRY(program_enter(program, NULL, __func__));
    *device = program->home;
    return program_leave(program, YOKE_OK);
}

static yoke_status build_and_compare(yoke_program *self, yoke_device *device) {
    module *built;
    TRY(program_module(self, device, &built));
    for (const device_build *other = self->builds; other; other = other->next)
        if (other->module && other->module != built)
            TRY(variants_check(other->module, built));
    return YOKE_OK;
}

yoke_status yoke_program_build(yoke_program *program, yoke_device *device) {
    TRY(program_enter(program, &device, __func__));
    return program_leave(program, build_and_compare(program, device));
}

yoke_status yoke_program_status(yoke_program *program, yoke_device *device,
                                yoke_build_status *status) {
    if (!status)
        return error_null("status");
    TRY(program_enter(program, &device, __func__));
    const device_build *state = find_build(program, device);
    *status = state ? state->status : YOKE_BUILD_NONE;
    return program_leave(program, YOKE_OK);
}

yoke_status yoke_program_log(yoke_program *program, yoke_device *device, const char **log) {
    if (!log)
        return error_null("log");
    TRY(program_enter(program, &device, __func__));
    const device_build *state = find_build(program, device);
    *log = state && state->module ? state->module->log : state && state->log ? state->log : "";
    return program_leave(program, YOKE_OK);
}

yoke_status yoke_program_code(yoke_program *program, yoke_device *device, const char **code) {
    if (!code)
        return error_null("code");
    TRY(program_enter(program, &device, __func__));
    const device_build *state = find_build(program, device);
    *code = state && state->module ? state->module->code : "";
    return program_leave(program, YOKE_OK);
}

yoke_status program_find_global(yoke_program *self, yoke_device *device, const char *name,
                                void **pointer, uint64_t *bytes) {
    if (!device->ops->program_global || !device->ops->memory_wrap)
        return error_set(YOKE_ERROR_UNSUPPORTED,
                         "cannot reach the global '%s': the %s backend gives no access to a "
                         "program's variables; pass a buffer to the kernel",
                         name, device->info.backend);
    module *built;
    TRY(program_module(self, device, &built));
    context_unlock(device->context);
    yoke_status status =
        device->ops->program_global(device->native, built->plugin.native, name, pointer, bytes);
    context_lock(device->context);
    TRY(device_note(device, status));
    for (const program_global *each = self->globals; each; each = each->next)
        if (each->device == device && strcmp(each->name, name) == 0)
            return YOKE_OK;
    program_global *added = arena_array(&self->memory, 1, sizeof *added);
    const char *copy = arena_copy(&self->memory, name);
    if (!added || !copy)
        return error_host_memory();
    *added = (program_global){self->globals, device, copy};
    self->globals = added;
    return YOKE_OK;
}

const program_global *program_globals(yoke_program *self) {
    context_lock(self->base.context);
    const program_global *globals = self->globals;
    context_unlock(self->base.context);
    return globals;
}

yoke_status program_redefine(yoke_program *self, yoke_device *device, const char *const **defines,
                             yoke_program **made) {
    yoke_context *context = self->base.context;
    TRY(context_enter(context, __func__));
    recipe *from = NULL;
    yoke_status status = recipe_redefine(self->recipe, *defines, &from);
    if (status == YOKE_OK)
        status = adopt(context, from, device, BUILD_AT_HOME, made);
    else
        recipe_drop(from);
    if (status != YOKE_OK)
        return context_leave(context, status);
    const char **copy = arena_copy_words(&(*made)->memory, *defines);
    if (copy)
        *defines = copy;
    return context_leave(context, copy ? YOKE_OK : error_host_memory());
}
