/* One group applies OpenCL C 3.0's atomics to global memory and to local memory. T is an integer
 * type, and A its atomic one. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define ALL(p)                                                                                     \
    atomic_fetch_add(p, x);                                                                        \
    atomic_fetch_sub_explicit(p + 1, x, memory_order_relaxed);                                     \
    atomic_fetch_min_explicit(p + 2, x, memory_order_acq_rel, memory_scope_work_group);            \
    atomic_fetch_max(p + 3, x);                                                                    \
    atomic_fetch_xor(p + 4, x);                                                                    \
    atomic_fetch_or(p + 5, x & 0xF0F);                                                             \
    atomic_exchange(p + 6, (T)7);

kernel void k(global A *out, global atomic_float *total, global const T *in) {
    local A own[7];
    int i = get_local_id(0);
    T x = in[i];
    if (i < 7)
        atomic_init(own + i, (T)0);
    barrier(CLK_LOCAL_MEM_FENCE);
    ALL(out)
    ALL(own)
    float seen = atomic_load(total);
    while (!atomic_compare_exchange_weak_explicit(total, &seen, seen + 0.5f, memory_order_relaxed,
                                                  memory_order_relaxed, memory_scope_device))
        continue;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 7)
        atomic_store(out + 7 + i, atomic_load_explicit(own + i, memory_order_acquire));
}
