/* Formats names, sizes, times and rates for traces and reports. */
#ifndef CORE_OBSERVE_FORMAT_H
#define CORE_OBSERVE_FORMAT_H

#include "common/text.h"
#include "common/words.h"
#include <stdint.h>

#define NAME_BYTES 128
/* The widths of terminal that a report fits itself to. */
#define MIN_COLUMNS 52
#define MAX_COLUMNS 200

/* Returned by value, so that it can stand in a list of arguments: format_bytes(n).text. */
typedef struct brief {
    char text[NAME_BYTES];
} brief;

/* Cut short if it does not fit. */
__attribute__((format(printf, 1, 2))) brief format_brief(const char *format, ...);
/* A user's name as one line of valid UTF-8: control characters and stray bytes become '?', and a
 * long one ends in "...". */
brief format_name(const char *name);
/* "512 B", "1.34 MiB". */
brief format_bytes(uint64_t bytes);
/* "850 ns", "12.5 us", "3.20 s". */
brief format_time(double ns);
/* "5.70 GB/s". */
brief format_rate(double bytes_per_second);

/* The width of valid UTF-8 in a terminal. */
size_t format_columns(const char *string);
/* Appends it, cut or padded to that width. */
void format_cell(text *out, const char *string, size_t columns);

#endif
