/* Finds the C++ compiler, and asks addr2line, which comes with its linker, for source lines. */
#include "compilers/tools.h"

#include "compilers/workspace.h"
#include "headers.h"
#include "host.h"
#include <inttypes.h>

bool host_find_compiler(host_target *target, const char *name) {
    bool found =
        *name ? tool_program(target->compiler, name)
              : tool_program(target->compiler, "g++") || tool_program(target->compiler, "clang++");
    phrase_add(&target->id, SIGNATURE_FORMAT ", headers %s, %s", host_headers_checksum,
               target->compiler);
    tool_identify(&target->id, target->compiler);
    return found;
}

/* addr2line prints the line of each inlined call, the innermost first. */
static void pick_line(const char *lines, phrase *place) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        span line = span_between(lines, end);
        const char *remark = span_find(line, " (discriminator");
        line = span_between(lines, remark ? remark : end);
        const char *colon = memrchr(lines, ':', (size_t)line.length);
        if (!colon || colon[1] == '?' || colon[1] == '0' || span_find(line, HOST_HEADER_FOLDER))
            continue;
        const char *slash = memrchr(lines, '/', (size_t)line.length);
        phrase_add(place, "%.*s", SPAN(span_between(slash ? slash + 1 : lines, span_end(line))));
        return;
    }
}

void host_find_line(const yoke_host *host, const text *module, uint64_t offset, phrase *place) {
    text lines = {0}, copy = {0}, command = {0};
    workspace folder = {.host = host,
                        .source_name = "a module",
                        .section = "cpu",
                        .advice = "install binutils",
                        .seconds = 30,
                        .log = &lines};
    char program[PATH_MAX], address[24];
    if (!tool_program(program, "addr2line"))
        return;
    workspace_open(&folder);
    text_append(&copy, module->data, module->size);
    workspace_write(&folder, "module.so", &copy);
    /* The byte before a return address belongs to the call. */
    (void)snprintf(address, sizeof address, "%#" PRIx64, offset - 1);
    COMMAND_ADD(&command, program, "-i", "-e", workspace_path(&folder, "module.so").path, address);
    workspace_run(&folder, &command, "module.so", "module.so", WORKSPACE_USER_CODE);
    if (workspace_close(&folder) == YOKE_OK)
        pick_line(text_string(&lines), place);
    text_free(&lines);
}
