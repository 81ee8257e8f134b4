/* Finds a clang that can make SPIR-V: with the llvm-spirv of its own version, or alone. */
#include "opencl_spirv.h"

#include "common/wheel.h"
#include "compilers/tools.h"

/* From this version on, LLVM's own SPIR-V target is built by default. */
enum { CLANG_WITH_SPIRV = 20 };

static bool find_llvm_spirv(opencl_spirv_tools *tools) {
    if (tool_file(tools->llvm_spirv, "%.*s/llvm-spirv", SPAN(tool_folder(tools->clang.path))))
        return true;
    for (span folder = {0}; tool_next_folder(&folder);)
        if (tool_file(tools->llvm_spirv, "%.*s/llvm-spirv-%d", SPAN(folder), tools->clang.version))
            return true;
    return false;
}

/* llvm-spirv has had far more use, so an older clang that has it wins over a newer one. */
static bool find_writer(opencl_spirv_tools *tools, const char *given) {
    if (clang_find(&tools->clang, given) && find_llvm_spirv(tools))
        return true;
    for (int version = NEWEST_CLANG; !*given && version >= OLDEST_CLANG; version--) {
        char name[32];
        (void)snprintf(name, sizeof name, "clang-%d", version);
        if (clang_find(&tools->clang, name) && find_llvm_spirv(tools))
            return true;
    }
    return clang_find(&tools->clang, given) && tools->clang.version >= CLANG_WITH_SPIRV;
}

bool opencl_spirv_find_tools(opencl_spirv_tools *tools, const char *clang, const char *section,
                             int seconds) {
    *tools = (opencl_spirv_tools){.section = section, .seconds = seconds};
    bool found = find_writer(tools, clang);
    phrase_add(&tools->id, "yoke " PACKAGE_VERSION ", " SIGNATURE_FORMAT ", clang %d",
               tools->clang.version);
    tool_identify(&tools->id, tools->clang.path);
    tool_identify(&tools->id, tools->llvm_spirv);
    if (found)
        return true;
    if (wheel_site() && !*clang)
        phrase_add(&tools->advice, "OpenCL C needs a new clang: " WHEEL_EXTRA("cpu"));
    else if (tools->clang.version)
        phrase_add(&tools->advice, "OpenCL C needs llvm-spirv-%d beside %s, or clang %d or later",
                   tools->clang.version, tools->clang.path, CLANG_WITH_SPIRV);
    else if (*clang)
        phrase_add(&tools->advice,
                   "OpenCL C needs clang %d or later, and [%s] clang = %s is not the absolute path "
                   "of one, nor its name on PATH",
                   OLDEST_CLANG, section, clang);
    else
        phrase_add(&tools->advice,
                   "OpenCL C needs clang-N and llvm-spirv-N of one version N, or clang %d or later",
                   CLANG_WITH_SPIRV);
    return false;
}
