#!/usr/bin/env python3
"""Times a forward and a backward pass through wavefuse.torch, beside eager and compiled PyTorch.

The gradients are checked against PyTorch's in double precision.
"""

from __future__ import annotations

import os

os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # its workers would still be starting while the first jobs are timed

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import wavefuse
import wavefuse.torch
from peer_libraries import Array, Rival, medians_ms

Function = Callable[..., Array]
ours = wavefuse.stages
RESOLUTIONS = (512, 128), (1024, 256), (2048, 512)


@dataclass
class Job:
    shapes: list[tuple[int, ...]]  # the first axis of the first is the batch
    learned: list[int]
    fused: Function
    plain: Function


def fused_convolution(x: Array, h: Array) -> Array:
    return ours.irfft(ours.rfft(x, norm="backward") * ours.rfft(h, norm="backward"))


def plain_convolution(x: Array, h: Array) -> Array:
    return torch.fft.irfft(torch.fft.rfft(x) * torch.fft.rfft(h))


def fused_spectra(x: Array, size: int, hop: int) -> Array:
    return ours.rfft(ours.window(ours.frame(x, size, hop=hop)))


def plain_spectra(x: Array, size: int, hop: int) -> Array:
    return torch.fft.rfft(x.unfold(-1, size, hop) * torch.hann_window(size, dtype=x.dtype, device=x.device))


def stft_loss(spectra: Function, log: Function, x: Array, y: Array) -> Array:
    levels = [[log(abs(spectra(each, size, hop)) + 1) for each in (x, y)] for size, hop in RESOLUTIONS]
    return sum(((a - b) ** 2).mean() for a, b in levels)


def log_mel(spectra: Function, log: Function, x: Array, bank: Array) -> Array:
    bins = spectra(x, 400, 160)
    return log((bins.real**2 + bins.imag**2) @ abs(bank).T)


JOBS = {
    "convolution_1024": Job([(1024, 64, 1024), (64, 1024)], [0, 1], fused_convolution, plain_convolution),
    "convolution_4096": Job([(256, 64, 4096), (64, 4096)], [0, 1], fused_convolution, plain_convolution),
    "stft_loss": Job(
        [(64, 2**17)] * 2,
        [0],
        partial(stft_loss, fused_spectra, ours.log),
        partial(stft_loss, plain_spectra, torch.log),
    ),
    "log_mel": Job(
        [(64, 480_000), (80, 201)],
        [0],
        partial(log_mel, fused_spectra, ours.log10),
        partial(log_mel, plain_spectra, torch.log10),
    ),
}


def outside_pytorch(device: str) -> int:
    """The bytes in use on the GPU that PyTorch's allocator does not hold, such as our plans' own."""
    if device != "cuda":
        return 0
    free, total = torch.cuda.mem_get_info()
    return int(total - free - torch.cuda.memory_reserved())


def peak_mib(call: Callable[[], Array]) -> float:
    """The most that a call adds to PyTorch's tensors, its results included."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    call()
    return float(torch.cuda.max_memory_allocated() - before) / 2**20


def measure(job: Job, device: str, share: int) -> dict[str, Any]:
    shapes = [(shape[0] // share, *shape[1:]) if shape == job.shapes[0] else shape for shape in job.shapes]
    inputs = [torch.randn(shape, device=device) for shape in shapes]
    config = wavefuse.fuse(job.fused).to_yaml(*inputs)
    layer = wavefuse.torch.Pipeline(config, text=True, device=device)
    weights = torch.randn_like(job.plain(*inputs))

    def gradients(function: Function, given: list[Array]) -> Array:
        learned = [given[position].requires_grad_() for position in job.learned]
        result = function(*given)
        return torch.autograd.grad(result, learned, weights.to(result.dtype))

    ways = {"wavefuse": lambda *x: layer(*x)["result"], "eager": job.plain, "compiled": torch.compile(job.plain)}
    exact = gradients(job.plain, [x.double() for x in inputs])
    before = outside_pytorch(device)
    error = max(float((a - b).norm() / b.norm()) for a, b in zip(gradients(ways["wavefuse"], inputs), exact))
    own_mib = (outside_pytorch(device) - before) / 2**20
    if not error < 1e-5:
        raise SystemExit(f"the gradients are off by {error:.2g}")
    wait = getattr(torch, device).synchronize
    rivals: list[Rival] = [(partial(gradients, way, inputs), lambda _: wait()) for way in ways.values()]
    times = dict(zip(ways, medians_ms(rivals, 50)))
    if device == "cuda":
        times |= {f"{name}_mib": peak_mib(partial(gradients, way, inputs)) for name, way in ways.items()}
        times["wavefuse_mib"] += own_mib
    return {**times, "ratio": min(times["eager"], times["compiled"]) / times["wavefuse"], "error": error}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--device", choices=["cuda", "cpu"], default="cuda", help="the CPU gets a sixteenth of each batch"
    )
    parser.add_argument("--json", type=Path, help="also save the results in this file")
    options = parser.parse_args()
    torch.manual_seed(0)
    rows = {}
    for name, job in JOBS.items():
        rows[name] = measure(job, options.device, 16 if options.device == "cpu" else 1)
        print(f"{name:18}", "  ".join(f"{key} {value:.3g}" for key, value in rows[name].items()), flush=True)
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
