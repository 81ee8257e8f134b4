// The seeded bugs of bugs.cu, in OpenCL C.
#define KERNEL(name) kernel void name(global int *out, global const int *in, global int *none)
#define I ((int)get_global_id(0))
#define T ((int)get_local_id(0))
#define BOTH (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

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
    out[I] = in[(uint)T - 1]; // thread (0) read in[4294967295], past its 64 elements
}
KERNEL(vector_read_past_the_end) {
    int4 v = ((global const int4 *)in)[I]; // thread (16) read in[64], past its 64 elements
    out[I] = v.x + v.y + v.z + v.w;
}
KERNEL(atomic_past_the_end) {
    atomic_add(&out[I + 1], 1); // thread (63) atomically changed out[64], past its 64 elements
}
inline int next_of(global const int *x, int i) {
    return x[i + 2]; // thread (62) read in[64], past its 64 elements
}
KERNEL(read_in_another_function) {
    out[I] = next_of(in, I);
}
KERNEL(null_pointer) {
    out[I] = none[I + 5]; // thread (0) read none[5], but none is null or empty
}
KERNEL(write_to_a_read_only_buffer) {
    ((global int *)in)[I] = 1; // which is read-only
}
KERNEL(shared_write_past_the_end) {
    local int tile[32], beside[32];
    beside[T] = 0;
    tile[T + 1] = 1; // thread (31) wrote tile[32], past its 32 elements
    barrier(BOTH);
    out[I] = tile[1] + beside[1];
}
KERNEL(shared_read_before_the_start) {
    local int tile[32];
    tile[T] = 1;
    barrier(BOTH);
    out[I] = tile[T - 1]; // thread (0) read tile[-1], before its start
}
kernel void dynamic_shared_too_small(global int *out, global const int *in, global int *none,
                                     local int *room) {
    room[2 * T] = 1; // thread (16) wrote room[32], past its 32 elements
}
KERNEL(missing_barrier) {
    local int tile[32];
    tile[T] = 0;
    barrier(BOTH);
    tile[T] = T + 1; // RACE tile
    out[I] = tile[31 - T]; // OTHER
}
KERNEL(missing_second_barrier) {
    local int tile[32];
    for (int round = 0; round < 2; round++) {
        tile[T] = in[I] + round; // RACE tile
        barrier(BOTH);
        out[I] += tile[(T + 1) % 32]; // OTHER
    }
}
KERNEL(shared_sum_without_atomics) {
    local int sum[1];
    if (T == 0) sum[0] = 0;
    barrier(BOTH);
    sum[0] += T + 1; // RACE sum
    barrier(BOTH);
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
    barrier(BOTH);
    if (I == 0) out[0] = out[63]; // OTHER
}
KERNEL(plain_write_among_atomics) {
    if (I == 0) out[0] = 7; // OTHER
    atomic_add(&out[0], 1); // RACE out
}
KERNEL(unwritten_shared_memory) {
    local int tile[32];
    if (T < 31) tile[T] = 1;
    barrier(BOTH);
    out[I] = tile[T]; // that nothing has written
}
KERNEL(shared_memory_of_an_earlier_block) {
    local int tile[32];
    if (I < 32) tile[T] = 1;
    barrier(BOTH);
    out[I] = tile[T]; // that nothing has written
}
KERNEL(barrier_in_a_branch) {
    if (T < 16)
        barrier(BOTH); // a divergent barrier
    out[I] = 1;
}
KERNEL(a_barrier_in_each_branch) {
    if (T < 16)
        barrier(BOTH); // OTHER
    else
        barrier(BOTH); // thread (16) reached this barrier while
}
KERNEL(barrier_in_a_loop_of_uneven_length) {
    for (int i = T; i < 48; i += 32)
        barrier(BOTH); // a divergent barrier
}
