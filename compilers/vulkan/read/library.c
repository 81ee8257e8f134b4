/* Calls the maths libraries: yoke's library.cl, and libclc for what that lacks. */
#include "common/words.h"
#include "compilers/opencl_spirv/opencl_spirv.h"
#include "reader.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

/* A wider vector goes through a function in a loop, since a driver takes long over each copy. */
enum { MAX_UNROLLED_LANES = 4, NAME_BYTES = 96 };

/* library.cl's functions have this before their names. */
#define OWN_PREFIX "yoke_"

#define NAMED(Name, name) [OpenCLstd_##Name] = #name
/* The half_ functions are the accurate ones, and so are the native_ ones for doubles. */
#define NAMED_THRICE(Name, name)                                                                   \
    NAMED(Name, name), NAMED(Half_##name, name), NAMED(Native_##name, name)

/* clang-format off */
static const char *const names[] = {
    NAMED(Acos, acos), NAMED(Acosh, acosh), NAMED(Acospi, acospi), NAMED(Asin, asin),
    NAMED(Asinh, asinh), NAMED(Asinpi, asinpi), NAMED(Atan, atan), NAMED(Atan2, atan2),
    NAMED(Atanh, atanh), NAMED(Atanpi, atanpi), NAMED(Atan2pi, atan2pi), NAMED(Cbrt, cbrt),
    NAMED(Cosh, cosh), NAMED(Cospi, cospi), NAMED(Erfc, erfc), NAMED(Erf, erf),
    NAMED(Expm1, expm1), NAMED(Fdim, fdim), NAMED(Fma, fma), NAMED(Fmod, fmod),
    NAMED(Fract, fract), NAMED(Frexp, frexp), NAMED(Hypot, hypot), NAMED(Ilogb, ilogb),
    NAMED(Ldexp, ldexp), NAMED(Lgamma, lgamma), NAMED(Lgamma_r, lgamma_r), NAMED(Log1p, log1p),
    NAMED(Logb, logb), NAMED(Maxmag, maxmag), NAMED(Minmag, minmag), NAMED(Modf, modf),
    NAMED(Nextafter, nextafter), NAMED(Pow, pow), NAMED(Pown, pown), NAMED(Remainder, remainder),
    NAMED(Remquo, remquo), NAMED(Rootn, rootn), NAMED(Round, round), NAMED(Sincos, sincos),
    NAMED(Sinh, sinh), NAMED(Sinpi, sinpi), NAMED(Tanh, tanh), NAMED(Tanpi, tanpi),
    NAMED(Tgamma, tgamma), NAMED(Degrees, degrees), NAMED(Mix, mix), NAMED(Radians, radians),
    NAMED(Step, step), NAMED(Smoothstep, smoothstep), NAMED(Sign, sign), NAMED(Cross, cross),
    NAMED(Distance, distance), NAMED(Length, length), NAMED(Normalize, normalize),
    NAMED(Fast_distance, fast_distance), NAMED(Fast_length, fast_length),
    NAMED(Fast_normalize, fast_normalize),
    NAMED_THRICE(Cos, cos), NAMED_THRICE(Sin, sin), NAMED_THRICE(Tan, tan), NAMED_THRICE(Exp, exp),
    NAMED_THRICE(Exp2, exp2), NAMED_THRICE(Exp10, exp10), NAMED_THRICE(Log, log),
    NAMED_THRICE(Log2, log2), NAMED_THRICE(Log10, log10), NAMED_THRICE(Powr, powr),
};
/* clang-format on */

static reader *opened(reader *r, vulkan_library which) {
    reader *library = &r->libraries[which];
    if (library->module)
        return library;
    const spirv_module *module = r->request->library(r->request->user, which, r->u->why);
    if (!module)
        longjmp(*r->u->escape, YOKE_ERROR_BUILD);
    reader_open(library, module);
    SPIRV_EACH_GLOBAL(at, module) {
        if (at->opcode == SpvOpDecorate && at->words[2] == SpvDecorationLinkageAttributes &&
            at->words[at->count - 1] == SpvLinkageTypeExport)
            LIST_ADD(r->u, library->exports, at);
    }
    return library;
}

static spirv exported(reader *library, const char *symbol) {
    for (uint32_t i = 0; i < library->exports.count; i++) {
        const uint32_t *words = library->exports.items[i]->words;
        if (strcmp((const char *)(words + 3), symbol) == 0)
            return definition(library, words[1]);
    }
    return NULL;
}

static char letter_of(scalar type) {
    return "vbcsilfdvv"[type];
}

/* As clang names an overloaded function. All vector arguments have one type. */
static void mangle(reader *r, char *symbol, const char *prefix, const char *name,
                   const bundle *args, uint32_t count, scalar pointee) {
    symbol += sprintf(symbol, "_Z%zu%s%s", strlen(prefix) + strlen(name), prefix, name);
    for (uint32_t i = 0; i < count; i++) {
        char letter = letter_of(type_of(r->u, lane(r, args[i], 0)));
        if (pointee && i + 1 == count)
            symbol += sprintf(symbol, "P%c", letter_of(pointee));
        else if (args[i].count == 1)
            symbol += sprintf(symbol, "%c", letter);
        else
            symbol += i && args[i - 1].count > 1
                          ? sprintf(symbol, "S_")
                          : sprintf(symbol, "Dv%u_%c", args[i].count, letter);
    }
}

bundle call_library(reader *r, const char *name, const bundle *args, uint32_t count,
                    scalar pointee) {
    for (int which = 0; which < LIBRARY_COUNT; which++) {
        char symbol[NAME_BYTES] = OPENCL_SPIRV_OVERLOAD;
        bool is_own = which == LIBRARY_YOKE;
        mangle(r, symbol + (is_own ? strlen(symbol) : 0), is_own ? OWN_PREFIX : "", name, args,
               count, pointee);
        reader *library = opened(r, which);
        spirv function = exported(library, symbol);
        if (function)
            return call_function(library, function, args, count);
    }
    unit_refuse(r->u, "it calls %s with types for which libclc has no such function", name);
}

/* A call of a function of scalars. With a `pointee`, it gives a second result through a pointer. */
typedef struct scalar_call {
    const char *name;
    bundle args[3], results[2];
    uint32_t count;
    scalar pointee;
} scalar_call;

/* Whether the result has the sign of the first argument. Some of libclc's lose that of a zero. */
static bool keeps_sign(const char *name) {
    static const char *const all[] = {"asin",  "asinh",   "asinpi", "atan", "atanh", "atanpi",
                                      "atan2", "atan2pi", "cbrt",   "erf",  "expm1", "fmod",
                                      "log1p", "sinh",    "tanh",   NULL};
    return words_have(all, name);
}

static void call_for_lane(reader *r, const scalar_call *call, uint32_t index, value results[2]) {
    bundle args[4];
    uint32_t count = 0, bytes = bytes_of(call->pointee);
    for (; count < call->count; count++)
        args[count] = single(r, lane(r, call->args[count], index));
    value second = call->pointee ? new_variable(r, T_PRIVATE, bytes, bytes) : 0;
    if (second)
        args[count++] = single(r, second);
    results[0] = lane(r, call_library(r, call->name, args, count, call->pointee), 0);
    if (keeps_sign(call->name))
        results[0] = float_function(r->u, OpenCLstd_Copysign,
                                    (value[]){results[0], lane(r, call->args[0], index), 0});
    results[1] = second ? load_scalar(r, call->pointee, second, bytes) : 0;
}

/* Moves each register's value to the one before it, and `last` into the last. */
static void shift_lanes(unit *u, bundle registers, value last) {
    for (uint32_t i = 0; i < registers.count; i++)
        assign(u, registers.lanes[i], i + 1 < registers.count ? registers.lanes[i + 1] : last);
}

/* `width` new registers that start with the values of `from`. */
static bundle registers_from(reader *r, bundle from, uint32_t width) {
    bundle made = new_bundle(r, width);
    for (uint32_t i = 0; i < width; i++) {
        made.lanes[i] = unit_register(r->u, type_of(r->u, lane(r, from, i)));
        assign(r->u, made.lanes[i], lane(r, from, i));
    }
    return made;
}

static void call_in_loop(reader *r, scalar_call *call, scalar type, uint32_t width) {
    unit *u = r->u;
    for (uint32_t k = 0; k < call->count; k++)
        call->args[k] = registers_from(r, call->args[k], width);
    call->results[0] = registers_from(r, single(r, unit_constant(u, type, 0)), width);
    if (call->pointee)
        call->results[1] = registers_from(r, single(r, unit_constant(u, call->pointee, 0)), width);
    counted_loop loop = build_loop(u, unit_constant(u, T_I32, 0), unit_constant(u, T_I32, width));
    BLOCK(u, loop.head).loop_control = SpvLoopControlDontUnrollMask;
    value results[2];
    call_for_lane(r, call, 0, results);
    for (int k = 0; k < 2 && results[k]; k++)
        shift_lanes(u, call->results[k], results[k]);
    for (uint32_t k = 0; k < call->count; k++)
        shift_lanes(u, call->args[k], call->args[k].lanes[width - 1]);
    build_loop_end(u, loop, unit_constant(u, T_I32, 1));
}

static void call_unrolled(reader *r, scalar_call *call, uint32_t width) {
    call->results[0] = new_bundle(r, width);
    call->results[1] = new_bundle(r, width);
    for (uint32_t i = 0; i < width; i++) {
        value results[2];
        call_for_lane(r, call, i, results);
        call->results[0].lanes[i] = results[0];
        call->results[1].lanes[i] = results[1];
    }
}

static bool gives_two_results(uint32_t which) {
    return which == OpenCLstd_Fract || which == OpenCLstd_Frexp || which == OpenCLstd_Lgamma_r ||
           which == OpenCLstd_Modf || which == OpenCLstd_Remquo || which == OpenCLstd_Sincos;
}

bundle read_library_call(reader *r, spirv at, uint32_t which, uint32_t first_operand) {
    if (which >= sizeof names / sizeof *names || !names[which] || at->count > first_operand + 3)
        unit_refuse(r->u, "it uses instruction %u of OpenCL.std, which is not translated", which);
    scalar_call call = {.name = names[which]};
    /* The libraries' own uses of fma stay clear of the cases that make it long. */
    if (which == OpenCLstd_Fma && r->is_library)
        call.name = "quick_fma";
    uint32_t end = at->count - gives_two_results(which), width = shape_of(r, at->type)->count;
    for (uint32_t i = first_operand; i < end; i++)
        call.args[call.count++] = operand(r, at, i);
    (void)checked_float(r->u, lane(r, call.args[0], 0));
    if (which >= OpenCLstd_Cross)
        return call_library(r, call.name, call.args, call.count, T_VOID);
    uint32_t second_type = end < at->count ? pointee_of(r, at->words[end]) : 0;
    call.pointee = second_type ? parts_of(r, second_type)->type : T_VOID;
    if (width > MAX_UNROLLED_LANES)
        call_in_loop(r, &call, result_scalar(r, at), width);
    else
        call_unrolled(r, &call, width);
    if (second_type)
        store_bundle(r, pointer_operand(r, at, end), second_type, call.results[1]);
    return call.results[0];
}
