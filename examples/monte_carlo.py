"""Prices a European and an Asian call option by simulating share prices on the device."""

import math

import yoke.array as xp

PATHS, MONTHS = 1 << 20, 12
SPOT, STRIKE, RATE, VOLATILITY = 100.0, 105.0, 0.05, 0.2

rng = xp.random.default_rng(1)
drift, shock = (RATE - VOLATILITY**2 / 2) / MONTHS, VOLATILITY / math.sqrt(MONTHS)
price, total = xp.full(PATHS, SPOT, xp.float32), xp.zeros(PATHS, xp.float32)
for _ in range(MONTHS):
    price *= xp.exp(drift + shock * rng.standard_normal(PATHS, xp.float32))
    total += price

for name, settled in (("European", price), ("Asian", total / MONTHS)):
    payoff = math.exp(-RATE) * xp.maximum(settled - STRIKE, 0)
    print(f"{name} {xp.mean(payoff):.3f} +- {xp.std(payoff) / math.sqrt(PATHS):.3f}")
