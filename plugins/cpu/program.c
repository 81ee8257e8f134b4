#include "program.h"

#include "compilers/cpp/mangled.h"
#include "sanitize/sanitize.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    compiler_output output = {0};
    yoke_status status = host_compile(device->host, &device->backend->target, build, &output);
    return compiler_output_emit(device->host, build, &output, status);
}

const char *program_compiler_id(yoke_plugin_device *device, const char *language) {
    (void)language;
    return device->backend->target.id.text;
}

/* dlopen takes two files of one name for the same library, and descriptors' numbers come round
 * again. So each path spells the address of its program, in binary, with "//" and "/.". */
static void name_uniquely(phrase *path, const yoke_plugin_program *program, int file) {
    phrase_add(path, "/proc/self/fd");
    for (uintptr_t bits = (uintptr_t)program; bits; bits /= 2)
        phrase_add(path, "%s", bits % 2 ? "/." : "//");
    phrase_add(path, "/%d", file);
}

/* From memory, since the temporary folder may forbid running code. */
static yoke_status open_library(const yoke_host *host, yoke_plugin_program *program,
                                const char *source_name) {
    phrase path = {0};
    struct link_map *map = NULL;
    int file = memfd_create("yoke-module", MFD_CLOEXEC);
    bool is_written = file >= 0 && write(file, program->bytes.data, program->bytes.size) ==
                                       (ssize_t)program->bytes.size;
    int error = errno;
    name_uniquely(&path, program, file);
    if (is_written)
        program->library = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    if (file >= 0)
        close(file);
    if (!program->library || dlinfo(program->library, RTLD_DI_LINKMAP, &map) != 0)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "%s cannot be loaded: %s", source_name,
                                is_written ? dlerror() : strerror(error));
    program->base = (unsigned char *)map->l_addr; /* NOLINT(performance-no-int-to-ptr) */
    return YOKE_OK;
}

static void bind_kernels(yoke_plugin_program *program, yoke_plugin_kernel_info *infos) {
    module_export export;
    for (size_t at = 0; module_next_export(&program->file, &at, &export);) {
        for (size_t k = 0; k < program->signatures.count; k++) {
            if (strcmp(program->signatures.items[k].entry, export.kernel) != 0)
                continue;
            program->kernels[k] =
                (yoke_plugin_kernel){program, &infos[k], (void *)(program->base + export.address)};
            infos[k].kernel = &program->kernels[k];
            unsigned threads = module_kernel_traits(&program->file, export.kernel).max_threads;
            infos[k].max_group_items = threads < BLOCK_MAX_THREADS ? threads : 0;
            infos[k].local_bytes = module_kernel_shared_bytes(&program->file, export.kernel);
        }
    }
}

static yoke_status load(const yoke_plugin_device *device, yoke_plugin_program *program,
                        const char *source_name, const void *blob, size_t size,
                        const yoke_plugin_kernel_info **kernels) {
    const yoke_host *host = device->host;
    yoke_status status = signatures_read(host, &program->signatures, &blob, &size);
    if (status != YOKE_OK)
        return status;
    text_append(&program->bytes, blob, size);
    yoke_plugin_kernel_info *infos = signatures_describe(&program->signatures);
    program->kernels = arena_array(&program->signatures.pool, program->signatures.count + 1,
                                   sizeof *program->kernels);
    if (program->bytes.failed || !infos || !program->kernels)
        return host_out_of_memory(host);
    if (!module_open(&program->file, &program->bytes))
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0, "the module of %s is damaged",
                                source_name);
    status = open_library(host, program, source_name);
    if (status != YOKE_OK)
        return status;
    bind_kernels(program, infos);
    *kernels = infos;
    if (program->signatures.note == HOST_SANITIZED &&
        !sanitize_load(program, device->backend->info.compute_units))
        return host_out_of_memory(host);
    return YOKE_OK;
}

yoke_status program_load(yoke_plugin_device *device, const yoke_plugin_build *build,
                         const void *blob, size_t blob_size, yoke_plugin_program **loaded,
                         const yoke_plugin_kernel_info **kernels, size_t *count) {
    yoke_plugin_program *program = malloc(sizeof *program);
    if (!program)
        return host_out_of_memory(device->host);
    *program = (yoke_plugin_program){.heap_lock = PTHREAD_MUTEX_INITIALIZER};
    yoke_status status = load(device, program, build->sources[0]->name, blob, blob_size, kernels);
    if (status != YOKE_OK) {
        program_unload(device, program);
        return status;
    }
    *loaded = program;
    *count = program->signatures.count;
    return YOKE_OK;
}

void program_unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    (void)device;
    sanitize_unload(program);
    for (heap_block *next; program->heap; program->heap = next) {
        next = program->heap->next;
        free(program->heap);
    }
    if (program->library)
        dlclose(program->library);
    pthread_mutex_destroy(&program->heap_lock);
    text_free(&program->bytes);
    signatures_free(&program->signatures);
    free(program);
}

yoke_status program_global(yoke_plugin_device *device, yoke_plugin_program *program,
                           const char *name, void **pointer, uint64_t *bytes) {
    const module_file *file = &program->file;
    for (const Elf64_Sym *each = file->symbols; each < file->symbols + file->symbol_count; each++) {
        char plain[MANGLED_NAME_MAX];
        const char *symbol = module_symbol_name(file, each);
        if (module_is_variable(file, each) &&
            (!strcmp(symbol, name) ||
             (mangled_plain_name(symbol, plain) && !strcmp(plain, name)))) {
            *pointer = program->base + each->st_value;
            *bytes = each->st_size;
            return YOKE_OK;
        }
    }
    return yoke_plugin_fail(device->host, YOKE_ERROR_NOT_FOUND, 0,
                            "the program has no __device__ or __constant__ variable '%s'", name);
}
