/* The readers of C as text: OpenCL C's traits and declarations, and the rewriting of CUDA C. */
/* fuzz: compilers/tokens.c compilers/source_text.c compilers/host/rewrite.c */
/* fuzz: compilers/opencl_text/declarations.c compilers/opencl_text/quote.c */
/* fuzz: compilers/opencl_text/sizes.c compilers/opencl_text/traits.c */
/* fuzz: common/includes.c common/name_table.c common/opencl_c.c common/words.c common/spelling.c */
/* fuzz: common/signature.c common/layout.c common/arena.c common/blob.c common/text.c */
#include "compilers/host/rewrite.h"
#include "compilers/opencl_text/declarations.h"
#include "compilers/opencl_text/quote.h"
#include "compilers/opencl_text/traits.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_opencl_c(arena *pool, const char *code, size_t size) {
    const yoke_plugin_source source = {
        .data = code, .size = size, .options = (const char *[]){NULL}};
    const yoke_plugin_build build = {.sources = (const yoke_plugin_source *[]){&source},
                                     .source_count = 1};
    signature_list kernels = {0};
    signature *kernel = signatures_add(&kernels, "k", 1);
    if (!kernel ||
        !signatures_add_param(&kernels, kernel,
                              &(yoke_param){.name = "x", .kind = YOKE_PARAM_IMAGE}) ||
        !traits_find(&build, &kernels, TRAITS_ALL) ||
        !declarations_read(pool, tokens_read(pool, code, size), &(declarations){0}))
        abort();
    signatures_free(&kernels);
    text quoted = {0};
    quote_source(&source, &quoted);
    (void)quote_read(pool, text_string(&quoted));
    text_free(&quoted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* No input may include a file outside the current folder. */
    if (memchr(data, '/', size) && (memchr(data, '"', size) || memchr(data, '<', size)))
        return 0;
    arena pool = {0};
    const char *code = arena_bytes(&pool, data, size);
    read_opencl_c(&pool, code, size);

    /* With no edits, joining gives the text back. */
    text joined = {0};
    tokens_join(code, tokens_read_preprocessed(&pool, code), &joined);
    if (strcmp(text_string(&joined), code) != 0)
        abort();
    rewrite_source(&(rewrite_job){.is_sanitized = size % 2}, code, &joined);
    text_free(&joined);
    arena_free(&pool);
    return 0;
}
