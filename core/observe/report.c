/* What the profile prints: a title, the timeline, and the totals. */
#include "profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MAX_KERNEL_ROWS 20
#define MAX_TRIP_ROWS 5
/* What a table's row has besides its name. */
#define NUMBER_COLUMNS 44

typedef struct report {
    profile *source;
    period which;
    size_t width;
    text out;
} report;

static size_t terminal_width(const yoke_context *context) {
    const char *columns = secure_getenv("COLUMNS");
    unsigned long width = columns ? strtoul(columns, NULL, 10) : 0;
    struct winsize window;
    if (!width && !context->log_write && ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    return width ? MAX(MIN_COLUMNS, MIN(width, MAX_COLUMNS)) : 80;
}

/* Breaks at spaces where it must. */
__attribute__((format(printf, 2, 3))) static void add_sentence(report *self, const char *format,
                                                               ...) {
    text sentence = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&sentence, format, values);
    va_end(values);
    size_t used = 0;
    for (char *rest = sentence.data; rest;) {
        const char *word = strsep(&rest, " ");
        size_t columns = format_columns(word);
        columns = columns < self->width - 4 ? columns : self->width - 4;
        bool fits = used + 1 + columns <= self->width;
        text_add(&self->out, "%s", !used ? "" : fits ? " " : "\n    ");
        format_cell(&self->out, word, columns);
        used = (!used ? 0 : fits ? used + 1 : 4) + columns;
    }
    text_add(&self->out, "\n");
    text_free(&sentence);
}

/* Marks the period's finished records as reported, and lists them unless `records` is NULL. */
static size_t take_records(profile *source, period which, const record **records) {
    uint64_t number = source->unreported[which];
    if (number < profile_oldest(source))
        number = profile_oldest(source);
    source->unreported[which] = source->next;
    size_t count = 0;
    for (; number < source->next; number++) {
        record *each = profile_record(source, number);
        if (each->period != which || each->reported)
            continue;
        if (each->pending && number < source->unreported[which])
            source->unreported[which] = number;
        each->reported = !each->pending;
        if (each->reported && records)
            records[count++] = each;
    }
    return count;
}

static void add_timeline(report *self, const record *bracket, uint64_t events) {
    uint64_t most = self->source->next - self->source->unreported[self->which];
    const record **records =
        malloc((most < MAX_RECORDS ? most + 1 : MAX_RECORDS) * sizeof *records);
    size_t count = take_records(self->source, self->which, records);
    bool whole = count >= events;
    if (bracket && count > 0 && records[count - 1]->kind == YOKE_RECORD_BRACKET)
        count--;
    uint64_t begin = bracket && whole ? bracket->started : UINT64_MAX;
    uint64_t end = bracket ? bracket->ended : 0;
    for (size_t i = 0; i < count; i++) {
        begin = MIN(begin, records[i]->started);
        end = MAX(end, records[i]->ended);
    }
    brief length = format_time(end > begin ? (double)(end - begin) : 0);
    if (bracket)
        add_sentence(self, "yoke: profile of '%s', %s", bracket->name->text,
                     format_time((double)(bracket->ended - bracket->started)).text);
    else
        add_sentence(self, "yoke: profile of the work %s, %s",
                     self->which == INSIDE ? "in unfinished brackets" : "outside brackets",
                     length.text);
    if (!whole)
        add_sentence(self, "The timeline has the last %s; the totals have all.", length.text);
    timeline_write(&self->out, records, count, begin, end, self->width);
    free(records);
}

typedef struct ranked {
    const char *name;
    tally total;
} ranked;

static bool outweighs(const tally *a, const tally *b) {
    return a->ns != b->ns ? a->ns > b->ns : a->bytes > b->bytes;
}

/* Takes the group's tallies: the `most` heaviest first, then the sum of any others. */
static size_t take_heaviest(report *self, name_group group, ranked *top, size_t most) {
    name_list *names = &self->source->names[group];
    size_t count = 0;
    tally others = {0};
    for (size_t i = 0; i < names->count; i++) {
        tally *total = &names->all[i]->tallies[self->which];
        if (total->count == 0)
            continue;
        size_t at = count;
        for (; at > 0 && outweighs(total, &top[at - 1].total); at--)
            top[at] = top[at - 1];
        top[at] = (ranked){names->all[i]->text, *total};
        *total = (tally){0};
        if (count < most)
            count++;
        else
            tally_add(&others, top[most].total);
    }
    if (others.count)
        top[count++] = (ranked){"(other)", others};
    return count;
}

static void add_row(report *self, const char *label, size_t columns, const char *count,
                    const char *const cells[3]) {
    text_add(&self->out, "  ");
    format_cell(&self->out, label, columns);
    text_add(&self->out, " %9s %9s %9s %11s\n", count, cells[0], cells[1], cells[2]);
}

static void add_kernels(report *self, const ranked *top, size_t count, size_t columns) {
    if (count > 0)
        add_row(self, "kernel", columns, "launches", (const char *[]){"time", "mean", "longest"});
    for (size_t i = 0; i < count; i++) {
        const tally *total = &top[i].total;
        brief time = format_time((double)total->ns);
        brief mean = format_time((double)total->ns / (double)total->count);
        brief longest = format_time((double)total->longest_ns);
        add_row(self, top[i].name, columns, format_brief("%" PRIu64, total->count).text,
                (const char *[]){time.text, mean.text, longest.text});
    }
}

static void add_transfers(report *self, size_t columns) {
    bool titled = false;
    for (yoke_record_kind kind = YOKE_RECORD_UPLOAD; kind <= YOKE_RECORD_FILL; kind++) {
        const tally *total = &self->source->kinds[self->which][kind];
        if (total->count == 0)
            continue;
        if (!titled)
            add_row(self, "transfer", columns, "count", (const char *[]){"time", "bytes", "rate"});
        titled = true;
        brief time = format_time((double)total->ns), bytes = format_bytes(total->bytes);
        brief rate = format_rate(total->ns ? (double)total->bytes * 1e9 / (double)total->ns : 0);
        add_row(self, record_kind_name(kind), columns, format_brief("%" PRIu64, total->count).text,
                (const char *[]){time.text, bytes.text, rate.text});
    }
}

static void add_totals(report *self) {
    ranked top[MAX_KERNEL_ROWS + 1];
    size_t count = take_heaviest(self, KERNEL_NAMES, top, MAX_KERNEL_ROWS);
    size_t columns = strlen("transfer");
    for (size_t i = 0; i < count; i++)
        if (format_columns(top[i].name) > columns)
            columns = format_columns(top[i].name);
    if (columns > self->width - NUMBER_COLUMNS)
        columns = self->width - NUMBER_COLUMNS;
    add_kernels(self, top, count, columns);
    add_transfers(self, columns);
}

static void add_trips(report *self) {
    ranked top[MAX_TRIP_ROWS + 1];
    size_t count = take_heaviest(self, DATA_NAMES, top, MAX_TRIP_ROWS);
    for (size_t i = 0; i < count; i++)
        add_sentence(self,
                     "yoke: '%s' went back and forth %" PRIu64 " time%s (%s each way); "
                     "see trace=copies",
                     top[i].name, top[i].total.count, top[i].total.count == 1 ? "" : "s",
                     format_bytes(top[i].total.bytes).text);
}

void report_period(yoke_context *context, period which, const record *bracket) {
    report self = {context->profile, which, terminal_width(context), {0}};
    uint64_t events = 0;
    for (size_t kind = 0; kind <= YOKE_RECORD_MARKER; kind++)
        events += self.source->kinds[which][kind].count;
    if (events == 0)
        return;
    add_timeline(&self, bracket, events);
    add_totals(&self);
    add_trips(&self);
    memset(self.source->kinds[which], 0, sizeof self.source->kinds[which]);
    log_text(context, &self.out);
}
