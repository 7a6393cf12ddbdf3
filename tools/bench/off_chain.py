#!/usr/bin/env python3
"""Times products, convolutions, scans, loops and the like on a GPU, beside CuPy, PyTorch and JAX.

All four are called from Python on resident arrays, with calls queued. Ours is checked against CuPy in double precision.
With --device cpu, SciPy and NumPy take the place of the three, on one thread.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads it

import argparse
import json
import random
import statistics
import sys
from functools import partial
from pathlib import Path
from typing import Any

import wavefuse
from peer_libraries import Array, CuPy, Jax, PyTorch, Rival, SciPy, medians_ms, processor_ms
from workloads import NAMED, Workload, random_workload


def config_of(workload: Workload) -> str:
    inputs = {
        name: {"generate": "random", "shape": shape, "dtype": dtype} for name, (shape, dtype) in workload.inputs.items()
    }
    return json.dumps({"inputs": inputs, "stages": workload.stages, "outputs": {"out": {}}})


def arrays_of(base: CuPy, workload: Workload) -> list[Array]:
    arrays: list[Array] = []
    for name, (shape, dtype) in workload.inputs.items():
        real, imaginary = base.xp.random.RandomState(len(arrays)).standard_normal((2, *shape))
        values = real + 1j * imaginary if dtype.startswith("complex") else real
        arrays.append((abs(values) if name == workload.positive else values).astype(dtype))
    return arrays


def reference_of(base: CuPy, workload: Workload, arrays: list[Array]) -> Array:
    return workload.ways(base)[0](*(x.astype(complex if x.dtype.kind == "c" else float) for x in arrays))


def error_of(base: CuPy, result: Array, reference: Array) -> float:
    """The relative L2 error, or for places the share that differ."""
    if result.size != reference.size:
        return float("inf")
    difference = result.reshape(reference.shape) - reference
    if result.dtype.kind == "i":
        return float((difference != 0).mean())
    return float(base.xp.linalg.norm(difference.ravel()) / base.xp.linalg.norm(reference.ravel()))


def bound_of(result: Array) -> float:
    """Two peaks within a rounding of each other may change places."""
    return {"int64": 1e-4, "float64": 1e-14, "complex128": 1e-14}.get(result.dtype.name, 1e-6)


def measure(workload: Workload, device: str, peers: list[CuPy]) -> dict[str, Any]:
    base = peers[0]
    arrays = arrays_of(base, workload)
    pipeline = wavefuse.Pipeline(config_of(workload), device=device, threads=1, text=True)
    result = pipeline(*arrays)["out"]
    reference = reference_of(base, workload, arrays)
    row: dict[str, Any] = {"error": error_of(base, result, reference)}
    own_bound = error_of(base, workload.ways(base)[0](*arrays), reference) if workload.loops else 0
    row["right"] = row["error"] <= max(bound_of(result), own_bound)
    rivals: list[tuple[str, Rival]] = [("wavefuse", (partial(pipeline, *arrays), base.wait))]
    for peer in peers:
        theirs = [peer.take(x) for x in arrays]
        rivals += [(peer.name, (partial(peer.prepare(way), *theirs), peer.wait)) for way in workload.ways(peer)]
    if device == "cuda":
        times = medians_ms([rival for _, rival in rivals], 30 if workload.target_ms else 8)
        base.xp.get_default_memory_pool().free_all_blocks()
    else:
        times = processor_ms([call for _, (call, _) in rivals])
    for (name, _), time in zip(rivals, times):
        row[name] = min(time, row.get(name, time))
    row["ratio"] = min(row[peer.name] for peer in peers if peer.name in row) / row["wavefuse"]
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="any of: " + ", ".join(NAMED))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--sweep", type=int, help="this many random jobs in place of the named ones")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", action="append", default=[], choices=["PyTorch", "JAX"])
    parser.add_argument("--json", type=Path, help="also save the results in this file")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMED):
        parser.error(f"there is no workload {unknown.pop()}")
    draw = random.Random(options.seed)
    chosen = [random_workload(draw) for _ in range(options.sweep or 0)]
    chosen = chosen or [(name, NAMED[name]) for name in options.names or NAMED]
    on_gpu = options.device == "cuda"
    libraries = {library.name: library for library in ((CuPy, PyTorch, Jax) if on_gpu else (SciPy,))}
    peers = [library() for name, library in libraries.items() if name not in options.without]

    rows = {}
    print("".join(f"{name:>10}" for name in ["wavefuse", *libraries, "ratio", "error"]))
    for name, workload in chosen:
        if not workload.ways(peers[0]):
            print(f"Skipped {name}: {peers[0].name} has none.")
            continue
        row = rows[name] = measure(workload, options.device, peers)
        times = "".join(f"{row[each]:10.3f}" if each in row else " " * 10 for each in ["wavefuse", *libraries])
        missed = on_gpu and workload.target_ms is not None and row["wavefuse"] > workload.target_ms
        note = "  WRONG RESULT" if not row["right"] else f"  above {workload.target_ms} ms" if missed else ""
        print(f"{times}{row['ratio']:10.2f}{row['error']:10.1e}  {name}{note}", flush=True)
    ratios = [row["ratio"] for row in rows.values()]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}; {sum(r < 1 / 1.05 for r in ratios)} over 5% slower")
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))
    return int(not all(row["right"] for row in rows.values()))


if __name__ == "__main__":
    sys.exit(main())
