/* Finds out what each kernel does, from the special registers and the images that its PTX uses. */
#include "ptx.h"
#include "tokens.h"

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
    token name;
    const char *body; /* its opening brace; NULL if it is only declared */
    unsigned traits;
    bool is_visited;
} function;

typedef struct call_graph {
    function *functions; /* by name, and a definition before its declarations */
    size_t count;
} call_graph;

static unsigned traits_of_register(token word) {
    static const char *const by_axis[] = {"%tid", "%ctaid", "%clusterid", "%cluster_ctaid"};
    static const char *const of_all_axes[] = {"%laneid", "%warpid", "%smid", "%cluster_ctarank"};
    if (is(word, "%envreg1") || is(word, "%envreg2"))
        return FINDS_BARRIER;
    for (size_t i = 0; i < COUNT_OF(by_axis); i++) {
        if (is(word, by_axis[i]) && !is(next(word), ".x"))
            return is(next(word), ".y") ? ASKS_Y : is(next(word), ".z") ? ASKS_Z : ASKS_Y | ASKS_Z;
        if (is(word, of_all_axes[i]))
            return ASKS_Y | ASKS_Z;
    }
    return 0;
}

enum {
    DIMENSIONS = YOKE_PARAM_2D | YOKE_PARAM_3D,
    TEXELS = YOKE_PARAM_FLOAT_TEXELS | YOKE_PARAM_INT_TEXELS | YOKE_PARAM_UINT_TEXELS,
    OTHER_SHAPE = 1 /* 1-D, layers or a cube */
};

static bool is_texture_access(token word) {
    return is(word, "tex") || is(word, "tld4");
}

/* The YOKE_PARAM_ flags that an instruction such as tex.2d.v4.f32.f32 shows, or 0 for any other. */
static unsigned image_use(token word) {
    bool is_texture = is_texture_access(word);
    if ((!is_texture && !is(word, "suld") && !is(word, "sust")) || *next(word).text != '.')
        return 0;
    unsigned flags = 0;
    for (word = next(word); *word.text == '.'; word = next(word)) {
        flags |= is(word, ".2d") ? YOKE_PARAM_2D : is(word, ".3d") ? YOKE_PARAM_3D : 0;
        if (is_texture && is(word, ".v4"))
            flags |= is(next(word), ".s32")   ? YOKE_PARAM_INT_TEXELS
                     : is(next(word), ".u32") ? YOKE_PARAM_UINT_TEXELS
                                              : YOKE_PARAM_FLOAT_TEXELS;
    }
    return flags & DIMENSIONS ? flags : OTHER_SHAPE;
}

static int compare_names(token a, token b) {
    return a.length != b.length ? (a.length > b.length) - (a.length < b.length)
                                : memcmp(a.text, b.text, a.length);
}

static int compare_functions(const void *left, const void *right) {
    const function *a = left, *b = right;
    int order = compare_names(a->name, b->name);
    return order ? order : !a->body - !b->body;
}

/* The first of that name, or NULL. */
static function *find(const call_graph *graph, token name) {
    size_t low = 0;
    for (size_t high = graph->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_names(graph->functions[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < graph->count && compare_names(graph->functions[low].name, name) == 0;
    return found ? &graph->functions[low] : NULL;
}

/* `word` follows .entry or .func, and may open the declaration of a result. */
static function read_head(token word) {
    bool in_result = false;
    for (; word.length && (in_result || !in_word(*word.text)); word = next(word))
        in_result = is(word, "(") || (in_result && !is(word, ")"));
    function found = {.name = word};
    if (is_defined(word)) {
        while (!is(word, "{"))
            word = next(word);
        found.body = word.text;
    }
    return found;
}

/* What a function that is compiled elsewhere, or is called through a pointer, may ask is unknown.
 * It is not taken to wait for the grid, since that would refuse launches that are fine. */
static unsigned visit(const call_graph *graph, function *caller, unsigned depth) {
    enum { MAX_CALL_DEPTH = 256 };
    if (!caller->body || depth == MAX_CALL_DEPTH)
        return is(caller->name, "vprintf") ? 0 : ASKS_Y | ASKS_Z;
    if (caller->is_visited) /* in a recursion, its traits are still growing */
        return caller->traits;
    caller->is_visited = true;
    caller->traits = ASKS_Y | ASKS_Z;
    unsigned traits = 0;
    token word = next((token){caller->body, 1});
    for (size_t braces = 1; braces && word.length; word = next(word)) {
        braces += is(word, "{");
        braces -= is(word, "}");
        function *callee = *word.text != '%' && in_word(*word.text) ? find(graph, word) : NULL;
        if (callee)
            traits |= visit(graph, callee, depth + 1);
        else if (*word.text == '%')
            traits |= traits_of_register(word);
        else if (image_use(word))
            traits |= image_use(word)
                      << (is_texture_access(word) ? TEXTURES_SHIFT : SURFACES_SHIFT);
        else if (is(word, "atom") || is(word, "red"))
            traits |= HAS_ATOMICS;
        else if (is(word, ".callprototype") || is(word, ".calltargets"))
            traits |= ASKS_Y | ASKS_Z;
    }
    return caller->traits = traits;
}

/* What the kernel's own instructions do with the register that parameter `index` is loaded into. */
static unsigned direct_use(const function *entry, size_t index) {
    char suffix[32];
    size_t length = (size_t)snprintf(suffix, sizeof suffix, "_param_%zu", index);
    token holder = {"", 0}, last_register = holder;
    unsigned flags = 0, pending = 0;
    token word = next((token){entry->body, 1});
    for (; word.length && !is(word, ".entry") && !is(word, ".func"); word = next(word)) {
        pending = is(word, ";") ? 0 : pending | image_use(word);
        last_register = *word.text == '%' ? word : last_register;
        if (!is(word, "["))
            continue;
        token inside = next(word);
        if (inside.length > length && !memcmp(inside.text + inside.length - length, suffix, length))
            holder = last_register;
        else if (compare_names(inside, holder) == 0)
            flags |= pending;
    }
    return flags;
}

/* A handle that is passed on may meet any instruction of the kernel and of its functions. One that
 * is used in a shape that yoke has no image for takes only a number. */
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

bool ptx_read_traits(const char *ptx, signature_list *list) {
    text functions = {0};
    for (token word = next((token){ptx, 0}); word.length; word = next(word)) {
        if (is(word, ".entry") || is(word, ".func")) {
            function found = read_head(next(word));
            text_append(&functions, &found, sizeof found);
        }
    }
    call_graph graph = {(function *)functions.data, functions.size / sizeof(function)};
    if (graph.count)
        qsort(graph.functions, graph.count, sizeof(function), compare_functions);
    for (size_t k = 0; k < list->count; k++) {
        signature *kernel = &list->items[k];
        function *entry = find(&graph, (token){kernel->entry, strlen(kernel->entry)});
        unsigned traits = entry ? visit(&graph, entry, 0) : ASKS_Y | ASKS_Z;
        if (entry && entry->body)
            describe_images(entry, traits, kernel);
        kernel->flags |= (traits & ASKS_Y ? 0 : YOKE_KERNEL_IGNORES_Y) |
                         (traits & ASKS_Z ? 0 : YOKE_KERNEL_IGNORES_Z) |
                         ((traits & SYNCS_GRID) == SYNCS_GRID ? YOKE_KERNEL_NEEDS_COOPERATIVE : 0);
    }
    bool is_read = !functions.failed;
    text_free(&functions);
    return is_read;
}
