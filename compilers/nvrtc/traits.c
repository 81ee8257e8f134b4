/* Finds out what each kernel does, from the special registers and the images that its PTX uses. */
#include "ptx.h"
#include "tokens.h"

#include "common/name_table.h"
#include "common/words.h"

enum {
    ASKS_Y = 1 << 0,
    ASKS_Z = 1 << 1,
    /* grid.sync() reads the address of the grid's barrier, which the driver puts in two registers
     * in a cooperative launch, and counts there. A debug build reads it for any use of the grid. */
    FINDS_BARRIER = 1 << 2,
    HAS_ATOMICS = 1 << 3,
    SYNCS_GRID = FINDS_BARRIER | HAS_ATOMICS,
    /* The bits from these on are the flags of image_use, for all its textures and its surfaces. */
    TEXTURES_SHIFT = 4,
    SURFACES_SHIFT = 16
};

typedef struct function {
    span name;
    const char *body; /* its opening brace; NULL if it is only declared */
    unsigned traits;
    bool is_visited;
} function;

static unsigned traits_of_register(span word) {
    if (span_is_one_of(word, "%envreg1 %envreg2"))
        return FINDS_BARRIER;
    if (span_is_one_of(word, "%laneid %warpid %smid %cluster_ctarank"))
        return ASKS_Y | ASKS_Z;
    span axis = next(word);
    if (!span_is_one_of(word, "%tid %ctaid %clusterid %cluster_ctaid") || span_is(axis, ".x"))
        return 0;
    return span_is(axis, ".y") ? ASKS_Y : span_is(axis, ".z") ? ASKS_Z : ASKS_Y | ASKS_Z;
}

enum {
    DIMENSIONS = YOKE_PARAM_2D | YOKE_PARAM_3D,
    TEXELS = YOKE_PARAM_FLOAT_TEXELS | YOKE_PARAM_INT_TEXELS | YOKE_PARAM_UINT_TEXELS,
    OTHER_SHAPE = 1 /* 1-D, layers or a cube */
};

#define TEXTURE_ACCESSES "tex tld4"

/* The YOKE_PARAM_ flags that an instruction such as tex.2d.v4.f32.f32 shows, or 0 for any other. */
static unsigned image_use(span word) {
    bool is_texture = span_is_one_of(word, TEXTURE_ACCESSES);
    if ((!is_texture && !span_is_one_of(word, "suld sust")) || *next(word).start != '.')
        return 0;
    unsigned flags = 0;
    for (word = next(word); *word.start == '.'; word = next(word)) {
        flags |= span_is(word, ".2d") ? YOKE_PARAM_2D : span_is(word, ".3d") ? YOKE_PARAM_3D : 0;
        if (is_texture && span_is(word, ".v4"))
            flags |= span_is(next(word), ".s32")   ? YOKE_PARAM_INT_TEXELS
                     : span_is(next(word), ".u32") ? YOKE_PARAM_UINT_TEXELS
                                                   : YOKE_PARAM_FLOAT_TEXELS;
    }
    return flags & DIMENSIONS ? flags : OTHER_SHAPE;
}

/* `word` follows .entry or .func, and may open the declaration of a result. */
static function read_head(span word) {
    bool in_result = false;
    for (; word.length && (in_result || !in_word(*word.start)); word = next(word))
        in_result = span_is(word, "(") || (in_result && !span_is(word, ")"));
    function found = {.name = word};
    if (is_defined(word)) {
        while (!span_is(word, "{"))
            word = next(word);
        found.body = word.start;
    }
    return found;
}

/* Returns the traits of a function and of all that it calls. A function whose code is not here may
 * ask about any dimension. It is not assumed to wait for the grid, since that would refuse launches
 * that are fine. */
static unsigned visit(const name_table *functions, function *caller, unsigned depth) {
    enum { MAX_CALL_DEPTH = 256 };
    if (!caller->body || depth == MAX_CALL_DEPTH)
        return span_is(caller->name, "vprintf") ? 0 : ASKS_Y | ASKS_Z;
    if (caller->is_visited) /* in a recursion, its traits are still growing */
        return caller->traits;
    caller->is_visited = true;
    caller->traits = ASKS_Y | ASKS_Z;
    unsigned traits = 0;
    span word = next((span){caller->body, 1});
    for (size_t braces = 1; braces && word.length; word = next(word)) {
        braces += span_is(word, "{");
        braces -= span_is(word, "}");
        function *callee =
            *word.start != '%' && in_word(*word.start) ? name_table_find(functions, word) : NULL;
        if (callee)
            traits |= visit(functions, callee, depth + 1);
        else if (*word.start == '%')
            traits |= traits_of_register(word);
        else if (image_use(word))
            traits |= image_use(word)
                      << (span_is_one_of(word, TEXTURE_ACCESSES) ? TEXTURES_SHIFT : SURFACES_SHIFT);
        else if (span_is_one_of(word, "atom red"))
            traits |= HAS_ATOMICS;
        else if (span_is_one_of(word, ".callprototype .calltargets"))
            traits |= ASKS_Y | ASKS_Z;
    }
    return caller->traits = traits;
}

/* What the kernel's own instructions do with the register that parameter `index` is loaded into. */
static unsigned direct_use(const function *entry, size_t index) {
    char suffix[32];
    int length = snprintf(suffix, sizeof suffix, "_param_%zu", index);
    span holder = {"", 0}, last_register = holder;
    unsigned flags = 0, pending = 0;
    span word = next((span){entry->body, 1});
    for (; word.length && !span_is_one_of(word, ".entry .func"); word = next(word)) {
        pending = span_is(word, ";") ? 0 : pending | image_use(word);
        last_register = *word.start == '%' ? word : last_register;
        if (!span_is(word, "["))
            continue;
        span inside = next(word);
        if (inside.length > length && text_starts(span_end(inside) - length, suffix))
            holder = last_register;
        else if (spans_match(inside, holder))
            flags |= pending;
    }
    return flags;
}

/* Narrows each texture or surface parameter to the dimensions and texel types that it is used with.
 * If the kernel only passes it on, the uses of all its textures, or surfaces, count. One that is
 * used only as 1-D, layers or a cube, which yoke's images cannot be, stays a plain number. */
static void describe_images(const function *entry, unsigned traits, signature *kernel) {
    for (size_t i = 0; i < kernel->param_count; i++) {
        yoke_param *param = &kernel->params[i];
        if (!(param->flags & DIMENSIONS))
            continue;
        unsigned all =
            traits >> (param->flags & YOKE_PARAM_SAMPLED ? TEXTURES_SHIFT : SURFACES_SHIFT);
        unsigned direct = direct_use(entry, i), use = direct ? direct : all;
        if (use & OTHER_SHAPE && !(use & DIMENSIONS))
            param->flags &= ~(unsigned)(DIMENSIONS | YOKE_PARAM_SAMPLED);
        else if (use & DIMENSIONS)
            param->flags = (param->flags & ~(unsigned)DIMENSIONS) | (use & (DIMENSIONS | TEXELS));
    }
}

/* Of a name's declarations and definitions, the table keeps the first definition. */
static bool index_functions(const char *ptx, arena *pool, name_table *functions) {
    for (span word = first_token(ptx); word.length; word = next(word)) {
        if (!span_is_one_of(word, ".entry .func"))
            continue;
        function found = read_head(next(word));
        const function *known = name_table_find(functions, found.name);
        if (known && known->body)
            continue;
        function *added = (function *)(void *)arena_bytes(pool, &found, sizeof found);
        if (!added || !name_table_add(functions, pool, found.name, added))
            return false;
    }
    return true;
}

bool ptx_read_traits(const char *ptx, signature_list *list) {
    arena pool = {0};
    name_table functions = {0};
    bool is_read = index_functions(ptx, &pool, &functions);
    for (size_t k = 0; k < list->count; k++) {
        signature *kernel = &list->items[k];
        function *entry = name_table_find(&functions, span_of(kernel->entry));
        unsigned traits = entry ? visit(&functions, entry, 0) : ASKS_Y | ASKS_Z;
        if (entry && entry->body)
            describe_images(entry, traits, kernel);
        kernel->flags |= (traits & ASKS_Y ? 0 : YOKE_KERNEL_IGNORES_Y) |
                         (traits & ASKS_Z ? 0 : YOKE_KERNEL_IGNORES_Z) |
                         ((traits & SYNCS_GRID) == SYNCS_GRID ? YOKE_KERNEL_NEEDS_COOPERATIVE : 0);
    }
    arena_free(&pool);
    return is_read;
}
