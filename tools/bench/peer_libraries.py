"""CuPy, PyTorch, JAX and SciPy behind one face, so that a script is written once for all. TF32 is off."""

from __future__ import annotations

import importlib
import math
import os
import resource
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

Array = Any
Function = Callable[..., Array]
Rival = tuple[Callable[[], Array], Callable[[Array], None]]  # a call, and how to wait for its result


class CuPy:
    name = "CuPy"
    signal: Any = None  # scipy.signal's functions, where it has them

    def __init__(self) -> None:
        self.xp: Any = importlib.import_module("cupy")
        self.signal = importlib.import_module("cupyx.scipy.signal")

    def take(self, x: Array) -> Array:
        """One of CuPy's arrays as its own."""
        return x

    def prepare(self, function: Function) -> Function:
        return function

    def wait(self, result: Array) -> None:
        self.xp.cuda.Device().synchronize()

    def frames(self, x: Array, size: int, hop: int) -> Array:
        count = (x.shape[-1] - size) // hop + 1
        strides = (*x.strides[:-1], hop * x.strides[-1], x.strides[-1])
        return self.xp.lib.stride_tricks.as_strided(x, (*x.shape[:-1], count, size), strides)

    def convolvers(self, axes: Sequence[int], taps: int) -> list[Function]:
        """Ways to take the middle part of a convolution with taps of the same rank."""
        direct = [partial(self.signal.convolve, mode="same", method="direct")] if taps <= 128 else []
        return [partial(self.signal.fftconvolve, mode="same", axes=tuple(axes)), *direct]


class PyTorch(CuPy):
    name = "PyTorch"

    def __init__(self) -> None:
        self.xp = importlib.import_module("torch")
        self.xp.backends.cuda.matmul.allow_tf32 = self.xp.backends.cudnn.allow_tf32 = False

    def take(self, x: Array) -> Array:
        return self.xp.from_dlpack(x)

    def wait(self, result: Array) -> None:
        self.xp.cuda.synchronize()

    def frames(self, x: Array, size: int, hop: int) -> Array:
        return x.unfold(-1, size, hop)

    def convolvers(self, axes: Sequence[int], taps: int) -> list[Function]:
        def direct(x: Array, h: Array) -> Array:
            kernel = h.flip(*axes).reshape(1, 1, *h.shape[-len(axes) :]).to(x.dtype)
            convolve = getattr(self.xp.nn.functional, f"conv{len(axes)}d")
            return convolve(x.reshape(-1, 1, *x.shape[-len(axes) :]), kernel, padding="same").reshape(x.shape)

        return [direct] if taps <= 128 and list(axes) == list(range(-len(axes), 0)) else []


class Jax(CuPy):
    name = "JAX"

    def __init__(self) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        self.jax: Any = importlib.import_module("jax")
        self.jax.config.update("jax_default_matmul_precision", "highest")
        self.jax.config.update("jax_enable_x64", True)
        self.xp = self.jax.numpy

    def take(self, x: Array) -> Array:
        return self.xp.from_dlpack(x)

    def prepare(self, function: Function) -> Function:
        compiled: Function = self.jax.jit(function)
        return compiled

    def wait(self, result: Array) -> None:
        self.jax.block_until_ready(result)

    def frames(self, x: Array, size: int, hop: int) -> Array:
        return x[..., self.xp.arange(0, x.shape[-1] - size + 1, hop)[:, None] + self.xp.arange(size)]

    def convolvers(self, axes: Sequence[int], taps: int) -> list[Function]:
        def by_transforms(x: Array, h: Array) -> Array:
            """It wants taps for each row, so it is mapped over the other axes."""
            convolve = partial(self.jax.scipy.signal.fftconvolve, mode="same")
            kernel = h.reshape([h.shape[axis] for axis in axes])
            last = tuple(range(-len(axes), 0))
            rows = self.xp.moveaxis(x, axes, last)
            result = self.jax.vmap(convolve, (0, None))(rows.reshape(-1, *rows.shape[-len(axes) :]), kernel)
            return self.xp.moveaxis(result.reshape(rows.shape), last, axes)

        return [by_transforms]


class SciPy(CuPy):
    """NumPy, with SciPy's transforms, which keep single precision."""

    name = "SciPy"

    def __init__(self) -> None:
        numpy = importlib.import_module("numpy")
        faster = {"fft": importlib.import_module("scipy.fft"), "einsum": partial(numpy.einsum, optimize=True)}
        self.xp = SimpleNamespace(**{**vars(numpy), **faster})
        self.signal = importlib.import_module("scipy.signal")
        self.ndimage = importlib.import_module("scipy.ndimage")

    def convolvers(self, axes: Sequence[int], taps: int) -> list[Function]:
        direct = [partial(self.ndimage.convolve, mode="constant")] if taps <= 128 else []
        by_transforms = (self.signal.fftconvolve, self.signal.oaconvolve)
        return [*(partial(way, mode="same", axes=tuple(axes)) for way in by_transforms), *direct]


def processor_ms(calls: Sequence[Callable[[], Array]]) -> list[float]:
    """The least of each one's turns: at least two, and more while they are quick."""
    best = [math.inf] * len(calls)
    for turn in range(15):
        for i, call in enumerate(calls):
            start = time.process_time()
            call()
            best[i] = min(best[i], 1000 * (time.process_time() - start))
        if turn > 0 and turn * sum(best) > 200:
            break
    return best


def processor_seconds(run: Callable[[], object]) -> float:
    """The least of three runs, with the processes that they start."""

    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    times = []
    for _ in range(3):
        before = used()
        run()
        times.append(used() - before)
    return min(times)


def burst_ms(call: Callable[[], Array], wait: Callable[[Array], None], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        result = call()
    wait(result)
    return 1000 * (time.perf_counter() - start) / count


def medians_ms(rivals: Sequence[Rival], length_ms: float = 8) -> list[float]:
    """Of five bursts of queued calls, of about that length. They take turns, as the host's speed wanders.

    The GPU idles until a burst's first call is queued, which can take a sleepy host most of a millisecond.
    """
    for rival in rivals:
        burst_ms(*rival, 3)
    counts = [min(math.ceil(length_ms / burst_ms(*rival, 2)), math.ceil(6 * length_ms)) for rival in rivals]
    turns = [[burst_ms(*rival, count) for rival, count in zip(rivals, counts)] for _ in range(5)]
    return [statistics.median(times) for times in zip(*turns)]
