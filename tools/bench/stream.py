#!/usr/bin/env python3
"""Times the PSD of a large, cached int16 IQ file against a chunked CuPy script, or SciPy with --device cpu.

"Once started" runs from the moment that wavefuse names its device until its summary line, so it includes loading
kernels and pinning memory. The script is timed after a warm-up chunk. The two results must agree.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
SIZE = 4096
BLOCK_BYTES = 64 << 20
TOLERANCE = 1e-5  # relative L2 error between two single-precision results


def write_capture(path: Path, blocks: int) -> None:
    """Noise whose level changes from block to block, so that a lost or repeated chunk shows."""
    noise = np.random.default_rng(0).integers(-128, 128, BLOCK_BYTES // 2, np.int16)
    with path.open("wb") as file:
        for block in range(blocks):
            file.write((noise * np.int16(1 + block % 199)).data)
        file.flush()
        os.fsync(file.fileno())


def run_wavefuse(words: list[str]) -> dict[str, float]:
    launched = time.perf_counter()
    resident = 0
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        process.stdout.readline()
        started = time.perf_counter()
        os.set_blocking(process.stdout.fileno(), False)
        # The peak that the system reports for a child would include this process's own.
        while not process.stdout.read(1) and process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
            resident = int(status[0]) * 1024 if status else resident
            time.sleep(0.002)
        finished = time.perf_counter()
    if process.returncode != 0:
        sys.exit(process.returncode)
    return {"seconds": finished - started, "total_seconds": time.perf_counter() - launched, "resident_bytes": resident}


def run_script(path: Path, gpu: bool) -> tuple[float, Any]:
    """Reads into one pinned buffer, and works on each chunk while the next is read."""
    xp: Any = importlib.import_module("cupy" if gpu else "numpy")
    fft: Any = importlib.import_module("cupyx.scipy.fft" if gpu else "scipy.fft")
    allocate: Any = importlib.import_module("cupyx").zeros_pinned if gpu else np.zeros
    buffer = allocate(BLOCK_BYTES // 2, np.int16)
    staged = xp.empty(buffer.shape, np.int16) if gpu else buffer
    window = xp.asarray(np.sin(np.pi * np.arange(SIZE) / SIZE) ** 2 / 32768, np.float32)

    def powers() -> Any:
        if gpu:
            staged.set(buffer)
        frames = staged.astype(np.float32).view(np.complex64).reshape(-1, SIZE)
        frames *= window
        spectra = fft.fft(frames, overwrite_x=True, **({} if gpu else {"workers": -1}))
        return (xp.abs(spectra) ** 2).sum(0, np.float64)

    total = powers()
    float(total[0])
    started = time.perf_counter()
    with path.open("rb", buffering=0) as file:
        while file.readinto(buffer):
            total += powers()
    mean = (total.get() if gpu else total) / (path.stat().st_size // (4 * SIZE))
    return time.perf_counter() - started, mean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--gibibytes", type=float, default=8, help="the file's size")
    parser.add_argument("--memory", help="passed on to wavefuse")
    parser.add_argument("--runs", type=int, default=3, help="how many to take the median of, after one to warm up")
    parser.add_argument("--folder", help="where to put the file (default: the temporary folder)")
    parser.add_argument("--command", default=str(HERE.parents[1] / "build" / "bin" / "wavefuse"))
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        capture, result = Path(folder, "capture.cs16"), Path(folder, "psd.npy")
        write_capture(capture, max(1, round(options.gibibytes * (1 << 30) / BLOCK_BYTES)))
        size = capture.stat().st_size
        words = [options.command, "run", str(HERE / "configs" / "psd.yaml"), "--device", options.device]
        words += ["-i", str(capture), "-o", str(result), *(["--memory", options.memory] if options.memory else [])]
        runs = [run_wavefuse(words) for _ in range(options.runs + 1)][1:]
        row = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        print(
            f"wavefuse: {size / row['seconds'] / 1e9:.2f} GB/s once started ({row['seconds']:.2f} s of "
            f"{row['total_seconds']:.2f} s), {row['resident_bytes'] / 1e6:.0f} MB resident",
            flush=True,
        )
        seconds, expected = run_script(capture, options.device != "cpu")
        error = float(np.linalg.norm(np.load(result) - expected) / np.linalg.norm(expected))

    print(f"script: {size / seconds / 1e9:.2f} GB/s; ratio {seconds / row['seconds']:.2f}; error {error:.1e}")
    if options.json:
        options.json.write_text(json.dumps({**row, "bytes": size, "script_seconds": seconds, "error": error}, indent=2))
    return 0 if error <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
