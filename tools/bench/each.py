#!/usr/bin/env python3
"""Times the PSD of many small files under --each, against a run for each, and checks that the results are the same."""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CONFIG = "{inputs: {x: {rate: 48000}}, stages: [welch: 256, db], outputs: {y: {}}}"


def timed(commands: list[list[str]], folder: Path) -> tuple[float, float]:
    """Seconds on the clock, and of the processors."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, before = time.perf_counter(), used()
    for command in commands:
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start, used() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--command", type=Path, default=ROOT / "build/bin/wavefuse")
    arguments = parser.parse_args()
    run = [str(arguments.command.resolve()), "run", "psd.yaml", "--device", arguments.device]
    numbers = range(arguments.files)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "psd.yaml").write_text(CONFIG)
        for each in ("in", "apart", "together"):
            (folder / each).mkdir()
        for number in numbers:
            np.save(folder / f"in/{number}.npy", np.random.default_rng(number).random(16384, np.float32))
        timed([[*run, "-i", "in/0.npy"]], folder)
        apart = timed([[*run, "-i", f"in/{number}.npy", "-o", f"apart/{number}.npy"] for number in numbers], folder)
        together = timed([[*run, "--each", "in/*.npy", "-o", "together/{stem}.npy"]], folder)
        for number in numbers:
            np.testing.assert_array_equal(*(np.load(folder / f"{each}/{number}.npy") for each in ("apart", "together")))
    for clock, slow, fast in zip(("clock", "processor"), apart, together, strict=True):
        print(f"{clock}: {slow:.2f} s in {arguments.files} runs, {fast:.2f} s under --each, 1/{slow / fast:.1f} of it")


if __name__ == "__main__":
    main()
