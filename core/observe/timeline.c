/* The terminal's timeline: a row for each step, where a loop has one row for each of its steps,
 * whatever loops it holds.
 *
 *     upload u       |##                    |  1.20 ms
 *   / 200 x heat     |  #-#-#-#-#-#-#-#-#-  |  5.10 ms
 *   \ 200 x border   |  -#-#-#-#-#-#-#-#-#  |  4.80 ms
 */
#include "profile.h"

#include <string.h>

#define MAX_ROWS 40
#define MAX_PERIOD 4096
/* All of a row but its label and its bar. */
#define FRAME_COLUMNS 17

/* Among `span` records, those that are the same step as the first. */
typedef struct row {
    const record *const *first;
    size_t span;
    char joint; /* ties the rows of one loop together */
    bool rest;  /* stands for all that found no row */
} row;

/* Markers and brackets often carry the number of their step, which must not hide the repeat. */
static bool same_step(const record *a, const record *b) {
    return a->kind == b->kind && a->lane == b->lane &&
           (a->name == b->name || a->kind >= YOKE_RECORD_BRACKET);
}

static bool in_row(const row *self, size_t index) {
    return self->rest || same_step(self->first[index], self->first[0]);
}

/* How many records the longest loop at the start covers, in whole turns; 1 if there is none. */
static size_t find_loop(const record *const *records, size_t count) {
    size_t turn = 1, covered = 1;
    for (size_t tried = 1; tried <= MAX_PERIOD && 2 * tried <= count; tried++) {
        /* Several turns of the loop already found end where it does. */
        if (tried < covered && tried % turn == 0)
            continue;
        size_t end = tried;
        while (end < count && same_step(records[end], records[end - tried]))
            end++;
        if (end >= 2 * tried && end - end % tried > covered) {
            turn = tried;
            covered = end - end % tried;
        }
    }
    return covered;
}

/* Makes a row for each different step, and returns their number; or 0 if `room` is too little. */
static size_t add_loop(const record *const *records, size_t count, row *rows, size_t room) {
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        size_t known = 0;
        while (known < made && !same_step(records[i], rows[known].first[0]))
            known++;
        if (known == room)
            return 0;
        if (known == made)
            rows[made++] = (row){records + i, count - i, '|', false};
    }
    rows[0].joint = '/';
    rows[made - 1].joint = made > 1 ? '\\' : ' ';
    return made;
}

static size_t fold(const record *const *records, size_t count, row rows[MAX_ROWS + 1]) {
    size_t made = 0;
    while (count > 0) {
        size_t covered = find_loop(records, count);
        size_t added = add_loop(records, covered, rows + made, MAX_ROWS - made);
        if (added == 0) {
            rows[made++] = (row){records, count, ' ', true};
            break;
        }
        made += added;
        records += covered;
        count -= covered;
    }
    return made;
}

static bool is_queued(const record *step) {
    return step->kind == YOKE_RECORD_KERNEL || step->kind == YOKE_RECORD_FILL;
}

static bool has_several_queues(const record *const *records, size_t count) {
    const name *lane = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!is_queued(records[i]))
            continue;
        if (lane && records[i]->lane != lane)
            return true;
        lane = records[i]->lane;
    }
    return false;
}

static brief label_of(const row *self, bool with_lane) {
    const record *step = self->first[0];
    size_t count = 0;
    for (size_t i = 0; i < self->span; i++)
        count += in_row(self, i);
    if (self->rest)
        return format_brief("%zu more ", count);
    bool kernel = step->kind == YOKE_RECORD_KERNEL;
    with_lane &= step->kind != YOKE_RECORD_BRACKET;
    brief label =
        format_brief("%s%s%s%s%s%s", count > 1 ? format_brief("%zu x ", count).text : "",
                     kernel ? "" : record_kind_name(step->kind), kernel ? "" : " ",
                     step->name->text, with_lane ? ", " : "", with_lane ? step->lane->text : "");
    return format_name(label.text);
}

/* '#' is a column that was mostly busy, '-' one that was less so, and '^' a marker. Returns the
 * row's time. */
static uint64_t draw_bar(char *bar, size_t columns, const row *self, uint64_t begin, uint64_t end) {
    double busy[MAX_COLUMNS] = {0}, scale = (double)columns / (double)(end - begin + 1);
    uint64_t total = 0;
    memset(bar, ' ', columns);
    bar[columns] = '\0';
    for (size_t i = 0; i < self->span; i++) {
        if (!in_row(self, i))
            continue;
        const record *step = self->first[i];
        double from = (double)(step->started - begin) * scale;
        double to = (double)(step->ended - begin) * scale;
        total += step->ended - step->started;
        for (size_t at = (size_t)from; at <= (size_t)to && at < columns; at++) {
            double left = (double)at, right = left + 1;
            busy[at] += MIN(to, right) - MAX(from, left);
            bar[at] = (char)(busy[at] >= 0.5 ? '#' : step->kind == YOKE_RECORD_MARKER ? '^' : '-');
        }
    }
    return total;
}

void timeline_write(text *out, const record *const *records, size_t count, uint64_t begin,
                    uint64_t end, size_t width) {
    row rows[MAX_ROWS + 1];
    size_t row_count = fold(records, count, rows), label_columns = 0;
    bool with_lanes = has_several_queues(records, count);
    for (size_t i = 0; i < row_count; i++) {
        size_t columns = format_columns(label_of(&rows[i], with_lanes).text);
        label_columns = columns > label_columns ? columns : label_columns;
    }
    size_t room = width - FRAME_COLUMNS;
    if (label_columns > room * 2 / 3)
        label_columns = room * 2 / 3;
    for (size_t i = 0; i < row_count; i++) {
        char bar[MAX_COLUMNS + 1];
        uint64_t ns = draw_bar(bar, room - label_columns, &rows[i], begin, end);
        text_add(out, "  %c ", rows[i].joint);
        format_cell(out, label_of(&rows[i], with_lanes).text, label_columns);
        text_add(out, " |%s|", bar);
        if (rows[i].rest || rows[i].first[0]->kind != YOKE_RECORD_MARKER)
            text_add(out, " %9s", format_time((double)ns).text);
        text_add(out, "\n");
    }
}
