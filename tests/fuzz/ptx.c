/* The readers of PTX: its kernels, and the DWARF in its debug sections. */
/* fuzz: plugins/cuda/ptx.c plugins/cuda/dwarf.c plugins/cuda/mangled.c plugins/cuda/types.c */
/* fuzz: plugins/cuda/signature.c plugins/cuda/image.c */
#include "../../plugins/cuda/image.h"
#include "../../plugins/cuda/signature.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void)image_identify(data, size);
    char *text = strndup((const char *)data, size);
    signature_list kernels = {0};
    if (text && ptx_read_kernels(text, &kernels) == YOKE_OK) {
        (void)dwarf_describe(text, &kernels);
        (void)signatures_name(&kernels);
    }
    for (size_t k = 0; k < kernels.count; k++) {
        for (size_t i = 0; i < kernels.items[k].param_count; i++) {
            const yoke_param *param = &kernels.items[k].params[i];
            if (!*param->name || (param->kind != YOKE_PARAM_BUFFER && param->size == 0))
                abort();
        }
    }
    signatures_free(&kernels);
    free(text);
    return 0;
}
