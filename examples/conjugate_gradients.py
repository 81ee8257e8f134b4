"""Finds the steady temperature of an evenly heated plate, by conjugate gradients.

The matrix is a kernel of our own. Only the convergence test leaves the device.
"""

from pathlib import Path

import yoke
import yoke.array as xp

SIDE = 64
laplacian = yoke.load(Path(__file__).with_suffix(".cl")).laplacian

heat = xp.ones((SIDE, SIDE), xp.float32)
u, residual, direction, q = xp.zeros_like(heat), heat.copy(), heat.copy(), xp.zeros_like(heat)
error, steps = xp.sum(residual * residual), 0
while float(error) > 1e-6:
    laplacian(q, direction, SIDE, SIDE, size=(SIDE, SIDE))
    alpha = error / xp.sum(direction * q)
    u += alpha * direction
    residual -= alpha * q
    error, before = xp.sum(residual * residual), error
    direction = residual + error / before * direction
    steps += 1
print(f"{steps} steps, centre {u[SIDE // 2, SIDE // 2]:.2f}")
