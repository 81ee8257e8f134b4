/* ---- Images: the part of the library that read/images.c calls. It follows library.cl. ---- */

/* As yoke_plugin_flat_image, with its last four bytes as one word. The rows follow it. */
typedef struct {
    int size[3];
    uint format;
} flat_image;

/* As types.h numbers them. */
enum { I8 = 2, U8, I16, U16, I32, U32, F16 = 10, F32 };
enum { NORMALIZED = 1, BORDER = 4, REPEAT = 6, MIRROR = 8, ADDRESS = 14, LINEAR = 32 };

#define IMAGE(address) ((__global const flat_image *)(address))
#define TYPE(image) (IMAGE(image)->format & 255)
#define CHANNELS(image) (int)(IMAGE(image)->format >> 8 & 255)

HELPER int channel_bytes(uint type) { return IF(type <= U8, 1, IF((type <= U16) | (type == F16), 2, 4)); }
HELPER bool is_signed(uint type) { return !(type & 1); }
/* The integer that stands for 1. */
HELPER uint largest(uint type) { return UINT_MAX >> (32 - 8 * channel_bytes(type) + is_signed(type)); }

HELPER long texel_address(long image, int x, int y, int z) {
    long index = ((long)z * IMAGE(image)->size[1] + y) * IMAGE(image)->size[0] + x;
    return image + sizeof(flat_image) + index * (CHANNELS(image) * channel_bytes(TYPE(image)));
}

HELPER bool is_inside(long image, int x, int y, int z) {
    return ((uint)x < IMAGE(image)->size[0]) & ((uint)y < IMAGE(image)->size[1]) &
           ((uint)z < IMAGE(image)->size[2]);
}

/* An integer is extended to 32 bits, and a half becomes the bits of a float. */
HELPER int load_channel(long address, uint type) {
    int unused = 32 - 8 * channel_bytes(type);
    uint word = *(__global const uint *)(address & ~3L) >> 8 * (int)(address & 3) << unused;
    if (type == F16)
        return as_int(yoke_from_half(word >> 16));
    return IF(is_signed(type), (int)word >> unused, (int)(word >> unused));
}

/* Zeros beyond the image, and in the channels that it lacks. */
HELPER int4 load_texel(long image, int x, int y, int z) {
    int4 texel = 0;
    if (!is_inside(image, x, y, z))
        return texel;
    long address = texel_address(image, x, y, z);
    uint type = TYPE(image);
    int step = channel_bytes(type);
    texel.x = load_channel(address, type);
    if (CHANNELS(image) > 1)
        texel.y = load_channel(address + step, type);
    if (CHANNELS(image) > 2) {
        texel.z = load_channel(address + 2 * step, type);
        texel.w = load_channel(address + 3 * step, type);
    }
    return texel;
}

HELPER float4 as_floats(int4 texel, uint type) {
    if (type >= F16)
        return as_float4(texel);
    return fmax(convert_float4(texel) * (1.0f / largest(type)), -1.0f);
}

/* A coordinate in texels, within one period of the tiling or just beyond the image. */
HELPER float in_texels(float at, int side, int sampler) {
    if ((sampler & ADDRESS) >= REPEAT)
        at -= 2 * floor(at * 0.5f);
    return fmin(fmax(at * IF(sampler & NORMALIZED, (float)side, 1.0f), -2.0f), 2.0f * side + 2);
}

HELPER int addressed(int index, int side, int sampler) {
    uint period = (uint)(index + 2 * side) % (2 * side);
    switch (sampler & ADDRESS) {
    case BORDER:
        return index;
    case REPEAT:
        return period % side;
    case MIRROR:
        return min(period, 2 * side - 1 - period);
    default:
        return clamp(index, 0, side - 1);
    }
}

/* Of an image with 2 dimensions, z is 0 and the depth 1. */
BUILTIN int4 yoke_sample_integers(long image, int sampler, int dims, float x, float y, float z) {
    __global const int *size = IMAGE(image)->size;
    int4 texel = load_texel(image, addressed(floor(in_texels(x, size[0], sampler)), size[0], sampler),
                            addressed(floor(in_texels(y, size[1], sampler)), size[1], sampler),
                            addressed(floor(in_texels(z, size[2], sampler)), size[2], sampler));
    texel.w = IF(CHANNELS(image) == 4, texel.w, 1);
    return texel;
}

BUILTIN float4 yoke_sample_floats(long image, int sampler, int dims, float x, float y, float z) {
    __global const int *size = IMAGE(image)->size;
    float3 at = (float3)(in_texels(x, size[0], sampler), in_texels(y, size[1], sampler),
                         in_texels(z, size[2], sampler));
    bool is_linear = sampler & LINEAR;
    at -= IF(is_linear, 0.5f, 0.0f) * (float3)(1, 1, dims - 2);
    int3 low = convert_int3(floor(at));
    float3 part = is_linear ? at - floor(at) : 0;
    float4 sum = -0.0f;
#pragma nounroll
    for (int corner = 0; corner < IF(is_linear, 1 << dims, 1); corner++) {
        int3 up = (int3)(corner, corner >> 1, corner >> 2) & 1;
        float3 weights = select(1 - part, part, up != 0);
        int4 texel = load_texel(image, addressed(low.x + up.x, size[0], sampler),
                                addressed(low.y + up.y, size[1], sampler),
                                addressed(low.z + up.z, size[2], sampler));
        sum += weights.x * weights.y * weights.z * as_floats(texel, TYPE(image));
    }
    sum.w = IF(CHANNELS(image) == 4, sum.w, 1.0f);
    return sum;
}

HELPER void store_channel(long address, int bytes, int bits) {
    if (bytes == 1)
        *(__global uchar *)address = bits;
    else if (bytes == 2)
        *(__global ushort *)address = bits;
    else
        *(__global int *)address = bits;
}

HELPER void store_texel(long image, int x, int y, int z, int4 texel) {
    if (!is_inside(image, x, y, z))
        return;
    long address = texel_address(image, x, y, z);
    int bytes = channel_bytes(TYPE(image));
    store_channel(address, bytes, texel.x);
    if (CHANNELS(image) > 1)
        store_channel(address + bytes, bytes, texel.y);
    if (CHANNELS(image) > 2) {
        store_channel(address + 2 * bytes, bytes, texel.z);
        store_channel(address + 3 * bytes, bytes, texel.w);
    }
}

BUILTIN void yoke_write_texel(long image, int x, int y, int z, int4 texel) {
    uint type = TYPE(image), most = largest(type);
    store_texel(image, x, y, z,
                is_signed(type) ? clamp(texel, (int)~most, (int)most) : as_int4(min(as_uint4(texel), most)));
}

BUILTIN void yoke_write_texel(long image, int x, int y, int z, float4 texel) {
    uint type = TYPE(image);
    int4 bits = as_int4(texel);
    if (type == F16) {
        bits = (int4)(yoke_to_half(texel.x, TO_EVEN), yoke_to_half(texel.y, TO_EVEN),
                      yoke_to_half(texel.z, TO_EVEN), yoke_to_half(texel.w, TO_EVEN));
    } else if (type != F32) {
        texel = select(texel, 0.0f, isnan(texel));
        bits = convert_int4(rint(fmin(fmax(texel, -(float)is_signed(type)), 1.0f) * largest(type)));
    }
    store_texel(image, x, y, z, bits);
}

BUILTIN int yoke_image_side(long image, int axis) { return IMAGE(image)->size[axis]; }

/* As SPIR-V numbers the orders. */
BUILTIN int yoke_image_order(long image) { return CHANNELS(image) == 4 ? 5 : 2 * CHANNELS(image) - 2; }
