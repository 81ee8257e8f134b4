/* mock-oclgrind runs launches of OpenCL C in Oclgrind, a simulator that checks each access, and
 * words its reports as yoke's sanitizer does. mock starts it under the `oclgrind` command.
 *
 * It is a process of its own because Oclgrind takes its settings from the environment, prints its
 * reports, brings an LLVM that need not be PoCL's, and may crash. */
#ifndef PLUGINS_MOCK_OCLGRIND_HELPER_H
#define PLUGINS_MOCK_OCLGRIND_HELPER_H

#include "common/words.h"
#include "request.h"
#include <yoke/types.h>

typedef struct argument {
    request_arg given;
    const char *name;
    const void *value;
    uint64_t address; /* of a buffer, in the simulator */
} argument;

/* It points into its message. */
typedef struct request {
    blob_reader program;
    const char *kernel;
    bool has_local_memory;
    uint32_t dims;
    size_t size[3], group[3], offset[3];
    size_t region_count, arg_count;
    struct {
        size_t bytes;
        bool is_writable;
        const void *data;
    } regions[YOKE_MAX_PARAMS];
    argument args[YOKE_MAX_PARAMS];
} request;

/* report.c: words the gravest report in Oclgrind's log, or adds nothing if none is a fault. */
void report_explain(const request *launch, const char *log, phrase *fault);

#endif
