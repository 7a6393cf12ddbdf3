#!/usr/bin/env python3
"""Times loading, planning and first running roundtrip.yaml in a new process whose CUDA context already exists.

Run it with the Python package on the path, as in PYTHONPATH=build/python.
"""

import ctypes
import multiprocessing
import os
import statistics
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np

CONFIG = Path(__file__).resolve().parents[2] / "configs/roundtrip.yaml"


def first_run_ms(cache: str) -> float:
    # The driver's own cache would make a cold start warm.
    os.environ.update(WAVEFUSE_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")
    driver = ctypes.CDLL("libcuda.so.1")
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0):
        raise RuntimeError("cannot create a CUDA context")
    signal = np.random.default_rng(0).random((64, 64), dtype=np.float32)
    start = time.perf_counter()
    pipeline = import_module("wavefuse").Pipeline(CONFIG, device="cuda:0")
    result = pipeline(signal)["result"]
    elapsed = time.perf_counter() - start
    np.testing.assert_allclose(result, signal, atol=1e-5)
    return elapsed * 1e3


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        cold, *warm = (pool.apply(first_run_ms, [folder]) for _ in range(6))
    print(f"roundtrip.yaml: {cold:.0f} ms with a cold cache, {statistics.median(warm):.1f} ms with a warm one")
