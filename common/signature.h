/* The signatures of a program's kernels: how a compiler collects them, how they are stored in a
 * blob in front of the code, and how a plugin hands them to the core. */
#ifndef COMMON_SIGNATURE_H
#define COMMON_SIGNATURE_H

#include "arena.h"
#include "text.h"
#include <yoke/plugin.h>

/* Put this in a compiler's id, and so in the cache's key. Change it with the stored form. */
#define SIGNATURE_FORMAT "signatures 4"

typedef struct signature {
    const char *entry;   /* the kernel's symbol in the code */
    const char *name;    /* what users call it; NULL: the same as `entry` */
    const char *problem; /* why it cannot be launched, or NULL */
    yoke_param *params;
    size_t param_count;
    uint32_t flags; /* YOKE_KERNEL_... */
    uint64_t required_group[3];
    uint64_t private_bytes; /* an estimate for one work-item; 0 if there is none */
} signature;

/* Start from zeros. Every string of the list, those of its parameters too, is in `pool` or is
 * static. A call that runs out of memory returns NULL or false, and the list can still be freed. */
typedef struct signature_list {
    signature *items;
    size_t count;
    uint64_t note; /* a number that the compiler leaves for the plugin's `load` */
    arena pool;
} signature_list;

/* Appends a kernel with no parameters. The result is valid until the list grows again. */
signature *signatures_add(signature_list *list, const char *entry, size_t length);
/* Appends a copy of `param`, and of its layout, to a kernel of the list. Without a name, it is
 * called "argN". */
bool signatures_add_param(signature_list *list, signature *kernel, const yoke_param *param);
signature *signatures_find(const signature_list *list, const char *entry);
/* One description for each kernel, for `load` to complete and return. They last as the list does.
 */
yoke_plugin_kernel_info *signatures_describe(signature_list *list);
void signatures_free(signature_list *list);

/* Writes the list to an empty blob, padded to a multiple of 16 bytes so that code can follow. */
void signatures_write(const signature_list *list, text *blob);
/* Reads what signatures_write wrote into an empty list, and moves `*blob` and `*size` on to the
 * code. The list does not point into the blob. Free it after a failure too. */
yoke_status signatures_read(const yoke_host *host, signature_list *list, const void **blob,
                            size_t *size);

#endif
