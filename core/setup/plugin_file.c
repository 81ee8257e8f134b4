#include "plugin_file.h"

#include "base/context.h"
#include "descriptor.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <ltdl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_NAME "yoke_plugin_entry"

struct plugin_file {
    plugin_file *next;
    arena pool;
    const char *path; /* with no links in it */
    yoke_plugin plugin;
    size_t starts;
    unsigned process; /* the one that started the driver */
};

/* Guards loaded_files and libltdl, which is not thread-safe. A fork holds it, so that the child
 * finds both whole; it is recursive because a library may fork while it is being loaded. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static plugin_file *loaded_files;
static bool loader_ready;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

/* The child's thread is not the owner, so it cannot unlock. */
static void renew_lock(void) {
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void watch_forks(void) {
    (void)pthread_atfork(take_lock, drop_lock, renew_lock);
}

static yoke_status refuse_errno(void) {
    if (errno == ENOMEM)
        return error_host_memory();
    return error_set(YOKE_ERROR_IO, "it cannot be read: %s", strerror(errno));
}

static yoke_status check_private(const char *path, const char *what, struct stat *status) {
    if (stat(path, status) != 0)
        return refuse_errno();
    if (status->st_mode & S_IWOTH)
        return error_set(YOKE_ERROR_IO, "any user can write to %s; run chmod o-w %s", what, path);
    return YOKE_OK;
}

static yoke_status check_folder_of(const char *path) {
    char copy[PATH_MAX];
    struct stat status;
    (void)snprintf(copy, sizeof copy, "%s", path);
    return check_private(dirname(copy), "its folder", &status);
}

/* dlopen dies of SIGBUS on a file that was copied only in part. The section headers come last. */
static yoke_status check_whole(const char *path, uint64_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return refuse_errno();
    ElfW(Ehdr) header;
    bool ours = read(file, &header, sizeof header) == sizeof header &&
                memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ehsize == sizeof header;
    close(file);
    if (ours && (header.e_shoff > size ||
                 (uint64_t)header.e_shnum * header.e_shentsize > size - header.e_shoff))
        return error_set(YOKE_ERROR_IO, "the file is cut short; copy it again");
    return YOKE_OK;
}

static yoke_status check_file(const char *path, const char *real_path) {
    struct stat status;
    TRY(check_folder_of(path));
    TRY(check_folder_of(real_path));
    TRY(check_private(real_path, "it", &status));
    if (!S_ISREG(status.st_mode))
        return error_set(YOKE_ERROR_IO, "it is not a regular file");
    return check_whole(real_path, (uint64_t)status.st_size);
}

static yoke_status open_resident(const char *path, lt_dlhandle *handle) {
    loader_ready = loader_ready || lt_dlinit() == 0;
    lt_dladvise advice = NULL;
    if (!loader_ready || lt_dladvise_init(&advice) != 0)
        return error_host_memory();
    lt_dladvise_local(&advice);
    lt_dladvise_resident(&advice);
    *handle = lt_dlopenadvise(path, advice);
    lt_dladvise_destroy(&advice);
    /* dlopen has just loaded this very file. */
    return *handle ? YOKE_OK : error_host_memory();
}

static yoke_status find_descriptor(const char *path, const yoke_plugin **descriptor) {
    /* libltdl says "file not found" whatever the reason, and binds lazily, which would turn an
     * undefined symbol into a crash later. */
    void *probe = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!probe) {
        const char *reason = dlerror();
        return error_set(YOKE_ERROR_IO, "it does not load: %s", reason ? reason : path);
    }
    lt_dlhandle handle = NULL;
    yoke_status status = open_resident(path, &handle);
    dlclose(probe);
    TRY(status);
    const yoke_plugin *(*entry)(void) = (const yoke_plugin *(*)(void))lt_dlsym(handle, ENTRY_NAME);
    if (!entry)
        return error_set(YOKE_ERROR_IO, "it is no yoke plugin: it does not export " ENTRY_NAME);
    *descriptor = entry();
    return YOKE_OK;
}

static yoke_status load_locked(const char *path, plugin_file **loaded) {
    for (*loaded = loaded_files; *loaded; *loaded = (*loaded)->next)
        if (strcmp((*loaded)->path, path) == 0)
            return YOKE_OK;
    const yoke_plugin *descriptor = NULL;
    TRY(find_descriptor(path, &descriptor));
    plugin_file fresh = {.next = loaded_files};
    fresh.path = arena_copy(&fresh.pool, path);
    *loaded = arena_array(&fresh.pool, 1, sizeof fresh);
    yoke_status status = fresh.path && *loaded
                             ? descriptor_read(&fresh.pool, descriptor, &fresh.plugin)
                             : error_host_memory();
    if (status != YOKE_OK) {
        arena_free(&fresh.pool);
        *loaded = NULL;
        return status;
    }
    **loaded = fresh;
    loaded_files = *loaded;
    return YOKE_OK;
}

yoke_status plugin_file_load(const char *path, plugin_file **loaded) {
    char real_path[PATH_MAX];
    if (!realpath(path, real_path))
        return refuse_errno();
    TRY(check_file(path, real_path));
    take_lock();
    yoke_status status = load_locked(real_path, loaded);
    drop_lock();
    return status;
}

const yoke_plugin *plugin_file_descriptor(const plugin_file *self) {
    return &self->plugin;
}

yoke_status plugin_file_begin_start(plugin_file *self) {
    if (self->plugin.flags & YOKE_PLUGIN_FORK_SAFE)
        return YOKE_OK;
    unsigned process = process_id();
    take_lock();
    bool inherited = self->starts && self->process != process;
    if (!inherited) {
        self->starts++;
        self->process = process;
    }
    drop_lock();
    if (inherited)
        return error_set(YOKE_ERROR_FORKED,
                         "its driver was started before this process was forked, and does not "
                         "survive a fork; start the process with spawn or exec, or fork before "
                         "opening a context");
    return YOKE_OK;
}

void plugin_file_cancel_start(plugin_file *self) {
    take_lock();
    if (!(self->plugin.flags & YOKE_PLUGIN_FORK_SAFE))
        self->starts--;
    drop_lock();
}
