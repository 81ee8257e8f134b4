/* The code around a kernel, which runs some blocks of a launch.
 *
 * A block starts as a plain loop over its threads. If a thread has to wait for others, the runtime
 * gives each later thread a fiber of its own, and the loop ends with that thread. In a kernel that
 * never waits, the compiler sees this, drops the test and is free to vectorise. */
namespace __yoke {

/* The caller aligns each value for its type. */
template <class T> YOKE_UNCHECKED plain_t<T> argument(void *const *args, size_t index) {
    return *(plain_t<T> *)args[index];
}

template <size_t... I> struct indexes {};
template <size_t N, size_t... I> struct count_to : count_to<N - 1, N - 1, I...> {};
template <size_t... I> struct count_to<0, I...> : indexes<I...> {};

/* How a block's threads are run. g++ vectorises a loop only if it can tell that no index wraps, and
 * each of the two loops lets it see that for one way of writing an index. */
enum loop {
    CALLS,       /* the kernel is called for each thread, since it is known to wait */
    SIGNED_LOOP, /* for int i = blockIdx.x * blockDim.x + threadIdx.x, which is then the counter */
    SMALL_LOOP   /* for an unsigned index: masks show that all its terms are small */
};

/* Calls `body` for each thread of a block, until one of them has had to wait.
 *
 * g++ splits a loop at one test of its counter, but not at two. So the signed loop leaves out the
 * thread at x = 0, which makes a stencil's test of x > 0 always true. The variables are set again
 * after that thread's call, since the optimiser has forgotten them. */
template <loop Loop, class Body>
YOKE_UNCHECKED __attribute__((always_inline)) void each_thread(unsigned block_x, unsigned block_y,
                                                               unsigned block_z, Body body) {
    const unsigned width = ((worker->block[0] - 1) & (BLOCK_MAX_THREADS - 1)) + 1;
    const unsigned height = ((worker->block[1] - 1) & (BLOCK_MAX_THREADS - 1)) + 1;
    const unsigned depth = worker->block[2];
    const int first = Loop == SIGNED_LOOP ? block_x * width : 0;
    const int start = Loop == SIGNED_LOOP && first < 1 ? 1 : first;
    on_fibers = false;
    for (unsigned z = 0; z < depth && !on_fibers; z++)
        for (unsigned y = 0; y < height && !on_fibers; y++) {
            if (start != first) {
                YOKE_SET(blockIdx, block_x, block_y, block_z);
                YOKE_SET(threadIdx, 0, y, z);
                run_thread(worker->args);
                if (on_fibers)
                    return;
            }
            YOKE_SET(blockIdx, block_x, block_y, block_z);
            blockDim.x = width, blockDim.y = height;
            threadIdx.y = y, threadIdx.z = z;
            on_fibers = false;
            for (int i = start; i < first + int(width) && !on_fibers; i++) {
                threadIdx.x = unsigned(i) - unsigned(first);
                atomics_in_a_row = 0;
                body();
            }
            /* This makes the stores in the loop dead, where they would stop the vectoriser. */
            threadIdx.x = atomics_in_a_row = 0;
        }
}

/* Calls `body` for each of the worker's blocks, and goes home. */
template <class Body>
[[noreturn]] YOKE_UNCHECKED __attribute__((always_inline)) void each_block(Body body) {
    module_worker *const self = worker;
    const unsigned long row = self->block_number / self->grid[0];
    unsigned x = self->block_number % self->grid[0];
    unsigned y = row % self->grid[1], z = row / self->grid[1];
    for (; self->block_number < self->end_block; self->block_number++) {
        body(x, y, z);
        if (on_fibers)
            wait(WAIT_END, 0, 0, 0, nullptr);
        if (++x == self->grid[0] && (x = 0, ++y == self->grid[1]))
            y = 0, z++;
    }
    abandon();
}

/* The code of every fiber but the first. */
[[noreturn]] YOKE_UNCHECKED void start_thread() {
    const unsigned row = worker->thread / blockDim.x;
    YOKE_SET(threadIdx, worker->thread % blockDim.x, row % blockDim.y, row / blockDim.y);
    atomics_in_a_row = 0;
    run_thread(worker->args);
    wait(WAIT_END, 0, 0, 0, nullptr);
    __builtin_unreachable();
}

struct call_thread {
    YOKE_UNCHECKED void operator()() const {
        worker->thread = thread_rank();
        run_thread(worker->args);
    }
};

struct call_block {
    YOKE_UNCHECKED void operator()(unsigned x, unsigned y, unsigned z) const {
        report(nullptr, 0, EVENT_BLOCK_START);
        each_thread<CALLS>(x, y, z, call_thread());
    }
};

/* The first fiber of a kernel that is called for each thread. */
[[noreturn]] YOKE_UNCHECKED void call_blocks() {
    each_block(call_block());
}

enum : unsigned { MAX_INLINED_GRID_X = 1 << 21, MAX_GRID_Y = 1 << 16 };

YOKE_UNCHECKED void enter(module_worker *self, void (*thread)(void *const *), void (*blocks)()) {
    worker = self;
    run_thread = thread;
    YOKE_SET(gridDim, self->grid[0], self->grid[1], self->grid[2]);
    YOKE_SET(blockDim, self->block[0], self->block[1], self->block[2]);
    self->thread_start = (const void *)start_thread;
    fiber first = {self->first_stack, nullptr,
                   (const void *)(self->grid[0] < MAX_INLINED_GRID_X ? blocks : call_blocks)};
    switch_fiber(&self->home, &first);
    worker = nullptr;
}

template <auto Kernel, class Type = decltype(Kernel)> struct launcher;
template <auto Kernel, class... A> struct launcher<Kernel, void (*)(A...)> {
    /* Through a pointer that the optimiser cannot see into, so the kernel is not copied here. */
    template <size_t... I> static YOKE_UNCHECKED void call(void *const *args, indexes<I...>) {
        void (*kernel)(A...) = Kernel;
        asm("" : "+r"(kernel));
        kernel(argument<A>(args, I)...);
    }

    static YOKE_UNCHECKED void thread(void *const *args) {
        call(args, count_to<sizeof...(A)>());
    }

    template <loop Loop>
    [[noreturn]] static YOKE_INLINE void loop_with(const plain_t<A>... values) {
        each_block([&](unsigned x, unsigned y, unsigned z) {
            each_thread<Loop>(Loop == SMALL_LOOP ? x % MAX_INLINED_GRID_X : x, y % MAX_GRID_Y, z,
                              [&] { Kernel(A(values)...); });
        });
    }

    template <loop Loop, size_t... I> [[noreturn]] static YOKE_INLINE void unpack(indexes<I...>) {
        loop_with<Loop>(argument<A>(worker->args, I)...);
    }

    /* The first fiber of a kernel that is inlined in the loop. */
    template <loop Loop> [[noreturn]] __attribute__((flatten)) static void inlined_blocks() {
        unpack<Loop>(count_to<sizeof...(A)>());
    }

    template <loop Loop> static YOKE_UNCHECKED void run(module_worker *self) {
        if constexpr (Loop == CALLS)
            enter(self, thread, call_blocks);
        else
            enter(self, thread, inlined_blocks<Loop>);
    }
};
template <auto Kernel, class... A>
struct launcher<Kernel, void (*)(A...) noexcept> : launcher<Kernel, void (*)(A...)> {};

/* As module_kernel, with a type that makes it a constant. */
template <class Function> struct exported_kernel {
    Function function;
    void (*run)(module_worker *);
};

template <auto Kernel, loop Loop> constexpr exported_kernel<decltype(Kernel)> export_kernel() {
#ifdef YOKE_HOOKS
    return {Kernel, launcher<Kernel>::template run<CALLS>};
#else
    return {Kernel, launcher<Kernel>::template run<Loop>};
#endif
}

/* Gives an export its symbol. In the source, the word asm itself would be taken for PTX. */
#define __yoke_symbol asm

/* The argument of __launch_bounds__ that limits a block. */
constexpr unsigned first_of(long threads, long = 0, long = 0) {
    return threads;
}

} // namespace __yoke
