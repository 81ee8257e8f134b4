#include "printf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The largest width or precision. */
enum { MAX_FIELD = 4096 };

typedef struct argument {
    print_kind kind;
    uint32_t bytes, lanes;
    const uint64_t *bits;
} argument;

typedef struct conversion {
    char flags[8];
    long width, precision; /* the second is negative if there is none */
    uint32_t lanes;
    uint32_t bytes; /* that the length modifier gives an integer */
    char letter;
} conversion;

typedef struct printer {
    const char *format; /* what is left of it */
    const uint64_t *next, *end;
    const print_strings *strings;
    text *out; /* NULL to check only */
    const char *problem;
} printer;

static bool take_argument(printer *p, argument *taken) {
    uint64_t description = p->next < p->end ? *p->next : 0;
    *taken = (argument){description & 0xff, description >> 8 & 0xff, description >> 16 & 0xff,
                        p->next + 1};
    if (!taken->lanes || !taken->bytes || taken->bytes > 8 || taken->lanes >= p->end - p->next) {
        p->problem = "printf has fewer arguments than its format has conversions";
        return false;
    }
    p->next += 1 + taken->lanes;
    return true;
}

static int64_t with_sign(uint64_t bits, uint32_t bytes) {
    return (int64_t)(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

/* Digits, or a star for the next argument. */
static long read_number(printer *p) {
    long number = 0;
    argument star;
    if (*p->format == '*') {
        p->format++;
        number = take_argument(p, &star) ? with_sign(*star.bits, star.bytes) : 0;
    }
    for (; *p->format >= '0' && *p->format <= '9'; p->format++)
        number = labs(number) > MAX_FIELD ? number : 10 * number + (*p->format - '0');
    return number > MAX_FIELD ? MAX_FIELD : number < -MAX_FIELD ? -MAX_FIELD : number;
}

static bool skip(printer *p, const char *start) {
    bool found = strncmp(p->format, start, strlen(start)) == 0;
    p->format += found ? strlen(start) : 0;
    return found;
}

static conversion read_conversion(printer *p) {
    conversion as = {.precision = -1, .lanes = 1};
    for (; *p->format && strchr("-+ #0", *p->format); p->format++)
        if (!strchr(as.flags, *p->format))
            as.flags[strlen(as.flags)] = *p->format;
    as.width = read_number(p);
    if (skip(p, "."))
        as.precision = read_number(p);
    if (skip(p, "v"))
        as.lanes = (uint32_t)read_number(p);
    as.bytes = skip(p, "hh") ? 1 : skip(p, "hl") ? 4 : skip(p, "h") ? 2 : 4;
    while (skip(p, "l") || skip(p, "z"))
        as.bytes = 8;
    if (*p->format && strchr("diouxXfFeEgGaAcsp", *p->format))
        as.letter = *p->format++;
    else
        p->problem = "printf's format has a conversion that OpenCL C does not know";
    return as;
}

/* NULL unless the address is that of a string among the tables. */
static const char *string_at(const printer *p, uint64_t address) {
    for (const print_strings *at = p->strings; at; at = at->next)
        if (address - at->address < at->bytes)
            return at->copy + (address - at->address);
    return NULL;
}

static double as_double(argument given, uint64_t bits) {
    float single;
    double number;
    memcpy(&single, &bits, sizeof single);
    memcpy(&number, &bits, sizeof number);
    if (given.kind != PRINT_FLOAT)
        return (double)with_sign(bits, given.bytes);
    return given.bytes == sizeof single ? single : number;
}

static uint64_t as_integer(argument given, uint64_t bits, conversion as) {
    if (given.kind == PRINT_FLOAT) {
        double number = as_double(given, bits);
        bits = number > -0x1p63 && number < 0x1p63 ? (uint64_t)(int64_t)number : 0;
    } else if (strchr("di", as.letter)) {
        bits = (uint64_t)with_sign(bits, given.bytes);
    }
    return strchr("di", as.letter) ? (uint64_t)with_sign(bits, as.bytes)
                                   : bits & UINT64_MAX >> (64 - 8 * as.bytes);
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static void print_lane(printer *p, conversion as, argument given, uint64_t bits) {
    char format[32];
    bool is_integer = strchr("diouxX", as.letter);
    (void)snprintf(format, sizeof format, "%%%s*.*%s%c", as.flags, is_integer ? "ll" : "",
                   as.letter);
    int width = (int)as.width, precision = (int)as.precision;
    if (is_integer) {
        text_add(p->out, format, width, precision, (unsigned long long)as_integer(given, bits, as));
    } else if (as.letter == 'c') {
        text_add(p->out, format, width, -1, (int)as_integer(given, bits, as));
    } else if (as.letter == 'p') {
        text_add(p->out, "%#*llx", strchr(as.flags, '-') ? -abs(width) : width,
                 (unsigned long long)bits);
    } else if (as.letter == 's') {
        const char *string = string_at(p, bits);
        text_add(p->out, format, width, precision, string ? string : "(not a literal string)");
    } else {
        text_add(p->out, format, width, precision, as_double(given, bits));
    }
}

static bool suits(argument given, conversion as) {
    bool is_pointer = given.kind == PRINT_POINTER;
    return given.lanes == as.lanes &&
           (as.letter == 's' ? is_pointer : !is_pointer || strchr("diouxXp", as.letter));
}

static void print_record(printer *p) {
    while (*p->format && !p->problem) {
        size_t plain = skip(p, "%%") ? (p->format--, 1) : strcspn(p->format, "%");
        if (p->out)
            text_append(p->out, p->format, plain);
        p->format += plain ? plain : 1;
        if (plain)
            continue;
        conversion as = read_conversion(p);
        argument given;
        if (p->problem || !take_argument(p, &given))
            return;
        if (!suits(given, as))
            p->problem = "printf has an argument that does not suit its conversion";
        for (uint32_t i = 0; p->out && !p->problem && i < given.lanes; i++) {
            text_put(p->out, i ? "," : "");
            print_lane(p, as, given, given.bits[i]);
        }
    }
}

const char *print_check(const char *format, const uint64_t *arguments, size_t count) {
    printer p = {.format = format, .next = arguments, .end = arguments + count};
    print_record(&p);
    return p.problem;
}

void print_records(const print_buffer *buffer, const print_strings *strings, text *out) {
    uint64_t used = buffer->asked < PRINT_BUFFER_WORDS ? buffer->asked : PRINT_BUFFER_WORDS;
    const uint64_t *end = buffer->words + used;
    for (const uint64_t *at = buffer->words;
         at < end && *at >= PRINT_HEAD_WORDS && *at <= (uint64_t)(end - at); at += *at) {
        printer p = {NULL, at + PRINT_HEAD_WORDS, at + *at, strings, out, NULL};
        p.format = string_at(&p, at[1]);
        if (p.format)
            print_record(&p);
        if (p.problem || !p.format)
            text_add(out, "[%s]\n", p.format ? p.problem : "printf's format is not a literal");
    }
}
