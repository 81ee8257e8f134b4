/* Translates NVRTC's options for a C++ compiler. */
#ifndef COMPILERS_HOST_OPTIONS_H
#define COMPILERS_HOST_OPTIONS_H

#include "common/text.h"
#include <yoke/plugin.h>

/* Start from zeros. */
typedef struct host_options {
    bool is_cpp20, is_unfused, is_quiet, is_sanitized;
} host_options;

/* Adds the source's choices to `options`, and the preprocessor's words to `command`. An option that
 * NVRTC lacks is YOKE_ERROR_BUILD. */
yoke_status host_read_options(const yoke_host *host, const yoke_plugin_source *source,
                              host_options *options, text *command);

#endif
