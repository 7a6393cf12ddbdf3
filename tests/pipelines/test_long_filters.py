"""A filter that is much longer than a pipe's chunks, for which the CPU keeps a delay line of spectra."""

import numpy as np
import pytest
import scipy.signal
from live import Page, needs_view
from support import assert_close, noise, wide
from test_streams import on_pipe, read_exactly, start

FORMATS = {"float32": "rf32_le", "float64": "rf64_le", "complex64": "cf32_le", "complex128": "cf64_le"}
CONVOLVE = {"convolve": {"in": ["x", "h"]}}


def piped(command, x, taps, stages, chunk):
    source = {"file": "-", "format": FORMATS[x.dtype.name]}
    config = {"inputs": {"x": source, "h": taps}, "stages": stages, "outputs": {"y": {"file": "y.npy"}}}
    command.run(config, "--chunk", chunk, stdin=x.tobytes())
    return np.load(command.folder / "y.npy")


@pytest.mark.parametrize(
    ("signal_type", "taps_type"),
    [(np.float32,) * 2, (np.float64,) * 2, (np.complex64, np.float32), (np.float64, np.complex128)],
)
@pytest.mark.parametrize(("length", "chunk"), [(1024, 1), (1031, 97), (4099, 512), (44_100, 2205), (70_001, 331)])
def test_it_gives_the_convolution(wavefuse, signal_type, taps_type, length, chunk):
    x, taps = noise(3 * length + 17, signal_type), noise(length, taps_type, seed=1)
    assert_close(piped(wavefuse, x, taps, [CONVOLVE], chunk), scipy.signal.fftconvolve(wide(x), wide(taps)))


@pytest.mark.parametrize("length", [1, 256, 2999])
def test_the_signal_may_be_shorter_than_the_taps(wavefuse, length):
    x, taps = noise(length, np.float64), noise(3000, np.float64, seed=1)
    assert_close(piped(wavefuse, x, taps, [{"convolve": {"in": ["h", "x"]}}], 256), np.convolve(x, taps))


@pytest.mark.parametrize(("channels", "filters"), [((3,), (1,)), ((3,), (3,)), ((1,), (2,)), ((1, 3), (2, 1))])
@pytest.mark.parametrize("time_last", [False, True])
def test_channels_and_filters_broadcast(wavefuse, channels, filters, time_last):
    x, taps = noise((9001, *channels), np.float64), noise((2003, *filters), np.float64, seed=1)
    expected = scipy.signal.fftconvolve(x, taps, axes=0)
    stages = [{"frame": {"in": "x", "size": x[0].size}}, {"reshape": [-1, *channels]}]
    if time_last:
        stages, taps, expected = [*stages, "transpose"], taps.T.copy(), expected.T
    stages.append({"convolve": {"in": ["_", "h"], "axes": [-1 if time_last else 0]}})
    assert_close(piped(wavefuse, x, taps, stages, 300), expected)


@pytest.mark.parametrize(
    "stages",
    [
        [{"convolve": {"in": ["x", "h"], "mode": "same"}}],
        [{"correlate": {"in": ["x", "h"], "mode": "valid"}}],
        [CONVOLVE, {"frame": {"size": 1500, "hop": 700}}],
        [CONVOLVE, {"fir": {"numtaps": 301, "lowpass": 0.1, "down": 3}}, "cumsum"],
        [{"resample": {"in": "x", "up": 3, "down": 7}}, {"convolve": {"in": ["_", "h"]}}],
        [CONVOLVE, {"convolve": {"in": ["_", "h"]}}],
        [CONVOLVE, "peak"],
    ],
    ids=str,
)
def test_among_other_stages_a_pipe_gives_what_a_file_does(wavefuse, stages):
    x, taps = noise(20_011, np.float64), noise(2503, np.float64, seed=1)
    config = {"inputs": {"x": x, "h": taps}, "stages": stages, "outputs": {"y": {}}}
    assert_close(piped(wavefuse, x, taps, stages, 211), wavefuse.results(config, ["y"])[0])


def test_a_nan_passes_with_the_filters_history(wavefuse):
    x, taps = noise(12_000, np.float64), noise(2000, np.float64, seed=1)
    x[3000] = np.nan
    y, expected = piped(wavefuse, x, taps, [CONVOLVE], 256), np.convolve(x, taps)
    assert np.isnan(y[3000:5000]).all()
    for part in slice(2816), slice(5632, None):
        assert_close(y[part], expected[part])


def test_each_chunk_comes_out_at_once_from_the_first_on(wavefuse):
    x, taps = noise(400, np.float64), noise(5000, np.float64, seed=1)
    config = on_pipe([CONVOLVE], file="-")
    config["inputs"]["h"] = taps
    with start(wavefuse, config) as process:
        for first in range(0, 400, 50):
            process.stdin.write(x[first : first + 50].tobytes())
            assert_close(np.frombuffer(read_exactly(process.stdout, 400)), np.convolve(x, taps)[first : first + 50])
        process.stdin.close()
        assert len(process.stdout.read()) == 8 * 4999


@needs_view
def test_new_taps_meet_all_of_the_history(wavefuse):
    x = noise(6000, np.float64)
    config = on_pipe([{"fir": {"numtaps": 2001, "lowpass": "$cutoff"}}], file="-")
    with start(wavefuse, {"params": {"cutoff": 100}, "live": ["cutoff"], **config}, "--view") as process:
        process.stdin.write(x[:3000].tobytes())
        first = read_exactly(process.stdout, 8 * 3000)
        line = next(line for line in iter(process.stderr.readline, b"") if line.startswith(b"view: "))
        assert Page(line.decode().split()[1]).set("cutoff", 200)[0] == 200
        y = np.frombuffer(first + process.communicate(x[3000:].tobytes(), 60)[0])
    before, after = (scipy.signal.lfilter(scipy.signal.firwin(2001, f, fs=1000), 1, x) for f in (100, 200))
    change = np.argmax(abs(y - before) > 1e-9)
    assert 3000 <= change <= 3100
    assert_close(y, np.concatenate([before[:change], after[change:]]), 1e-12)


def test_a_file_beside_the_pipe_may_be_filtered_again_later(wavefuse):
    x, other, taps = noise(5000, np.float64), noise(5000, np.float64, seed=1), noise(1500, np.float64, seed=2)
    stages = [
        {"convolve": {"in": ["other", "h"], "mode": "same"}, "as": "filtered"},
        {"normalize": "peak", "as": "scaled"},
        {"concat": {"in": ["filtered", "x"]}, "as": "y"},
    ]
    config = on_pipe(stages, file="y.npy")
    config["inputs"] |= {"other": other, "h": taps}
    config["outputs"] |= {"scaled": {"file": "scaled.npy"}}
    wavefuse.run(config, stdin=x.tobytes())
    filtered = scipy.signal.convolve(other, taps, "same")
    assert_close(np.load(wavefuse.folder / "y.npy"), np.concatenate([filtered, x]))
    assert_close(np.load(wavefuse.folder / "scaled.npy"), filtered / abs(filtered).max())
