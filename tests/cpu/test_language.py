"""What the kernels of language.cu compute, against values worked out with NumPy."""

import numpy as np
import pytest

import yoke
from conftest import HERE, SANITIZED

LANES = np.arange(32)


@pytest.fixture(scope="module")
def prog(ctx):
    templates = ["block_sums<float, 64>", "block_sums<long long, 1024>"]
    return ctx.load(HERE / "language.cu", name_expressions=templates)


def test_each_thread_knows_its_place(prog):
    out = np.zeros((6, 12, 10, 4), "u4")
    prog.positions(out, grid=(2, 4, 3), block=(5, 3, 2))
    z, y, x = np.indices(out.shape[:3])
    assert (out == np.stack([x, y, z, x % 5 + y % 3 * 5 + z % 2 * 15], -1)).all()


@pytest.mark.parametrize(
    ("name", "dtype", "block"),
    [("block_sums<float, 64>", "f4", 64), ("block_sums<long long, 1024>", "i8", 1024)],
)
def test_templates_with_shared_memory_and_barriers(prog, name, dtype, block):
    x = np.arange(20_000).astype(dtype)
    sums = np.zeros(-(-x.size // block), dtype)
    prog[name](sums, x, x.size, size=x.size, group=block)
    assert (sums == np.add.reduceat(x, np.arange(0, x.size, block))).all()
    assert prog[name].attributes["local_bytes"] == block * x.itemsize


def test_a_tile_in_two_dimensions(prog):
    x, y = np.arange(24 * 24, dtype="f4").reshape(24, 24), np.zeros((24, 24), "f4")
    prog.transpose(y, x, 24, size=(24, 24), group=(8, 8))
    assert (y == x.T).all()


@pytest.mark.parametrize("block", [1, 33, 1000])
def test_dynamic_shared_memory(prog, block):
    x = np.arange(3 * block, dtype="i4")
    prog.reverse(x, grid=3, block=block, shared=4 * block)
    assert (x == np.arange(3 * block).reshape(3, -1)[:, ::-1].ravel()).all()


def test_threads_that_have_returned_hold_up_no_barrier(prog):
    x = np.arange(128, dtype="i4")
    prog.reverse_the_middle(x, 37, 101, grid=1, block=128)
    assert x.tolist() == [*range(37), *range(100, 36, -1), *range(101, 128)]


def test_barriers_that_count_votes(prog):
    out = np.full(5, -1, "i4")
    prog.block_votes(out, grid=1, block=70)
    assert out.tolist() == [24, 1, 0, 1, 0]


def test_each_thread_keeps_its_private_array(prog):
    out = np.zeros(8, "i4")
    prog.big_private_array(out, 2500, grid=1, block=8)
    assert (out == np.arange(8) * 2501).all()


def test_shuffles(prog):
    out = np.zeros((2, 32, 8), "i4")
    prog.shuffles(out, grid=1, block=64)
    sources = [
        LANES * 0 + 3,
        LANES // 8 * 8 + 3,
        np.where(LANES % 16 >= 2, LANES - 2, LANES),
        np.where(LANES < 27, LANES + 5, LANES),
        LANES ^ 6,
        np.where(LANES & 8, LANES ^ 8, LANES),
        2 - LANES % 2,
    ]
    for warp, v in zip(out, 100 + np.arange(64).reshape(2, 32), strict=True):
        assert warp[:, :7].T.tolist() == [v[source].tolist() for source in sources]
        assert (warp[:, 7] == v.sum() - v.max()).all()


def test_votes_and_masks(prog):
    out = np.zeros((32, 5), "u4")
    prog.warp_votes(out, grid=1, block=32)
    assert out.tolist() == [
        [0x11111111, 1, 0xFF << lane // 8 * 8, 31 * (lane < 5), 0xFFFFFFFF] for lane in range(32)
    ]


def test_tiles_and_coalesced_groups(prog):
    x, out = np.random.default_rng(1).integers(1, 99, 64, "i4"), np.zeros((64, 6), "i4")
    prog.tiles(out, x, grid=1, block=64)
    for i, row in enumerate(out.tolist()):
        tile, rank = x[i // 8 * 8 :][:8], i % 8
        active = [k for k in range(i // 32 * 32, i // 32 * 32 + 32) if k % 3 == 0]
        assert row == [
            tile.sum(),
            tile[:rank].sum(),
            tile[min(rank + 1, 7)],
            (tile % 2 << np.arange(8)).sum(),
            i // 8 * 100 + rank,
            x[active].max() * 100 + active.index(i) if i in active else -1,
        ]


def test_atomics(prog):
    n = 20_480
    ints, wrapped = np.zeros(6, "i4"), np.zeros(2, "u4")
    floats, doubles, half = np.zeros(1, "f4"), np.zeros(2), np.zeros(1, "f2")
    prog.atomics(ints, wrapped, floats, doubles, half, size=n, group=256)
    assert ints.tolist() == [n * (n - 1) // 2, -2 * n, n - 1, 1 - n, 2**20 - 1, n]
    assert wrapped.tolist() == [n % 7, -n % 7]
    assert [*floats, *doubles, *half] == [n / 2, n / 4, 2 * n, 100]


def test_atomics_in_shared_memory(prog):
    x, counts = np.random.default_rng(2).integers(0, 256, 1 << 15, "u1"), np.zeros(16, "u4")
    prog.histogram(counts, x, size=x.size, group=128)
    assert (counts == np.bincount(x % 16)).all()


def test_the_last_block_sees_what_the_others_wrote(prog):
    parts, tickets = np.zeros(301, "i4"), np.zeros(1, "u4")
    prog.last_block_sums(parts, tickets, grid=300, block=64)
    assert (parts[0], tickets[0]) == (300 * 299 // 2, 0)


def test_a_thread_can_spin_until_a_later_one_acts(prog):
    value = np.zeros(2, "i4")
    prog.wait_for_a_later_thread(np.zeros(1, "i4"), value, grid=1, block=64)
    assert value.tolist() == [42, 42]


def test_structs_vectors_and_null_pointers(prog):
    bodies, out = np.zeros(2, prog.dtype("Body")), np.zeros(2)
    assert [bodies.dtype.fields[name][1] for name in ("tag", "mass", "at")] == [0, 8, 16]
    bodies[0], bodies[1] = (1, 20, (0, 0, 300)), (0, 4000, (0, 0, 0))
    v = np.array([0, 0, 0, 0.5], "f4")
    prog.values(out, bodies[0], bodies, -7, True, v, None, grid=1, block=1)
    assert out.tolist() == [4321, 994.5]


def test_signatures(prog):
    assert [(each.name, each.type) for each in prog.values.parameters] == [
        ("out", "double*"),
        ("body", "Body"),
        ("others", "const Body*"),
        ("small", "short"),
        ("flag", "bool"),
        ("v", "float4"),
        ("optional", "const int*"),
    ]
    with pytest.raises(yoke.ArgumentError, match=r"'x' is unsigned long long\*.*float32"):
        prog.bounded(np.zeros(64, "f4"), size=64)


def test_global_variables(prog):
    x, calls = np.ones(3, "f4"), prog.global_buffer("counts::calls", "i4")
    prog.weigh(x, grid=1, block=3)
    prog.global_buffer("weights", "f4")[0] = 10
    prog.weigh(x, grid=1, block=3)
    assert (x.tolist(), calls.numpy().tolist()) == ([10, 4, 9], [6])
    for name in "absent", "__dso_handle":
        with pytest.raises(yoke.Error, match=f"no __device__ or __constant__ variable '{name}'"):
            prog.global_buffer(name, "i4")


def test_halves(prog):
    rng, a = np.random.default_rng(3), np.float16(2)
    y, pairs = rng.normal(size=64).astype("f2"), rng.normal(size=(64, 2)).astype("f2")
    want = (y * a + np.float16(1)) / a, (pairs + np.array([1, 2], "f2")) * a
    prog.halves(y, pairs, a, size=64)
    assert (y == want[0]).all()
    assert (pairs == want[1]).all()


def test_virtual_functions_recursion_and_the_heap(prog):
    out = np.zeros(2, "i4")
    prog.cpp(out, grid=1, block=2)
    assert out.tolist() == [12, 30]


def test_kernels_go_by_their_cpp_names(prog):
    calls = {"_Z10overloadedPi": "i4", "_Z10overloadedPf": "f4", "outer::hidden": "i4"}
    for want, (name, dtype) in enumerate({**calls, "instance": "i2"}.items(), 1):
        x = np.zeros(1, dtype)
        prog[name](x, *[0] * (name == "outer::hidden"), grid=1, block=1)
        assert x[0] == want


def test_launch_bounds_limit_the_group(prog):
    x = np.zeros(256, "u8")
    prog.bounded(x, size=256)
    assert 0 < x.max() <= 64
    with pytest.raises(yoke.ArgumentError, match="64"):
        prog.bounded(x, size=256, group=128)


def test_printf(ctx, capfd):
    source = '__global__ void k() { if (threadIdx.x == 2) printf("%d %.1f %s\\n", 7, 1.5f, "x"); }'
    ctx.program(source, language="cuda").k(grid=1, block=4)
    ctx.finish()
    assert capfd.readouterr().out == "7 1.5 x\n"


def test_linking(ctx):
    caller = "__device__ int rank(); __global__ void k(int *x) { x[threadIdx.x] = rank(); }"
    callee = "__device__ int rank() { return __syncthreads_count(1) * 10 + threadIdx.x; }"
    x = np.zeros(3, "i4")
    ctx.program(caller, callee, language="cuda", link=True).k(x, grid=1, block=3)
    assert x.tolist() == [30, 31, 32]


@pytest.mark.skipif(SANITIZED, reason="the sanitizer reports such code as a race")
def test_the_lanes_of_a_warp_keep_in_step_on_volatile_memory(ctx):
    source = """
    __device__ void fold(volatile int *s, int t) {
        s[t] += s[t + 32]; s[t] += s[t + 16]; s[t] += s[t + 8];
        s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1];
    }
    __global__ void k(int *x, int *sum) {
        __shared__ int all[64];
        __shared__ volatile int scan[64];
        int t = threadIdx.x;
        all[t] = scan[t] = x[t];
        __syncthreads();
        if (t < 32) fold(all, t);
        if (t == 0) *sum = all[0];
        for (int d = 1; d < 32; d *= 2)
            if (t % 32 >= d) scan[t] += scan[t - d];
        x[t] = scan[t];
    }"""
    x, total = np.arange(64, dtype="i4") ** 2, np.zeros(1, "i4")
    want = x.reshape(2, 32).cumsum(1).ravel().tolist(), x.sum()
    ctx.program(source, language="cuda").k(x, total, grid=1, block=64)
    assert (x.tolist(), total[0]) == want
