"""Times several ways of doing one job, in turn within each round, and prints how they compare."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

import yoke

Floats = NDArray[np.float32]
_PERIOD = np.arange(1_000_003, dtype=np.float32)  # prime, so that a misplaced chunk shows


@dataclass
class Way:
    """`run` is timed, and waits for its work. `check` gets its result, and tells if it is right."""

    run: Callable[[], Any]
    check: Callable[[Any], bool]
    prepare: Callable[[], object] = lambda: None


Times = dict[str, list[float]]


def measure(ways: dict[str, Way], rounds: int) -> Times:
    """Return each way's seconds per round, after one round of warming up."""
    times: Times = {name: [] for name in ways}
    for _ in range(rounds + 1):
        for name, way in ways.items():
            way.prepare()
            start = time.perf_counter()
            result = way.run()
            times[name].append(time.perf_counter() - start)
            if not way.check(result):
                raise SystemExit(f"{name} gave a wrong result")
            del result  # freeing it is no part of the next run
    return {name: seconds[1:] for name, seconds in times.items()}


def _described(name: str, seconds: list[float], per: int, nbytes: int) -> str:
    median = statistics.median(seconds)
    each = median / per
    shown = f"{each * 1e6:.2f} us" if each < 1e-3 else f"{each * 1e3:.1f} ms"
    rate = f", {nbytes / median / 1e9:.1f} GB/s" if nbytes else ""
    return f"{name} {shown} (spread {(max(seconds) - min(seconds)) / median:.0%}{rate})"


def report(job: str, times: Times, *, per: int = 1, nbytes: int = 0) -> None:
    """Print each of yoke's ways beside each of the others. The spread is range over median."""
    ours = [name for name in times if name.startswith("yoke")]
    for name in ours:
        line = f"{job}: {_described(name, times[name], per, nbytes)}"
        if len(ours) == len(times):
            print(line, flush=True)
        for peer in (other for other in times if other not in ours):
            ratio = statistics.median(times[name]) / statistics.median(times[peer])
            verdict = f"{ratio:.2f} times the time, {1 / ratio:.2f} times the speed"
            print(f"{line}, {_described(peer, times[peer], per, nbytes)}: {verdict}", flush=True)


def peer(name: str) -> Any:
    """Return a library to compare with, or None after saying that it is absent."""
    try:
        return import_module(name)
    except ImportError:
        print(f"{name} is not installed: passed over")
        return None


def context(backend: str, **settings: object) -> yoke.Context | None:
    """Return a context, or None after saying why there is none."""
    try:
        ctx = yoke.Context(backend=backend, **settings)
    except yoke.Error as error:
        print(f"{backend} passed over: {str(error).splitlines()[0]}")
        return None
    print(f"# {ctx.device.backend}: {ctx.device.name}")
    return ctx


def _each_period(array: Floats, function: Callable[[Floats, Floats], bool]) -> bool:
    parts = (array[at : at + _PERIOD.size] for at in range(0, array.size, _PERIOD.size))
    with ThreadPoolExecutor() as pool:
        return all(list(pool.map(lambda part: function(part, _PERIOD[: part.size]), parts)))


def ramp(count: int) -> Floats:
    """Return a new array of whole numbers that count up and start again."""
    array = np.empty(count, np.float32)
    _each_period(array, lambda part, period: np.positive(period, out=part) is part)
    return array


def is_ramp(array: Floats, *, times: int = 1, plus: int = 0) -> bool:
    """Check every element of a multiple of ramp(), on all cores."""
    return _each_period(array, lambda part, period: np.array_equal(part, period * times + plus))
