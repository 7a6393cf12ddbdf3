#!/usr/bin/env python3
"""Times the on-chip filters beside the best of four kernels that are written with cuFFTDx.

That needs nvcc, and NVIDIA's headers: pip install nvidia-mathdx. Its libraries are kept in build/bench.
"""

from __future__ import annotations

import argparse
import ctypes
import importlib
import json
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import wavefuse
from peer_libraries import Array, CuPy, medians_ms

HERE = Path(__file__).resolve().parent
LENGTHS = 1000, 1024, 4096
STAGES = ["real_to_complex", {"fft": {"norm": "backward"}}, {"expr": "_ * h"}, "ifft"]


def built(points: int, arch: int) -> Path:
    library = HERE.parents[1] / f"build/bench/cufftdx_{points}_sm{arch}.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        mathdx = Path(next(iter(importlib.import_module("nvidia.mathdx").__path__)))
        includes = [f"-I{mathdx}/include", f"-I{mathdx}/external/cutlass/include"]
        options = ["-std=c++17", "-O3", "-w", "-shared", "-Xcompiler=-fPIC", f"-arch=sm_{arch}", *includes]
        definitions = [f"-DPOINTS={points}", f"-DARCH={10 * arch}"]
        subprocess.run(["nvcc", *options, *definitions, HERE / "cufftdx.cu", "-o", library], check=True)
    return library


def measure(cupy: CuPy, points: int) -> dict[str, float]:
    xp = cupy.xp
    x = xp.random.standard_normal((2**24 // points * 4, points), "float32")
    h = xp.random.standard_normal(2 * points, "float32").view("complex64")
    expected = xp.fft.ifft(xp.fft.fft(x.astype(float)) * h)
    pipeline = wavefuse.Pipeline({"inputs": {"x": {}, "h": {}}, "stages": STAGES, "outputs": {"y": {}}})
    library = ctypes.CDLL(str(built(points, int(xp.cuda.Device().compute_capability))))

    def theirs(variant: int) -> Array:
        y = xp.empty(x.shape, "complex64")
        if status := library.run_filter(variant, *(ctypes.c_void_p(each.data.ptr) for each in (x, h, y)), len(x)):
            raise SystemExit(f"variant {variant} of {points} points failed with CUDA's error {status}")
        return y

    calls: list[Callable[[], Array]] = [lambda: pipeline(x, h)["y"]]
    calls += [partial(theirs, variant) for variant in range(4)]
    times = []
    for call in calls:
        if not xp.linalg.norm(call() - expected) < 1e-6 * xp.linalg.norm(expected):
            raise SystemExit(f"a result of {points} points is wrong")
        times += medians_ms([(call, cupy.wait)])
    return {"wavefuse": times[0], "cuFFTDx": min(times[1:])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=int, metavar="ARCH", help="only build the kernels, as for 90")
    parser.add_argument("--json", type=Path, help="also save the results in this file")
    options = parser.parse_args()
    rows = {}
    for points in LENGTHS:
        if options.build:
            print(built(points, options.build))
            continue
        row = rows[f"filter_{points}"] = measure(CuPy(), points)
        print(f"filter_{points}: {row['wavefuse']:.3f} ms, and cuFFTDx {row['cuFFTDx']:.3f}", flush=True)
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
