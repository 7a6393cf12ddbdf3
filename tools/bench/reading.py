#!/usr/bin/env python3
"""Times the command on one CPU thread: a long filter on a pipe against a file, and a CSV file against numpy.loadtxt."""

import argparse
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, run

import numpy as np
from peer_libraries import processor_seconds

ROOT = Path(__file__).resolve().parents[2]
RATE = 44100
REVERB = f"""
inputs: {{x: {{format: rf32_le, rate: {RATE}}}, h: {{file: room.npy}}}}
stages: [convolve: {{in: [x, h]}}]
outputs: {{y: {{}}}}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, default=ROOT / "build/bin/wavefuse")
    command = [str(parser.parse_args().command.resolve()), "run", "--device", "cpu", "--threads", "1"]
    draw = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def call(arguments: Sequence[str]) -> None:
            with open(folder / "x.f32", "rb") as signal:
                run([*command, *arguments], cwd=folder, stdin=signal, stdout=DEVNULL, stderr=DEVNULL, check=True)

        (folder / "reverb.yaml").write_text(REVERB)
        np.save(folder / "room.npy", draw.standard_normal(RATE, np.float32))
        for minutes in (1, 10):
            draw.standard_normal(60 * minutes * RATE, np.float32).tofile(folder / "x.f32")
            file, pipe = (
                processor_seconds(partial(call, ["reverb.yaml", "-i", f"x={source}", "-o", "y=-"]))
                for source in ("x.f32", "-")
            )
            print(f"{RATE} taps, {minutes} min: a file {file:.3f} s, a pipe {pipe:.3f} s, {pipe / file:.1f} times that")

        (folder / "table.yaml").write_text("{inputs: {y: {file: table.csv}}, outputs: {y: {file: y.npy}}}")
        np.savetxt(folder / "table.csv", draw.standard_normal((10**6, 4)), "%.9g", ",")
        ours = processor_seconds(partial(call, ["table.yaml"]))
        theirs = processor_seconds(partial(np.loadtxt, folder / "table.csv", delimiter=","))
        print(f"a CSV file of a million rows: {ours:.3f} s, numpy.loadtxt {theirs:.3f} s")


if __name__ == "__main__":
    main()
