"""The short-time stages against scipy.signal."""

import numpy as np
import pytest
from references import channelize
from scipy import signal
from support import FLOATING, Case, noise, wide

pytestmark = pytest.mark.filterwarnings("ignore:nperseg", "ignore:Input data is complex")


def scipy_form(how):
    return {key: tuple(value) if isinstance(value, list) else value for key, value in how.items()}


@pytest.mark.parametrize("dtype", FLOATING)
def test_welch_and_spectrogram(backend, dtype):
    def cases():
        for shape, how in [
            ((3000,), {}),
            ((2, 1), {"nperseg": 1, "detrend": False}),
            (
                (2, 211),
                {
                    "nperseg": 31,
                    "noverlap": 7,
                    "window": ["kaiser", 5],
                    "scaling": "spectrum",
                },
            ),
            ((500,), {"nperseg": 50, "nfft": 75, "detrend": "linear"}),
            (
                (9000,),
                {
                    "nperseg": 1024,
                    "noverlap": 0,
                    "detrend": False,
                    "window": "blackman",
                },
            ),
            ((100,), {"nperseg": 128}),
        ]:
            x, given = noise(shape, dtype), scipy_form(how)
            yield Case({"welch": how}, x, signal.welch(wide(x), 250, **given)[1], rate=250)
            size = min(how.get("nperseg", 256), shape[-1])
            given = {"window": "hann", "nperseg": size, "noverlap": size // 2, **given}
            yield Case(
                {"spectrogram": how},
                x,
                signal.spectrogram(wide(x), 250, **given)[2].swapaxes(-1, -2),
                rate=250,
            )
        x = noise((90, 3), dtype)
        yield Case(
            {"welch": {"nperseg": 16, "axis": 0}},
            x,
            signal.welch(wide(x), nperseg=16, axis=0)[1],
        )

    backend.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_stft_and_istft(backend, dtype):
    def cases():
        for shape, how in [
            ((1000,), {}),
            ((1,), {"nperseg": 1}),
            ((2, 211), {"nperseg": 31, "noverlap": 20, "window": "hamming"}),
            ((300,), {"nperseg": 32, "noverlap": 24}),
        ]:
            x = noise(shape, dtype)
            yield Case({"stft": how}, x, signal.stft(wide(x), **how)[2].swapaxes(-1, -2))
            yield Case([{"stft": how}, {"istft": how}], x, x)
        yield Case([{"stft": {"nperseg": 32, "noverlap": 24}}, "istft"], x, x)
        yield Case([{"stft": {"nperseg": 20, "nfft": 32}}, {"istft": 20}], x, x)
        if np.iscomplexobj(x):
            z = noise((2, 9, 17), dtype)
            yield Case("istft", z, signal.istft(wide(z), time_axis=-2, freq_axis=-1)[1])
            yield Case(
                {"istft": 33},
                z,
                signal.istft(wide(z), nperseg=33, time_axis=-2, freq_axis=-1)[1],
            )

    backend.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_channelize(backend, dtype):
    def cases():
        for shape, channels, taps in [((2,), 2, 1), ((2, 211), 7, 3), ((5000,), 64, 8)]:
            x = noise(shape, dtype)
            stage = {"channelize": {"channels": channels, "taps_per_channel": taps}}
            yield Case(stage, x, channelize(wide(x), channels, taps))

    backend.check(cases())


def test_times_and_frequencies(backend):
    x = noise(200, np.float64)
    both = {"expr": "complex(coord(0), coord(1))"}
    hertz, middles, _ = signal.spectrogram(x, 50, nperseg=20, noverlap=10)
    starts = signal.stft(x, 50, nperseg=20)[1]
    bank = np.arange(24)[:, None] * 8 / 50 + 1j * np.fft.fftfreq(8, 1 / 50)
    backend.check(
        [
            Case([{"welch": 20}, {"expr": "coord(0)"}], x, hertz, rate=50),
            Case([{"spectrogram": 20}, both], x, middles[:, None] + 1j * hertz, rate=50),
            Case([{"stft": 20}, both], x, starts[:, None] + 1j * hertz, rate=50),
            Case(
                [{"stft": 20}, "istft", {"expr": "coord(0)"}],
                x,
                np.arange(200) / 50,
                rate=50,
            ),
            Case(
                [{"channelize": {"channels": 8, "taps_per_channel": 2}}, both],
                x,
                bank,
                rate=50,
            ),
        ]
    )


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("stage", ["welch", "spectrogram"])
def test_the_input_is_read_in_one_fused_pass(wavefuse, stage, dtype):
    source = {"generate": "random", "shape": [1 << 24], "dtype": dtype}
    plan = wavefuse.explain({"inputs": {"x": source}, "stages": [{stage: 1024}], "outputs": {"y": {}}})
    # A mean over frames ends with a small kernel that adds up the blocks' sums. No frames go to memory.
    assert plan["kernels"] <= (2 if stage == "welch" else 1)
    input_bytes = np.dtype(dtype).itemsize << 24
    assert plan["peak_bytes"] < input_bytes * (1.1 if stage == "welch" else 2.1)
