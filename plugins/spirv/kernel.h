/* An entry point of a loaded module, with a pipeline for each group size that it has run with.
 * A knob is a specialization constant by which a launch may choose one side of the group. */
#ifndef SPIRV_KERNEL_H
#define SPIRV_KERNEL_H

#include "interface.h"
#include "lengths.h"
#include "pipelines.h"
#include "printer.h"

/* What the kernels of one program share. */
typedef struct shader {
    yoke_plugin_device *device;
    spirv_module module;
    constants constants;
    const spirv_value *values; /* by id, with those constants */
    const spirv_type *types;   /* likewise */
    arena pool;
    lengths lengths;
    printer printer;
    VkShaderModule handle;
    VkPipelineCache cache;
} shader;

/* What a launch decides of its pipeline. */
typedef struct variant {
    uint32_t group[3];
    uint64_t excess; /* see lengths.h */
} variant;

/* A translated kernel has no shader here, and of the rest only what its attributes show. */
struct yoke_plugin_kernel {
    struct translated_kernel *translated; /* or NULL */
    shader *shader;
    const spirv_instruction *entry; /* its OpEntryPoint */
    bool *used;                     /* by id */
    interface interface;
    uint32_t group[3];        /* as the module and the constants give it */
    const uint32_t *knobs[3]; /* the specialization id by which a launch may change each */
    uint64_t shared_bytes;
    VkDescriptorSetLayout set_layout;
    pipelines pipelines;
};

/* Reads and checks a zeroed kernel without the driver. `name` lasts as long as the kernel. Call
 * kernel_deinit also after a failure. */
yoke_status kernel_read(yoke_plugin_kernel *self, shader *in, const spirv_instruction *entry,
                        const char *name, bool alone);
/* Makes its layouts and its first pipeline, once the shader has its handles. */
yoke_status kernel_build(yoke_plugin_kernel *self);
void kernel_deinit(yoke_plugin_kernel *self);
yoke_plugin_kernel_info kernel_info(yoke_plugin_kernel *self);

/* The group that a launch runs with. */
void kernel_group_for(const yoke_plugin_kernel *self, const yoke_plugin_launch *launch,
                      uint32_t group[3]);
/* Finds or builds the pipeline. Any number of threads may call it at once. */
yoke_status kernel_pipeline(yoke_plugin_kernel *self, const variant *wanted, VkPipeline *handle);

static inline bool kernel_prints(const yoke_plugin_kernel *self) {
    return self->shader->printer.variable != 0;
}

/* Its descriptors are its buffers, and then the printout if it prints. */
static inline uint32_t kernel_descriptor_count(const yoke_plugin_kernel *self) {
    return self->interface.buffer_count + kernel_prints(self);
}

static inline uint32_t kernel_binding(const yoke_plugin_kernel *self, uint32_t index) {
    return index < self->interface.buffer_count ? self->interface.slots[index].place
                                                : self->shader->printer.binding;
}

static inline VkDescriptorType kernel_descriptor_type(const yoke_plugin_kernel *self,
                                                      uint32_t index) {
    return index < self->interface.buffer_count ? self->interface.slots[index].descriptor
                                                : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

#endif
