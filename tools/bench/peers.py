#!/usr/bin/env python3
"""Times the benchmark's workloads in PyTorch, CuPy and JAX, where installed."""

import argparse
import json
import math
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import scipy.fft

FILTERS = [
    (64, 64),
    (1024,),
    (4096,),
    (65536,),
    (1048576,),
    (512, 512),
    (4096, 4096),
    (64, 64, 128),
    (256, 256, 256),
    (1000,),
    (3000,),
    (1023,),
    (4099,),
]
REPEATS = 10
VOLUME = (768, 512, 1024)


@dataclass
class Peer:
    """An array library, as a careful user would call it."""

    name: str
    fft: Any
    put: Callable[[Any], Any]
    get: Callable[[Any], Any]
    wait: Callable[[Any], object]
    to_complex: Callable[[Any], Any]  # of int16 pairs
    compile: Callable[[Any], Any] = lambda function: function
    axes_keyword: str = "axes"


def torch_peer() -> Peer:
    torch = import_module("torch")
    torch.cuda.init()
    return Peer(
        "PyTorch",
        torch.fft,
        lambda x: torch.from_numpy(x).cuda(),
        lambda x: x.cpu().numpy(),
        lambda _: torch.cuda.synchronize(),
        lambda iq: torch.view_as_complex(iq.float()),
        axes_keyword="dim",
    )


def cupy_peer() -> Peer:
    cupy = import_module("cupy")
    cupy.cuda.Device().synchronize()
    return Peer(
        "CuPy",
        import_module("cupyx.scipy.fft"),
        cupy.asarray,
        cupy.asnumpy,
        lambda _: cupy.cuda.Device().synchronize(),
        lambda iq: iq.astype("float32").view("complex64")[..., 0],
    )


def jax_peer() -> Peer:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = import_module("jax")
    jax.devices("gpu")
    return Peer(
        "JAX",
        jax.numpy.fft,
        jax.device_put,
        np.asarray,
        jax.block_until_ready,
        lambda iq: iq[..., 0].astype("float32") + 1j * iq[..., 1].astype("float32"),
        jax.jit,
    )


SCIPY = Peer("SciPy", scipy.fft, np.asarray, np.asarray, id, lambda iq: iq[..., 0] + 1j * iq[..., 1])


@dataclass
class Workload:
    name: str
    function: Callable[..., Any]  # of a peer and the arrays
    arrays: list[Any]
    checked_rows: int | None = 1  # of the first array; None for all


def filter_workload(shape: tuple[int, ...], noise: Any) -> Workload:
    points = math.prod(shape)
    axes = tuple(range(1, len(shape) + 1))
    signal = noise[: noise.size // points * points].reshape(-1, *shape)
    response = (noise[:points] + 1j * noise[-points:]).astype("complex64").reshape(shape)

    def function(peer: Peer, x: Any, h: Any) -> Any:
        over = {peer.axes_keyword: axes}
        return peer.fft.ifftn(peer.fft.fftn(x, **over) * h, **over)

    return Workload("filter_" + "x".join(map(str, shape)), function, [signal, response])


def workloads_on(noise: Any) -> list[Workload]:
    def psd(peer: Peer, iq: Any, window: Any) -> Any:
        return (abs(peer.fft.fft(peer.to_complex(iq) * window)) ** 2).mean(0)

    def round_trip(peer: Peer, x: Any) -> Any:
        return peer.fft.irfftn(peer.fft.rfftn(x))

    iq = np.random.default_rng(2).integers(-32768, 32768, (noise.size // 4096, 4096, 2), dtype="int16")
    window = (np.hanning(4097)[:-1] / 32768).astype("float32")
    return [filter_workload(shape, noise) for shape in FILTERS] + [
        Workload("real_768x512x1024", round_trip, [np.resize(noise, VOLUME)]),
        Workload("psd_4096", psd, [iq, window], None),
    ]


def measure(peer: Peer, workload: Workload, expected: Any) -> float:
    """The median milliseconds of a call, with several queued at once so that launches are hidden."""
    arrays = [peer.put(array) for array in workload.arrays]
    function = peer.compile(lambda *arguments: workload.function(peer, *arguments))
    result = peer.get(function(*arrays)[: workload.checked_rows])
    error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
    if not error < 1e-5:
        raise ArithmeticError(f"{peer.name} is off by {error:.1e} on {workload.name}")
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(REPEATS):
            result = function(*arrays)
        peer.wait(result)
        times.append((time.perf_counter() - start) * 1000 / REPEATS)
    return statistics.median(times)


def run(peers: list[Peer], workloads: list[Workload]) -> dict[str, dict[str, float]]:
    print(f"{'ms':<22}" + "".join(f"{peer.name:>10}" for peer in peers))
    table = {}
    for workload in workloads:
        first, *others = workload.arrays
        with scipy.fft.set_workers(-1):
            expected = workload.function(SCIPY, first[: workload.checked_rows].astype("float64"), *others)
        table[workload.name] = {peer.name: measure(peer, workload, expected) for peer in peers}
        print(f"{workload.name:<22}" + "".join(f"{ms:>10.3f}" for ms in table[workload.name].values()), flush=True)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_args()

    peers = []
    for load in (torch_peer, cupy_peer, jax_peer):
        try:
            peers.append(load())
        except (ImportError, RuntimeError, AssertionError) as error:
            print(f"skipped {load.__name__.removesuffix('_peer')}: {error}")
    noise = np.random.default_rng(1).random(2**26, dtype="float32") - np.float32(0.5)
    results = run(peers, workloads_on(noise)) if peers else {}
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
