#!/usr/bin/env python3
"""Measures a PSD of int16 IQ from loopback UDP, beside a receiver that only counts, and the time of one small push.

The stream has 8 KB datagrams. Its rate is 10 Gbit/s, or 80% of what the bare receiver holds if that is less.
"""

from __future__ import annotations

import argparse
import json
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.signal
import wavefuse
from array_library import Library

HERE = Path(__file__).resolve().parent
SAMPLES = 2048  # in a datagram
AIM = 10
SHARE = 0.8


def free_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def send(programs: Path, port: int, gigabits: float, seconds: float) -> tuple[int, float]:
    """How many datagrams went, and at how many Gbit/s."""
    words = [programs / "wavefuse_bench_udp", "send", port, gigabits, seconds]
    count, taken = subprocess.check_output([*map(str, words)]).split()
    return int(count), int(count) * SAMPLES * 32 / float(taken) / 1e9


def bare_rate(programs: Path, seconds: float) -> float:
    """The highest that came whole, in steps of a fifth."""
    for step in range(30):
        port = free_port()
        with subprocess.Popen([programs / "wavefuse_bench_udp", "receive", str(port)], stdout=subprocess.PIPE) as end:
            assert end.stdout is not None
            end.stdout.readline()
            count, rate = send(programs, port, AIM / SHARE * SHARE**step, seconds)
            if int(end.stdout.read()) == count:
                return rate
    raise SystemExit("even a bare receiver loses datagrams at every rate")


def run_psd(programs: Path, device: str, gigabits: float, seconds: float, folder: Path) -> dict[str, Any]:
    port = free_port()
    source = f"iq: {{file: 'udp://:{port}?header=seq', format: ci16_le, rate: {gigabits * 1e9 / 32}}}"
    stages = (HERE / "configs/psd.yaml").read_text().partition("stages:")[2]
    (folder / "psd.yaml").write_text(f"inputs: {{{source}}}\nstages:{stages}")
    words = [str(programs / "wavefuse"), "run", "psd.yaml", "--device", device, "-o", "psd.npy", "--json"]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE) as run:
        time.sleep(3)  # as a radio would, it starts once the receiver is up
        count, rate = send(programs, port, gigabits, seconds)
        lost = json.loads(run.communicate()[0])["lost_samples"]
    # The tone has half of full scale, and a Hann window keeps half of that.
    level = float(np.load(folder / "psd.npy")[1024]) / 1024**2
    if lost == 0 and abs(level - 1) > 1e-5:
        raise SystemExit(f"the tone has {level} of its power")
    return {"gigabits": rate, "seconds": seconds, "lost_share": lost / (count * SAMPLES)}


def push_microseconds(device: str) -> float:
    """The median, from Python, through a 63-tap filter. A piece is finished when the push returns."""
    library = Library(device != "cpu")
    taps = scipy.signal.firwin(63, 0.25)
    config = {"inputs": {"x": {}}, "stages": [{"fir": {"taps": taps}}], "outputs": {"y": {}}}
    stream = wavefuse.Pipeline(config, device=device).stream()
    blocks, pieces, times = library.complex_noise(1000, 4096), [], []
    for block in blocks:
        start = time.perf_counter()
        piece = stream.push(block)["y"]
        times.append(time.perf_counter() - start)
        pieces.append(library.host(piece).copy())
    expected = scipy.signal.lfilter(taps, 1, library.host(blocks).ravel())
    if not np.linalg.norm(np.concatenate(pieces) - expected) < 1e-6 * np.linalg.norm(expected):
        raise SystemExit("the pushed pieces are wrong")
    return 1e6 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--seconds", type=float, default=60, help="of the stream; the bare receiver gets a twelfth")
    parser.add_argument("--programs", type=Path, default=HERE.parents[1] / "build/bin")
    parser.add_argument("--json", type=Path, help="also save the results in this file")
    options = parser.parse_args()
    row: dict[str, Any] = {"push_microseconds": push_microseconds(options.device)}
    print(f"a push of 4,096 samples from Python: {row['push_microseconds']:.1f} us", flush=True)
    row["bare_gigabits"] = bare_rate(options.programs, options.seconds / 12)
    print(f"a bare receiver holds {row['bare_gigabits']:.2f} Gbit/s", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        rate = min(AIM, SHARE * row["bare_gigabits"])
        row |= run_psd(options.programs.resolve(), options.device, rate, options.seconds, Path(folder))
    print(
        f"the PSD at {row['gigabits']:.2f} Gbit/s for {row['seconds']:g} s lost {row['lost_share']:.2%} of the samples"
    )
    if options.json:
        options.json.write_text(json.dumps(row, indent=1))


if __name__ == "__main__":
    main()
