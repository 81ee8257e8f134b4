/* Gathers what yoke-info shows into one JSON object, which docs/tools.md describes. */
#ifndef TOOLS_SURVEY_H
#define TOOLS_SURVEY_H

#include "tool.h"
#include <cjson/cJSON.h>

/* Adds "backends", "chosen" and "problem". */
bool survey_backends(cJSON *report);
/* Adds "settings". */
bool survey_settings(cJSON *report);
/* Adds "device" and "kernels". */
bool survey_kernels(cJSON *report, const char *path, const char *build_options);

#endif
