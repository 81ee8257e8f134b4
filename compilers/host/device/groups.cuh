/* <cooperative_groups.h>: blocks, and groups within a warp, with their reductions and scans. */
#pragma once
#pragma GCC system_header

/* A barrier is known by the line that calls it. The bit keeps it apart from __syncthreads. */
#define YOKE_LINE unsigned line = __builtin_LINE()
#define YOKE_GROUP_BARRIER __yoke::barrier(nullptr, line | 1U << 31)
#define YOKE_GETTER(Result, name, result)                                                          \
    YOKE_INLINE Result name() const {                                                              \
        return result;                                                                             \
    }
#define YOKE_STATIC_GETTER(Result, name, result)                                                   \
    static YOKE_INLINE Result name() {                                                             \
        return result;                                                                             \
    }

extern "C++" {
namespace __yoke {
YOKE_INLINE unsigned block_threads() {
    return blockDim.x * blockDim.y * blockDim.z;
}
YOKE_INLINE dim3 copy_of(unsigned x, unsigned y, unsigned z) {
    return {x, y, z};
}
#define YOKE_COPY(variable) __yoke::copy_of(variable.x, variable.y, variable.z)

/* Each compiler needs another attribute to name the line of the user's call. */
#define YOKE_NO_GRID_SYNC                                                                          \
    "a barrier across the grid (grid_group::sync) cannot run on a CPU; launch a kernel for each "  \
    "step"
__attribute__((error(YOKE_NO_GRID_SYNC))) void grid_sync();
#ifdef __clang__
#define YOKE_SYNCS_GRID __attribute__((unavailable(YOKE_NO_GRID_SYNC)))
#else
#define YOKE_SYNCS_GRID
#endif
} // namespace __yoke

namespace cooperative_groups {

class thread_group {
  public:
    unsigned lanes; /* of the warp; 0 for the whole block */
    unsigned parent_rank = 0, parent_count = 1;

    YOKE_INLINE explicit thread_group(unsigned lanes) : lanes(lanes) {
    }
    YOKE_INLINE void sync(YOKE_LINE) const {
        if (lanes)
            __syncwarp(lanes);
        else
            YOKE_GROUP_BARRIER;
    }
    YOKE_GETTER(unsigned, num_threads, lanes ? __popc(lanes) : __yoke::block_threads())
    YOKE_GETTER(unsigned, size, num_threads())
    YOKE_GETTER(unsigned, thread_rank,
                lanes ? __popc(lanes &((1U << __yoke::lane()) - 1)) : __yoke::thread_rank())
};

class thread_block : public thread_group {
  public:
    YOKE_INLINE thread_block() : thread_group(0) {
    }
    static YOKE_INLINE void sync(YOKE_LINE) {
        YOKE_GROUP_BARRIER;
    }
    YOKE_STATIC_GETTER(unsigned, num_threads, __yoke::block_threads())
    YOKE_STATIC_GETTER(unsigned, size, num_threads())
    YOKE_STATIC_GETTER(unsigned, thread_rank, __yoke::thread_rank())
    YOKE_STATIC_GETTER(dim3, group_index, YOKE_COPY(blockIdx))
    YOKE_STATIC_GETTER(dim3, thread_index, YOKE_COPY(threadIdx))
    YOKE_STATIC_GETTER(dim3, dim_threads, YOKE_COPY(blockDim))
    YOKE_STATIC_GETTER(dim3, group_dim, dim_threads())
};

class grid_group {
    typedef unsigned long long count;

  public:
    YOKE_SYNCS_GRID static YOKE_INLINE void sync() {
        __yoke::grid_sync();
    }
    YOKE_STATIC_GETTER(bool, is_valid, false)
    YOKE_STATIC_GETTER(count, num_blocks, count(gridDim.x) * gridDim.y * gridDim.z)
    YOKE_STATIC_GETTER(count, num_threads, num_blocks() * __yoke::block_threads())
    YOKE_STATIC_GETTER(count, size, num_threads())
    YOKE_STATIC_GETTER(count, block_rank,
                       (count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
    YOKE_STATIC_GETTER(count, thread_rank,
                       block_rank() * __yoke::block_threads() + __yoke::thread_rank())
    YOKE_STATIC_GETTER(dim3, block_index, YOKE_COPY(blockIdx))
    YOKE_STATIC_GETTER(dim3, dim_blocks, YOKE_COPY(gridDim))
    YOKE_STATIC_GETTER(dim3, group_dim, dim_blocks())
};

/* Any lanes of one warp. Ranks count its own lanes only. */
class coalesced_group : public thread_group {
    YOKE_INLINE unsigned lane_of(unsigned rank) const {
        const unsigned first = __builtin_ctz(lanes), moved = lanes >> first;
        return moved & (moved + 1) ? __fns(lanes, 0, rank + 1) : first + rank;
    }
    YOKE_INLINE unsigned ranks_of(unsigned some_lanes) const {
        unsigned ranks = 0, rank = 0;
        for (unsigned rest = lanes; rest; rest &= rest - 1)
            ranks |= unsigned((some_lanes & rest & -rest) != 0) << rank++;
        return ranks;
    }

  public:
    YOKE_INLINE coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
        : thread_group(lanes) {
        parent_rank = rank, parent_count = count;
    }
    YOKE_GETTER(unsigned, meta_group_rank, parent_rank)
    YOKE_GETTER(unsigned, meta_group_size, parent_count)

    /* A value of any size goes one word at a time. */
    template <class T> YOKE_INLINE T shfl(T value, unsigned rank) const {
        unsigned long words[(sizeof(T) + 7) / 8] = {};
        __builtin_memcpy(words, &value, sizeof value);
        for (unsigned long &word : words)
            word = __yoke::shuffle(lanes, word, lane_of(rank % size()));
        __builtin_memcpy((void *)&value, words, sizeof value);
        return value;
    }
    template <class T> YOKE_INLINE T shfl_up(T value, unsigned delta) const {
        const unsigned rank = thread_rank();
        return shfl(value, rank >= delta ? rank - delta : rank);
    }
    template <class T> YOKE_INLINE T shfl_down(T value, unsigned delta) const {
        const unsigned rank = thread_rank();
        return shfl(value, delta < size() - rank ? rank + delta : rank);
    }
    template <class T> YOKE_INLINE T shfl_xor(T value, unsigned flips) const {
        const unsigned rank = thread_rank();
        return shfl(value, (rank ^ flips) < size() ? rank ^ flips : rank);
    }
    YOKE_INLINE int any(int vote) const {
        return __any_sync(lanes, vote);
    }
    YOKE_INLINE int all(int vote) const {
        return __all_sync(lanes, vote);
    }
    YOKE_INLINE unsigned ballot(int vote) const {
        return ranks_of(__ballot_sync(lanes, vote));
    }
    template <class T> YOKE_INLINE unsigned match_any(T value) const {
        return ranks_of(__match_any_sync(lanes, value));
    }
    template <class T> YOKE_INLINE unsigned match_all(T value, int &same) const {
        return ranks_of(__match_all_sync(lanes, value, &same));
    }
};

/* The group of `size` consecutive ranks of `parent` that has this thread. */
YOKE_INLINE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    const unsigned tile = parent.thread_rank() / size;
    unsigned rest = parent.lanes ? parent.lanes : ~0U, lanes = 0;
    const unsigned first = tile * size % __yoke::WARP_LANES;
    if (rest == ~0U)
        lanes = ~0U >> (32 - size) << first;
    else
        for (unsigned rank = 0; rest; rest &= rest - 1, rank++)
            lanes |= rank - first < size ? rest & -rest : 0;
    return {lanes, tile, (parent.size() + size - 1) / size};
}

template <unsigned Size, class Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(Size <= 32, "a thread_block_tile of more than 32 threads cannot run on a CPU");
    static_assert(Size && !(Size & (Size - 1)), "the size of a tile must be a power of two");

  public:
    YOKE_INLINE explicit thread_block_tile(const coalesced_group &tile) : coalesced_group(tile) {
    }
    template <class Other>
    YOKE_INLINE thread_block_tile(const thread_block_tile<Size, Other> &tile)
        : coalesced_group(tile) {
    }
    static YOKE_INLINE constexpr unsigned num_threads() {
        return Size;
    }
    static YOKE_INLINE constexpr unsigned size() {
        return Size;
    }
    YOKE_STATIC_GETTER(unsigned, thread_rank, __yoke::thread_rank() % Size)
};

YOKE_INLINE thread_block this_thread_block() {
    return {};
}
YOKE_INLINE grid_group this_grid() {
    return {};
}
YOKE_INLINE coalesced_group coalesced_threads(YOKE_LINE) {
    return __yoke::active_mask(line);
}
template <unsigned Size, class Parent>
YOKE_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(tiled_partition(parent, Size));
}
YOKE_INLINE thread_block_tile<1> this_thread() {
    return tiled_partition<1>(thread_block());
}
template <class Label>
YOKE_INLINE coalesced_group labeled_partition(const coalesced_group &parent, Label label) {
    return __match_any_sync(parent.lanes, (unsigned long long)label);
}
YOKE_INLINE coalesced_group binary_partition(const coalesced_group &parent, bool side) {
    return {labeled_partition(parent, side).lanes, side, 2};
}

YOKE_INLINE void sync(const thread_group &group, YOKE_LINE) {
    group.sync(line);
}
YOKE_SYNCS_GRID YOKE_INLINE void sync(const grid_group &grid) {
    grid.sync();
}
template <class Group> YOKE_INLINE auto thread_rank(const Group &group) {
    return group.thread_rank();
}
template <class Group> YOKE_INLINE auto group_size(const Group &group) {
    return group.num_threads();
}

/* ---- Reductions and scans ---- */

#define YOKE_FUNCTOR(name, result)                                                                 \
    template <class T> struct name {                                                               \
        YOKE_INLINE T operator()(T x, T y) const {                                                 \
            return result;                                                                         \
        }                                                                                          \
    };
YOKE_FUNCTOR(plus, x + y)
YOKE_FUNCTOR(less, y < x ? y : x)
YOKE_FUNCTOR(greater, x < y ? y : x)
YOKE_FUNCTOR(bit_and, x &y)
YOKE_FUNCTOR(bit_or, x | y)
YOKE_FUNCTOR(bit_xor, x ^ y)

template <class T, class Operation = plus<T>>
YOKE_INLINE T inclusive_scan(const coalesced_group &group, T value, Operation operation = {}) {
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        const T earlier = group.shfl_up(value, delta);
        if (group.thread_rank() >= delta)
            value = operation(value, earlier);
    }
    return value;
}

template <class T, class Operation = plus<T>>
YOKE_INLINE T exclusive_scan(const coalesced_group &group, T value, Operation operation = {}) {
    const T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() ? earlier : T{};
}

template <class T, class Operation>
YOKE_INLINE T reduce(const coalesced_group &group, T value, Operation operation) {
    const unsigned size = group.size();
    if (size & (size - 1))
        return group.shfl(inclusive_scan(group, value, operation), size - 1);
    for (unsigned flips = size / 2; flips; flips /= 2)
        value = operation(value, group.shfl_xor(value, flips));
    return value;
}

template <class Function, class... A>
YOKE_INLINE void invoke_one(const thread_group &group, Function &&function, A &&...args) {
    if (group.thread_rank() == 0)
        function(static_cast<A &&>(args)...);
}

/* ---- Copies, which are done at once ---- */

template <class T>
YOKE_INLINE void memcpy_async(const thread_group &group, T *to, const T *from, size_t bytes) {
    if (group.thread_rank() == 0)
        memcpy(to, from, bytes);
}
template <class T>
YOKE_INLINE void memcpy_async(const thread_group &group, T *to, size_t room, const T *from,
                              size_t count) {
    memcpy_async(group, to, from, min(room, count) * sizeof(T));
}
YOKE_INLINE void wait(const thread_group &group, YOKE_LINE) {
    group.sync(line);
}
template <unsigned Stages> YOKE_INLINE void wait_prior(const thread_group &group, YOKE_LINE) {
    group.sync(line);
}

} // namespace cooperative_groups
}
