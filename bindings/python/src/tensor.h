/* The parts of DLPack 1 that the extension uses.
 *
 * Debian 12 and Ubuntu 24.04 ship the header of DLPack 0.6, which lacks them. */
#ifndef PYTHON_TENSOR_H
#define PYTHON_TENSOR_H

#include "binding.h"
#include <dlpack/dlpack.h>

#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_FLAG_BITMASK_READ_ONLY 1U
typedef struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
} DLManagedTensorVersioned;
#endif

enum { DLPACK_BOOL = 6, DLPACK_FLOAT8_E4M3FN = 10, DLPACK_FLOAT8_E5M2 = 12 };

/* DLPack 1.3's DLPackExchangeAPI: C functions that a tensor's class offers in place of __dlpack__.
 * They return 0, or -1 with an exception set. */
typedef struct exchange_table {
    uint32_t major, minor;
    const struct exchange_table *older;
    void (*allocate)(void);
    int (*export_tensor)(void *object, DLManagedTensorVersioned **tensor);
    void (*import_tensor)(void);
    void (*describe_tensor)(void);
    int (*current_stream)(DLDeviceType type, int32_t id, void **stream);
} exchange_table;

/* A producer's tensor, which stays valid until `owner` is dropped. */
typedef struct borrowed {
    PyObject *owner;
    const DLTensor *tensor;
    int readonly; /* -1 if the capsule is too old to tell */
} borrowed;

/* Both take the tensor over, in dlpack.c. False means that an exception is set. */
bool borrow_capsule(PyObject *capsule, borrowed *result);
bool borrow_versioned(DLManagedTensorVersioned *tensor, borrowed *result);

#endif
