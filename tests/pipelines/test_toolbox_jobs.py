"""The cookbook's cepstrum and tomography."""

import numpy as np
from mel_scale import mel_bank
from scipy import fft, ndimage, signal
from scipy.io import wavfile
from support import CONFIGS, assert_close, needs_format, relative_error, wide


@needs_format("audio")
def test_mfcc_of_speech(on_device, data):
    recording = data / "audio/speech.wav"
    bands, cepstrum = on_device.results(CONFIGS / "mfcc.yaml", ["bands", "cepstrum"], "-i", f"speech={recording}")
    rate, samples = wavfile.read(recording)
    frames = np.lib.stride_tricks.sliding_window_view(signal.lfilter([1, -0.97], 1, samples / 32768), 1024)[::256]
    powers = abs(fft.rfft(frames * signal.get_window("hann", 1024))) ** 2 @ mel_bank(rate, 1024, 40, fmax=8000).T
    levels = 10 * np.log10(np.maximum(powers, 1e-10))
    assert_close(bands, levels)
    assert_close(cepstrum, fft.dct(levels, norm="ortho")[:, :13] * (1 + 11 * np.sin(np.pi * np.arange(1, 14) / 22)))


def back_projected(sinogram):
    count, size = sinogram.shape
    y, x = np.indices((size, size)) - size // 2
    lags = np.arange(1 - size, size)
    filtered = signal.fftconvolve(sinogram, [np.sinc(lags) / 2 - np.sinc(lags / 2) ** 2 / 4], "same")
    angles = np.arange(count) * np.pi / count
    rays = [np.interp(x * np.cos(a) - y * np.sin(a), x[0], row, 0, 0) for a, row in zip(angles, filtered)]
    return np.pi * np.mean(rays, 0)


def test_tomography_as_it_stands(on_device):
    (image,) = on_device.results(CONFIGS / "tomography.yaml", ["image"])
    y, x = np.indices(image.shape) - 64
    disc, hole = np.hypot(x, y), np.hypot(x - 20, y)
    chord = x[0] - 20 * np.cos(np.arange(180)[:, None] * np.pi / 180)
    sinogram = 2 * np.sqrt(np.maximum(50**2 - x[0] ** 2, 0)) - 2 * np.sqrt(np.maximum(12**2 - chord**2, 0))
    (precise,) = on_device.results(CONFIGS / "tomography.yaml", ["image"], "-i", on_device.save(sinogram))
    assert_close(precise[disc < 62], back_projected(sinogram)[disc < 62])
    # Sharp edges ring, in NumPy's image too, so the densities are judged by their means.
    assert abs(image[(disc < 46) & (hole > 16)].mean() - 1) < 0.005
    assert abs(image[(disc > 54) | (hole < 8)].mean()) < 0.005


def test_tomography_of_a_photograph(on_device, data):
    y, x = np.indices((101, 101)) - 50
    inside = np.hypot(x, y) < 46
    picture = ndimage.gaussian_filter(ndimage.zoom(wide(np.load(data / "imaging/camera.npy")), 101 / 512) * inside, 2)
    angles = np.arange(150) * np.pi / 150
    sinogram = np.array([ndimage.rotate(picture, -np.degrees(angle), reshape=False).sum(0) for angle in angles])
    (image,) = on_device.results(CONFIGS / "tomography.yaml", ["image"], "-i", f"sinogram={on_device.save(sinogram)}")
    assert_close(image * inside, back_projected(sinogram) * inside)
    assert relative_error(image, picture) < 0.02
