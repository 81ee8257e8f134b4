/* A signature that parses must, when written out and parsed again, give the same parameters. */
/* fuzz: common/layout.c common/blob.c core/program/signature_parse.c core/program/signature.c */
/* fuzz: common/opencl_c.c */
/* fuzz: common/text.c common/arena.c common/words.c common/spelling.c core/base/error.c
 * core/base/types.c */
#include "program/signature.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(arena *memory, const yoke_param *params, size_t count) {
    text written = {0};
    signature_write(&written, "", params, count);
    written.data[written.size - 1] = '\0';
    const yoke_param *again;
    size_t again_count;
    if (signature_parse(memory, "f", written.data + 1, &again, &again_count) ||
        again_count != count)
        abort();
    for (size_t i = 0; i < count; i++)
        if (!signature_params_agree(&params[i], &again[i]) || params[i].size != again[i].size ||
            params[i].access != again[i].access || strcmp(params[i].name, again[i].name) != 0)
            abort();
    text_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    arena memory = {0};
    const yoke_param *params;
    size_t count;
    if (signature_parse(&memory, "f", arena_bytes(&memory, data, size), &params, &count) == YOKE_OK)
        check_round_trip(&memory, params, count);
    arena_free(&memory);
    return 0;
}
