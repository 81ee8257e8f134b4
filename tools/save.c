#include "save.h"

#include "picture.h"
#include "tool.h"
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const save *self) {
    return tool_fail("cannot write %s: %s", self->path, strerror(errno));
}

/* `name` in the real folder of `path`; NULL, with errno set, if that cannot be written. */
static char *beside(const char *path, const char *name) {
    char *copy = tool_format("%s", path), *folder = realpath(dirname(copy), NULL);
    char *joined = folder && access(folder, W_OK) == 0 ? tool_format("%s/%s", folder, name) : NULL;
    free(folder);
    free(copy);
    return joined;
}

bool save_prepare(save *self, const char *path) {
    struct stat status;
    *self = (save){.path = path};
    bool exists = stat(path, &status) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return refuse(self);
    if (exists ? S_ISDIR(status.st_mode) : path[strlen(path) - 1] == '/')
        return tool_fail("cannot write %s: it names a folder", path);
    if (exists && !S_ISREG(status.st_mode))
        return true;
    char *real = exists ? realpath(path, NULL) : tool_format("%s", path);
    self->destination = real ? beside(real, basename(real)) : NULL;
    free(real);
    return self->destination || refuse(self);
}

static mode_t mode_for(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static FILE *open_draft(save *self) {
    char *draft = beside(self->destination, ".yoke-run-XXXXXX");
    int descriptor = draft ? mkstemp(draft) : -1;
    if (descriptor < 0) {
        free(draft);
        return NULL;
    }
    self->draft = draft;
    (void)fchmod(descriptor, mode_for(self->destination)); /* some file systems have no modes */
    FILE *file = fdopen(descriptor, "wb");
    if (!file)
        close(descriptor);
    return file;
}

bool save_write(save *self, const npy_array *array, const void *data) {
    FILE *file = self->destination ? open_draft(self) : fopen(self->path, "wb");
    if (!file)
        return refuse(self);
    bool (*write_array)(FILE *, const npy_array *, const void *) =
        picture_is_named(self->path) ? picture_write : npy_write;
    bool written = (write_array(file, array, data) && fflush(file) == 0 &&
                    (!self->draft || fsync(fileno(file)) == 0)) ||
                   refuse(self);
    if (fclose(file) != 0 && written)
        return refuse(self);
    return written;
}

bool save_commit(save *self) {
    if (self->draft && rename(self->draft, self->destination) != 0)
        return refuse(self);
    free(self->draft);
    self->draft = NULL;
    return true;
}

void save_free(save *self) {
    if (self->draft)
        unlink(self->draft);
    free(self->draft);
    free(self->destination);
}
