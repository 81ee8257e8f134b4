/* The built-ins for images. This file follows builtins.cl, in a program that calls one of them.
 *
 * An image is the address of an opencl_image, and a sampler is its CLK_ flags. Reads go through the
 * texture units. Writes convert their values here, and store raw bytes. */

typedef struct {
    ulong textures[2][10], surface;
    int size[3], channels, type, gives_floats;
} image_table;
enum { I8 = 2, U8, I16, U16, I32, U32, F16 = 10, F32 }; /* as yoke_type */

/* A kernel never sees the table change, which the assembly lets LLVM rely on. */
#define TABLE(image) __builtin_astype(image, const global image_table *)
HELPER int fixed(const global int *at) {
    int value;
    __asm__("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(at));
    return value;
}
HELPER ulong fixed(const global ulong *at) {
    ulong value;
    __asm__("ld.global.nc.u64 %0, [%1];" : "=l"(value) : "l"(at));
    return value;
}

#define FLAGS(sampler) (uint)(ulong)__builtin_astype(sampler, constant void *)
__attribute__((always_inline)) constant void *translate_sampler(int flags)
    __asm__("__translate_sampler_initializer");
constant void *translate_sampler(int flags) { return (constant void *)(ulong)flags; }

/* `ptx` is the type of the result, and `r` the kind of its registers. */
#define FETCH(T, ptx, r, dims, place)                                                              \
    HELPER T##4 fetch##dims##_##T(const global image_table *table, uint flags, float4 at) {        \
        ulong texture = fixed(&table->textures[(flags & CLK_FILTER_LINEAR) != 0][flags & 15]);     \
        T x, y, z, w;                                                                              \
        __asm__("tex." #dims "d.v4." ptx ".f32 {%0, %1, %2, %3}, [%4, " place "];"                 \
                : "=" r(x), "=" r(y), "=" r(z), "=" r(w)                                           \
                : "l"(texture), "f"(at.x), "f"(at.y), "f"(at.z));                                  \
        int channels = fixed(&table->channels);                                                    \
        return (T##4)(x, channels > 1 ? y : 0, channels > 2 ? z : 0, channels > 2 ? w : 1);        \
    }
HELPER float4 place_of(float2 at) { return (float4)(at, 0, 0); }
HELPER float4 place_of(float4 at) { return at; }
HELPER float4 place_of(int2 at) { return (float4)(at.x + 0.5f, at.y + 0.5f, 0, 0); }
HELPER float4 place_of(int4 at) { return (float4)(at.x + 0.5f, at.y + 0.5f, at.z + 0.5f, 0); }

/* Of a sampler, only the address mode applies to whole coordinates. */
#define READS(name, T, ptx, r, dims, n, place)                                                     \
    FETCH(T, ptx, r, dims, place)                                                                  \
    BUILTIN T##4 name(read_only image##dims##d_t image, sampler_t sampler, float##n at) {          \
        return fetch##dims##_##T(TABLE(image), FLAGS(sampler), place_of(at));                      \
    }                                                                                              \
    BUILTIN T##4 name(read_only image##dims##d_t image, sampler_t sampler, int##n at) {            \
        return fetch##dims##_##T(TABLE(image), FLAGS(sampler) & 14, place_of(at));                 \
    }                                                                                              \
    BUILTIN T##4 name(read_only image##dims##d_t image, int##n at) {                               \
        return fetch##dims##_##T(TABLE(image), 0, place_of(at));                                   \
    }
#define READS_IN(...)                                                                              \
    READS(read_imagef, float, "f32", "f", __VA_ARGS__)                                             \
    READS(read_imagei, int, "s32", "r", __VA_ARGS__)                                               \
    READS(read_imageui, uint, "u32", "r", __VA_ARGS__)
READS_IN(2, 2, "{%5, %6}") READS_IN(3, 4, "{%5, %6, %7, %7}")

/* The bits of one channel, rounded and saturated to its type. */
HELPER uint channel_bits(int x, int type) {
    int most = type == I8 ? CHAR_MAX : type == I16 ? SHRT_MAX : INT_MAX;
    return x > most ? most : x < ~most ? ~most : x;
}
HELPER uint channel_bits(uint x, int type) {
    uint most = type == U8 ? UCHAR_MAX : type == U16 ? USHRT_MAX : UINT_MAX;
    return x > most ? most : x;
}
HELPER uint channel_bits(float x, int type) {
    if (type == F16 || type == F32)
        return type == F16 ? to_half_rte(x) : as_uint(x);
    float one = type == I8 ? CHAR_MAX : type == U8 ? UCHAR_MAX : type == I16 ? SHRT_MAX : USHRT_MAX;
    int scaled = to_int_sat_rte(x * one);
    return type == I8 || type == I16 ? channel_bits(scaled, type)
                                     : channel_bits((uint)(scaled > 0 ? scaled : 0), type);
}

/* A write beyond the image does nothing. */
#define PUT(dims, place, ptx, values, ...)                                                         \
    __asm__ volatile("sust.b." #dims "d." ptx ".zero [%0, " place "], " values ";"                 \
                     :: "l"(fixed(&table->surface)), "r"(at.x * bytes), "r"(at.y), "r"(at.z),      \
                        __VA_ARGS__)
#define STORE_TEXEL(dims, place)                                                                   \
    HELPER void store##dims(const global image_table *table, int4 at, uint4 bits) {                \
        int type = fixed(&table->type), each = type <= U8 ? 1 : type <= U16 || type == F16 ? 2 : 4; \
        int bytes = each * fixed(&table->channels);                                                \
        if (each == 1)                                                                             \
            bits.x = as_uint((uchar4)((uchar)bits.x, (uchar)bits.y, (uchar)bits.z, (uchar)bits.w)); \
        if (each == 2)                                                                             \
            bits.xy = bits.xz & 0xFFFF | bits.yw << 16;                                            \
        if (bytes == 1) PUT(dims, place, "b8", "{%4}", "h"((ushort)bits.x));                       \
        if (bytes == 2) PUT(dims, place, "b16", "{%4}", "h"((ushort)bits.x));                      \
        if (bytes == 4) PUT(dims, place, "b32", "{%4}", "r"(bits.x));                              \
        if (bytes == 8) PUT(dims, place, "v2.b32", "{%4, %5}", "r"(bits.x), "r"(bits.y));          \
        if (bytes == 16)                                                                           \
            PUT(dims, place, "v4.b32", "{%4, %5, %6, %7}", "r"(bits.x), "r"(bits.y), "r"(bits.z),  \
                "r"(bits.w));                                                                      \
    }
STORE_TEXEL(2, "{%1, %2}") STORE_TEXEL(3, "{%1, %2, %3, %3}")

HELPER uint4 texel_bits(float4 x, int type) { EACH(4, uint, channel_bits(x[i], type)) }
HELPER uint4 texel_bits(int4 x, int type) { EACH(4, uint, channel_bits(x[i], type)) }
HELPER uint4 texel_bits(uint4 x, int type) { EACH(4, uint, channel_bits(x[i], type)) }
#define WRITES(name, T)                                                                            \
    BUILTIN void name(write_only image2d_t image, int2 at, T##4 value) {                           \
        store2(TABLE(image), at.xyxy, texel_bits(value, fixed(&TABLE(image)->type)));              \
    }                                                                                              \
    BUILTIN void name(write_only image3d_t image, int4 at, T##4 value) {                           \
        store3(TABLE(image), at, texel_bits(value, fixed(&TABLE(image)->type)));                   \
    }
WRITES(write_imagef, float) WRITES(write_imagei, int) WRITES(write_imageui, uint)

HELPER int data_type(int type, bool gives_floats) {
    switch (type) {
    case I8: return gives_floats ? CLK_SNORM_INT8 : CLK_SIGNED_INT8;
    case U8: return gives_floats ? CLK_UNORM_INT8 : CLK_UNSIGNED_INT8;
    case I16: return gives_floats ? CLK_SNORM_INT16 : CLK_SIGNED_INT16;
    case U16: return gives_floats ? CLK_UNORM_INT16 : CLK_UNSIGNED_INT16;
    case I32: return CLK_SIGNED_INT32;
    case U32: return CLK_UNSIGNED_INT32;
    default: return type == F16 ? CLK_HALF_FLOAT : CLK_FLOAT;
    }
}
#define SIDE(d) fixed(&TABLE(image)->size[d])
#define QUERIES(I)                                                                                 \
    BUILTIN int get_image_width(I image) { return SIDE(0); }                                       \
    BUILTIN int get_image_height(I image) { return SIDE(1); }                                      \
    BUILTIN int get_image_channel_order(I image) {                                                 \
        int channels = fixed(&TABLE(image)->channels);                                             \
        return channels == 1 ? CLK_R : channels == 2 ? CLK_RG : CLK_RGBA;                          \
    }                                                                                              \
    BUILTIN int get_image_channel_data_type(I image) {                                             \
        return data_type(fixed(&TABLE(image)->type), fixed(&TABLE(image)->gives_floats));          \
    }
#define QUERIES_OF(access)                                                                         \
    QUERIES(access image2d_t) QUERIES(access image3d_t)                                            \
    BUILTIN int get_image_depth(access image3d_t image) { return SIDE(2); }                        \
    BUILTIN int2 get_image_dim(access image2d_t image) { return (int2)(SIDE(0), SIDE(1)); }        \
    BUILTIN int4 get_image_dim(access image3d_t image) {                                           \
        return (int4)(SIDE(0), SIDE(1), SIDE(2), 0);                                               \
    }
QUERIES_OF(read_only) QUERIES_OF(write_only)
