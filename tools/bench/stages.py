#!/usr/bin/env python3
"""Times each stage beside SciPy or NumPy on one thread, or with --device cuda beside cupyx.scipy or CuPy.

Both are called from Python on float32 arrays and make a new result.
Ours is checked against the peer in double precision.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads it

import argparse
import json
import math
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import wavefuse
from peer_libraries import Array, CuPy, medians_ms, processor_ms
from stage_rows import ROWS, Peer, Row


def config_of(row: Row) -> str:
    names = [f"x{i}" for i in range(len(row.shapes))]
    first = {row.stages[0]: {}} if isinstance(row.stages[0], str) else row.stages[0]
    stages = [{**first, "in": names}, *row.stages[1:]]
    return json.dumps({"inputs": {name: {} for name in names}, "stages": stages, "outputs": {"y": {}}})


def arrays_of(row: Row, samples: int) -> list[Array]:
    draw = np.random.default_rng(0)
    shapes = [[samples // -math.prod(shape) if n < 0 else n for n in shape] for shape in row.shapes]
    return row.inputs(*(draw.standard_normal(shape, np.float32) for shape in shapes))


def measure(row: Row, device: str, samples: int) -> dict[str, Any]:
    peer = Peer(device == "cuda")
    arrays = [peer.xp.asarray(x) for x in arrays_of(row, samples)]
    pipeline = wavefuse.Pipeline(config_of(row), device=device, threads=1, text=True)
    result = pipeline(*arrays)["y"]
    reference = row.call(peer, *(x.astype(float) if x.dtype.kind == "f" else x for x in arrays))
    norm = peer.xp.linalg.norm
    error = float(norm(result - reference) / (norm(reference) or 1)) if result.shape == reference.shape else math.inf
    calls: list[Callable[[], Array]] = [partial(pipeline, *arrays), partial(row.call, peer, *arrays)]
    ours, theirs = medians_ms([(call, CuPy().wait) for call in calls]) if device == "cuda" else processor_ms(calls)
    return {"wavefuse": ours, "peer": theirs, "ratio": theirs / ours, "error": error, "right": error <= 1e-6}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="any of: " + ", ".join(ROWS))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--samples", type=int, default=24, help="a power of two, from 20 up")
    parser.add_argument("--json", type=Path, help="also save the results in this file")
    options = parser.parse_args()
    if unknown := set(options.names) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()}")

    rows = {}
    print(" wavefuse      peer    ratio    error")
    for name in options.names or ROWS:
        if options.device == "cuda" and not ROWS[name].in_cupy:
            print(f"Skipped {name}: CuPy has none.")
            continue
        row = rows[name] = measure(ROWS[name], options.device, 2**options.samples)
        note = "  WRONG RESULT" if not row["right"] else "  slower" if row["ratio"] < 1 else ""
        print(
            f"{row['wavefuse']:9.3f}{row['peer']:10.3f}{row['ratio']:9.2f}{row['error']:9.1e}  {name}{note}", flush=True
        )
    ratios = [row["ratio"] for row in rows.values()]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}; {sum(r < 1 for r in ratios)} of {len(rows)} slower")
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))
    return int(not all(row["right"] for row in rows.values()))


if __name__ == "__main__":
    sys.exit(main())
