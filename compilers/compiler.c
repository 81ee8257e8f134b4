#include "compiler.h"

#include "common/failure.h"
#include <argz.h>
#include <string.h>

static yoke_status emit(const yoke_host *host, const yoke_plugin_build *build,
                        yoke_output_kind kind, const text *part) {
    if (part->failed)
        return host_out_of_memory(host);
    return part->size ? build->emit(build, kind, part->data, part->size) : YOKE_OK;
}

static yoke_status emit_dependencies(const yoke_host *host, const yoke_plugin_build *build,
                                     const text *paths) {
    yoke_status status = paths->failed ? host_out_of_memory(host) : YOKE_OK;
    for (const char *path = NULL; !status && (path = argz_next(paths->data, paths->size, path));)
        status = build->emit(build, YOKE_OUTPUT_DEPENDENCY, path, strlen(path));
    return status;
}

yoke_status compiler_output_emit(const yoke_host *host, const yoke_plugin_build *build,
                                 compiler_output *output, yoke_status status) {
    text signatures = {0};
    yoke_status logged = emit(host, build, YOKE_OUTPUT_LOG, &output->log);
    if (status == YOKE_OK)
        status = logged;
    if (status == YOKE_OK)
        status = emit(host, build, YOKE_OUTPUT_CODE, &output->listing);
    if (status == YOKE_OK)
        status = emit_dependencies(host, build, &output->dependencies);
    if (status == YOKE_OK) {
        signatures_write(&output->kernels, &signatures);
        status = emit(host, build, YOKE_OUTPUT_BLOB, &signatures);
    }
    if (status == YOKE_OK)
        status = emit(host, build, YOKE_OUTPUT_BLOB, &output->code);
    text_free(&signatures);
    compiler_output_free(output);
    return status;
}

void compiler_output_free(compiler_output *output) {
    text_free(&output->code);
    text_free(&output->listing);
    signatures_free(&output->kernels);
    text_free(&output->log);
    text_free(&output->dependencies);
}
