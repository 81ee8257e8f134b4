/* What YOKE_LAUNCH makes of C++ values. It prints each case that is wrong. */
#include <atomic>
#include <cstdio>
#include <cstring>
#include <functional>
#include <yoke/yoke.h>

namespace {

struct seconds {
    float value;
    operator float() const {
        return value;
    }
};

/* Converts to several types, as CUDA's __half does. */
struct several {
    operator float() const {
        return 2.5F;
    }
    operator int() const {
        return 2;
    }
};

struct fixed_point {
    operator int() const {
        return 2;
    }
    explicit operator long double() const {
        return 2.5L;
    }
};

enum class wide : uint64_t { top = UINT64_MAX };

yoke_context *context;
unsigned char seen[8];
int failures;

int probe(const yoke_call *call) {
    std::memcpy(seen, call->args[0],
                call->lengths[0] < sizeof seen ? call->lengths[0] : sizeof seen);
    return 0;
}

template <typename T> yoke_status pass(const char *signature, T value) {
    yoke_function function = {sizeof function, "probe", signature, probe, nullptr};
    yoke_program *program = nullptr;
    yoke_kernel *kernel = nullptr;
    yoke_program_from_functions(context, &function, 1, &program);
    yoke_program_kernel(program, "probe", &kernel);
    yoke_status status = YOKE_LAUNCH(kernel, YOKE_SIZE(1), value);
    return status != YOKE_OK ? status : yoke_context_finish(context);
}

void check(bool right, const char *name) {
    if (!right)
        std::printf("wrong: %s (%s)\n", name, yoke_last_error());
    failures += right ? 0 : 1;
}

template <typename E, typename T>
void expect(const char *name, const char *signature, T value, E expected) {
    yoke_status status = pass(signature, value);
    E found;
    std::memcpy(&found, seen, sizeof found);
    check(status == YOKE_OK && found == expected, name);
}

void check_run_time_type(yoke_type type) {
    double numbers[2][2] = {};
    check(pass("float *x", YOKE_ARRAY(numbers, 4, type)) == YOKE_ERROR_ARGUMENT,
          "a type in a variable");
}

} // namespace

int main() {
    if (yoke_context_open("backend=mock", &context) != YOKE_OK)
        return 2;
    float step = 2.5F;
    uint64_t large = UINT64_MAX - 1;
    std::atomic<int64_t> counter(INT64_MIN + 1);
    expect("std::ref(float)", "float a", std::ref(step), 2.5F);
    expect("std::cref(uint64_t)", "ulong a", std::cref(large), large);
    expect("an atomic's value", "long a", counter.load(), INT64_MIN + 1);
    expect("operator float", "double a", seconds{step}, 2.5);
    expect("several operators", "float a", several(), 2.5F);
    expect("an explicit wider operator", "float a", fixed_point(), 2.5F);
    expect("long double", "float a", 2.5L, 2.5F);
    expect("a scoped enum", "ulong a", wide::top, UINT64_MAX);
#ifdef __FLT16_MAX__
    expect("_Float16", "float a", static_cast<_Float16>(step), 2.5F);
#endif
#ifdef __SIZEOF_INT128__
    expect("a small __int128", "ulong a", static_cast<__uint128_t>(large), large);
    check(pass("ulong a", static_cast<__uint128_t>(1) << 64) == YOKE_ERROR_ARGUMENT,
          "a large __int128");
#endif
    check(pass("int a", std::ref(step)) == YOKE_ERROR_ARGUMENT, "a fraction for an int");
    check(pass("const float *x", nullptr) == YOKE_OK, "nullptr");
    check_run_time_type(YOKE_F32);
    yoke_context_close(context);
    return failures != 0 ? 1 : 0;
}
