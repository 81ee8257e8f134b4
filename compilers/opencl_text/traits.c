#include "traits.h"

#include "common/name_table.h"
#include "common/words.h"
#include "compilers/source_text.h"
#include "sizes.h"

#include <stdlib.h>

#define IGNORES_BOTH (YOKE_KERNEL_IGNORES_Y | YOKE_KERNEL_IGNORES_Z)

/* The dimensions that the code from `at` up to `end` may ask about, as the YOKE_KERNEL_IGNORES_
 * flags that must then be left out. */
static uint32_t dimensions_asked(const token *at, const token *end) {
    uint32_t asked = 0;
    for (; at < end; at++) {
        bool may_paste_id = token_is(at + 1, "#") && token_is(at + 2, "#") &&
                            at->kind == TOKEN_WORD && text_starts(at->text.start, "get");
        if (may_paste_id || span_find(at->text, "linear_id") || span_find(at->text, "sub_group") ||
            token_is_one_of(at, "asm __asm __asm__ _id") || span_find(at->text, "__builtin_nv"))
            return IGNORES_BOTH;
        if (!token_is_one_of(at, "get_global_id get_local_id get_group_id"))
            continue;
        if (!token_is(at + 1, "(") || !token_is_one_of(at + 2, "0 1 2") || !token_is(at + 3, ")"))
            return IGNORES_BOTH;
        asked |= token_is(at + 2, "1") ? YOKE_KERNEL_IGNORES_Y : 0;
        asked |= token_is(at + 2, "2") ? YOKE_KERNEL_IGNORES_Z : 0;
    }
    return asked;
}

/* The YOKE_PARAM_..._TEXELS flags of the calls that read or else write the image `name`, or any
 * image if that is NULL. `end` may be NULL. */
static uint32_t texel_types(const token *at, const token *end, bool writes, const char *name) {
    const char *prefix = writes ? "write_image" : "read_image";
    uint32_t types = 0;
    for (; at != end && at->kind != TOKEN_END; at++) {
        if (at->kind != TOKEN_WORD || !text_starts(at->text.start, prefix) ||
            (name && !(token_is(at + 1, "(") && token_is(at + 2, name))))
            continue;
        span suffix = span_between(at->text.start + strlen(prefix), span_end(at->text));
        types |= span_is(suffix, "i")                           ? YOKE_PARAM_INT_TEXELS
                 : span_is(suffix, "ui")                        ? YOKE_PARAM_UINT_TEXELS
                 : span_is(suffix, "f") || span_is(suffix, "h") ? YOKE_PARAM_FLOAT_TEXELS
                                                                : 0;
    }
    return types;
}

/* If the kernel never reads or writes an image by its name, it passes it on, and every read or
 * write in the whole text counts. */
static void find_texel_types(const token *first, const token *start, const token *end,
                             signature *kernel) {
    for (yoke_param *param = kernel->params; param < kernel->params + kernel->param_count;
         param++) {
        if (param->kind != YOKE_PARAM_IMAGE)
            continue;
        bool writes = param->access != YOKE_READ;
        uint32_t types = texel_types(start ? start : first, end, writes, param->name);
        param->flags |= types ? types : texel_types(first, NULL, writes, NULL);
    }
}

/* A kernel, and where its body is if no other kernel can run that; else NULLs. */
typedef struct body {
    signature *kernel;
    size_t mentions;
    const token *start, *end;
} body;

static int compare_places(const void *a, const void *b) {
    uintptr_t left = (uintptr_t)((const body *)a)->start,
              right = (uintptr_t)((const body *)b)->start;
    return (left > right) - (left < right);
}

/* A body stands apart if the kernel's name occurs only there, and it holds no directive. */
static void find_bodies(const token *at, const name_table *by_name) {
    bool in_directive = false;
    for (; at->kind != TOKEN_END; at++) {
        in_directive =
            at->kind == TOKEN_DIRECTIVE || (in_directive && at->kind != TOKEN_DIRECTIVE_END);
        body *named = name_table_find(by_name, at->text);
        if (!named)
            continue;
        named->start = named->end = NULL;
        if (named->mentions++ || in_directive || !token_is(at + 1, "("))
            continue;
        const token *start = token_skip(at + 1), *end = token_skip(start), *inside = start;
        while (inside < end && inside->kind != TOKEN_DIRECTIVE)
            inside++;
        if (token_is(start, "{") && inside == end)
            *named = (body){named->kernel, 1, start, end};
    }
}

static void set_traits(const token *at, sizes *known, const body *bodies, size_t count,
                       uint32_t asked) {
    uint64_t bytes = 0;
    for (size_t k = 0; k <= count; k++) {
        const token *end = k < count ? bodies[k].start : at;
        while (k == count && end->kind != TOKEN_END)
            end++;
        if (!end)
            continue;
        asked |= dimensions_asked(at, end);
        bytes += sizes_declared(known, at, end);
        at = k < count ? bodies[k].end : end;
    }
    for (const body *own = bodies; own < bodies + count; own++) {
        own->kernel->flags |= IGNORES_BOTH & ~(asked | dimensions_asked(own->start, own->end));
        own->kernel->private_bytes = bytes + sizes_declared(known, own->start, own->end);
    }
}

bool traits_find(const yoke_plugin_build *build, signature_list *kernels, traits_wanted wanted) {
    gathered_text sources = {0};
    for (size_t i = 0; i < build->source_count; i++)
        gather_source(&sources, build->sources[i]);
    bool is_partial = sources.lacks_header || sources.is_unsure;
    arena pool = {0};
    const token *first =
        sources.all.failed ? NULL : tokens_read(&pool, sources.all.data, sources.all.size);
    sizes *known = first ? sizes_create(&pool, first) : NULL;
    body *bodies = known ? arena_array(&pool, kernels->count, sizeof *bodies) : NULL;
    name_table by_name = {0};
    bool is_ready = bodies != NULL;
    for (size_t k = 0; is_ready && k < kernels->count; k++) {
        signature *kernel = bodies[k].kernel = &kernels->items[k];
        span name = span_of(kernel->name ? kernel->name : kernel->entry);
        is_ready = name_table_add(&by_name, &pool, name, &bodies[k]);
    }
    if (is_ready) {
        find_bodies(first, &by_name);
        qsort(bodies, kernels->count, sizeof *bodies, compare_places);
        for (size_t k = 0; k < kernels->count; k++)
            find_texel_types(first, bodies[k].start, bodies[k].end, bodies[k].kernel);
        if (wanted == TRAITS_ALL)
            set_traits(first, known, bodies, kernels->count, is_partial ? IGNORES_BOTH : 0);
    }
    text_free(&sources.all);
    arena_free(&pool);
    return is_ready;
}
