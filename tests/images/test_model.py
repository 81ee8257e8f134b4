"""Random work on pictures, as images and as buffers, against NumPy. SEEDS counts the runs."""

import os
import random

import numpy as np
import pytest

import yoke
from conftest import open_context

SOURCE = """
kernel void mirror(write_only image2d_t out, read_only image2d_t in, uint step) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(in, (int2)(get_image_width(in) - 1 - at.x, at.y)) + step);
}
kernel void triple(global uint *x) { x[get_global_id(0)] *= 3; }
"""
HEIGHT, WIDTH, PICTURES, STEPS = 6, 8, 3, 150
COUNT = HEIGHT * WIDTH


class World:
    def __init__(self, ctx, seed):
        self.ctx, self.prog, self.random = ctx, ctx.program(SOURCE), random.Random(seed)
        self.queues = [ctx.queue(device) for device in (0, 0, 1)]
        self.pairs = [self.new_pair() for _ in range(PICTURES)]

    def new_pair(self):
        return self.ctx.zeros((HEIGHT, WIDTH), "u4"), np.zeros((HEIGHT, WIDTH), "u4")

    def queue(self):
        return self.random.choice(self.queues)

    def part(self):
        buffer, model = self.random.choice(self.pairs)
        start = self.random.randrange(COUNT)
        count = self.random.randint(1, COUNT - start)
        return buffer.view(start, count), model.reshape(-1)[start : start + count]

    def mirror(self):
        (out, out_model), (source, model) = self.random.sample(self.pairs, 2)
        rows, step = self.random.choice([2, HEIGHT]), self.random.randrange(100)
        out = yoke.out(out) if rows == HEIGHT and step % 2 else out
        self.prog.mirror(out, source, step, size=(WIDTH, rows), queue=self.queue())
        out_model[:rows] = model[:rows, ::-1] + step

    def replay(self):
        (a, a_model), (b, b_model) = self.random.sample(self.pairs, 2)
        with self.ctx.record() as graph:
            self.prog.mirror(b, a, 1, size=(WIDTH, HEIGHT), queue=self.queue())
            self.prog.mirror(a, b, 2, size=(WIDTH, HEIGHT), queue=self.queue())
        graph.replay(2)
        a_model += 6
        b_model[:] = a_model[:, ::-1] - 2

    def triple(self):
        view, model = self.part()
        for _ in range(self.random.choice([1, 3])):
            self.prog.triple(view, size=model.size, queue=self.queue())
            model *= 3

    def fill(self):
        view, model = self.part()
        model[:] = value = self.random.randrange(1000)
        view.fill(value, queue=self.queue())

    def write(self):
        view, model = self.part()
        model[:] = np.arange(model.size)
        view.write(model)

    def read(self):
        view, model = self.part()
        np.testing.assert_array_equal(view.numpy(), model)

    def evict(self):
        self.random.choice(self.pairs)[0].evict()

    def replace(self):
        self.pairs[self.random.randrange(PICTURES)] = self.new_pair()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "1"))))
@pytest.mark.parametrize(
    "options", [{}, {"memory_limit": 1000}, {"minimize_copies": False}], ids=str
)
def test_pictures_follow_their_model(options, seed):
    with open_context(mock={"devices": 2, "seed": seed}, **options) as ctx:
        w = World(ctx, seed)
        steps = [*[w.mirror] * 5, w.replay, w.triple, w.fill, w.write, w.read, w.evict, w.replace]
        for step in w.random.choices(steps, k=STEPS):
            step()
        for buffer, model in w.pairs:
            np.testing.assert_array_equal(buffer.numpy(), model)
