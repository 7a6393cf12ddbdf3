"""The jobs in configs/ that loop or feed back, against NumPy versions and known signals."""

import numpy as np
import pytest
from scipy import fft, signal, special
from support import CONFIGS, assert_close, noise, wide
from test_feedback import lms
from test_jobs import job


def test_phase_retrieval(on_device):
    support = np.zeros((45, 56))
    support[:15, :20] = np.tril(np.ones((15, 20)))
    truth = support * (0.2 + np.random.default_rng(1).random(support.shape))
    magnitude = abs(fft.fft2(truth))
    guess = support
    for _ in range(12):
        fitted = fft.ifft2(magnitude * np.exp(1j * np.angle(fft.fft2(guess)))).real
        allowed = support * (fitted > 0)
        guess = np.where(allowed, fitted, guess - 0.7 * fitted)
    inputs = {"magnitude": magnitude, "support": support}
    assert_close(
        *job(on_device, "phase_retrieval", ["object"], "--set", "rounds=12", **inputs), fitted * allowed, 1e-10
    )
    assert_close(*job(on_device, "phase_retrieval", ["object"], **inputs), truth, 1e-3)


def test_deconvolution_of_a_photograph(on_device, data):
    truth = np.load(data / "imaging/camera.npy") + 1.0
    psf = np.outer(signal.windows.gaussian(13, 2), signal.windows.gaussian(9, 1.5) * np.arange(5, 14))
    psf /= psf.sum()
    expected = image = wide(np.float32(signal.fftconvolve(truth, psf, "same")))
    for _ in range(30):
        expected = expected * signal.fftconvolve(
            image / signal.fftconvolve(expected, psf, "same"), psf[::-1, ::-1], "same"
        )
    [sharp] = job(on_device, "deconvolve", ["sharp"], image=np.float32(image), psf=np.float32(psf))
    assert_close(sharp, expected, 1e-5)  # 30 rounds, each of which sharpens the rounding of those before
    inside = np.s_[40:-40, 40:-40]
    assert np.linalg.norm((sharp - truth)[inside]) < 0.8 * np.linalg.norm((image - truth)[inside])


def test_iterative_reconstruction_of_a_brain(on_device, data):
    path = data / "imaging/brain_kspace_8coil.npy"
    kspace, axes = wide(np.load(path)), (1, 2)
    middle = np.exp(-((np.arange(230)[:, None] - 115) ** 2 + (np.arange(180) - 90) ** 2) / 50)
    blurred = fft.ifft2(fft.ifftshift(kspace * middle, axes), norm="ortho")
    coils, measured, estimate, misfits = blurred / np.linalg.norm(blurred, axis=0), fft.ifftshift(kspace, axes), 0, []
    for _ in range(30):
        misfits.append((measured - fft.fft2(coils * estimate, norm="ortho")) * (measured != 0))
        estimate = estimate + (coils.conj() * fft.ifft2(misfits[-1], norm="ortho")).sum(0)
    assert np.linalg.norm(misfits[-1]) < np.linalg.norm(misfits[1]) / 2
    assert_close(*job(on_device, "mri_iterative", ["image"], kspace=path), fft.fftshift(abs(estimate)), 1e-5)


@pytest.mark.parametrize("order", [1, 2])
def test_a_soliton_is_back_after_one_period(on_device, order):
    field, history = job(on_device, "soliton", ["field", "history"], "--set", f"order={order}")
    pulse = order / np.cosh(np.arange(1024) * 40 / 1024 - 20)
    assert_close(field, pulse * np.exp(0.25j * np.pi), 1e-3)  # the method's own error
    assert history.shape == (50, 1024)
    assert history[24].max() == pytest.approx(order**4, rel=1e-3)


def transmitted(dibits, decibels):
    """Root-raised-cosine QPSK at that energy of a symbol over the noise's density, with a wrong clock and carrier."""
    frequencies = abs(fft.fftfreq(4 * len(dibits), 1 / 4))
    shape = np.cos(np.pi / 2 * np.clip((frequencies - 0.325) / 0.35, 0, 1))
    symbols = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])[dibits] / np.sqrt(2)
    clean = signal.resample(fft.ifft(np.tile(fft.fft(symbols), 4) * shape * 4), round(len(shape) * 1.0003))
    sigma = np.sqrt(4 / 2 / 10 ** (decibels / 10))
    turned = clean * np.exp(2j * np.pi * 25 * np.arange(len(clean)) / 48000 + 1j)
    return np.complex64(0.3 * (turned + sigma * noise(len(clean), np.complex128)))[2:]


def bit_error_rate(sent, received, settling=3000):
    """With the delay and the quarter turn that fit best."""
    rates = []
    for _ in range(4):
        received = np.uint8([2, 0, 3, 1])[received]
        for delay in range(-4, 5):
            wrong = np.unpackbits(received[settling + delay :][: len(sent) - settling - 20] ^ sent[settling:-20])
            rates.append(4 * wrong.mean())
    return min(rates)


def test_qpsk_makes_no_error_at_20_db_and_is_within_1_db_of_theory_at_8(on_device):
    sent = np.random.default_rng(5).integers(0, 4, 60000, np.uint8)

    def received(decibels, *arguments):
        transmitted(sent, decibels).tofile(on_device.folder / "iq.cf32")
        return job(on_device, "qpsk", ["dibits", "offset"], *arguments, iq="iq.cf32")

    dibits, offset = received(20)
    assert bit_error_rate(sent, dibits) == 0
    assert offset[3000:].mean() == pytest.approx(25, abs=0.1)
    np.testing.assert_array_equal(received(20, "--chunk", 4099)[0], dibits)
    assert bit_error_rate(sent, received(8)[0]) < special.erfc(np.sqrt(10**0.7 / 2)) / 2


def test_stereo_fm_keeps_its_channels_apart(on_device):
    t = np.arange(1_200_000) / 2.4e6
    left, right = np.sin(2 * np.pi * 1000 * t), np.sin(2 * np.pi * 3000 * t)
    pilot = 2 * np.pi * 19001 * t + 0.7
    multiplex = 0.4 * (left + right) / 2 + 0.4 * (left - right) / 2 * np.sin(2 * pilot) + 0.1 * np.sin(pilot)
    np.complex64(np.exp(2j * np.pi * 75e3 * multiplex.cumsum() / 2.4e6)).tofile(on_device.folder / "iq.cf32")
    on_device.run(CONFIGS / "fm_stereo.yaml", "-i", "iq=iq.cf32", "-o", "audio=audio.raw")
    audio = np.fromfile(on_device.folder / "audio.raw", "<i2").reshape(-1, 2).T / 32768
    tones = abs(fft.rfft(audio[:, 12000:]))[:, [250, 750]] / 6000
    assert tones.diagonal() == pytest.approx(0.4 / np.hypot(1, 2 * np.pi * np.array([1000, 3000]) * 75e-6), rel=0.02)
    assert (tones[::-1].diagonal() < tones.diagonal() / 100).all()


def test_an_echo_is_cancelled(on_device):
    speaker, room = noise(6000), noise(200, seed=1) * np.exp(-np.arange(200) / 40)
    microphone = np.float32(signal.lfilter(room, 1, speaker))
    [clean] = job(on_device, "echo", ["clean"], speaker=speaker, microphone=microphone)
    assert_close(clean, microphone - lms(wide(speaker), wide(microphone), 256, 0.3, True))
    assert np.std(clean[5000:]) < np.std(microphone) / 50
