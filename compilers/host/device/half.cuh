/* <cuda_fp16.h>. */
#pragma once
#pragma GCC system_header

#define YOKE_FRACTION 10
#define YOKE_ONE __half
#define YOKE_TWO __half2
#define YOKE_ONE_RAW __half_raw
#define YOKE_TWO_RAW __half2_raw
#define YOKE_NAME(before, after) before##half##after
#include "short_float_functions.cuh"

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
