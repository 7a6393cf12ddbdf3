"""For each job, random inputs of about a given size, and the scripts that a CuPy user would write."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from array_library import Array, Library, Script

IMAGE = (-2, -1)


@dataclass
class Job:
    config: str  # a file in configs/, or a config's text
    inputs: dict[str, Array]  # by the file name that each is saved under
    scripts: list[Script]
    options: list[str] = field(default_factory=list)
    target: float = 2


def hann(n: int) -> Array:
    return np.hanning(n + 1)[:-1]


def lowpass(count: int, cutoff: float) -> Array:
    """scipy.signal.firwin, for a cutoff in cycles a sample."""
    taps = np.sinc(2 * cutoff * (np.arange(count) - (count - 1) / 2)) * np.hamming(count)
    return taps / taps.sum()


def to_cu8(lib: Library, iq: Array) -> Array:
    return lib.xp.clip(lib.xp.rint(iq.astype(np.complex64).view(np.float32) * 128 + 128), 0, 255).astype(np.uint8)


def from_cu8(raw: Array) -> Array:
    """Without the scale of 1/128, which the scripts fold into their filters."""
    return (raw - np.float32(128)).astype(np.float32, copy=False).view(np.complex64)


def power(z: Array) -> Array:
    return abs(z) ** 2


def mean_row(x: Array) -> Array:
    """x.mean(0) in two levels. In one, CuPy gives a tall array too few threads."""
    whole = len(x) // 128 * 128
    partial_sums = x[:whole].reshape(128, whole // 128, x.shape[1]).sum(0)
    return (partial_sums.sum(0) + x[whole:].sum(0)) / len(x)


def peak(lib: Library, x: Array) -> Array:
    """The row and column of each image's largest value."""
    flat = x.reshape(*x.shape[:-2], -1).argmax(-1)
    return lib.xp.stack([flat // x.shape[-1], flat % x.shape[-1]], -1)


def psd(lib: Library, samples: int) -> Job:
    iq, window = lib.complex_noise(samples), hann(1024)
    taper, scaled = (
        lib.table(window),
        lib.table(window / np.sqrt(1e6 * (window**2).sum())),
    )

    def finish(density: Array) -> dict[str, Array]:
        both = {"psd": mean_row(density), "waterfall": density}
        return {name: 10 * lib.xp.log10(lib.xp.maximum(lib.fft.fftshift(x, -1), 1e-20)) for name, x in both.items()}

    def by_library() -> dict[str, Array]:
        return finish(lib.signal.spectrogram(iq, 1e6, taper, noverlap=512, detrend=False, return_onesided=False)[2].T)

    def by_frames() -> dict[str, Array]:
        frames = lib.xp.lib.stride_tricks.as_strided(iq, (samples // 512 - 1, 1024), (512 * 8, 8))
        return finish(power(lib.fft.fft(frames * scaled, overwrite_x=True)))

    return Job("psd.yaml", {"iq.npy": iq}, [by_frames, by_library])


def fm(lib: Library, samples: int) -> Job:
    tone = lib.xp.sin(2 * np.pi * 1000 / 2.4e6 * lib.xp.arange(samples))
    raw = to_cu8(lib, 0.8 * lib.xp.exp(50j * tone) + 0.02 * lib.complex_noise(samples))
    channel, audio = (
        lib.table(lowpass(129, 100e3 / 2.4e6) / 128),
        lib.table(lowpass(129, 15e3 / 240e3) * 240e3 / (2 * np.pi * 75e3)),
    )
    warped = np.tan(1 / (2 * 75e-6 * 240e3))
    emphasis = lib.table(np.array([[warped, warped, 0, 1 + warped, warped - 1, 0]]) / (1 + warped))

    def script() -> dict[str, Array]:
        narrow = lib.signal.upfirdn(channel, from_cu8(raw), down=10)[: -(-samples // 10)]
        steps = lib.xp.zeros(len(narrow), np.float32)
        steps[1:] = lib.xp.angle(narrow[1:] * narrow[:-1].conj())
        return {"audio": lib.signal.upfirdn(audio, lib.signal.sosfilt(emphasis, steps), down=5)[: -(-len(steps) // 5)]}

    return Job("fm.yaml", {"iq.cu8": raw}, [script])


def channelizer(lib: Library, samples: int) -> Job:
    raw = to_cu8(lib, 0.2 * lib.complex_noise(samples))
    taps = lib.table(lowpass(512, 0.5 / 64).reshape(8, 64) / 128)

    def script() -> dict[str, Array]:
        rows = from_cu8(raw).reshape(-1, 64)
        count = len(rows) - 7
        folded = rows[:count] * taps[0]
        for tap in range(1, 8):
            folded += rows[tap : tap + count] * taps[tap]
        channels = lib.fft.fft(folded, overwrite_x=True)
        return {
            "channels": channels,
            "levels": 10 * lib.xp.log10(lib.fft.fftshift(mean_row(power(channels)))),
        }

    return Job("channelizer.yaml", {"iq.cu8": raw}, [script])


def radar(lib: Library, samples: int) -> Job:
    pulses, length = 128, min(4096, samples // 128)
    echoes = lib.complex_noise(samples // (pulses * length), pulses, length)
    chirp = np.exp(1j * np.pi * (np.arange(128) - 64) ** 2 / 160)
    echoes[:, :, 100:228] += lib.table(0.1 * chirp)
    matched, taper = (
        lib.table(np.fft.fft(chirp, length).conj() / length),
        lib.table(hann(pulses)[:, None]),
    )
    origin, step = lib.xp.asarray([-0.5, 0]), lib.xp.asarray([1 / pulses, 1e-7])

    def script() -> dict[str, Array]:
        compressed = lib.fft.ifft(lib.fft.fft(echoes) * matched, norm="forward", overwrite_x=True)[..., : length - 127]
        cells = lib.fft.fftshift(power(lib.fft.fft(compressed * taper, axis=-2, overwrite_x=True)), -2)
        box, core = (lib.ndimage.uniform_filter(cells, (1, *size), mode="wrap") for size in [(13, 21), (5, 5)])
        contrast = cells / (box * (273 / 248) - core * (25 / 248))
        return {
            "map": 10 * lib.xp.log10(cells),
            "contrast": contrast,
            "target": origin + step * peak(lib, contrast),
        }

    return Job("radar.yaml", {"echoes.npy": echoes, "pulse.npy": lib.table(chirp)}, [script])


def reverb(lib: Library, samples: int) -> Job:
    speech, room = lib.noise(samples), lib.noise(44100)

    def script(convolve: Callable[[Array, Array], Array]) -> dict[str, Array]:
        return {"wet": convolve(speech, room)}

    scripts: list[Script] = [
        partial(script, lib.signal.fftconvolve),
        partial(script, lib.signal.oaconvolve),
    ]
    return Job("reverb.yaml", {"speech.npy": speech, "room.npy": room}, scripts)


def mri(lib: Library, samples: int) -> Job:
    kspace = lib.complex_noise(max(samples >> 19, 1), 8, 256, 256)

    def script() -> dict[str, Array]:
        coils = lib.fft.ifft2(lib.fft.ifftshift(kspace, IMAGE), norm="ortho", overwrite_x=True)
        return {"image": lib.fft.fftshift(lib.xp.sqrt(power(coils).sum(-3)), IMAGE)}

    return Job("mri.yaml", {"kspace.npy": kspace}, [script])


def hologram(lib: Library, samples: int) -> Job:
    frames = lib.random.randint(0, 256, (max(samples >> 18, 1), 512, 512)).astype(np.uint8)
    hertz, pixels = np.fft.fftfreq(512, 1.0), np.arange(512)
    radius2 = (hertz[:, None] - 40 / 200) ** 2 + (hertz - 27 / 210) ** 2
    transfer = lib.table((radius2 < 0.08**2) * np.exp(100j * np.pi * np.sqrt(np.maximum(1 / 16 - radius2, 0))) / 512**2)
    carrier = lib.table(np.exp(-2j * np.pi * (40 / 200 * pixels[:, None] + 27 / 210 * pixels)))

    def script() -> dict[str, Array]:
        transform = lib.fft.fft2(frames.astype(np.complex64), overwrite_x=True)
        spectrum = lib.fft.fftshift(20 * lib.xp.log10(lib.xp.maximum(abs(transform), 1)), IMAGE)
        return {
            "spectrum": spectrum,
            "field": lib.fft.ifft2(transform * transfer, norm="forward", overwrite_x=True) * carrier,
        }

    return Job("hologram.yaml", {"hologram.npy": frames}, [script])


def phase_correlation(lib: Library, samples: int) -> Job:
    first = lib.noise(max(samples >> 19, 1), 512, 512)
    pair = lib.xp.stack([first, lib.xp.roll(first, (5, -12), IMAGE) + 0.1 * lib.noise(*first.shape)])

    def script() -> dict[str, Array]:
        before, after = lib.fft.rfft2(pair)
        cross = after * before.conj()
        surface = lib.fft.fftshift(
            lib.fft.irfft2(cross / lib.xp.maximum(abs(cross), 1e-30), overwrite_x=True),
            IMAGE,
        )
        return {"surface": surface, "shift": peak(lib, surface) - 256}

    return Job("phase_correlation.yaml", {"pair.npy": pair}, [script])


def poisson(lib: Library, samples: int) -> Job:
    n = 2 ** -(-(samples.bit_length() - 1) // 3)
    source = lib.noise(n, n, n)
    k, half = np.fft.fftfreq(n, 1 / n), np.arange(n // 2 + 1)
    k2 = k[:, None, None] ** 2 + k[:, None] ** 2 + half**2
    green = lib.table(np.where(k2 > 0, -1 / (4 * np.pi**2 * np.maximum(k2, 1)), 0) / n**3)
    weight = lib.table(2 * np.pi**2 * k2 * np.where(half % (n // 2) == 0, 1, 2))
    shells = lib.xp.asarray(np.rint(np.sqrt(k2)).astype(np.int32).ravel())

    def script() -> dict[str, Array]:
        solution = lib.fft.rfftn(source) * green
        energy = lib.xp.bincount(shells, (power(solution) * weight).ravel())[: n // 2 + 1]
        return {
            "energy": energy,
            "potential": lib.fft.irfftn(solution, norm="forward", overwrite_x=True),
        }

    return Job("poisson.yaml", {"source.npy": source}, [script], ["--set", f"n={n}"])


def fx_correlator(lib: Library, samples: int) -> Job:
    stations, taper = lib.complex_noise(2, samples // 2), lib.table(hann(1024))
    stations[0] += lib.xp.roll(stations[1], 30)

    def script() -> dict[str, Array]:
        first, second = lib.fft.fft(stations.reshape(2, -1, 1024) * taper, overwrite_x=True)
        visibility = mean_row(first * second.conj())
        lags = lib.fft.fftshift(lib.fft.ifft(visibility))
        return {
            "visibility": visibility,
            "lags": lags,
            "delay": (abs(lags).argmax().reshape(1) - 512) / 4096,
        }

    return Job("fx_correlator.yaml", {"stations.npy": stations}, [script])


def fir_257(lib: Library, samples: int) -> Job:
    x, taps = lib.complex_noise(4 * samples), lib.table(lowpass(257, 0.1))

    def script(convolve: Callable[[Array, Array], Array]) -> dict[str, Array]:
        return {"y": convolve(x, taps)[: len(x)]}

    config = "inputs: {x: {values: [0]}}\nstages:\n  - fir: {numtaps: 257, lowpass: 0.1}\noutputs: {y: {}}\n"
    return Job(
        config,
        {"x.npy": x},
        [
            partial(script, lib.signal.fftconvolve),
            partial(script, lib.signal.oaconvolve),
        ],
        target=6,
    )


JOBS = [
    psd,
    fm,
    channelizer,
    radar,
    reverb,
    mri,
    hologram,
    phase_correlation,
    poisson,
    fx_correlator,
    fir_257,
]
