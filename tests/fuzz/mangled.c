/* The reader of C++ symbols. */
/* fuzz: compilers/cpp/mangled.c compilers/cpp/types.c compilers/cpp/names.c */
/* fuzz: common/signature.c common/layout.c common/arena.c common/blob.c common/text.c */
/* fuzz: common/words.c common/spelling.c */
#include "compilers/cpp/mangled.h"
#include "compilers/cpp/names.h"
#include "compilers/cpp/types.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever the symbol says, the driver must get as many bytes as the kernel takes. */
static void describe(const uint8_t *data, size_t size, size_t param_count) {
    signature_list kernels = {0};
    signature *kernel = signatures_add(&kernels, (const char *)data, size);
    bool made = kernel != NULL;
    for (size_t i = 0; made && i < param_count; i++)
        made = signatures_add_bytes(&kernels, kernel, 8);
    if (made && mangled_describe(&kernels, kernel) && signatures_name(&kernels)) {
        char symbol[MANGLED_NAME_MAX];
        (void)mangled_variable(kernel->name, symbol);
        for (size_t i = 0; i < param_count; i++)
            if (kernel->params[i].kind != YOKE_PARAM_BUFFER && kernel->params[i].size != 8)
                abort();
    }
    signatures_free(&kernels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t param_count = 1; param_count <= 3; param_count++)
        describe(data, size, param_count);
    return 0;
}
