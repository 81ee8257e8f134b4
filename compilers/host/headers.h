/* The files of device/ and include/, which are built into the library, and written out for each
 * build. */
#ifndef COMPILERS_HOST_HEADERS_H
#define COMPILERS_HOST_HEADERS_H

#include "compilers/workspace.h"

/* What a module's debug information calls the folder of our own headers. */
#define HOST_HEADER_FOLDER "/yoke-headers"

typedef struct host_header {
    const char *name;
    const unsigned char *content; /* ends with a NUL */
} host_header;

/* Made by embed.sh. The last has no name. */
extern const host_header host_headers[];
extern const char host_headers_checksum[];

/* Writes them, and stand-ins for the toolkit's headers. */
void host_headers_write(workspace *folder);

#endif
