/* Writes the head of the blob that clc_program_read takes. */
#ifndef CLC_BLOB_H
#define CLC_BLOB_H

#include "clc.h"
#include "text.h"

void clc_blob_begin(clc_text *head);
void clc_blob_add(clc_text *head, const yoke_plugin_kernel_info *kernel);
void clc_blob_end(clc_text *head);

#endif
