/* A program is a module from compilers/host, loaded into the process. */
#ifndef PLUGINS_CPU_PROGRAM_H
#define PLUGINS_CPU_PROGRAM_H

#include "compilers/host/abi.h"
#include "compilers/host/module.h"
#include "cpu.h"

struct yoke_plugin_kernel {
    yoke_plugin_program *program;
    const yoke_plugin_kernel_info *info;
    const module_kernel *code;
};

/* Memory that a kernel has from malloc. It lasts until it is freed, or the program is. */
typedef struct heap_block {
    struct heap_block *next, **link;
    size_t size;
    _Alignas(16) unsigned char data[];
} heap_block;

struct yoke_plugin_program {
    signature_list signatures;
    yoke_plugin_kernel *kernels;
    text bytes; /* of the module's file */
    module_file file;
    void *library;       /* from dlopen */
    unsigned char *base; /* where it is loaded */
    pthread_mutex_t heap_lock;
    heap_block *heap;
    struct sanitized_program *sanitized; /* NULL unless it was built for the sanitizer */
};

#endif
