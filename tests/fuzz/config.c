/* Config files: each is read or refused as a config error, and iniparser never has to complain. */
/* fuzz: core/base/error.c core/setup/config.c core/setup/ini.c core/setup/path.c */
/* fuzz: common/text.c common/arena.c common/words.c common/spelling.c core/setup/value.c
 * -liniparser */
#include "setup/config.h"

#include <assert.h>
#include <iniparser/iniparser.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int complain(const char *format, ...) {
    (void)fputs(format, stderr);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    iniparser_set_error_callback(complain);
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    config layers;
    yoke_status status = config_read(&layers, &(const char *){"config"}, &(const char *){path}, 1);
    assert(status == YOKE_OK || status == YOKE_ERROR_CONFIG);
    config_free(&layers);
    close(file);
    return 0;
}
