/* Turns one of Oclgrind's reports into a message that names the parameter and the element:
 *
 *     Invalid read of size 4 at global memory address 0x2000000000040
 *         Entity: Global(15,0,0) Local(7,0,0) Group(1,0,0)
 *           %2 = load float, float addrspace(1)* %arrayidx, align 4, !dbg !45
 *         At line 3 (column 7) of heat.cl:
 *
 * A report starts at the margin, and its other lines are indented. The top 16 bits of an address
 * number its buffer. */
#include "helper.h"

#include "common/span.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define BUFFER_REACH ((uint64_t)1 << 47)

/* One work-item's part in a report. */
typedef struct party {
    char thread[80];
    span instruction, file;
    int line, column;
} party;

typedef struct report {
    const request *launch;
    span title;
    party parties[2];
    int array_length; /* if a report beside it says that an index exceeds its array; else 0 */
} report;

static span line_at(const char *start) {
    return span_between(start, strchrnul(start, '\n'));
}

static const char *after(span within, const char *word) {
    const char *found = span_find(within, word);
    return found ? found + strlen(word) : NULL;
}

static uint64_t number_after(span within, const char *word) {
    const char *digits = after(within, word);
    return digits ? strtoull(digits, NULL, 0) : 0;
}

static void read_thread(const request *launch, const char *numbers, party *to) {
    phrase name = {0};
    for (uint32_t axis = 0; axis < launch->dims; axis++) {
        char *end = NULL;
        phrase_add(&name, "%s%llu", axis ? ", " : "thread (", strtoull(numbers, &end, 10));
        numbers = end + 1;
    }
    (void)snprintf(to->thread, sizeof to->thread, "%.70s)", name.text);
}

static report read_report(const request *launch, const char *start) {
    report self = {launch, line_at(start), {{.thread = "a thread"}, {.thread = "a thread"}}, 0};
    party *next = self.parties;
    span line = self.title, previous = line;
    while (*span_end(line) && span_end(line)[1] == '\t' && next < self.parties + 2) {
        line = line_at(span_end(line) + 1);
        const char *position = after(line, "Global(");
        if (position)
            read_thread(launch, position, next);
        const char *file = after(line, ") of ");
        if (file && text_starts(line.start, "\tAt line ")) {
            span path = span_between(file, span_end(line) - 1);
            const char *slash = memrchr(path.start, '/', (size_t)path.length);
            next->file = slash ? span_between(slash + 1, span_end(path)) : path;
            next->line = (int)number_after(line, "line ");
            next->column = (int)number_after(line, "column ");
            next++->instruction = previous;
        }
        previous = line;
    }
    return self;
}

/* ---- Naming what was accessed ---- */

static bool is_in_name(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

/* The party's line, if it is in one of the program's own sources. */
static span source_line(const request *launch, const party *by) {
    blob_reader from = launch->program;
    for (size_t count = blob_take_count(&from); count > 0; count--) {
        const char *name = blob_take_string(&from), *at = blob_take_string(&from);
        for (size_t options = blob_take_count(&from); options > 0; options--)
            (void)blob_take_string(&from);
        if (!by->line || !span_is(by->file, basename(name)))
            continue;
        for (int line = 1; line < by->line && strchr(at, '\n'); line++)
            at = strchr(at, '\n') + 1;
        return line_at(at);
    }
    return (span){"", 0};
}

/* Finds the accessed array's name in the source line, since Oclgrind does not name local memory. A
 * load's column is that of the array's name, a store's that of its operator, and an atomic's that
 * of the function. */
static span name_in_source(const request *launch, const party *by) {
    span line = source_line(launch, by);
    if (by->column < 1 || by->column > line.length)
        return (span){"", 0};
    const char *at = line.start + by->column - 1, *end = span_end(line);
    if (span_find(by->instruction, "atom"))
        at += strcspn(at, "(\n");
    if (is_in_name(*at) || *at == '(' || *at == '*') {
        while (at < end && !is_in_name(*at))
            at++;
    } else {
        int depth = 0;
        for (at--; at > line.start && (depth || !is_in_name(*at)); at--)
            depth += (*at == ']') - (*at == '[');
        while (at > line.start && is_in_name(at[-1]))
            at--;
    }
    for (end = at; is_in_name(*end);)
        end++;
    return span_between(at, end);
}

/* The size of the type that the instruction loads or stores; 4 if that is not clear. */
static uint64_t accessed_size(const party *by) {
    const char *type = after(by->instruction, "load ");
    if (!type && !(type = after(by->instruction, "store ")))
        return 4;
    type += text_starts(type, "volatile ") ? strlen("volatile ") : 0;
    uint64_t width = *type == '<' ? strtoull(type + 1, NULL, 10) : 1;
    if (*type == '<')
        type = strstr(type, " x ") + strlen(" x ");
    uint64_t size = *type == 'i'                  ? strtoull(type + 1, NULL, 10) / 8
                    : text_starts(type, "double") ? 8
                    : text_starts(type, "half")   ? 2
                                                  : 4;
    return size ? size * (width + (width == 3)) : 1;
}

/* A place within, or near, a buffer or an array. */
typedef struct element {
    span name; /* empty if it is not known */
    int64_t index;
    int64_t count; /* -1 if it is not known */
    bool is_null;
} element;

static int64_t index_at(int64_t offset, uint64_t size) {
    return offset / (int64_t)size - (offset % (int64_t)size < 0);
}

static uint64_t distance(const argument *from, uint64_t address) {
    uint64_t offset = address - from->address;
    return offset > INT64_MAX            ? -offset
           : offset < from->given.length ? 0
                                         : offset - from->given.length + 1;
}

/* Of buffers that overlap, the one that the source names is meant. */
static element global_element(const request *launch, uint64_t address, span name) {
    const argument *best = NULL;
    for (const argument *each = launch->args; each < launch->args + launch->arg_count; each++)
        if (each->given.kind == YOKE_PARAM_BUFFER && !each->given.image.dims &&
            distance(each, address) < BUFFER_REACH &&
            (!best || span_is(name, each->name) ||
             (!span_is(name, best->name) && distance(each, address) < distance(best, address))))
            best = each;
    if (!best)
        return (element){name, 0, -1, false};
    uint64_t size = best->given.element_size;
    return (element){span_of(best->name), index_at((int64_t)(address - best->address), size),
                     (int64_t)(best->given.length / size), best->given.region == NO_REGION};
}

static element find_element(const report *self) {
    const request *launch = self->launch;
    uint64_t address = number_after(self->title, "address ");
    span name = name_in_source(launch, self->parties);
    if (!span_find(self->title, "local memory") && !span_find(self->title, "private memory")) {
        element found = global_element(launch, address, name);
        if (found.count >= 0)
            return found;
    }
    int64_t offset = (int64_t)(address << 16) / (1 << 16);
    for (const argument *each = launch->args; each < launch->args + launch->arg_count; each++)
        if (each->given.kind == YOKE_PARAM_LOCAL && span_is(name, each->name))
            return (element){name, index_at(offset, each->given.element_size),
                             (int64_t)(each->given.length / each->given.element_size), false};
    int64_t index = index_at(offset, accessed_size(self->parties));
    return (element){name, index, self->array_length ? self->array_length : -1, false};
}

/* ---- Messages ---- */

static void add_element(phrase *to, element where) {
    if (where.name.length)
        phrase_add(to, "%.*s[%" PRId64 "]", SPAN(where.name), where.index);
    else
        phrase_add(to, "element %" PRId64 " of an array", where.index);
}

static const char *verb_of(const party *by) {
    return span_find(by->instruction, "atom") ? "atomically changed"
           : span_find(by->instruction, "load ") || span_find(by->instruction, "vload") ? "read"
                                                                                        : "wrote";
}

static void add_other_line(phrase *to, const party *other) {
    if (other->line)
        phrase_add(to, ", at %.*s:%d", SPAN(other->file), other->line);
}

static void explain_bounds(const report *self, phrase *to) {
    element where = find_element(self);
    phrase_add(to, "%s %s ", self->parties->thread,
               span_find(self->parties->instruction, "atom") ? "atomically changed"
               : span_find(self->title, "read")              ? "read"
                                                             : "wrote");
    if (where.index >= 0 && where.index < where.count) /* it starts inside, and ends outside */
        where.index = where.count;
    add_element(to, where);
    if (where.is_null)
        phrase_add(to, ", but %.*s is null or empty", SPAN(where.name));
    else if (where.index < 0)
        phrase_add(to, ", before its start");
    else if (where.count < 0)
        phrase_add(to, ", past its end");
    else
        phrase_add(to, ", past its %" PRId64 " element%s", where.count,
                   where.count == 1 ? "" : "s");
}

static void explain_read_only(const report *self, phrase *to) {
    span name = name_in_source(self->launch, self->parties);
    phrase_add(to, "%s wrote %.*s%s, which is read-only", self->parties->thread, SPAN(name),
               name.length ? "" : "a buffer");
}

static void explain_race(const report *self, phrase *to) {
    const party *first = self->parties, *second = first + 1;
    phrase_add(to, "%s %s ", first->thread, verb_of(first));
    add_element(to, find_element(self));
    phrase_add(to, ", which %s %s", second->thread, verb_of(second));
    add_other_line(to, second);
    phrase_add(to, ", with no barrier between them: a race");
}

static void explain_divergence(const report *self, phrase *to) {
    if (self->parties[1].line) {
        phrase_add(to, "%s reached this barrier while others wait at another",
                   self->parties->thread);
        add_other_line(to, &self->parties[1]);
    } else {
        phrase_add(to, "only some threads of a group reached this barrier");
    }
    phrase_add(to, ": a divergent barrier");
}

static void explain_unwritten(const report *self, phrase *to) {
    phrase_add(to,
               "%s used a value from local memory, or from a variable, that nothing has written",
               self->parties->thread);
}

static void explain_other(const report *self, phrase *to) {
    phrase_add(to, "%s: %.*s", self->parties->thread, SPAN(self->title));
}

/* The gravest first: one fault often sets off those below it. */
static const struct {
    const char *title;
    void (*explain)(const report *, phrase *);
} kinds[] = {{"Invalid write to read-only", explain_read_only},
             {" of size ", explain_bounds},
             {"Work-group divergence", explain_divergence},
             {"data race", explain_race},
             {"Index (", explain_other},
             {"Invalid ", explain_other},
             {"Unaligned ", explain_other},
             {"ninitialized ", explain_unwritten},
             {"FATAL ERROR", explain_other}};

static const char *find_report(const char *log, const char *title) {
    for (span line = line_at(log); *line.start;
         line = line_at(span_end(line) + (*span_end(line) != '\0')))
        if (*line.start != '\t' && span_find(line, title))
            return line.start;
    return NULL;
}

void report_explain(const request *launch, const char *log, phrase *fault) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *start = find_report(log, kinds[i].title);
        if (!start)
            continue;
        report found = read_report(launch, start);
        const char *bound = find_report(start, "exceeds static array size");
        if (bound && read_report(launch, bound).parties->line == found.parties->line &&
            number_after(line_at(bound), "Index (") == (uint64_t)find_element(&found).index)
            found.array_length = (int)number_after(line_at(bound), "size (");
        if (found.parties->line)
            phrase_add(fault, "%.*s:%d: ", SPAN(found.parties->file), found.parties->line);
        kinds[i].explain(&found, fault);
        return;
    }
}
