#include "format.h"

#include <stdio.h>
#include <string.h>

/* The bytes of the printable character at `at`, or 0. The locale is the program's to set, so
 * mbrlen cannot be asked. */
static size_t character_bytes(const unsigned char *at) {
    if (at[0] < 0x80)
        return at[0] >= ' ' && at[0] != 0x7f;
    size_t count = at[0] < 0xc2 || at[0] > 0xf4 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    uint32_t code = at[0] & (0x7fU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    return code < least[count] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : count;
}

brief format_brief(const char *format, ...) {
    brief out;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(out.text, sizeof out.text, format, values);
    va_end(values);
    return out;
}

brief format_name(const char *name) {
    brief out;
    size_t length = 0;
    while (*name && length < sizeof out.text - 4 - sizeof "...") {
        size_t count = character_bytes((const unsigned char *)name);
        size_t step = count ? count : 1;
        memcpy(out.text + length, count ? name : "?", step);
        length += step;
        name += step;
    }
    memcpy(out.text + length, *name ? "..." : "", *name ? sizeof "..." : 1);
    return out;
}

/* Three digits, in the largest unit that leaves at least 1. */
static brief scaled(double value, double step, const char *const *units) {
    const char *const *unit = units;
    for (; value >= step && unit[1]; unit++)
        value /= step;
    int decimals = unit == units || value >= 100 ? 0 : value >= 10 ? 1 : 2;
    return format_brief("%.*f %s", decimals, value, *unit);
}

brief format_bytes(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", NULL};
    return scaled((double)bytes, 1024, units);
}

brief format_time(double ns) {
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    return scaled(ns, 1000, units);
}

brief format_rate(double bytes_per_second) {
    static const char *const units[] = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL};
    return scaled(bytes_per_second, 1000, units);
}

/* wcwidth needs a locale too. From U+3000 on, most characters are wide. */
static size_t byte_columns(char byte) {
    return (unsigned char)byte >= 0xe3 ? 2 : ((unsigned char)byte & 0xc0) != 0x80;
}

size_t format_columns(const char *string) {
    size_t columns = 0;
    for (; *string; string++)
        columns += byte_columns(*string);
    return columns;
}

void format_cell(text *out, const char *string, size_t columns) {
    bool cut = columns > 0 && format_columns(string) > columns;
    size_t length = 0, used = cut;
    while (string[length] && used + byte_columns(string[length]) <= columns)
        used += byte_columns(string[length++]);
    text_add(out, "%.*s%s%*s", (int)length, string, cut ? "~" : "", (int)(columns - used), "");
}
