#!/usr/bin/env python3
"""Times calls from Python on a GPU: against `wavefuse bench` for a large batch, and against PyTorch for one image.

Run it with the Python package on the path, as in PYTHONPATH=build/python.
"""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
CONFIG = HERE / "configs/filter.yaml"
COMMAND = HERE.parents[1] / "build/bin/wavefuse"
torch, cupy, wavefuse = map(import_module, ["torch", "cupy", "wavefuse"])


def call_ms(works: Sequence[Callable[[], object]], calls: int) -> list[float]:
    """For each of `works`, the median wall time of one call, among `calls` that are queued and then waited for.

    They take turns. Half a second of this load brings an H100 to its power cap, and its clock then dips by up to a
    quarter, which would count against whichever was timed later.
    """
    times: list[list[float]] = [[] for _ in works]
    for _ in range(max(15, 1000 // calls)):
        for work, own in zip(works, times, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                work()
            torch.cuda.synchronize()
            own.append((time.perf_counter() - start) / calls * 1e3)
    return [statistics.median(own) for own in times]


def check(result: object, expected: object) -> None:
    error = torch.linalg.vector_norm(torch.from_dlpack(result) - expected) / torch.linalg.vector_norm(expected)
    if not error < 1e-6:
        raise SystemExit(f"wrong result: relative error {error}")


def large_batch() -> None:
    report = subprocess.run([COMMAND, "bench", CONFIG, "--device", "cuda", "--json"], capture_output=True, check=True)
    resident = json.loads(report.stdout)["median_ms"]
    print(f"filter_4096: wavefuse bench {resident:.4f} ms")
    pipeline = wavefuse.Pipeline(CONFIG)
    signal = torch.rand(16384, 4096, device="cuda")
    response = torch.rand(4096, dtype=torch.complex64, device="cuda")
    works = {
        "PyTorch": partial(pipeline, signal, response),
        "CuPy": partial(pipeline, cupy.from_dlpack(signal), cupy.from_dlpack(response)),
    }
    for work in works.values():
        check(work()["result"], torch.fft.ifft(torch.fft.fft(signal) * response))
    timings = [call_ms(list(works.values()), calls) for calls in (20, 1)]
    for name, queued, alone in zip(works, *timings, strict=True):
        print(f"  {name}: {queued:.4f} ms queued ({queued / resident:.3f} of that), {alone:.4f} ms waiting for each")


def one_image() -> None:
    pipeline = wavefuse.Pipeline(CONFIG, {"axes": [0, 1]})
    image = torch.rand(64, 64, device="cuda")
    response = torch.rand(64, 64, dtype=torch.complex64, device="cuda")

    def chain() -> object:
        return torch.fft.ifft2(torch.fft.fft2(image.to(torch.complex64)) * response)

    check(pipeline(image, response)["result"], chain())
    for label, calls in ("queued", 200), ("waiting for each", 1):
        ours, theirs = call_ms([lambda: pipeline(image, response), chain], calls)
        print(f"one 64x64 tensor, {label}: {ours * 1e3:.1f} us, PyTorch {theirs * 1e3:.1f} us, {theirs / ours:.2f}x")


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    large_batch()
    one_image()
