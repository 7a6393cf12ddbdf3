"""The jobs in configs/: as they stand, against SciPy, and on real recordings."""

import subprocess
import sys

import numpy as np
import pytest
from references import cfar, channelize
from scipy import fft, signal
from scipy.io import wavfile
from support import COMMAND, CONFIGS, ROOT, assert_close, needs_format, noise, wide

IMAGE = (-2, -1)


def job(command, name, outputs, *arguments, **inputs):
    """Runs a job on files or arrays."""
    files = {key: command.save(source) if isinstance(source, np.ndarray) else source for key, source in inputs.items()}
    replacements = [word for key, path in files.items() for word in ("-i", f"{key}={path}")]
    return command.results(CONFIGS / f"{name}.yaml", outputs, *replacements, *arguments)


def read_cu8(path):
    return ((np.fromfile(path, np.uint8) - 128.0) / 128).view(complex)


def test_psd_as_it_stands(on_device):
    psd, waterfall = job(on_device, "psd", ["psd", "waterfall"])
    assert psd.argmax() == 512 + round(-300e3 / 1e6 * 1024)
    assert waterfall.shape == (975, 1024)


def test_psd_of_a_recording(backend, data):
    psd, waterfall = job(backend, "psd", ["psd", "waterfall"], iq=data / "radio/nbiot_uplink.sigmf-meta")
    iq = (np.fromfile(data / "radio/nbiot_uplink.sigmf-data", "<i2") / 32768).view(complex)
    density = signal.spectrogram(iq, 640e3, "hann", 1024, 512, detrend=False, return_onesided=False)[2].T
    assert_close(psd, 10 * np.log10(fft.fftshift(density.mean(0))))
    # As amplitudes, since a level in dB magnifies the rounding in a null without bound.
    assert_close(10 ** (wide(waterfall) / 20), np.sqrt(fft.fftshift(density, 1)), 1e-6)
    assert psd.argmax() == 512 + 94
    assert psd.max() == pytest.approx(-84.35, abs=0.005)
    assert psd.max() - np.median(psd) == pytest.approx(45.8, abs=0.05)


@needs_format("audio")
def test_fm_as_it_stands(on_device):
    on_device.run(CONFIGS / "fm.yaml", "-o", "audio=radio.wav")
    rate, audio = wavfile.read(on_device.folder / "radio.wav")
    assert (rate, audio.shape, audio.dtype) == (48000, (48000,), np.int16)
    amplitudes = abs(fft.rfft(audio[24000:] / 32768)) / 12000
    assert amplitudes.argmax() == 500
    assert amplitudes.max() == pytest.approx(50 / 75 / np.hypot(1, 2 * np.pi * 1000 * 75e-6), rel=0.01)


def test_fm_against_scipy(backend):
    phase = 30 * np.sin(np.arange(100003) / 300) + 5 * np.sin(np.arange(100003) / 70)
    np.rint(np.exp(1j * phase).view(float) * 100 + 128).astype(np.uint8).tofile(backend.folder / "iq.cu8")
    narrow = signal.lfilter(signal.firwin(129, 100e3, fs=2.4e6), 1, read_cu8(backend.folder / "iq.cu8"))[::10]
    steps = np.append(0, np.angle(narrow[1:] * narrow[:-1].conj()))
    flat = signal.sosfilt(signal.butter(1, 1 / (2 * np.pi * 75e-6), fs=240e3, output="sos"), steps)
    expected = signal.lfilter(signal.firwin(129, 15e3, fs=240e3), 1, flat)[::5] * 240e3 / (2 * np.pi * 75e3)
    # While the first filter fills, its output is near 0, and the phase of that is mostly rounding.
    assert_close(job(backend, "fm", ["audio"], iq="iq.cu8")[0][100:], expected[100:])


def test_channelizer_as_it_stands(on_device):
    (levels,) = job(on_device, "channelizer", ["levels"])
    assert list(np.argsort(levels)[:-3:-1] - 32) == [8, -20]
    assert levels.max() == pytest.approx(20 * np.log10(0.5), abs=0.05)


def test_channelizer_on_a_recording(backend, data):
    capture = data / "radio/adsb_1090mhz_2msps.cu8"
    channels, levels = job(backend, "channelizer", ["channels", "levels"], iq=capture)
    expected = channelize(read_cu8(capture), 64, 8)
    assert_close(channels, expected)
    assert_close(levels, 10 * np.log10(fft.fftshift(np.mean(abs(expected) ** 2, 0))))


def test_radar_as_it_stands(on_device):
    contrast, target = job(on_device, "radar", ["contrast", "target"])
    np.testing.assert_allclose(target, [0.125, 150 / 10e6])
    assert contrast.max() > 20


def test_radar_against_scipy(backend):
    echoes, pulse = noise((30, 301), np.complex64), noise(47, np.complex64, seed=1)
    level, contrast = job(backend, "radar", ["map", "contrast"], echoes=echoes, pulse=pulse)
    compressed = np.array([np.correlate(row, wide(pulse)) for row in wide(echoes)])
    cells = abs(fft.fftshift(fft.fft(compressed * signal.get_window("hann", 30)[:, None], axis=0), 0)) ** 2
    assert_close(level, 10 * np.log10(cells))
    assert_close(contrast, cfar(cells, [4, 8], [2, 2], IMAGE))


def test_mri_as_it_stands(on_device):
    (image,) = job(on_device, "mri", ["image"])
    assert image.shape == (230, 180)
    assert image[115, 90] < image[115 - 59, 90] / 10


def test_mri_of_a_brain(backend, data):
    (image,) = job(backend, "mri", ["image"], kspace=data / "imaging/brain_kspace_8coil.npy")
    kspace = wide(np.load(data / "imaging/brain_kspace_8coil.npy"))
    coils = fft.fftshift(fft.ifft2(fft.ifftshift(kspace, IMAGE), norm="ortho"), IMAGE)
    assert_close(image, np.linalg.norm(coils, axis=0))
    assert np.unravel_index(image.argmax(), image.shape) == (38, 139)
    assert (image.max(), image.mean()) == pytest.approx((1, 0.268530), abs=1e-6)


def test_hologram_as_it_stands(on_device):
    (field,) = job(on_device, "hologram", ["field"], "--set", "distance=0")
    assert field[100, 105] == pytest.approx(50 * np.exp(3j), abs=0.5)


@needs_format("npz")
@pytest.mark.parametrize(("select", "carrier"), [("", (40, 27)), ("#bg_data", (40, 26))])
def test_hologram_of_a_cell(backend, data, select, carrier):
    path = data / "imaging/hologram_cell.npz"
    spectrum, field = job(backend, "hologram", ["spectrum", "field"], hologram=f"{path}{select}")
    transform = fft.fft2(wide(np.load(path)[select[1:] or "data"]))
    fy, fx = fft.fftfreq(200)[:, None], fft.fftfreq(210)
    radius2 = (fy - 40 / 200) ** 2 + (fx - 27 / 210) ** 2
    transfer = (radius2 < 0.08**2) * np.exp(100j * np.pi * np.sqrt(np.maximum(1 / 16 - radius2, 0)))
    fringes = np.exp(2j * np.pi * (40 / 200 * np.arange(200)[:, None] + 27 / 210 * np.arange(210)))
    assert_close(10 ** (wide(spectrum) / 20), fft.fftshift(np.maximum(abs(transform), 1)), 1e-5)  # dB keep fewer digits
    assert_close(field, fft.ifft2(transform * transfer) / fringes)
    side_bands = np.where((np.hypot(fy, fx) > 0.1) & (fy >= 0), fft.ifftshift(spectrum), 0)
    assert np.unravel_index(side_bands.argmax(), side_bands.shape) == carrier


def test_phase_correlation_as_it_stands(on_device):
    assert list(job(on_device, "phase_correlation", ["shift"])[0]) == [5, -12]


def test_phase_correlation_against_scipy(backend):
    pair = noise((2, 45, 62), np.float64)
    cross = fft.fft2(pair[1]) * fft.fft2(pair[0]).conj()
    (surface,) = job(backend, "phase_correlation", ["surface"], pair=pair)
    assert_close(surface, fft.fftshift(fft.ifft2(cross / abs(cross)).real))


def test_phase_correlation_of_photographs(on_device, data):
    flow, camera = (
        np.load(data / "imaging/piv_pair.npy"),
        np.load(data / "imaging/camera.npy"),
    )
    moved = np.stack([camera, np.roll(camera, (13, -27), IMAGE)])
    for pair, shift in [
        (data / "imaging/piv_pair.npy", [0, -2]),
        (flow[:, 64:128, 64:128], [0, -2]),
        (moved, [13, -27]),
    ]:
        assert list(job(on_device, "phase_correlation", ["shift"], pair=pair)[0]) == shift


def test_poisson_as_it_stands(on_device):
    potential, energy = job(on_device, "poisson", ["potential", "energy"])
    assert potential[26, 32, 32] == pytest.approx(-potential[38, 32, 32], rel=1e-4)
    gradient = np.array(np.gradient(wide(potential), 1 / 64))
    assert energy.sum() == pytest.approx((gradient**2).sum(0).mean() / 2, rel=0.05)


def test_poisson_against_scipy(backend):
    source = noise((16, 20, 15))
    potential, energy = job(backend, "poisson", ["potential", "energy"], "--set", "n=16", source=source)
    k2 = sum(k**2 for k in np.meshgrid(*(fft.fftfreq(n, 1 / 16) for n in source.shape), indexing="ij"))
    solution = fft.fftn(wide(source), norm="forward") / np.where(k2 > 0, -4 * np.pi**2 * k2, np.inf)
    assert_close(potential, fft.ifftn(solution, norm="forward").real)
    shells = np.bincount(
        np.rint(np.sqrt(k2)).astype(int).ravel(),
        (2 * np.pi**2 * k2 * abs(solution) ** 2).ravel(),
    )
    assert_close(energy, shells[:9])


def test_fx_correlator_as_it_stands(on_device):
    assert job(on_device, "fx_correlator", ["delay"])[0] * 4096 == pytest.approx([30])


def test_fx_correlator_on_gravitational_wave_strain(backend, data):
    path = data / "series/gw150914_h1_l1.npy"
    strain = np.load(path)
    visibility, lags = job(backend, "fx_correlator", ["visibility", "lags"], stations=path)
    how = {
        "nperseg": 1024,
        "noverlap": 0,
        "detrend": False,
        "return_onesided": False,
        "scaling": "spectrum",
    }
    expected = signal.csd(strain[1], strain[0], **how)[1] * 512**2
    assert_close(visibility, expected)
    assert_close(lags, fft.fftshift(fft.ifft(expected)))

    hertz = fft.rfftfreq(strain.shape[1], 1 / 4096)
    floor = [np.interp(hertz, *signal.welch(row, 4096, nperseg=16384)) for row in strain]
    spectra = fft.rfft(strain * signal.get_window(("tukey", 0.125), strain.shape[1])) / np.sqrt(floor)
    event = fft.irfft(spectra * ((hertz >= 35) & (hertz <= 350)))[:, 67266 - 512 : 67266 + 512]
    lags, delay = job(backend, "fx_correlator", ["lags", "delay"], stations=event)
    assert delay * 4096 == pytest.approx([30])
    assert lags[512 + 30].real < 0


def test_period_as_it_stands(on_device):
    assert job(on_device, "period", ["period"])[0] == pytest.approx([12])


def test_period_of_the_sunspots(backend, data):
    spectrum, period = job(
        backend,
        "period",
        ["spectrum", "period"],
        series=data / "series/sunspots_yearly.csv",
    )
    counts = np.loadtxt(data / "series/sunspots_yearly.csv", delimiter=",", skiprows=1)[:, 1]
    assert_close(spectrum, abs(fft.rfft(counts - counts.mean())))
    assert period == pytest.approx([309 / 28])


def test_a_long_filter_is_one_kernel(wavefuse):
    source = {"generate": "random", "shape": [1 << 24], "dtype": "complex64"}
    stages = [{"fir": {"numtaps": 257, "lowpass": 0.1}}]
    assert wavefuse.explain({"inputs": {"x": source}, "stages": stages, "outputs": {"y": {}}})["kernels"] == 1


def test_the_benchmarks_scripts_agree_with_the_jobs():
    runner = [
        sys.executable,
        ROOT / "tools/bench/jobs.py",
        "--device",
        "cpu",
        "--log2-samples",
        "16",
        "--command",
        COMMAND,
    ]
    done = subprocess.run(runner, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
