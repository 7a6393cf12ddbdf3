"""The chunk size never changes an answer."""

import json
import random

import numpy as np
import pytest
from scipy import signal
from support import EXAMPLE_PLUGINS, Case, assert_close, noise, relative_error

TAPS = [0.3, -1.1, 0.7, 0.2, 0.9]

# Each takes a real or a complex signal to a signal.
FILTERS = [
    [{"fir": {"taps": TAPS}}],
    [{"fir": {"numtaps": 151, "lowpass": 0.1}}],
    [{"fir": {"numtaps": 31, "lowpass": 0.1, "down": 3}}],
    [{"fir": {"taps": [1, 2], "down": 5}}],
    [{"iir": {"order": 5, "lowpass": 0.1}}],
    [{"resample": {"up": 3, "down": 2}}],
    [{"resample": {"up": 2, "down": 5}}],
    ["cumsum"],
    [{"mix": 0.0123}],
    [{"expr": "_ * sin(index(-1) / 50) + coord(-1) / 1000"}],
    [{"slice": {"start": 37, "step": 2}}],
    [{"slice": {"start": 3, "stop": -11}}],
    [{"pad": {"before": 20, "after": 45}}],
    [{"frame": {"size": 12, "hop": 5}}, "window", {"overlap_add": {"hop": 4}}],
    [{"frame": {"size": 3, "hop": 7}}, {"reduce": "rms"}],
    [{"frame": 16}, "fft", {"expr": "_ / (1 + abs(coord(-1)))"}, "ifft", "overlap_add"],
]

# These stream in one pass too, but end a chain.
ENDINGS = [
    [{"welch": 16}],
    [{"spectrogram": {"nperseg": 16, "noverlap": 11}}],
    [{"stft": 16}],
    [{"channelize": {"channels": 4, "taps_per_channel": 3}}],
    [{"reduce": "mean"}],
    ["magnitude", {"reduce": "max"}],
    ["power", {"reduce": "min"}],
    [{"peak": {"axes": [-1]}}],
]

ON_REAL = [["unwrap"], ["real_to_complex", "db"], [{"convert": {"dtype": "int16", "scale": 100}}]]

# These need a second pass, or a value in full.
WHOLE_SIGNAL = [
    [{"normalize": "peak"}],
    [{"normalize": "rms"}, "cumsum", {"normalize": "peak"}],
    [{"detrend": "linear"}],
    ["window"],
    [{"stft": 16}, "istft"],
    [{"fir": {"taps": TAPS, "down": 4}}, "fft"],
    [{"fir": {"taps": TAPS}}, {"slice": {"step": -1}}],
    ["cumsum", {"roll": {"shift": 5}}],
    ["cumsum", "hilbert"],
    [{"slice": {"start": -100}}],
    [{"slice": {"at": 77}}],
    [{"peak": {"axes": [-1], "refine": True}}],
]


def branches(chains, sources):
    """A config in which chain i takes source i to the output y<i>."""
    stages = []
    for number, chain in enumerate(chains):
        chain = [{stage: {}} if isinstance(stage, str) else dict(stage) for stage in chain]
        chain[0]["in"] = f"x{number}"
        chain[-1]["as"] = f"y{number}"
        stages += chain
    return {
        "inputs": {f"x{number}": source for number, source in enumerate(sources)},
        "stages": stages,
        "outputs": {f"y{number}": {} for number in range(len(chains))},
    }


def passes(command, config, *arguments):
    return json.loads(command("explain", command.config(config), "--device", "cpu", "--json", *arguments).stdout)[
        "passes"
    ]


def assert_chunked_is_whole(command, chains, sources, chunks, tolerance=1e-12):
    config = command.config(branches(chains, sources))
    names = [f"y{number}" for number in range(len(chains))]
    whole = command.results(config, names)
    for chunk in chunks:
        swept = {each["over"] for each in passes(command, config, "--chunk", chunk)}
        assert swept >= {f"x{number}" for number in range(len(chains))}
        for chain, result, expected in zip(chains, command.results(config, names, "--chunk", chunk), whole):
            assert result.dtype == expected.dtype
            assert relative_error(result, expected) <= tolerance, (chain, chunk)


@pytest.mark.parametrize("chunk", [1, 7, 101])
def test_each_stage_that_streams(on_device, chunk):
    chains = FILTERS + ENDINGS + ON_REAL + [["real_to_complex", "fm_demod"]]
    sources = [noise(433, np.float64, seed) for seed in range(len(chains))]
    assert_chunked_is_whole(on_device, chains, sources, [chunk])


def test_complex_channels_in_single_precision(on_device):
    chains = FILTERS + ENDINGS + [["fm_demod"]]
    assert_chunked_is_whole(on_device, chains, [noise((2, 601), np.complex64)] * len(chains), [53], 2e-6)


def test_stages_that_need_the_whole_signal(on_device):
    assert_chunked_is_whole(on_device, WHOLE_SIGNAL, [noise((2, 400), np.float64)] * len(WHOLE_SIGNAL), [37])


@pytest.mark.parametrize("seed", range(3))
def test_random_chains(on_device, seed):
    draw = random.Random(seed)
    chains = []
    while len(chains) < 8:
        chain = [stage for part in draw.sample(FILTERS, draw.randint(2, 3)) for stage in part]
        # A design's band is relative to the rate, which earlier stages lower.
        if "lowpass" not in str(chain[1:]) or not any(word in str(chain) for word in ("down", "step", "hop")):
            chains.append(chain + draw.choice([[], [], *ENDINGS[:5], *WHOLE_SIGNAL[:3]]))
    sources = [noise(draw.choice([(3001,), (2, 2500)]), draw.choice([np.float64, np.complex128])) for _ in chains]
    assert_chunked_is_whole(on_device, chains, sources, [draw.choice([13, 29, 211])], 1e-11)


def test_filter_history_and_decimation_phase(backend):
    ramp = np.arange(1, 9, dtype=np.float32)
    cases = [
        Case({"fir": {"taps": [1, 1, 1]}}, ramp, [1, 3, 6, 9, 12, 15, 18, 21]),
        Case({"fir": {"taps": [1, 1, 1], "down": 2}}, ramp.copy(), [1, 6, 12, 18]),
    ]
    backend.check(cases, "--chunk", 3)


def test_several_inputs(on_device):
    def fresh(shape=500, seed=0):
        return noise(shape, np.float64, seed)

    room, other, bins = fresh(90, 1), fresh(500, 2), np.floor(fresh(500, 3) * 3)
    kept = (bins >= 0) & (bins < 4)
    cases = [
        Case("convolve", (fresh(), room), signal.convolve(fresh(), room)),
        Case({"convolve": {"mode": "same"}}, (room, fresh()), signal.convolve(room, fresh(), "same")),
        Case({"correlate": {"mode": "valid"}}, (fresh(), room), signal.correlate(fresh(), room, "valid")),
        Case(["multiply", "cumsum"], (fresh(), other), np.cumsum(fresh() * other)),
        Case(["concat", "cumsum"], (fresh(), fresh(300, 4)), np.cumsum(np.concatenate([fresh(), fresh(300, 4)]))),
        Case({"bin": {"count": 4}}, (fresh(), bins), np.bincount(bins[kept].astype(int), fresh()[kept], 4)),
    ]
    on_device.check(cases, "--chunk", 23)


def test_batches_and_transforms_over_every_axis(on_device):
    chains = [
        [{"fft": {"axes": [1, 2]}}, "fftshift"],
        [{"rfft": {"axes": [0, 1, 2]}}, {"expr": "_ / (1 + coord(0)**2 + 2 * coord(1)**2 + index(2))"}, "irfft"],
        [{"transpose": [2, 0, 1]}, {"reshape": [6, -1]}],
        [{"reshape": [20, 69]}, "cumsum"],
        [{"reduce": {"op": "sum", "axes": [0, 2]}}],
        [{"iir": {"order": 2, "lowpass": 0.2, "axis": 0}}],
        ["peak"],
    ]
    assert_chunked_is_whole(on_device, chains, [noise((23, 10, 6), np.float64)] * len(chains), [4])


def test_the_first_peak_or_nan_wins_across_chunks(on_device):
    ties = np.zeros((2, 50), np.float32)
    ties[0, 40] = ties[1, 3] = 1
    spoilt = ties.copy()
    spoilt[1, [20, 45]] = np.nan
    cases = [Case("peak", ties, [0, 40], np.int64), Case("peak", spoilt, [1, 20], np.int64)]
    on_device.check(cases, "--chunk", 7)


def test_generated_inputs_and_verify(on_device):
    source = {"generate": "random", "shape": [3, 700], "dtype": "complex64"}
    chain = [{"fir": {"taps": TAPS}}, {"mix": 0.2}]
    assert_chunked_is_whole(on_device, [chain], [source], [64], 1e-6)
    assert "verify y0" in on_device.run(branches([chain], [source]), "--chunk", 64, "--verify").stdout


def test_a_custom_stage_is_split_with_its_overlap(on_device):
    x = noise((2, 300))
    plugin = ("--plugins", EXAMPLE_PLUGINS / "libown_kernels.so")
    config = branches([[{"median": {"size": 5}}]], [x])
    assert passes(on_device, config, *plugin, "--chunk", 7)[0]["axis"] == 1
    assert_close(on_device.results(config, ["y0"], *plugin, "--chunk", 7)[0], signal.medfilt(x, [1, 5]), 0)


@pytest.mark.parametrize("name", ["out.wav", "out.sigmf-meta", "out.h5", "out.csv", "out.mat"])
def test_files_are_written_and_read_in_pieces(wavefuse, name):
    x = noise((2, 1000))
    config = {"inputs": {"x": {**wavefuse.entry(x), "rate": 8000}}, "stages": ["cumsum"], "outputs": {"y": {}}}
    wavefuse.run(config, "--chunk", 97, "-o", f"y={name}")
    assert_close(wavefuse.apply([{"fir": {"taps": [1, -1]}}], {"file": name}, "--chunk", 61), x, 1e-5)
