#include "numeric.h"

#include "layout.h"
#include "small_float.h"
#include <inttypes.h>
#include <string.h>

double numeric_read_real(yoke_type type, const void *data) {
    union {
        uint64_t bits;
        float single;
        double real;
    } found = {0};
    memcpy(&found, data, type_size(type));
    if (is_small_float(type))
        return small_float_to_double(type, (unsigned)found.bits);
    return type == YOKE_F32 ? found.single : found.real;
}

static void write_integer(text *out, yoke_type type, const void *data) {
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * type_size(type) - 1);
    memcpy(&bits, data, type_size(type));
    if (type_is_signed(type))
        text_add(out, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    else
        text_add(out, "%" PRIu64, bits);
}

void numeric_write(text *out, yoke_type type, const void *data, int digits) {
    yoke_type part = type_component(type);
    if (type == YOKE_BOOL || type_is_integer(type))
        write_integer(out, type, data);
    else
        text_add(out, "%.*g", digits, numeric_read_real(part, data));
    if (part != type)
        text_add(out, "%+.*gj", digits,
                 numeric_read_real(part, (const char *)data + type_size(part)));
}
