/* yoke for C++11 and later: a header-only wrapper of yoke.h. docs/cpp-fortran.md is the guide.
 *
 *     yoke::context ctx;
 *     std::vector<float> y(n), x(n);
 *     ctx.load("saxpy.cl")["saxpy"](yoke::size(n), y, x, 2);
 *
 * A failure throws yoke::error. Each class is a shared handle: its copies stand for one object,
 * which is closed when the last copy is destroyed, and which keeps its context open until then.
 * get() gives the C handle, for the calls that have no member here; do not close it. Threads may
 * share objects, as in C. Nothing here is part of the ABI, and yoke::detail may change. */
#ifndef YOKE_YOKE_HPP
#define YOKE_YOKE_HPP

#include <array>
#include <complex>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
#include <yoke/yoke.h>

namespace yoke {

class error : public std::runtime_error {
  public:
    error(yoke_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {
    }
    yoke_status status() const {
        return status_;
    }

  private:
    yoke_status status_;
};

/* Throws if a call of yoke.h has failed. */
inline void check(yoke_status status) {
    if (status != YOKE_OK)
        throw error(status, yoke_last_error());
}

namespace detail {

using yoke_detail::rank;
using context_pointer = std::shared_ptr<yoke_context>;

/* The reference keeps the pointer valid even if a scope of yoke.h closes the object first. */
template <typename T, void (*retain)(T *), yoke_status (*close)(T *), yoke_status (*release)(T *)>
class handle {
  public:
    T *get() const {
        return pointer_.get();
    }

  protected:
    handle() = default;
    handle(const context_pointer &context, T *made)
        : pointer_((retain(made), made),
                   [context](T *object) {
                       /* An interrupted close leaves the object open, for its context to close. */
                       (void)close(object);
                       (void)release(object);
                   }),
          context_(context) {
    }
    const context_pointer &owner() const {
        return context_;
    }

  private:
    std::shared_ptr<T> pointer_;
    context_pointer context_;
};

#define YOKE_HANDLE(name)                                                                          \
    handle<yoke_##name, yoke_##name##_retain, yoke_##name##_close, yoke_##name##_release>
using buffer_handle = YOKE_HANDLE(buffer);
using program_handle = YOKE_HANDLE(program);
using queue_handle = YOKE_HANDLE(queue);
using event_handle = YOKE_HANDLE(event);
using graph_handle = YOKE_HANDLE(graph);
#undef YOKE_HANDLE

/* ---- Element types ---- */

constexpr yoke_type integer_type(size_t size, bool is_signed) {
    return (is_signed ? YOKE_I8 : YOKE_U8) + (size == 8   ? 6U
                                              : size == 4 ? 4U
                                              : size == 2 ? 2U
                                                          : 0U);
}

/* A T is `count` elements of `type`: std::array<float, 3> is three floats. */
template <typename T> struct elements {
    static_assert(std::is_trivially_copyable<T>::value && !std::is_pointer<T>::value,
                  "a kernel takes numbers and plain structs");
    static constexpr yoke_type type = std::is_same<T, bool>::value     ? yoke_type(YOKE_BOOL)
                                      : std::is_same<T, float>::value  ? yoke_type(YOKE_F32)
                                      : std::is_same<T, double>::value ? yoke_type(YOKE_F64)
                                      : std::is_integral<T>::value && sizeof(T) <= 8
                                          ? integer_type(sizeof(T), std::is_signed<T>::value)
                                          : YOKE_STRUCT(sizeof(T));
    static constexpr size_t count = 1;
    static void add_axes(yoke_layout &) {
    }
};
template <typename T> struct elements<const T> : elements<T> {};
template <typename T> struct elements<std::complex<T>> : elements<T> {
    static_assert(sizeof(T) <= sizeof(double), "a kernel has no such complex type");
    static constexpr yoke_type type = sizeof(T) == sizeof(float) ? YOKE_C64 : YOKE_C128;
};
template <typename T, size_t N> struct elements<std::array<T, N>> : elements<T> {
    static constexpr size_t count = N * elements<T>::count;
    static void add_axes(yoke_layout &layout) {
        if (layout.axes < YOKE_MAX_AXES)
            layout.shape[layout.axes++] = N;
        elements<T>::add_axes(layout);
    }
};
template <typename T, size_t N> struct elements<T[N]> : elements<std::array<T, N>> {};
template <typename T, size_t N> struct elements<const T[N]> : elements<std::array<T, N>> {};

/* The first element of a contiguous range. Nothing else has one. */
template <typename R>
auto first_of(R &range, rank<1>) -> decltype((void)range.size(), range.data()) {
    return range.data();
}
template <typename R, typename P = decltype(std::begin(std::declval<R &>()))>
typename std::enable_if<std::is_pointer<P>::value, P>::type first_of(R &range, rank<0>) {
    return std::begin(range);
}
template <typename R>
auto size_of(R &range, rank<1>) -> decltype(static_cast<size_t>(range.size())) {
    return static_cast<size_t>(range.size());
}
template <typename T, size_t N> size_t size_of(T (&)[N], rank<0>) {
    return N;
}

template <typename R>
using pointee =
    typename std::remove_pointer<decltype(first_of(std::declval<R &>(), rank<1>()))>::type;
template <typename R> using element_of = typename std::remove_const<pointee<R>>::type;

} /* namespace detail */

/* ---- Buffers ---- */

/* Elements of type T, which stay on the device between launches. The context makes them. */
template <typename T> class buffer : public detail::buffer_handle {
    static constexpr size_t parts = detail::elements<T>::count;

  public:
    buffer() = default;
    buffer(const detail::context_pointer &context, yoke_buffer *made) : handle(context, made) {
    }

    size_t size() const {
        return yoke_buffer_count(get()) / parts;
    }
    std::vector<T> read() const {
        std::vector<T> values(size());
        read(values);
        return values;
    }
    /* Both move as many elements as the range has. */
    template <typename R> void read(R &&to, size_t start = 0) const {
        T *data = detail::first_of(to, detail::rank<1>());
        check(yoke_buffer_read(get(), start * parts, detail::size_of(to, detail::rank<1>()) * parts,
                               data));
    }
    template <typename R> void write(const R &from, size_t start = 0) const {
        const T *data = detail::first_of(from, detail::rank<1>());
        check(yoke_buffer_write(get(), start * parts,
                                detail::size_of(from, detail::rank<1>()) * parts, data));
    }
    void fill(const T &value) const {
        static_assert(parts == 1, "fill takes a buffer of numbers or structs");
        check(yoke_buffer_fill(get(), &value, nullptr));
    }
    void copy_from(const buffer &from) const {
        check(yoke_buffer_copy(get(), from.get(), nullptr));
    }
    buffer view(size_t start, size_t count) const {
        yoke_buffer *made = nullptr;
        check(yoke_buffer_view(get(), start * parts, count * parts, &made));
        return buffer(owner(), made);
    }
    /* Brings the memory of a wrapped range up to date. */
    void sync() const {
        check(yoke_buffer_sync(get()));
    }
};

/* ---- Queues and events ---- */

class event : public detail::event_handle {
  public:
    event(const detail::context_pointer &context, yoke_event *made) : handle(context, made) {
    }
    void wait() const {
        check(yoke_event_wait(get(), YOKE_FOREVER));
    }
    double seconds_since(const event &start) const {
        double seconds = 0;
        check(yoke_event_elapsed(start.get(), get(), &seconds));
        return seconds;
    }
};

class queue : public detail::queue_handle {
  public:
    queue() = default; /* stands for a device's default queue in a launch */
    queue(const detail::context_pointer &context, yoke_queue *made) : handle(context, made) {
    }
    void finish() const {
        check(yoke_queue_finish(get()));
    }
    void wait(const event &until) const {
        check(yoke_queue_wait(get(), until.get()));
    }
    event record(bool timed = false) const {
        yoke_event *made = nullptr;
        check(yoke_queue_record(get(), timed ? uint32_t(YOKE_EVENT_TIMED) : 0U, &made));
        return event(owner(), made);
    }
};

class graph : public detail::graph_handle {
  public:
    graph(const detail::context_pointer &context, yoke_graph *made) : handle(context, made) {
    }
    void replay(uint64_t times = 1) const {
        check(yoke_graph_replay(get(), times));
    }
};

/* ---- Launches ---- */

/* Where and how large a launch is: yoke::size(w, h).group(16, 16).on(queue). */
class geometry {
  public:
    explicit geometry(const yoke_geometry &given) : geometry_(given) {
    }
    geometry &group(uint64_t x, uint64_t y = 1, uint64_t z = 1) {
        geometry_ = yoke_with_group(geometry_, x, y, z);
        return *this;
    }
    geometry &offset(uint64_t x, uint64_t y = 0, uint64_t z = 0) {
        geometry_.offset[0] = x;
        geometry_.offset[1] = y;
        geometry_.offset[2] = z;
        return *this;
    }
    geometry &shared(uint64_t bytes) {
        geometry_.shared_bytes = bytes;
        return *this;
    }
    geometry &on(const queue &where) {
        queue_ = where;
        return *this;
    }
    const yoke_geometry *get() const {
        return &geometry_;
    }
    yoke_queue *get_queue() const {
        return queue_.get();
    }

  private:
    yoke_geometry geometry_;
    queue queue_;
};

/* Work-items, x first. */
inline geometry size(uint64_t x) {
    return geometry(yoke_size(1, x, 1, 1));
}
inline geometry size(uint64_t x, uint64_t y) {
    return geometry(yoke_size(2, x, y, 1));
}
inline geometry size(uint64_t x, uint64_t y, uint64_t z) {
    return geometry(yoke_size(3, x, y, z));
}

/* One argument of a launch. It points into the value that it was made from. */
class argument {
  public:
    template <typename T> static argument of(T &&value) {
        return make(value, detail::rank<4>());
    }

    argument marked(uint32_t marks) const {
        argument copy = *this;
        copy.arg_.marks |= marks;
        return copy;
    }
    /* A range is an array for a pointer, and a vector for a parameter such as float4. */
    yoke_arg for_parameter(const yoke_kernel *kernel, size_t index) const {
        yoke_arg arg = arg_;
        yoke_param param = yoke_param();
        param.struct_size = sizeof param;
        if (arg.kind == YOKE_ARG_ARRAY && !arg.name &&
            yoke_kernel_param(kernel, index, &param) == YOKE_OK && param.kind == YOKE_PARAM_VALUE)
            arg.kind = YOKE_ARG_VECTOR;
        else if (layout_.axes)
            arg.layout = &layout_;
        return arg;
    }

  private:
    explicit argument(const yoke_arg &arg) : arg_(arg), layout_() {
    }

    template <typename T> argument shaped(size_t count) {
        layout_.struct_size = sizeof layout_;
        layout_.type = detail::elements<T>::type;
        layout_.shape[layout_.axes++] = count;
        detail::elements<T>::add_axes(layout_);
        /* A flat range says nothing of its rows, even if it has three numbers. */
        layout_.axes = layout_.axes > 1 ? layout_.axes : 0;
        return *this;
    }

    static argument make(const argument &value, detail::rank<4>) {
        return value;
    }
    static argument make(const yoke_arg &value, detail::rank<4>) {
        return argument(value);
    }
    template <typename T> static argument make(const buffer<T> &value, detail::rank<4>) {
        return argument(yoke_arg_buffer(value.get())).shaped<T>(value.size());
    }
    template <typename R, typename T = detail::pointee<R>>
    static argument make(R &range, detail::rank<3>) {
        size_t count = detail::size_of(range, detail::rank<1>());
        yoke_arg arg = yoke_arg_data(YOKE_ARG_ARRAY, detail::first_of(range, detail::rank<1>()),
                                     count * detail::elements<T>::count, detail::elements<T>::type);
        return argument(yoke_arg_marked(arg, std::is_const<T>::value ? uint32_t(YOKE_MARK_CONSTANT)
                                                                     : 0U))
            .shaped<T>(count);
    }
    template <typename T> static argument make(const std::complex<T> &value, detail::rank<2>) {
        return argument(
            yoke_arg_data(YOKE_ARG_VECTOR, &value, 1, detail::elements<std::complex<T>>::type));
    }
    /* Numbers, what converts to one, the handles of yoke.h and nullptr. */
    template <typename T>
    static typename std::enable_if<!std::is_class<T>::value ||
                                       std::is_constructible<double, T &>::value ||
                                       std::is_constructible<float, T &>::value,
                                   argument>::type
    make(T &value, detail::rank<1>) {
        return argument(yoke_arg_of(value));
    }
    template <typename T> static argument make(const T &value, detail::rank<0>) {
        static_assert(std::is_trivially_copyable<T>::value,
                      "an argument is a number, a plain struct, a buffer or a contiguous range");
        return argument(YOKE_BYTES(value));
    }

    yoke_arg arg_;
    yoke_layout layout_;
};

/* Marks, as YOKE_READONLY and its kin in launch.h. Use them within the call of a kernel. */
template <typename T> argument readonly(T &&value) {
    return argument::of(value).marked(YOKE_MARK_READONLY);
}
template <typename T> argument inout(T &&value) {
    return argument::of(value).marked(YOKE_MARK_INOUT);
}
template <typename T> argument out(T &&value) {
    return argument::of(value).marked(YOKE_MARK_OUT);
}
template <typename T> argument raw(T &&value) {
    return argument::of(value).marked(YOKE_MARK_RAW);
}
inline argument local(size_t bytes) {
    return argument::of(YOKE_LOCAL(bytes));
}

class kernel {
  public:
    kernel(detail::program_handle owner, yoke_kernel *found)
        : program_(std::move(owner)), kernel_(found) {
    }
    yoke_kernel *get() const {
        return kernel_;
    }
    std::string signature() const {
        return yoke_kernel_signature(kernel_);
    }

    /* Queues the kernel. Ranges hold their results when the call returns. */
    template <typename... T> void operator()(const geometry &where, T &&...values) const {
        converted<sizeof...(T)> all(kernel_, values...);
        check(yoke_launch(kernel_, where.get_queue(), where.get(), all.args, sizeof...(T)));
    }
    /* Finds the best group for such a launch, which later ones then use. It changes no data. */
    template <typename... T> yoke_trial tune(const geometry &where, T &&...values) const {
        converted<sizeof...(T)> all(kernel_, values...);
        yoke_tune_params params = yoke_tune_params();
        yoke_trial best = yoke_trial();
        params.struct_size = sizeof params;
        params.device = where.get_queue() ? yoke_queue_device(where.get_queue()) : nullptr;
        best.struct_size = sizeof best;
        check(yoke_kernel_tune(kernel_, &params, where.get(), all.args, sizeof...(T), &best));
        return best;
    }

  private:
    /* One more than there are, since an array cannot be empty. */
    template <size_t N> struct converted {
        template <typename... T>
        explicit converted(const yoke_kernel *kernel, T &...values)
            : given{argument::of(values)..., argument::of(0)} {
            for (size_t i = 0; i <= N; i++)
                args[i] = given[i].for_parameter(kernel, i);
        }
        argument given[N + 1];
        yoke_arg args[N + 1];
    };

    detail::program_handle program_;
    yoke_kernel *kernel_;
};

class program : public detail::program_handle {
  public:
    program(const detail::context_pointer &context, yoke_program *made) : handle(context, made) {
    }
    kernel operator[](const std::string &name) const {
        yoke_kernel *found = nullptr;
        check(yoke_program_kernel(get(), name.c_str(), &found));
        return kernel(*this, found);
    }
};

/* ---- Contexts ---- */

class context {
  public:
    /* `options` as for yoke_context_open: "backend=mock, profile=on". */
    explicit context(const std::string &options = "") {
        yoke_context *made = nullptr;
        check(yoke_context_open(options.c_str(), &made));
        pointer_.reset(made, yoke_context_close);
    }
    yoke_context *get() const {
        return pointer_.get();
    }

    yoke::program load(const std::string &path, const std::string &options = "") const {
        return load_variants({path}, options);
    }
    /* Each device builds the first file that it takes. */
    yoke::program load_variants(const std::vector<std::string> &paths,
                                const std::string &options = "") const {
        std::vector<yoke_source> sources(paths.size());
        for (size_t i = 0; i < paths.size(); i++) {
            sources[i].struct_size = sizeof(yoke_source);
            sources[i].path = paths[i].c_str();
        }
        yoke_program_params params = yoke_program_params();
        params.struct_size = sizeof params;
        params.sources = sources.data();
        params.source_count = sources.size();
        params.options = options.c_str();
        yoke_program *made = nullptr;
        check(yoke_program_create(get(), &params, &made));
        return {pointer_, made};
    }
    yoke::program program(const std::string &text, const std::string &language = "opencl",
                          const std::string &options = "") const {
        yoke_program *made = nullptr;
        check(yoke_program_from_source(get(), text.c_str(), language.c_str(), options.c_str(),
                                       &made));
        return {pointer_, made};
    }

    template <typename T> yoke::buffer<T> zeros(size_t count) const {
        if (count > SIZE_MAX / sizeof(T))
            throw error(YOKE_ERROR_ARGUMENT,
                        "a buffer of " + std::to_string(count) + " elements fits in no memory");
        yoke_buffer *made = nullptr;
        check(yoke_buffer_new(get(), count * detail::elements<T>::count, detail::elements<T>::type,
                              &made));
        return {pointer_, made};
    }
    /* Takes a copy of a contiguous range. */
    template <typename R, typename T = detail::element_of<const R>>
    yoke::buffer<T> buffer(const R &range) const {
        yoke_buffer *made = nullptr;
        check(
            yoke_buffer_from(get(), detail::first_of(range, detail::rank<1>()),
                             detail::size_of(range, detail::rank<1>()) * detail::elements<T>::count,
                             detail::elements<T>::type, &made));
        return {pointer_, made};
    }
    /* Uses the range as the host's copy, as yoke_buffer_wrap does. It must outlive the buffer. */
    template <typename R, typename T = detail::pointee<R>> yoke::buffer<T> wrap(R &range) const {
        yoke_buffer *made = nullptr;
        check(
            yoke_buffer_wrap(get(), detail::first_of(range, detail::rank<1>()),
                             detail::size_of(range, detail::rank<1>()) * detail::elements<T>::count,
                             detail::elements<T>::type, &made));
        return {pointer_, made};
    }

    /* `device` takes the values of the `device` key; "" is the context's own. */
    yoke::queue queue(const std::string &device = "", int priority = 0) const {
        yoke_device *found = nullptr;
        yoke_queue *made = nullptr;
        check(yoke_context_device(get(), device.empty() ? nullptr : device.c_str(), &found));
        check(yoke_queue_create(get(), found, priority, &made));
        return {pointer_, made};
    }

    /* Runs work() in a compute bracket, within which a loop's launches are batched, and waits. */
    template <typename F> void compute(const std::string &name, F &&work) const {
        check(yoke_compute_begin(get(), name.c_str()));
        run_then(work, [this] { return yoke_compute_end(get()); });
    }
    /* Records the launches of work(), which do not run until the graph is replayed. */
    template <typename F> graph record(F &&work) const {
        yoke_graph *made = nullptr;
        check(yoke_record_begin(get(), &made));
        graph recorded(pointer_, made);
        run_then(work, [made] { return yoke_record_end(made); });
        return recorded;
    }

    /* Waits for all work, and throws the first failure. A destructor cannot, so call it last. */
    void finish() const {
        check(yoke_context_finish(get()));
    }
    yoke_stats stats() const {
        yoke_stats found = yoke_stats();
        found.struct_size = sizeof found;
        check(yoke_context_stats(get(), &found));
        return found;
    }

  private:
    template <typename F, typename End> static void run_then(F &work, End end) {
        try {
            work();
        } catch (...) {
            (void)end();
            throw;
        }
        check(end());
    }

    detail::context_pointer pointer_;
};

} /* namespace yoke */

#endif
