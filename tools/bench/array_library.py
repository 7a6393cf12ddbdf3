"""One face for CuPy and for NumPy, so that the same scripts run on either."""

from __future__ import annotations

import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any  # NumPy's or CuPy's
Script = Callable[[], dict[str, Array]]


class Library:
    """CuPy and cupyx.scipy, or NumPy and SciPy."""

    def __init__(self, gpu: bool) -> None:
        self.gpu = gpu
        self.name = "CuPy" if gpu else "SciPy"
        self.xp: Any = importlib.import_module("cupy" if gpu else "numpy")
        scipy = "cupyx.scipy" if gpu else "scipy"
        self.fft: Any = importlib.import_module(f"{scipy}.fft")
        self.signal: Any = importlib.import_module(f"{scipy}.signal")
        self.ndimage: Any = importlib.import_module(f"{scipy}.ndimage")
        self.random = self.xp.random.RandomState(1)

    def host(self, x: Array) -> Array:
        return x.get() if hasattr(x, "get") else np.asarray(x)

    def table(self, values: Array) -> Array:
        return self.xp.asarray(np.asarray(values, np.complex64 if np.iscomplexobj(values) else np.float32))

    def noise(self, *shape: int) -> Array:
        return self.random.standard_normal(shape).astype(np.float32)

    def complex_noise(self, *shape: int) -> Array:
        return self.noise(*shape, 2).view(np.complex64)[..., 0]

    def median_ms(self, script: Script) -> float:
        """Runs it for about a quarter of a second, and at least three times."""
        times: list[float] = []
        while len(times) < 3 or (sum(times) < 0.25 and len(times) < (50 if self.gpu else 5)):
            self.wait()
            start = time.perf_counter()
            script()
            self.wait()
            times.append(time.perf_counter() - start)
        return 1000 * statistics.median(times)

    def wait(self) -> None:
        if self.gpu:
            self.xp.cuda.Device().synchronize()
