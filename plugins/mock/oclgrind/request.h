/* What mock and its helper, mock-oclgrind, say to each other over a socket. Each message is its
 * size and then a blob (common/blob.h).
 *
 * A request is one launch:
 *     program   a count of sources, and each one's name, text, count of options, and options
 *     kernel    its name, whether it has local memory, dims, and each axis's size, group and offset
 *     regions   their count, and each one's size, whether it may be written, and bytes
 *     arguments their count, and each one's request_arg, name, and a value's bytes
 * The program is a blob within the blob. The answer is a string: the fault, or empty for none. */
#ifndef PLUGINS_MOCK_OCLGRIND_REQUEST_H
#define PLUGINS_MOCK_OCLGRIND_REQUEST_H

#include "common/blob.h"
#include <yoke/plugin.h>

#define OCLGRIND_HELPER "mock-oclgrind"
#define NO_REGION UINT64_MAX

typedef struct request_arg {
    uint64_t kind;   /* a yoke_param_kind: the argument's, or SAMPLER */
    uint64_t region; /* NO_REGION for a null pointer, and for what is no buffer */
    uint64_t offset, length;
    uint64_t element_size;
    yoke_plugin_image image; /* with no `dims` unless the region holds an image's rows */
} request_arg;

/* Both return false if the other side has gone, or memory runs out. */
bool message_send(int socket, const text *blob);
bool message_receive(int socket, text *blob);

#endif
