/* The classes of yoke.hpp. It prints each case that is wrong. */
#include <cstdio>
#include <functional>
#include <valarray>
#include <yoke/yoke.hpp>

namespace {

const char *const source = R"(
    typedef struct { int steps; float dt; } setup;
    kernel void saxpy(global float *y, global const float *x, float a) {
        y[get_global_id(0)] += a * (x ? x[get_global_id(0)] : 1);
    }
    kernel void values(global float *y, setup s, float2 z, int4 v, local int *scratch) {
        y[0] = s.steps * s.dt; y[1] = z.y; y[2] = v.w;
    }
    kernel void flip(global float3 *p) { p[get_global_id(0)] = p[get_global_id(0)].zyx; })";

struct setup {
    int steps;
    float dt;
};

using floats = std::vector<float>;
int failures;

void check(bool right, const char *name) {
    if (!right)
        std::printf("wrong: %s\n", name);
    failures += right ? 0 : 1;
}

void check_throws(const std::function<void()> &work, yoke_status status, const char *text) {
    try {
        work();
        check(false, text);
    } catch (const yoke::error &error) {
        check(error.status() == status && std::string(error.what()).find(text) != std::string::npos,
              error.what());
    }
}

void ranges(const yoke::program &prog) {
    floats y = {1, 2, 3};
    const float x[] = {10, 20, 30};
    prog["saxpy"](yoke::size(3), y, x, 2);
    prog["saxpy"](yoke::size(3).group(1), y, std::valarray<float>(1.0F, 3), 0.5);
    prog["saxpy"](yoke::size(1).offset(2), yoke::inout(y), nullptr, 100);
    check(y == floats({21.5F, 42.5F, 163.5F}), "ranges");
    prog["values"](yoke::size(1), yoke::out(y), setup{3, 0.5F}, std::complex<double>(1, 7),
                   std::array<int, 4>{{1, 2, 3, 4}}, yoke::local(16));
    check(y == floats({1.5F, 7, 4}), "values");
    std::vector<std::array<float, 3>> points = {{{1, 2, 3}}, {{4, 5, 6}}};
    prog["flip"](yoke::size(2), points);
    check(points[1] == std::array<float, 3>{{6, 5, 4}}, "float3");
    std::vector<double> wrong(3);
    check_throws([&] { prog["saxpy"](yoke::size(3), wrong, x, 1); }, YOKE_ERROR_ARGUMENT,
                 "got float64");
    check_throws([&] { prog["saxpy"](yoke::size(3), x, y, 1); }, YOKE_ERROR_ARGUMENT, "read-only");
    check_throws([&] { prog["saxby"]; }, YOKE_ERROR_NOT_FOUND, "did you mean 'saxpy'");
}

void buffers(const yoke::context &ctx, const yoke::kernel &saxpy) {
    floats host = {1, 2, 3, 4};
    yoke::buffer<float> x = ctx.buffer(host), y = ctx.zeros<float>(4);
    yoke::queue queue = ctx.queue();
    ctx.compute("loop", [&] { saxpy(yoke::size(4).on(queue), y, x, 1); });
    queue.record().wait();
    ctx.record([&] { saxpy(yoke::size(2), y.view(2, 2), x, 1); }).replay(10);
    check(saxpy.tune(yoke::size(4), y, x, 1).seconds > 0, "tune");
    check(y.read() == floats({1, 2, 13, 24}), "buffers");
    ctx.wrap(host).copy_from(y);
    check(host[3] == 24, "a wrap is written back when it goes");
    y.fill(7);
    y.write(floats{8}, 1);
    y.read(host);
    check(host == floats({7, 8, 7, 7}), "fill and write");
    check_throws([&] { ctx.record([&] { y.read(); }); }, YOKE_ERROR_STATE, "record");
    check(y.read()[0] == 7, "an exception ends the recording");
}

} // namespace

int main() try {
    yoke::kernel orphan = yoke::context().program(source)["saxpy"];
    floats y = {1};
    orphan(yoke::size(1), y, nullptr, 2);
    check(y[0] == 3, "a kernel keeps its program and context");

    yoke::context ctx;
    yoke::program prog = ctx.program(source);
    ranges(prog);
    buffers(ctx, prog["saxpy"]);
    ctx.finish();
    check(ctx.stats().device_bytes == 0, "buffers are freed");
    check(yoke_version() == std::to_string(YOKE_VERSION_MAJOR) + "." +
                                std::to_string(YOKE_VERSION_MINOR) + "." +
                                std::to_string(YOKE_VERSION_PATCH),
          "the version");
    return failures != 0 ? 1 : 0;
} catch (const std::exception &error) {
    std::puts(error.what());
    return 1;
}
