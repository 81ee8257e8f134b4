/* The profile as Chrome trace JSON, alone or inside the page that draws it. */
#include "profile.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Up to this size, a profile is written at every bracket's end. */
#define SMALL_RECORDS 1024
/* A larger one waits this many times as long as its last writing took. */
#define SAVE_INTERVAL_FACTOR 20
#define PLACEHOLDER "@TRACE@"

/* timeline.html, as the build embeds it. */
extern const unsigned char timeline_page[];

/* The process's rank in the whole job, or -1 without a launcher. A launcher that runs inside
 * another's allocation comes first. */
static long launcher_rank(void) {
    static const char *const variables[] = {"RANK",     "OMPI_COMM_WORLD_RANK", "PMIX_RANK",
                                            "PMI_RANK", "MV2_COMM_WORLD_RANK",  "SLURM_PROCID"};
    /* RANK is too common a name to trust without torchrun's other variables. */
    bool torchrun = secure_getenv("WORLD_SIZE") || secure_getenv("LOCAL_RANK");
    for (size_t i = !torchrun; i < COUNT_OF(variables); i++) {
        const char *value = secure_getenv(variables[i]);
        uint64_t rank;
        if (value && text_number(value, &rank) && rank <= INT32_MAX)
            return (long)rank;
    }
    return -1;
}

/* With '<' escaped too, so that no name can end the page's script. */
static void add_string(text *out, const char *string) {
    cJSON item = {.type = cJSON_String, .valuestring = (char *)string};
    char quoted[6 * NAME_BYTES + 16];
    if (!cJSON_PrintPreallocated(&item, quoted, sizeof quoted, false)) {
        out->failed = true;
        return;
    }
    for (char *rest = quoted; rest;) {
        const char *piece = strsep(&rest, "<");
        text_add(out, "%s%s", piece, rest ? "\\u003c" : "");
    }
}

/* Not with %f, whose decimal point is the locale's. */
static void add_microseconds(text *out, const char *key, uint64_t ns) {
    text_add(out, "\"%s\":%" PRIu64 ".%03u,", key, ns / 1000, (unsigned)(ns % 1000));
}

static void add_event(text *out, const record *event, uint64_t origin, long process) {
    text_add(out, ",\n{\"name\":");
    add_string(out, event->name->text);
    text_add(out, ",\"cat\":\"%s\",\"ph\":%s,\"pid\":%ld,\"tid\":%zu,",
             record_kind_name(event->kind),
             event->kind == YOKE_RECORD_MARKER ? "\"i\",\"s\":\"t\"" : "\"X\"", process,
             event->lane->index + 1);
    add_microseconds(out, "ts", event->started - origin);
    if (event->kind != YOKE_RECORD_MARKER)
        add_microseconds(out, "dur", event->ended - event->started);
    text_add(out, "\"args\":{");
    add_microseconds(out, "queued", event->queued - origin);
    add_microseconds(out, "submitted", event->submitted - origin);
    text_add(out, "\"bytes\":%" PRIu64 "}}", event->bytes);
}

static void add_title(text *out, const char *what, long process, size_t thread, const char *title) {
    text_add(out, "{\"name\":\"%s\",\"ph\":\"M\",\"pid\":%ld,\"tid\":%zu,\"args\":{\"name\":", what,
             process, thread);
    add_string(out, title);
    text_add(out, "}}");
}

/* Written a record at a time: a cJSON tree of a full ring would take ten times its memory. */
static void add_trace(text *out, const yoke_context *context, const profile *source) {
    long rank = launcher_rank(), process = rank < 0 ? 1 : rank + 1;
    text_add(out,
             "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped\":%" PRIu64
             "},\"traceEvents\":[\n",
             profile_oldest(source) - source->cleared);
    add_title(out, "process_name", process, 0,
              rank < 0 ? "yoke" : format_brief("yoke, rank %ld", rank).text);
    const name_list *lanes = &source->names[LANE_NAMES];
    for (size_t i = 0; i < lanes->count; i++) {
        text_add(out, ",\n");
        add_title(out, "thread_name", process, i + 1, lanes->all[i]->text);
    }
    for (uint64_t number = profile_oldest(source); number < source->next; number++)
        if (!profile_record(source, number)->pending)
            add_event(out, profile_record(source, number), context->opened_ns, process);
    text_add(out, "\n]}\n");
}

yoke_status export_file(yoke_context *context, const char *path) {
    bool page = text_has_ending(path, ".html");
    if (!page && !text_has_ending(path, ".json"))
        return error_set(
            YOKE_ERROR_ARGUMENT,
            "cannot save the profile as %s: expected a name that ends in .json or .html", path);
    const profile *source = profile_of(context);
    if (!source)
        return error_host_memory();
    const char *frame = page ? (const char *)timeline_page : PLACEHOLDER;
    const char *hole = strstr(frame, PLACEHOLDER);
    text out = {0};
    text_append(&out, frame, (size_t)(hole - frame));
    add_trace(&out, context, source);
    text_add(&out, "%s", hole + strlen(PLACEHOLDER));
    context_unlock(context);
    int problem = text_save(&out, AT_FDCWD, path, 0666);
    text_free(&out);
    context_lock(context);
    if (problem == ENOMEM)
        return error_host_memory();
    return problem ? error_set(YOKE_ERROR_IO, "cannot write the profile to %s: %s", path,
                               strerror(problem))
                   : YOKE_OK;
}

/* Under a launcher, run.json becomes run.rank3.json. */
static yoke_status export_own(yoke_context *context, const char *path) {
    long rank = launcher_rank();
    const char *ending = strrchr(path, '.');
    if (rank < 0 || !ending)
        return export_file(context, path);
    text own = {0};
    text_add(&own, "%.*s.rank%ld%s", (int)(ending - path), path, rank, ending);
    yoke_status status = own.failed ? error_host_memory() : export_file(context, own.data);
    text_free(&own);
    return status;
}

yoke_status export_configured(yoke_context *context, bool final) {
    profile *source = context->profile;
    const char *path = context->profile_file;
    if (!source || !*path || source->saved == source->next)
        return YOKE_OK;
    uint64_t started = clock_ns(), written = source->pending ? source->saved : source->next;
    if (!final && source->next - source->cleared > SMALL_RECORDS && started < source->save_after_ns)
        return YOKE_OK;
    TRY(export_own(context, path));
    uint64_t now = clock_ns();
    source->saved = written;
    source->save_after_ns = now + SAVE_INTERVAL_FACTOR * (now - started);
    return YOKE_OK;
}
