/* Textures and surfaces. A handle is the address of an image_header, which the rows follow. */
#include "short_float.cuh"

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace __yoke {

/* What a texel of type T is made of. */
template <class T, bool = is_number<T>> struct texel { typedef T channel; };
template <class T> struct texel<T, false> : texel<decltype(T::x)> {};

template <class Stored, class Channel>
YOKE_INLINE Channel integer_channel(const void *rows, size_t index) {
    const Stored value = ((const Stored *)rows)[index];
    if constexpr (Channel(0.5) != 0 && sizeof(Stored) < 4)
        return fmaxf(float(value) / highest<Stored>, -1);
    return value;
}

template <class Channel> YOKE_INLINE Channel read_channel(const image_header *image, size_t index) {
    const void *rows = image + 1;
    if (image->type == TEXEL_I8)
        return integer_channel<signed char, Channel>(rows, index);
    if (image->type == TEXEL_U8)
        return integer_channel<unsigned char, Channel>(rows, index);
    if (image->type == TEXEL_I16)
        return integer_channel<short, Channel>(rows, index);
    if (image->type == TEXEL_U16)
        return integer_channel<unsigned short, Channel>(rows, index);
    if ((image->type >= TEXEL_F16) != (Channel(0.5) != 0))
        stop(nullptr, Channel(0.5) != 0 ? "read floats from a texture of 32-bit integers"
                                        : "read integers from a texture of floats");
    if (image->type == TEXEL_F16)
        return short_float<10>::widen(((const unsigned short *)rows)[index]);
    return image->type == TEXEL_F32 ? Channel(((const float *)rows)[index])
                                    : Channel(((const int *)rows)[index]);
}

/* Where a place along one side leads; -1 for the border. */
inline long address_texel(long at, long side, unsigned sampler) {
    const unsigned mode = sampler & SAMPLER_ADDRESS;
    if (mode == SAMPLER_BORDER)
        return at < side && at >= 0 ? at : -1;
    if (mode != SAMPLER_REPEAT && mode != SAMPLER_MIRROR)
        return max(0L, min(at, side - 1));
    const long period = mode == SAMPLER_REPEAT ? side : 2 * side,
               within = (at % period + period) % period;
    return within < side ? within : period - 1 - within;
}

/* Adds up the texels at the corners around a place or, without filtering, takes the nearest. */
template <class T, int Dims>
YOKE_INLINE T sample(cudaTextureObject_t handle, float x, float y, float z) {
    typedef typename texel<T>::channel channel;
    const image_header *image = (const image_header *)handle;
    const unsigned sampler = image->sampler, channels = image->channels;
    const bool is_linear = sampler & SAMPLER_LINEAR && channel(0.5) != 0;
    const float place[3] = {x, y, z};
    channel sums[sizeof(T) / sizeof(channel)] = {};
    for (int corner = 0; corner < (is_linear ? 1 << Dims : 1); corner++) {
        long index = 0;
        float weight = 1;
        for (int axis = Dims - 1; axis >= 0 && index >= 0; axis--) {
            const long side = image->size[axis];
            const float at =
                place[axis] * (sampler & SAMPLER_NORMALIZED ? side : 1) - 0.5f * is_linear;
            const long low = to_integer<int>(at, ROUND_DOWN), upper = corner >> axis & 1;
            const long step = address_texel(low + upper, side, sampler);
            index = step < 0 ? -1 : index * side + step;
            weight *= upper ? at - low : 1 - (at - low);
        }
        for (unsigned i = 0; index >= 0 && i < sizeof(T) / sizeof(channel) && i < channels; i++) {
            const channel value = read_channel<channel>(image, index * channels + i);
            sums[i] += is_linear ? channel(weight * value) : value;
        }
    }
    return __builtin_bit_cast(T, sums);
}

/* `x` counts bytes. NULL stands for a place outside, in the mode that allows one. */
template <class T>
YOKE_INLINE T *surface_at(cudaSurfaceObject_t handle, long x, long y, long z,
                          cudaSurfaceBoundaryMode mode) {
    const image_header *image = (const image_header *)handle;
    const unsigned type = image->type;
    const long channel_bytes = type <= TEXEL_U8                         ? 1
                               : type <= TEXEL_U16 || type == TEXEL_F16 ? 2
                                                                        : 4;
    const long row = channel_bytes * image->channels * image->size[0], rows = image->size[1];
    const long near_x = address_texel(x, row - sizeof(T) + 1, 0),
               near_y = address_texel(y, rows, 0);
    const long near_z = address_texel(z, image->size[2], 0);
    const bool is_inside = near_x == x && near_y == y && near_z == z;
    if (!is_inside && mode == cudaBoundaryModeTrap)
        stop(nullptr, "went outside a surface");
    if (!is_inside && mode == cudaBoundaryModeZero)
        return nullptr;
    return (T *)((char *)(image + 1) + (near_z * rows + near_y) * row + near_x);
}

} // namespace __yoke

#define YOKE_LIST(...) __VA_ARGS__
#define YOKE_TEXTURE(name, dims, parameters, place)                                                \
    template <class T> YOKE_INLINE T name(cudaTextureObject_t texture, YOKE_LIST parameters) {     \
        return __yoke::sample<T, dims>(texture, YOKE_LIST place);                                  \
    }                                                                                              \
    template <class T>                                                                             \
    YOKE_INLINE void name(T *to, cudaTextureObject_t texture, YOKE_LIST parameters) {              \
        *to = __yoke::sample<T, dims>(texture, YOKE_LIST place);                                   \
    }
YOKE_TEXTURE(tex1Dfetch, 1, (int x), (x, 0, 0))
YOKE_TEXTURE(tex1D, 1, (float x), (x, 0, 0))
YOKE_TEXTURE(tex2D, 2, (float x, float y), (x, y, 0))
YOKE_TEXTURE(tex3D, 3, (float x, float y, float z), (x, y, z))

#define YOKE_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define YOKE_SURFACE(name, parameters, place)                                                      \
    template <class T>                                                                             \
    YOKE_INLINE void name##read(T *to, cudaSurfaceObject_t surface, YOKE_LIST parameters,          \
                                YOKE_BOUNDARY) {                                                   \
        const T *from = __yoke::surface_at<T>(surface, YOKE_LIST place, mode);                     \
        *to = from ? *from : T();                                                                  \
    }                                                                                              \
    template <class T>                                                                             \
    YOKE_INLINE T name##read(cudaSurfaceObject_t surface, YOKE_LIST parameters, YOKE_BOUNDARY) {   \
        const T *from = __yoke::surface_at<T>(surface, YOKE_LIST place, mode);                     \
        return from ? *from : T();                                                                 \
    }                                                                                              \
    template <class T>                                                                             \
    YOKE_INLINE void name##write(T value, cudaSurfaceObject_t surface, YOKE_LIST parameters,       \
                                 YOKE_BOUNDARY) {                                                  \
        if (T *to = __yoke::surface_at<T>(surface, YOKE_LIST place, mode))                         \
            *to = value;                                                                           \
    }
YOKE_SURFACE(surf2D, (int x, int y), (x, y, 0))
YOKE_SURFACE(surf3D, (int x, int y, int z), (x, y, z))
