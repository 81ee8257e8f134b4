/* The readers of PTX: its kernels, its loops, and the DWARF in its debug sections. */
/* fuzz: compilers/nvrtc/traits.c compilers/nvrtc/flow.c common/name_table.c */
/* fuzz: compilers/source_text.c common/includes.c */
/* fuzz: compilers/nvrtc/ptx.c compilers/cpp/dwarf.c compilers/cpp/parameters.c */
/* fuzz: compilers/cpp/mangled.c compilers/cpp/types.c compilers/cpp/names.c */
/* fuzz: compilers/debug_info.c plugins/cuda/binary.c common/words.c common/spelling.c */
/* fuzz: common/signature.c common/layout.c common/arena.c common/blob.c common/text.c */
#include "compilers/nvrtc/ptx.h"
#include "compilers/cpp/names.h"
#include "plugins/cuda/binary.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void)binary_identify(data, size);
    char *ptx = strndup((const char *)data, size);
    signature_list kernels = {0};
    if (ptx && ptx_read_kernels(ptx, &kernels) == YOKE_OK) {
        (void)ptx_describe(ptx, &kernels);
        (void)ptx_read_traits(ptx, &kernels);
        (void)ptx_check_flow(ptx, &(bool){false});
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
    free(ptx);
    return 0;
}
