/* The host's half of debugPrintfEXT: a buffer that collects the records of printer.h. A queue makes
 * one for its first launch that prints, and hands it to its next fence, which prints it. */
#ifndef SPIRV_PRINTOUT_H
#define SPIRV_PRINTOUT_H

#include "memory.h"

VkResult printout_create(yoke_plugin_device *device, yoke_plugin_memory **printout);
/* Writes the records to stdout if the launches `have_ended`, and frees it. It may be NULL. */
void printout_finish(yoke_plugin_device *device, yoke_plugin_memory *printout, bool have_ended);

#endif
