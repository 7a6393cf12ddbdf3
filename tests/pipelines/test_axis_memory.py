"""What an axis remembers for later stages: how `stft` cut a signal, and a recording's centre frequency."""

import itertools
import json

import numpy as np
import pytest
from scipy import signal
from support import Case, assert_close, noise

WINDOWS = ["hann", "hamming", "blackman", "flattop", "boxcar", ["kaiser", 7.5], ["tukey", 0.3], "tukey"]
CUTS = [
    {"nperseg": 64},
    {"nperseg": 31, "noverlap": 24, "nfft": 47},
    {"nperseg": 20, "noverlap": 13, "nfft": 64},
]
CENTRE, RATE = 100e6, 64e3


def by_scipy(x, change, window="hann", **cut):
    """stft, a change to its (time, frequency), and istft."""
    options = {"window": tuple(window) if isinstance(window, list) else window, **cut}
    real = not np.iscomplexobj(x)
    spectra = change(np.swapaxes(signal.stft(x, return_onesided=real, **options)[2], -1, -2))
    return signal.istft(np.swapaxes(spectra, -1, -2), input_onesided=real, **options)[1][..., : x.shape[-1]]


def test_istft_uses_what_stft_was_given(on_device):
    inputs = noise((2, 307), np.float64), noise(211, np.complex128)
    mask = {"expr": "_ * (1 + sin(index(-1) + 2 * index(-2)))"}

    def masked(z):
        return z * (1 + np.sin(np.arange(z.shape[-1]) + 2 * np.arange(z.shape[-2])[:, None]))

    on_device.check(
        Case([{"stft": {"window": window, **cut}}, mask, "istft"], x, by_scipy(x, masked, window, **cut), rate=8000)
        for (window, cut), x in zip(itertools.product(WINDOWS, CUTS), itertools.cycle(inputs))
    )


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("rate", [{}, {"rate": 44100}])
def test_istft_on_a_pipe(on_device, cut, rate):
    x = noise(1009, np.float64)
    source = {"file": "-", "format": "rf64_le", **rate}
    stages = [{"stft": {"window": "hamming", **cut}}, "istft"]
    config = {"inputs": {"x": source}, "stages": stages, "outputs": {"y": {"file": "y.npy"}}}
    on_device.run(config, "--chunk", 200, stdin=x.tobytes())
    assert_close(np.load(on_device.folder / "y.npy")[: x.size], x)


@pytest.mark.parametrize("rate", [{}, {"rate": 8000}])
def test_a_filters_response_may_stand_before_the_spectra(wavefuse, rate):
    x, h, cut = noise(307, np.float64), noise(5, np.float64), {"nperseg": 31, "noverlap": 24, "nfft": 47}
    stages = [
        {"stft": {"window": "hamming", "as": "spectra", **cut}},
        {"rfft": {"in": "h", "n": 47}},
        {"multiply": {"in": ["_", "spectra"]}},
        "istft",
    ]
    config = {"inputs": {"x": x, "h": {"file": wavefuse.save(h), **rate}}, "stages": stages, "outputs": {"y": {}}}
    assert_close(wavefuse.results(config, ["y"])[0], by_scipy(x, lambda z: z * np.fft.rfft(h, 47), "hamming", **cut))


def test_istft_after_other_stages_and_with_its_own_parameters(wavefuse):
    x, cut = noise(307, np.float64), {"nperseg": 32, "noverlap": 28, "nfft": 40}
    forward = {"stft": {"window": "hamming", **cut}}
    spectra = signal.stft(x, window="hamming", **cut)[2]
    wavefuse.check(
        [
            Case([forward, "transpose", "transpose", "istft"], x, x),
            Case([forward, {"slice": {"step": 2, "axis": 0}}, "istft"], x, x[:304]),
            Case([forward, {"istft": {"window": "hann"}}], x, signal.istft(spectra, **cut)[1][:307]),
            Case(
                [forward, {"istft": {"noverlap": 30}}],
                x,
                signal.istft(spectra, window="hamming", **{**cut, "noverlap": 30})[1],
            ),
        ]
    )


def test_istft_finds_its_axes(on_device):
    x = noise((41, 3, 53), np.float64)
    forward = [{"stft": {"nperseg": 12, "nfft": 15, "window": "hamming", "axis": axis}} for axis in (0, -1)]
    on_device.check(
        [
            Case([forward[0], "istft"], x, x),
            Case([forward[0], "transpose", "istft"], x, x.T),
            Case([forward[1], "transpose", "istft"], x, x.T),
            Case([forward[1], {"transpose": [3, 0, 2, 1]}, "istft"], x, x.transpose(0, 2, 1)),
        ]
    )


@pytest.mark.parametrize("window", ["hann", "blackman", "hamming", ["tukey", 0.2], ["kaiser", 40]])
@pytest.mark.parametrize("noverlap", [0, 1, 2, 30])
def test_windows_that_cannot_be_inverted(wavefuse, window, noverlap):
    stages = [{"stft": {"nperseg": 61, "noverlap": noverlap, "window": window}}, "istft"]
    said = wavefuse.run({"inputs": {"x": noise(400)}, "stages": stages, "outputs": {"y": {}}}).stderr
    invertible = signal.check_NOLA(tuple(window) if isinstance(window, list) else window, 61, noverlap)
    assert ("cannot restore every sample" in said) == (not invertible)


def test_frames_with_gaps_between_them(wavefuse):
    stages = [{"stft": 16}, {"slice": {"step": 3, "axis": 0}}, "istft"]
    said = wavefuse.run({"inputs": {"x": noise(400)}, "stages": stages, "outputs": {"y": {}}}).stderr
    assert "the frames are 24 samples apart" in said


def through_sigmf(command, stages, tone=0, rate=RATE):
    """Stages on a recording of a tone, `tone` Hz above its centre: their samples, rate and centre frequency."""
    np.exp(2j * np.pi * tone / RATE * np.arange(4096)).astype(np.complex64).tofile(command.folder / "in.sigmf-data")
    about = {"core:datatype": "cf32_le", "core:version": "1.0.0", **({"core:sample_rate": rate} if rate else {})}
    meta = {"global": about, "captures": [{"core:sample_start": 0, "core:frequency": CENTRE}], "annotations": []}
    (command.folder / "in.sigmf-meta").write_text(json.dumps(meta))
    outputs = {"y": {"file": "out.sigmf-meta"}}
    command.run({"inputs": {"x": {"file": "in.sigmf-meta"}}, "stages": stages, "outputs": outputs})
    meta = json.loads((command.folder / "out.sigmf-meta").read_text())
    samples = np.fromfile(command.folder / "out.sigmf-data", np.complex64)
    return samples, meta["global"].get("core:sample_rate"), meta["captures"][0].get("core:frequency")


@pytest.mark.parametrize(
    ("tone", "stages"),
    [
        (5100, [{"mix": -5000}]),
        (5100, [{"mix": -5000 + RATE}]),
        (-7000, [{"mix": 4000}, {"fir": {"numtaps": 31, "lowpass": 6000, "down": 4}}, {"mix": 2500}]),
        (12300, [{"channelize": 16}, {"slice": {"at": 3}}]),
        (-7700, [{"channelize": 16}, {"slice": {"at": -2}}]),
        (-7700, [{"channelize": 16}, "fftshift", "transpose", {"slice": {"at": 6, "axis": 0}}]),
        (12300, [{"channelize": 16}, {"slice": {"start": 3, "stop": 4}}, {"slice": {"at": 0}}]),
        (12300, [{"channelize": 16}, {"slice": {"start": 1, "step": 2}}, {"slice": {"at": 1}}]),
        (12300, [{"mix": -4000}, {"channelize": 16}, {"mix": {"frequency": -200, "axis": 0}}, {"slice": {"at": 2}}]),
        (17100, [{"channelize": 4}, {"slice": {"at": 1}}, {"channelize": 16}, {"slice": {"at": 1}}]),
        (12300, [{"frame": 16}, "fft", {"slice": {"at": 3}}]),
        (5100, [{"stft": {"nperseg": 64, "noverlap": 48}}, {"slice": {"at": 5}}]),
        (5100, [{"stft": 64}, "istft"]),
        (5100, [{"magnitude": {"as": "level"}}, {"expr": "where(level > 0.5, x, 0)"}]),
        (5100, [{"expr": "real(_) + 1j * imag(_)"}]),
    ],
)
def test_a_tone_stays_at_its_radio_frequency(wavefuse, tone, stages):
    samples, rate, centre = through_sigmf(wavefuse, stages, tone)
    turn = np.median(np.angle(samples[1:] * samples[:-1].conj()))
    assert centre + float(turn) / (2 * np.pi) * rate == pytest.approx(CENTRE + tone, abs=0.1)


@pytest.mark.parametrize("stage", ["fm_demod", "magnitude", "power", {"expr": "angle(_)"}, {"expr": "abs(_) - 1"}])
def test_a_demodulated_signal_has_no_centre_frequency(wavefuse, stage):
    assert through_sigmf(wavefuse, [stage, "real_to_complex"])[2] is None


def test_a_spectrum_keeps_its_centre_frequency(wavefuse):
    assert through_sigmf(wavefuse, ["fft", "power", "real_to_complex", "ifft"])[2] == CENTRE


def test_mixing_with_no_rate_leaves_the_centre_unknown(wavefuse):
    assert through_sigmf(wavefuse, [{"mix": 0.25}], rate=None)[2] is None
