/* NVIDIA's driver, opened at run time. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include "api.h"

#include <stdint.h>
#include <yoke/plugin.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a function pointer. */
#define DECLARE_FUNCTION(name, version, parameters) CUresult(*name) parameters;
typedef struct driver_functions {
    DRIVER_FUNCTIONS(DECLARE_FUNCTION)
    /* These may be NULL. */
    DRIVER_BANK_FUNCTIONS(DECLARE_FUNCTION)
    DRIVER_REFLECTION_FUNCTIONS(DECLARE_FUNCTION)
} driver_functions;
#undef DECLARE_FUNCTION

/* Constant once driver_start has succeeded. */
extern driver_functions cu;

/* Loads and starts the driver, once per process. Returns NULL, or why there is no device. */
const char *driver_start(void);

/* The driver's name and words for a result. */
const char *driver_error_name(CUresult result);
const char *driver_error_text(CUresult result);

/* YOKE_ERROR_DEVICE_LOST, YOKE_ERROR_DEVICE_MEMORY, or else `otherwise`. */
yoke_status driver_status(CUresult result, yoke_status otherwise);
/* Fails with "cannot `action`" and the driver's reason. */
yoke_status driver_fail(const yoke_host *host, CUresult result, const char *action);

static inline yoke_status driver_check(const yoke_host *host, CUresult result, const char *action) {
    return result == CUDA_SUCCESS ? YOKE_OK : driver_fail(host, result, action);
}

/* The driver carries numbers in pointers, and yoke carries device addresses in them. */
static inline void *as_pointer(uint64_t number) {
    return (void *)(uintptr_t)number; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
