/* A translated kernel: its code, what a launch must give it, and its stored form. */
#ifndef COMPILERS_VULKAN_SHADER_H
#define COMPILERS_VULKAN_SHADER_H

#include "common/arena.h"
#include "common/blob.h"
#include <yoke/plugin.h>

/* The ids of the specialization constants. The first three are the group's size. The next is 1
 * for a plain launch: one dispatch of whole groups, with no offset. Then comes one for each
 * parameter; that of a `local` pointer is its bytes, rounded up to LOCAL_ALIGNMENT. */
enum { PLAIN_CONSTANT = 3, FIRST_PARAMETER_CONSTANT, LOCAL_ALIGNMENT = 16 };

/* A launch with more groups than a device takes at once is sent as several dispatches. */
typedef enum input_source {
    INPUT_ARGUMENT, /* part of a value, or a buffer's address */
    INPUT_DIMS,
    INPUT_ZERO,
    /* One for each dimension. */
    INPUT_SIZE,
    INPUT_OFFSET,
    INPUT_GROUPS,
    INPUT_FIRST_ITEM,  /* the global id of the dispatch's first item */
    INPUT_FIRST_GROUP, /* likewise */
    INPUT_LAST_ITEM,   /* the last item of the dispatch that lies in the range, counted from 0 */
    /* Addresses. */
    INPUT_TABLES, /* of a copy of `tables` */
    INPUT_PRINTS, /* of a print_buffer (see printf.h) */
    INPUT_ALARM,  /* of a word that the shader sets when the driver has cut a loop short */
    INPUT_SPILL,  /* of the inputs that do not fit among the push constants */
    INPUT_SOURCE_COUNT
} input_source;

typedef struct shader_input {
    uint16_t source; /* an input_source */
    uint16_t index;  /* the parameter or the dimension */
    uint32_t offset; /* within an argument */
    uint32_t bytes;  /* 4 or 8 */
    uint32_t place;  /* among the push constants; from `push_bytes` on, among the spilled inputs */
} shader_input;

/* What a shader's code does not tell its launches. */
typedef struct shader_facts {
    uint32_t push_bytes, spill_bytes;
    uint32_t local_bytes; /* that the kernel itself declares */
    uint32_t sources;     /* a bit for each input_source that it reads */
    uint32_t flags;       /* YOKE_KERNEL_... */
} shader_facts;

typedef struct vulkan_shader {
    shader_facts facts;
    uint32_t *words;
    shader_input *inputs;
    unsigned char *tables; /* the `constant` variables and strings */
    uint64_t *pointers;    /* where `tables` holds an offset into itself that must be an address */
    size_t word_count, input_count, table_bytes, pointer_count;
} vulkan_shader;

static inline bool shader_reads(const vulkan_shader *self, input_source source) {
    return self->facts.sources >> source & 1;
}

void shader_write(const vulkan_shader *self, text *blob);
/* Copies what shader_write wrote into `pool`. Returns false if the blob is damaged, which sets
 * `from->failed`, or if memory runs out. */
bool shader_read(blob_reader *from, arena *pool, vulkan_shader *self);
/* Makes the tables fit for a copy at `address`. Call it once. */
void shader_place_tables(vulkan_shader *self, uint64_t address);

/* One dispatch of a launch. */
typedef struct shader_dispatch {
    const yoke_plugin_launch *launch;
    const uint64_t *buffers;                /* by parameter, the address of each buffer */
    uint64_t addresses[INPUT_SOURCE_COUNT]; /* from INPUT_TABLES on */
    uint64_t first_group[3];
} shader_dispatch;

/* Writes `push_bytes` to `push`, and `spill_bytes` to `spill`. */
void shader_fill_inputs(const vulkan_shader *self, const shader_dispatch *dispatch, void *push,
                        void *spill);

#endif
