#!/usr/bin/env python3
"""Times the receiver's stages on one CPU thread, beside GNU Radio's blocks, and a YAML `recur` beside a compiled one.

Each reads one cached file and writes to /dev/null. The figures are processor time, less that of a run on 1,000 samples.
"""

from __future__ import annotations

import argparse
import importlib
import json
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.signal
from peer_libraries import processor_seconds

ROOT = Path(__file__).resolve().parents[2]
RATE = 2.4e6
RECUR = {"state": {"gain": 1}, "step": ["y = _ * gain", "gain = gain + 1e-4 * (1 - abs(y))"], "result": "y"}
FM = [
    {"fir": {"numtaps": 129, "lowpass": 100e3, "down": 10}},
    "fm_demod",
    {"iir": {"order": 1, "lowpass": 1 / (2 * np.pi * 75e-6)}},
    {"fir": {"numtaps": 129, "lowpass": 15e3, "down": 5}},
]
gr, analog, blocks, digital, filters = (
    importlib.import_module(f"gnuradio.{name}") for name in ("gr", "analog", "blocks", "digital", "filter")
)


def fm_blocks() -> list[Any]:
    return [
        filters.fir_filter_ccf(10, scipy.signal.firwin(129, 100e3, fs=RATE)),
        analog.quadrature_demod_cf(1),
        analog.fm_deemph(RATE / 10),
        filters.fir_filter_fff(5, scipy.signal.firwin(129, 15e3, fs=RATE / 10)),
    ]


JOBS: dict[str, tuple[list[Any], Callable[[], list[Any]] | None]] = {
    "agc": (["agc"], lambda: [analog.agc_cc(1e-4, 1, 1)]),
    "costas": ([{"costas": 4}], lambda: [digital.costas_loop_cc(0.06, 4)]),
    "symbol_sync": ([{"symbol_sync": RATE / 4}], lambda: [digital.symbol_sync_cc(digital.TED_GARDNER, 4, 0.03)]),
    "fm": (FM, fm_blocks),
    "agc as recur": ([{"recur": RECUR}], None),
}


def run_ours(command: Path, stages: list[Any], path: Path) -> None:
    config = {"inputs": {"x": {"file": str(path), "rate": RATE}}, "stages": stages, "outputs": {"y": {}}}
    (file := path.with_suffix(".yaml")).write_text(json.dumps(config))
    options = ["--device", "cpu", "--threads", "1", "--chunk", str(round(RATE / 20)), "-o", "-"]
    subprocess.run([command, "run", file, *options], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)


def run_theirs(make: Callable[[], list[Any]], path: Path) -> None:
    chain, graph = make(), gr.top_block()
    sink = blocks.file_sink(chain[-1].output_signature().sizeof_stream_item(0), "/dev/null")
    graph.connect(blocks.file_source(8, str(path)), *chain, sink)
    graph.run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, default=ROOT / "build/bin/wavefuse")
    parser.add_argument("--json", type=Path, help="also save the results in this file")
    options = parser.parse_args()
    draw = np.random.default_rng(0)
    symbols = np.exp(0.5j * np.pi * (draw.integers(0, 4, 2**22) + 0.5))
    signal = scipy.signal.resample_poly(symbols, 4, 1) + 0.05 * draw.standard_normal(2**25).view(complex)
    rows: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        long, short = Path(folder, "long.cf32"), Path(folder, "short.cf32")
        signal.astype(np.complex64).tofile(long)
        signal[:1000].astype(np.complex64).tofile(short)
        print("ns a sample\n wavefuse GNU Radio")
        for name, (stages, make) in JOBS.items():
            runs: list[Callable[[Path], None]] = [partial(run_ours, options.command, stages)]
            runs += [partial(run_theirs, make)] if make else []
            seconds = [processor_seconds(partial(run, long)) - processor_seconds(partial(run, short)) for run in runs]
            rows[name] = [1e9 * each / len(signal) for each in seconds]
            print(f"{''.join(f'{each:9.1f} ' for each in rows[name]):20} {name}", flush=True)
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
