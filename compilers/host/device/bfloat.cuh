/* <cuda_bf16.h>. */
#pragma once
#pragma GCC system_header

#define YOKE_FRACTION 7
#define YOKE_ONE __nv_bfloat16
#define YOKE_TWO __nv_bfloat162
#define YOKE_ONE_RAW __nv_bfloat16_raw
#define YOKE_TWO_RAW __nv_bfloat162_raw
#define YOKE_NAME(before, after) before##bfloat16##after
#include "short_float_functions.cuh"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
