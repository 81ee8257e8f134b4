import numpy as np, yoke  # noqa: E401, I001

ctx, u0 = yoke.Context(), np.zeros((500, 700), "float32")
u0[200:300, 300:400] = 100
prog = ctx.load(__file__.removesuffix("py") + "cl")
u, v = ctx.buffer(u0), ctx.zeros(u0.shape, "float32")
for _ in range(200):
    prog.heat(u, v, 700, 500, 0.2, size=(700, 500))
    u, v = v, u
print(f"{u[200, 300]:.4f}")
