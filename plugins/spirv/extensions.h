/* The Vulkan extensions that yoke enables wherever a device has them, with what each lets a shader
 * use. The facts are from the Vulkan registry, and cover what applies to compute shaders. */
#ifndef SPIRV_EXTENSIONS_H
#define SPIRV_EXTENSIONS_H

#include "loader.h"

#define MAX_EXTENSIONS 48
#define MAX_EXTENSION_FEATURES 12

typedef struct extension {
    const char *name;
    const char *spirv_names[2]; /* the SPIR-V extensions that it brings */
    uint32_t features_type;     /* the sType of its struct of features; 0 if it has none */
    /* The SPIR-V capability that each feature in that struct brings, in order; or 0. Without a
     * struct, the extension itself brings them. */
    uint32_t capabilities[MAX_EXTENSION_FEATURES];
    bool is_recent; /* validation layers before Vulkan 1.4 may take it for a mistake */
} extension;

/* Every extension's struct of features has this form. */
typedef struct extension_features {
    VkStructureType sType;
    void *pNext;
    VkBool32 has[MAX_EXTENSION_FEATURES];
} extension_features;

extern const extension extensions[];
extern const size_t extension_count;

#endif
