/* A recipe is everything that a program is built from: its sources or host functions, options and
 * constants. It is a checked copy of what the caller gave, so a program can be built later for
 * another device. */
#ifndef CORE_PROGRAM_RECIPE_H
#define CORE_PROGRAM_RECIPE_H

#include "source.h"

/* Constant but for `references`, which the context's lock guards. Each build holds one, since a
 * plugin may point into the sources and the build may outlive the program that made it. */
typedef struct recipe {
    size_t references;
    arena memory;
    const yoke_plugin_source **sources;
    size_t count;
    const char *const *name_expressions, *const *constants;
    bool link;
    struct recipe *parent; /* referenced, if the sources' text is that recipe's */
} recipe;

/* These three may leave a recipe in `made` after a failure too, which the caller then drops. The
 * first two read files or parse, so call them with the context unlocked. */
yoke_status recipe_from_params(const yoke_context *context, const yoke_program_params *params,
                               recipe **made);
yoke_status recipe_from_functions(const yoke_function *given, size_t count, recipe **made);
/* The same recipe with these macros, "NAME=VALUE". Call it with the context locked. */
yoke_status recipe_redefine(recipe *parent, const char *const *defines, recipe **made);
/* Takes NULL. */
void recipe_drop(recipe *self);

#endif
