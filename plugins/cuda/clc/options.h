/* The build options that OpenCL C takes. Only those listed reach clang, which has others that
 * write files and load plugins. */
#ifndef CLC_OPTIONS_H
#define CLC_OPTIONS_H

#include "clc.h"
#include "text.h"

/* Command lines, as in clang.h. */
typedef struct clc_options {
    clc_text source;   /* for reading the user's source */
    clc_text builtins; /* for builtins.cl */
    clc_text code;     /* for making PTX */
} clc_options;

/* `options` starts zeroed, and is to be freed even after a failure. */
yoke_status clc_options_read(const yoke_host *host, const yoke_plugin_source *source,
                             clc_options *options);
void clc_options_free(clc_options *options);

#endif
