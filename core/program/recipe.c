#include "recipe.h"

#include "base/abi.h"
#include "common/name_table.h"
#include "options.h"
#include "setup/setup.h"
#include "signature.h"
#include <stdlib.h>

void recipe_drop(recipe *self) {
    if (!self || --self->references > 0)
        return;
    recipe_drop(self->parent);
    arena_free(&self->memory);
    free(self);
}

/* Makes a recipe with room for `count` sources, and returns those for the caller to fill. NULL when
 * memory is out. */
static yoke_plugin_source *recipe_new(size_t count, recipe **made) {
    recipe *self = *made = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (recipe){
        .references = 1, .count = count, .name_expressions = words_none, .constants = words_none};
    self->sources = arena_array(&self->memory, count, sizeof *self->sources);
    yoke_plugin_source *sources =
        self->sources ? arena_array(&self->memory, count, sizeof *sources) : NULL;
    for (size_t i = 0; sources && i < count; i++)
        self->sources[i] = &sources[i];
    return sources;
}

static yoke_status check_constants(const char *const *constants) {
    for (; *constants; constants++) {
        const char *equals = strchr(*constants, '=');
        if (!equals || equals == *constants || !equals[1])
            return error_set(YOKE_ERROR_ARGUMENT,
                             "a specialization constant is set as NAME=VALUE or ID=VALUE, not '%s'",
                             *constants);
    }
    return YOKE_OK;
}

yoke_status recipe_from_params(const yoke_context *context, const yoke_program_params *params,
                               recipe **made) {
    if (!params->sources || params->source_count == 0)
        return error_set(YOKE_ERROR_ARGUMENT, "a program needs at least one source, and has none");
    yoke_plugin_source *sources = recipe_new(params->source_count, made);
    if (!sources)
        return error_host_memory();
    recipe *self = *made;
    self->link = params->flags & YOKE_PROGRAM_LINK;
    self->name_expressions = arena_copy_words(&self->memory, params->name_expressions);
    self->constants = arena_copy_words(&self->memory, params->constants);
    if (!self->name_expressions || !self->constants)
        return error_host_memory();
    TRY(check_constants(self->constants));
    for (size_t i = 0; i < self->count; i++) {
        yoke_source given;
        TRY(ABI_READ(yoke_source, &given, abi_element(params->sources, i)));
        if (!given.language && given.path && !source_language_of(given.path))
            given.language = setup_language_of(context, given.path);
        TRY(source_prepare(&self->memory, &given, params->options, &sources[i]));
    }
    return YOKE_OK;
}

yoke_status recipe_redefine(recipe *parent, const char *const *defines, recipe **made) {
    if (source_is_host(parent->sources[0]))
        return error_set(YOKE_ERROR_ARGUMENT, "host functions take no -D values");
    yoke_plugin_source *sources = recipe_new(parent->count, made);
    if (!sources)
        return error_host_memory();
    recipe *self = *made;
    self->parent = parent;
    parent->references++;
    self->link = parent->link;
    self->name_expressions = parent->name_expressions;
    self->constants = parent->constants;
    for (size_t i = 0; i < self->count; i++) {
        sources[i] = *parent->sources[i];
        TRY(options_redefine(&self->memory, defines, &sources[i].options));
    }
    return YOKE_OK;
}

static yoke_status add_function(arena *memory, const yoke_function *given,
                                yoke_plugin_function *functions, size_t index) {
    if (!given->name || !*given->name)
        return error_set(YOKE_ERROR_ARGUMENT, "function %zu has no name", index);
    if (!given->run)
        return error_set(YOKE_ERROR_ARGUMENT, "%s: its `run` is NULL", given->name);
    yoke_plugin_function *function = &functions[index];
    function->struct_size = sizeof *function;
    function->run = given->run;
    function->user = given->user;
    function->name = arena_copy(memory, given->name);
    if (!function->name)
        return error_host_memory();
    return signature_parse(memory, given->name, given->signature ? given->signature : "",
                           &function->params, &function->param_count);
}

static yoke_status check_names(arena *memory, yoke_plugin_function *functions, size_t count) {
    name_table names = {0};
    for (size_t i = 0; i < count; i++) {
        const yoke_plugin_function *twin = name_table_find(&names, span_of(functions[i].name));
        if (twin)
            return error_set(YOKE_ERROR_ARGUMENT, "functions %td and %zu are both named '%s'",
                             twin - functions, i, twin->name);
        if (!name_table_add(&names, memory, span_of(functions[i].name), &functions[i]))
            return error_host_memory();
    }
    return YOKE_OK;
}

yoke_status recipe_from_functions(const yoke_function *given, size_t count, recipe **made) {
    if (!given || count == 0)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "a program needs at least one function, and has none");
    yoke_plugin_source *source = recipe_new(1, made);
    if (!source)
        return error_host_memory();
    recipe *self = *made;
    /* The spare element stands for the NUL that follows every source. */
    yoke_plugin_function *functions =
        count < SIZE_MAX ? arena_array(&self->memory, count + 1, sizeof *functions) : NULL;
    if (!functions)
        return error_host_memory();
    for (size_t i = 0; i < count; i++) {
        yoke_function function;
        TRY(ABI_READ(yoke_function, &function, abi_element(given, i)));
        TRY(add_function(&self->memory, &function, functions, i));
    }
    TRY(check_names(&self->memory, functions, count));
    *source = (yoke_plugin_source){.struct_size = sizeof *source,
                                   .language = "host",
                                   .name = "<functions>",
                                   .data = functions,
                                   .size = count * sizeof *functions,
                                   .options = words_none,
                                   .kernel_name = "main"};
    return YOKE_OK;
}
