/* Reads one config file through iniparser. */
#ifndef CORE_SETUP_INI_H
#define CORE_SETUP_INI_H

#include "base/error.h"
#include <stdbool.h>

#define MAX_CONFIG_BYTES 65536

/* The section and the key are in lower case; the section is "" before the first heading. */
typedef yoke_status ini_visitor(void *user, const char *section, const char *key, const char *value,
                                unsigned line);

/* Visits each `key = value` in the file's order. A missing file is an error only if `required`. */
yoke_status ini_read(const char *path, bool required, ini_visitor *visit, void *user);

#endif
