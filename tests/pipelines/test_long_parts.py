"""Formulas of many terms, tables too long to list, and searches in each row of a stream."""

import functools

import numpy as np
import pytest
from scipy import signal
from support import COMMAND, SANITIZED, Case, assert_close, noise, peak_resident_bytes

LONG = 2**17 + 5


@pytest.mark.parametrize("terms", [300, 4999])
def test_a_flat_sum(wavefuse, terms):
    x = noise(7, np.float64)
    expected = functools.reduce(np.add, [x] * terms)
    np.testing.assert_array_equal(wavefuse.apply([{"expr": " + ".join(["_"] * terms)}], x), expected)


def test_long_runs_of_each_operator(on_device):
    x = 1 + noise(7, np.float64) / 100
    formulas = {
        "_" + " * _ / 1.01" * 150: x * (x / 1.01) ** 150,
        "_" + " - _ * 0.5 + 1" * 150: x - 75 * x + 150,
        " or ".join(f"_ > {2 - i / 299}" for i in range(300)): 1.0 * (x > 1),
        f"max({', '.join(f'_ - {i}' for i in range(300))})": x,
        "_ + " + " + ".join(["size(0)"] * 300): x + 2100,
    }
    on_device.check(Case({"expr": formula}, x, expected) for formula, expected in formulas.items())
    assert on_device.apply([{"pad": {"after": " + ".join(["size(0)"] * 300)}}], x).size == 2107


def test_long_windows(on_device):
    x = noise(LONG, np.float64)
    on_device.check(
        Case({"window": {"kind": kind, "symmetric": even}}, x, x * signal.get_window(name, LONG, not even))
        for kind, name, even in [
            ("boxcar", "boxcar", False),
            ("flattop", "flattop", False),
            (["kaiser", 9], ("kaiser", 9), True),
            (["tukey", 0.3], ("tukey", 0.3), True),
        ]
    )


def test_long_filters(on_device):
    x, short = noise(LONG + 1000, np.float64), noise(9001, np.float64)
    band = signal.firwin(LONG, [0.1, 0.3], pass_zero=False, fs=1)
    low = signal.firwin(LONG, 0.001, fs=1)
    cut = {"nperseg": LONG, "window": "hamming"}
    on_device.check(
        [
            Case(
                {"fir": {"numtaps": LONG, "bandpass": [0.1, 0.3]}}, x, signal.fftconvolve(x, band)[: x.size], slack=99
            ),
            Case({"fir": {"numtaps": LONG, "lowpass": 0.001}}, short, np.convolve(short, low[:9001])[:9001], slack=99),
            Case({"resample": {"up": 6997, "down": 7001}}, short, signal.resample_poly(short, 6997, 7001), slack=9),
            Case({"resample": {"up": 7001, "down": 6997}}, x[:99], signal.resample_poly(x[:99], 7001, 6997), slack=9),
            Case({"welch": cut}, x, signal.welch(x, **cut)[1]),
        ]
    )


def test_a_long_resampling_filter_in_chunks(on_device):
    x = noise(30011, np.float64)
    result = on_device.apply([{"resample": {"up": 6997, "down": 7001}}], x, "--chunk", 9000)
    assert_close(result, signal.resample_poly(x, 6997, 7001))


@pytest.mark.skipif(SANITIZED, reason="a sanitized program's memory says nothing")
@pytest.mark.parametrize(
    ("length", "stage"),
    [
        (1000, {"fir": {"numtaps": 3e7, "lowpass": 0.1, "window": "boxcar"}}),
        (3e7, "window"),
        (1000, {"resample": {"up": 999983, "down": 1000000}}),
    ],
    ids=["fir", "window", "resample"],
)
def test_a_long_table_is_never_whole_in_memory(wavefuse, tmp_path, length, stage):
    stages = [stage, {"reduce": "sum"}]
    config = wavefuse.config(
        {"inputs": {"x": {"generate": 1, "shape": [length]}}, "stages": stages, "outputs": {"y": {}}}
    )
    assert peak_resident_bytes(COMMAND, "run", config, "--device", "cpu", "--memory", "32M", cwd=tmp_path) < 100e6


@pytest.mark.parametrize(
    "stage",
    [
        {"resample": {"up": 9999991, "down": 10000000}},
        {"fir": {"numtaps": 1e8, "lowpass": 0.1}},
        {"channelize": {"channels": 2**20, "taps_per_channel": 1024}},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "source", [{"file": "-", "format": "rf32_le"}, {"generate": "random", "shape": [2**31]}], ids=["pipe", "long"]
)
def test_what_must_be_whole_is_refused_under_a_cap(wavefuse, stage, source):
    config = {"inputs": {"x": source}, "stages": [stage, {"reduce": "sum"}], "outputs": {"y": {}}}
    done = wavefuse.run(config, "--memory", "64M", stdin=bytes(4000), status=1)
    assert "--memory allows 64.0 MiB" in done.stderr


def refined(rows):
    place = rows.argmax(-1, keepdims=True)
    before, top, after = (np.take_along_axis(rows, (place + step) % rows.shape[-1], -1) for step in (-1, 0, 1))
    inside = (place > 0) & (place < rows.shape[-1] - 1)
    return place + np.where(inside, 0.5 * (before - after) / (before - 2 * top + after), 0)


@pytest.mark.parametrize("piped", [False, True])
def test_the_refined_peak_of_each_frame_and_its_height(on_device, piped):
    x = noise(37 * 101, np.float64)
    source = {"file": "-", "format": "rf64_le"} if piped else x
    stages = [{"frame": 37}, "rfft", {"peak": {"axes": [-1], "refine": True, "as": ["place", "height"]}}]
    outputs = {name: {"file": f"{name}.npy"} for name in ("place", "height")}
    on_device.run({"inputs": {"x": source}, "stages": stages, "outputs": outputs}, "--chunk", 500, stdin=x.tobytes())
    spectra = abs(np.fft.rfft(x.reshape(101, 37)))
    assert_close(np.load(on_device.folder / "place.npy"), refined(spectra))
    assert_close(np.load(on_device.folder / "height.npy"), spectra.max(-1))
