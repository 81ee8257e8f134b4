/* What every CUDA C source can use without an #include. The compiler puts this file in front of
 * the source once the source has been preprocessed, so neither sees the other's macros.
 *
 * All of our own names are in the namespace __yoke. No header of the system is read: that keeps a
 * build short, and leaves the user every name that NVRTC leaves. */
#pragma GCC system_header

/* A function that can wait, fail or touch the user's memory is always inlined, so that its code
 * belongs to the user's line. */
#define YOKE_INLINE inline __attribute__((always_inline))

#include "basics.cuh"
#include "vectors.cuh"

#include "threads.cuh"

#include "hooks.cuh"
#include "launch.cuh"
#include "library.cuh"
#include "maths.cuh"
#include "standard.cuh"

#include "floats.cuh"

#include "atomics.cuh"
#include "integers.cuh"
#include "textures.cuh"
#include "warps.cuh"
