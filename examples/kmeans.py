"""Finds the centres of three clouds of points by k-means. Only the convergence test is read."""

import yoke.array as xp

COUNT = 300_000
truth = xp.asarray([[0, 0], [6, 1], [2, 7]], xp.float32)
noise = xp.random.default_rng(1).standard_normal((COUNT // 3, 3, 2), xp.float32)
points = xp.reshape(truth + noise, (COUNT, 2))

centres, moved = xp.asarray([[1, 1], [3, 1], [1, 3]], xp.float32), 1.0
while moved > 1e-5:
    nearest = xp.argmin(xp.sum((points[:, None] - centres) ** 2, axis=2), axis=1)
    member = xp.astype(nearest[:, None] == xp.arange(3), xp.float32)[..., None]
    centres, before = xp.sum(member * points[:, None], axis=0) / xp.sum(member, axis=0), centres
    moved = float(xp.max(xp.abs(centres - before)))

for x, y in centres.tolist():
    print(f"{x:.2f} {y:.2f}")
