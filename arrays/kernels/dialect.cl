/* Opens every array kernel. The files of this folder are both OpenCL C and CUDA C, and these macros
 * are where the two differ. ../source.c puts the files together.
 *
 * A multiplication is never fused with an addition, so that a result does not depend on which
 * operations shared a kernel. For CUDA C that is a compiler option. */
#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local  /* in the type of a pointer */
#define SHARED __local /* in the declaration of a variable */
#define ITEM_ID ((int)get_local_id(0))
#define GROUP_ID ((INDEX)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define ATOMIC_MAX atomic_max
#define ATOMIC_OR atomic_or
#define HIGH_PRODUCT_64 mul_hi
#define LEADING_ZEROS_64(x) ((int)clz(x))
#define COUNT_BITS popcount
#define BITS_OF_FLOAT as_uint
#define FLOAT_OF_BITS as_float
#define MULTIPLY_ADD mad
#define SIGNED_CHAR char

#else

#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define ITEM_ID ((int)threadIdx.x)
#define GROUP_ID ((INDEX)blockIdx.x)
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_MAX atomicMax
#define ATOMIC_OR atomicOr
#define HIGH_PRODUCT_64 __umul64hi
#define LEADING_ZEROS_64(x) __clzll((long long)(x))
#define COUNT_BITS __popc
#define BITS_OF_FLOAT __float_as_uint
#define FLOAT_OF_BITS __uint_as_float
#define MULTIPLY_ADD fma
#define SIGNED_CHAR signed char
#ifndef INFINITY
#define INFINITY __uint_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __uint_as_float(0x7fc00000)
#endif

#endif

#define UNSIGNED_INDEX unsigned INDEX
#define GLOBAL_ID (GROUP_ID * GROUP + ITEM_ID)
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define UNROLLED _Pragma("unroll")
/* Before a loop whose passes do not depend on each other, even where its pointers are equal. */
#if defined __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined __GNUC__ && !defined __CUDACC_RTC__
#define INDEPENDENT _Pragma("GCC ivdep")
#else
#define INDEPENDENT
#endif

/* PACK neighbouring elements, which a GPU moves with one instruction if they are aligned. */
#if HAS_WARPS
template <typename V, int COUNT>
struct alignas(sizeof(V) * COUNT < 16 ? sizeof(V) * COUNT : 16) aligned_pack {
    V v[COUNT];
};
#define LOAD_PACK(V, from, to, member)                                                             \
    {                                                                                              \
        aligned_pack<V, PACK> pack = *(const aligned_pack<V, PACK> *)(from);                       \
        UNROLLED for (int k = 0; k < PACK; k++)(to)[k].member = pack.v[k];                         \
    }
#define STORE_PACK(V, to, from)                                                                    \
    {                                                                                              \
        aligned_pack<V, PACK> pack;                                                                \
        UNROLLED for (int k = 0; k < PACK; k++) pack.v[k] = (from)[k];                             \
        *(aligned_pack<V, PACK> *)(to) = pack;                                                     \
    }
#else
#define LOAD_PACK(V, from, to, member)                                                             \
    UNROLLED for (int k = 0; k < PACK; k++)(to)[k].member = (from)[k];
#define STORE_PACK(V, to, from) UNROLLED for (int k = 0; k < PACK; k++)(to)[k] = (from)[k];
#endif
