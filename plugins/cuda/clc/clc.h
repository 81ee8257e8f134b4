/* OpenCL C for the CUDA driver: clang turns it into PTX, with libclc and libdevice for the
 * built-ins. Nothing here calls the driver. A function that fails has called host->fail. */
#ifndef CLC_H
#define CLC_H

#include <stdbool.h>
#include <yoke/plugin.h>

/* Entries for the plugin's array of yoke_plugin_key. */
/* clang-format off */
#define CLC_KEY(key, kind, value, ...)                                                             \
    {.struct_size = sizeof(yoke_plugin_key), .name = (key), .type = (kind),                        \
     .default_value = (value), __VA_ARGS__}
#define CLC_KEYS                                                                                   \
    CLC_KEY("clang", YOKE_KEY_TEXT, "",                                                            \
            .help = "clang for OpenCL C: a name on PATH or an absolute path; empty: the newest"),  \
    CLC_KEY("libclc", YOKE_KEY_PATH, "",                                                           \
            .help = "libclc's nvptx64--nvidiacl.bc; empty: look in the usual places"),             \
    CLC_KEY("libdevice", YOKE_KEY_PATH, "",                                                        \
            .help = "CUDA's libdevice.10.bc, or off; empty: look in the usual places"),   \
    CLC_KEY("compile_seconds", YOKE_KEY_INTEGER, "300", .min = 1, .max = 86400,                    \
            .help = "how long clang may take over one program")
/* clang-format on */

/* ---- Tools ---- */

#define CLC_PATH_BYTES 4096

/* Plain data, with nothing to free. A path is empty if the file was not found. */
typedef struct clc_tools {
    bool usable; /* whether devices should list the language "opencl" */
    int clang_version;
    int seconds;
    char clang[CLC_PATH_BYTES];
    char libclc[CLC_PATH_BYTES];
    char libdevice[CLC_PATH_BYTES];
    char advice[1024]; /* for host->advise; empty if nothing is lacking */
    char id[512];      /* for compiler_id */
} clc_tools;

/* Reads CLC_KEYS and looks at files; starts no process. */
void clc_find_tools(const yoke_host *host, clc_tools *tools);

/* ---- Programs ---- */

typedef struct clc_target {
    int sm;  /* the device's compute capability: 90 for 9.0 */
    int ptx; /* the newest PTX that the driver takes: 78 for 7.8; 0: any */
} clc_target;

/* Emits the log, the code, the dependencies and the head of the blob, which holds the signatures.
 * The caller ends the blob by emitting an image: `*ptx` with its NUL, or a cubin made from it.
 * The caller frees `*ptx`. Any number of threads may compile at once. */
yoke_status clc_compile(const yoke_host *host, const clc_tools *tools, clc_target target,
                        const yoke_plugin_build *build, char **ptx);

typedef struct clc_program {
    /* Each is an entry of the same name in the image, unless it has a `problem`. The caller sets
     * `kernel`, and `max_group_items` and `local_bytes` from the driver's attributes. */
    yoke_plugin_kernel_info *kernels;
    size_t kernel_count;
    const void *image; /* inside the blob, at a multiple of 16 bytes from its start */
    size_t image_size;
    void *storage;
} clc_program;

/* All but `image` outlives the blob, until clc_program_free, which also takes a zeroed struct. */
yoke_status clc_program_read(const yoke_host *host, const void *blob, size_t size,
                             clc_program *program);
void clc_program_free(clc_program *program);

/* ---- Launches ---- */

/* The last parameter of every entry. builtins.cl has the same layout. Each byte adds to the cost of
 * a launch, so an entry takes only as much of it as its program reads, and rare fields come last.
 */
typedef struct clc_range {
    uint32_t is_padded; /* the last group of some dimension passes the end of the range */
    uint32_t dims;
    uint64_t left[3];       /* items from this grid's first to the end of the range */
    uint64_t first_item[3]; /* the global id of this grid's first item */
    uint64_t size[3];
    uint64_t first_group[3];
    uint64_t groups[3];
    uint64_t offset[3];
} clc_range;

/* One call of cuLaunchKernel. It needs no initial value. */
typedef struct clc_grid {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    clc_range range;
    uint32_t local_offsets[YOKE_MAX_PARAMS];
} clc_grid;

/* Neither allocates nor fails. `params` has launch->arg_count + 1 entries. The caller fills those
 * of buffers and values as for CUDA C; clc_grid_first points the others into `grid`.
 *
 *     clc_grid_first(&grid, info, launch, params);
 *     do
 *         cuLaunchKernel(function, grid.grid[0], ..., grid.shared_bytes, stream, params, NULL);
 *     while (clc_grid_next(&grid, launch));
 *
 * There is a next grid only past CUDA's limits: 2^31 - 1 groups in x, and 65,535 in y and z. */
void clc_grid_first(clc_grid *grid, const yoke_plugin_kernel_info *info,
                    const yoke_plugin_launch *launch, void **params);
bool clc_grid_next(clc_grid *grid, const yoke_plugin_launch *launch);

#endif
