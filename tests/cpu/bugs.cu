// Seeded bugs, for test_sanitize.py. Each kernel gets 64 elements in each buffer, and runs as 2
// blocks of 32 threads with 128 bytes of dynamic shared memory. A comment after a line gives the
// message that must name it; OTHER stands for the line that is marked so.
#include <cooperative_groups.h>
#define KERNEL(name) __global__ void name(int *out, const int *in, int *none)
#define I int(blockIdx.x * blockDim.x + threadIdx.x)
#define T int(threadIdx.x)

// clang-format off
KERNEL(read_past_the_end) {
    out[I] = in[I + 1]; // thread (63) read in[64], past its 64 elements
}
KERNEL(write_past_the_end) {
    out[2 * I] = 1; // thread (32) wrote out[64], past its 64 elements
}
KERNEL(read_before_the_start) {
    out[I] = in[I - 1]; // thread (0) read in[-1], before its start
}
KERNEL(write_before_the_start) {
    out[I - 3] = 1; // thread (0) wrote out[-3], before its start
}
KERNEL(read_far_away) {
    out[I] = in[I + 2000000000]; // thread (0) read in[2000000000], past its 64 elements
}
KERNEL(write_very_far_away) {
    out[1L << 38] = 1; // thread (0) wrote out[274877906944], past its 64 elements
}
KERNEL(unsigned_index_wraps) {
    out[I] = in[threadIdx.x - 1]; // thread (0) read in[4294967295], past its 64 elements
}
KERNEL(vector_read_past_the_end) {
    int4 v = ((const int4 *)in)[I]; // thread (16) read in[64], past its 64 elements
    out[I] = v.x + v.y + v.z + v.w;
}
KERNEL(atomic_past_the_end) {
    atomicAdd(&out[I + 1], 1); // thread (63) atomically changed out[64], past its 64 elements
}
__device__ int next_of(const int *x, int i) {
    return x[i + 2]; // thread (62) read in[64], past its 64 elements
}
KERNEL(read_in_another_function) {
    out[I] = next_of(in, I);
}
KERNEL(null_pointer) {
    out[I] = none[I + 5]; // thread (0) read none[5], but none is null or empty
}
KERNEL(write_to_a_read_only_buffer) {
    ((int *)in)[I] = 1; // which is read-only
}
KERNEL(shared_write_past_the_end) {
    __shared__ int tile[32], beside[32];
    beside[T] = 0;
    tile[T + 1] = 1; // thread (31) wrote tile[32], past its 32 elements
    __syncthreads();
    out[I] = tile[1] + beside[1];
}
KERNEL(shared_read_before_the_start) {
    __shared__ int tile[32];
    tile[T] = 1;
    __syncthreads();
    out[I] = tile[T - 1]; // thread (0) read tile[-1], before its start
}
KERNEL(dynamic_shared_too_small) {
    extern __shared__ int room[];
    room[2 * T] = 1; // thread (16) wrote room[32], past its 32 elements
}
KERNEL(missing_barrier) {
    __shared__ int tile[32];
    tile[T] = 0;
    __syncthreads();
    tile[T] = T + 1; // RACE tile
    out[I] = tile[31 - T]; // OTHER
}
KERNEL(missing_second_barrier) {
    __shared__ int tile[32];
    for (int round = 0; round < 2; round++) {
        tile[T] = in[I] + round; // RACE tile
        __syncthreads();
        out[I] += tile[(T + 1) % 32]; // OTHER
    }
}
KERNEL(shared_sum_without_atomics) {
    __shared__ int sum[1];
    if (T == 0) sum[0] = 0;
    __syncthreads();
    sum[0] += T + 1; // RACE sum
    __syncthreads();
    out[I] = sum[0];
}
KERNEL(global_sum_without_atomics) {
    out[0] += in[I] + 1; // RACE out
}
KERNEL(update_in_place) {
    if (I == 0) return;
    int left = out[I - 1]; // OTHER
    out[I] = left + 1; // RACE out
}
KERNEL(two_blocks_write_one_element) {
    if (I == 0) out[5] = 1; // OTHER
    if (I == 40) out[5] = 2; // RACE out
}
KERNEL(a_barrier_does_not_order_blocks) {
    out[I] = I + 1; // RACE out
    __syncthreads();
    if (I == 0) out[0] = out[63]; // OTHER
}
KERNEL(plain_write_among_atomics) {
    if (I == 0) out[0] = 7; // OTHER
    atomicAdd(&out[0], 1); // RACE out
}
KERNEL(unwritten_shared_memory) {
    __shared__ int tile[32];
    if (T < 31) tile[T] = 1;
    __syncthreads();
    out[I] = tile[T]; // that nothing has written
}
KERNEL(shared_memory_of_an_earlier_block) {
    __shared__ int tile[32];
    if (I < 32) tile[T] = 1;
    __syncthreads();
    out[I] = tile[T]; // that nothing has written
}
KERNEL(barrier_in_a_branch) {
    if (T < 16)
        __syncthreads(); // a divergent barrier
    out[I] = 1;
}
KERNEL(a_barrier_in_each_branch) {
    if (T < 16)
        __syncthreads(); // OTHER
    else
        __syncthreads(); // thread (16) reached this barrier while
}
KERNEL(barrier_in_a_loop_of_uneven_length) {
    for (int i = T; i < 48; i += 32)
        __syncthreads(); // a divergent barrier
}

// ---- Only in CUDA C ----

KERNEL(histogram_not_cleared) {
    __shared__ int counts[4];
    atomicAdd(&counts[T % 4], 1); // thread (0) atomically changed counts[0], in shared memory that nothing has written
}
KERNEL(missing_syncwarp) {
    __shared__ int tile[32];
    tile[T] = T;
    __syncwarp();
    int other = tile[T ^ 1]; // OTHER
    tile[T] = other + 1; // RACE tile
}
KERNEL(tiles_are_ordered_only_within_themselves) {
    __shared__ int tile[32];
    tile[T] = T; // OTHER
    cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block()).sync();
    out[I] = tile[T ^ 8]; // RACE tile
}
KERNEL(missing_fence) {
    if (T) return;
    out[1 + blockIdx.x] = 5; // OTHER
    if (atomicAdd(&out[0], 1) == 1)
        out[3] = out[1]; // RACE out
}
KERNEL(race_on_one_byte) {
    ((char *)out)[I] = 1;
    __syncthreads();
    if (T < 2) ((char *)out)[I | 1] = 2 + T; // RACE out
}
KERNEL(shuffle_that_some_lanes_miss) {
    if (T < 16)
        out[I] = __shfl_sync(0xffffffff, T, 0); // thread (0) waits in a warp function for the lanes 0xffffffff, but thread (16) waits elsewhere
    __syncthreads(); // OTHER
}
KERNEL(misaligned_read) {
    out[I] = *(const long long *)(in + 1) >> 8 * in[0]; // thread (0) read in[1], as 8 bytes at an address that is no multiple of 8
}
KERNEL(copy_past_the_end) {
    if (I == 0) memcpy(out, in, 260 + in[0]); // thread (0) read in[64], past its 64 elements
}
__constant__ int table[40];
KERNEL(constant_read_past_the_end) {
    out[I] = table[I]; // thread (40) read byte 160 of table, past its 160 bytes
}
KERNEL(division_by_zero) {
    out[I] = 100 / (I - 7 + in[0]); // thread (7) divided an integer by zero
}
KERNEL(assertion) {
    assert(I != 33); // thread (33) failed the assertion I != 33
}
