/* The macros of CUDA C, which the preprocessor reads before each source. __global__, __shared__ and
 * __launch_bounds__ are none: rewrite.c needs to see them. */
#define __YOKE_CPU__ 1
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 13000
#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 800
#endif

#ifdef __clang__
#pragma yoke clang
#endif

#define __host__
#define __device__
#define __constant__ __attribute__((used))
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __inline_hint__
#define __noinline__
#define __maxnreg__(registers)
#define __nv_pure__
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(condition) ((void)0)
#define __assume(condition) ((void)0)

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)

#define __yoke_quote(text) #text
#define __yoke_place(line) __FILE__ ":" __yoke_quote(line)
#define __yoke_here __yoke_place(__LINE__), __COUNTER__

#define __syncthreads() __yoke::barrier(__yoke_here)
#define __syncthreads_count(...) __yoke::barrier_count((__VA_ARGS__), __yoke_here)
#define __syncthreads_and(...) __yoke::barrier_and((__VA_ARGS__), __yoke_here)
#define __syncthreads_or(...) __yoke::barrier_or((__VA_ARGS__), __yoke_here)
#define syncthreads_count __syncthreads_count
#define syncthreads_and __syncthreads_and
#define syncthreads_or __syncthreads_or
#define __barrier_sync(number) __yoke::barrier(__yoke_place(__LINE__), (number) | 1U << 30)
#define __activemask() __yoke::active_mask(__LINE__)

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)                                                                                \
    ((__VA_ARGS__) ? (void)0                                                                       \
                   : __yoke::stop(__yoke_place(__LINE__), "failed the assertion " #__VA_ARGS__))
#endif
