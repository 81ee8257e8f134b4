/* Finds and loads the two maths libraries. */
#include "vulkan.h"

#include "common/failure.h"
#include "compilers/tools.h"

#define LIBCLC_FILE "spirv64-mesa3d-.spv"

/* Change it when the translator's output or the stored form does, so that the cache misses. */
#define TRANSLATOR_FORMAT "translator 12"

/* library.cl, followed by a NUL. */
extern const unsigned char vulkan_library_source[];

void vulkan_find_tools(vulkan_tools *tools, const char *clang, const char *libclc, int seconds) {
    memset(tools, 0, sizeof *tools);
    pthread_mutex_init(&tools->lock, NULL);
    if (!opencl_spirv_find_tools(&tools->front, clang, "spirv", seconds))
        tools->advice = tools->front.advice;
    else if (*libclc && !tool_file(tools->libclc, "%s", libclc))
        phrase_add(&tools->advice,
                   "OpenCL C needs libclc, and [spirv] libclc = %s is no readable file", libclc);
    else if (!*libclc &&
             !clang_find_libclc(&tools->front.clang, "spirv64-unknown-unknown/libclc.spv",
                                LIBCLC_FILE, tools->libclc))
        phrase_add(
            &tools->advice,
            "OpenCL C needs libclc: install libclc-%d, or set [spirv] libclc to " LIBCLC_FILE,
            tools->front.clang.version);
    phrase_add(&tools->id, TRANSLATOR_FORMAT ", SPIRV-Tools " SPIRV_TOOLS_VERSION ", %s",
               tools->front.id.text);
    tool_identify(&tools->id, tools->libclc);
}

void vulkan_free_tools(vulkan_tools *tools) {
    for (int i = 0; i < LIBRARY_COUNT; i++)
        spirv_free(&tools->libraries[i]);
    pthread_mutex_destroy(&tools->lock);
}

static yoke_status compile_library(const yoke_host *host, const vulkan_tools *tools, text *code) {
    const char *library = (const char *)vulkan_library_source;
    const yoke_plugin_source source = {
        .name = "yoke's maths library", .data = library, .size = strlen(library)};
    const yoke_plugin_build build = {.sources = (const yoke_plugin_source *const[]){&source},
                                     .source_count = 1};
    compiler_output output = {0};
    opencl_spirv_target target = {.tools = &tools->front, .has_doubles = true, .is_library = true};
    yoke_status status = opencl_spirv_compile(host, &target, &build, &output);
    if (status == YOKE_ERROR_BUILD)
        status = yoke_plugin_fail(host, status, 0, "%s\n%s", host->last_error(),
                                  text_string(&output.log));
    text_append(code, output.code.data, output.code.size);
    compiler_output_free(&output);
    return status;
}

static yoke_status load(const yoke_host *host, vulkan_tools *tools, vulkan_library which) {
    if (tools->advice.length)
        return host->fail(YOKE_ERROR_BUILD, 0, tools->advice.text);
    text code = {0};
    yoke_status status = YOKE_OK;
    if (which == LIBRARY_YOKE)
        status = compile_library(host, tools, &code);
    else
        (void)text_load(&code, tools->libclc, YOKE_MAX_SOURCE_BYTES);
    if (status) {
        text_free(&code);
        return status;
    }
    spirv_module module = {0};
    status = code.failed ? YOKE_ERROR_HOST_MEMORY
                         : spirv_read(code.data, code.size / sizeof(uint32_t), &module);
    text_free(&code);
    if (!status) {
        tools->libraries[which] = module;
        return YOKE_OK;
    }
    spirv_free(&module);
    if (status == YOKE_ERROR_HOST_MEMORY)
        return host_out_of_memory(host);
    return yoke_plugin_fail(host, status, 0, "the maths library %s cannot be read as SPIR-V",
                            which == LIBRARY_YOKE ? "of yoke" : tools->libclc);
}

yoke_status vulkan_load_library(const yoke_host *host, vulkan_tools *tools, vulkan_library which,
                                const spirv_module **module) {
    pthread_mutex_lock(&tools->lock);
    yoke_status status = tools->libraries[which].words ? YOKE_OK : load(host, tools, which);
    pthread_mutex_unlock(&tools->lock);
    *module = status ? NULL : &tools->libraries[which];
    return status;
}
