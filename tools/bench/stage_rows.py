"""A row for each stage that SciPy or NumPy has: our stages, and the call that their user would write."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import scipy.signal
from peer_libraries import Array

Shape = tuple[int, ...]
COLUMNS = 4096


class Peer:
    """NumPy and SciPy, or CuPy and cupyx.scipy."""

    def __init__(self, gpu: bool) -> None:
        self.xp: Any = importlib.import_module("cupy" if gpu else "numpy")
        prefix = "cupyx.scipy." if gpu else "scipy."
        self.fft, self.signal, self.ndimage = (
            importlib.import_module(prefix + x) for x in ("fft", "signal", "ndimage")
        )


@dataclass
class Row:
    stages: list[Any]  # the first reads every input
    call: Callable[..., Array]  # takes the peer and the inputs
    shapes: list[Shape] = field(default_factory=lambda: [(-1, COLUMNS)])  # -1 makes up the number of samples
    inputs: Callable[..., list[Array]] = lambda *arrays: list(arrays)  # from normal noise
    in_cupy: bool = True


def same(module: str, name: str, stage: str = "", shapes: list[Shape] | None = None, **given: Any) -> Row:
    """A stage with the name and the parameters of a function."""
    stages = [{stage or name: given}]
    return Row(stages, lambda p, *x: getattr(getattr(p, module), name)(*x, **given), shapes or [(-1, COLUMNS)])


def reduction(name: str, shape: Shape = (-1, COLUMNS), axis: int = -1) -> Row:
    return Row([{"reduce": {"op": name, "axes": [axis]}}], lambda p, x: getattr(p.xp, name)(x, axis), [shape])


def formula(name: str, theirs: str = "", prepare: Callable[[Array], Array] = lambda x: x) -> Row:
    return Row([{"expr": f"{name}(_)"}], lambda p, x: getattr(p.xp, theirs or name)(x), inputs=lambda x: [prepare(x)])


def like(p: Peer, x: Array, values: Array) -> Array:
    return p.xp.asarray(values, x.dtype)


def cfar(p: Peer, x: Array, outer: int, inner: int) -> Array:
    box = partial(p.ndimage.uniform_filter, x, mode="wrap")
    return x * (outer**2 - inner**2) / (box(outer) * outer**2 - box(inner) * inner**2)


def morlet(p: Peer, x: Array, frequencies: list[float]) -> Array:
    """scipy.signal.cwt, which recent releases lack."""
    rows = []
    for width in 5 / (2 * np.pi * np.array(frequencies)):
        t = (np.arange(10 * width) - (10 * width - 1) / 2) / width
        wavelet = np.exp(-5j * t - t * t / 2)[::-1] / np.sqrt(width * np.pi**0.5)
        rows.append(p.signal.convolve(x, p.xp.asarray(wavelet, np.result_type(x.dtype, np.complex64)), "same"))
    return p.xp.stack(rows)


def mel_bands(p: Peer, power: Array) -> Array:
    """80 bands on HTK's scale, for frames of 512 at 16 kHz."""
    corners = 700 * (10 ** np.linspace(0, np.log10(1 + 8000 / 700), 82) - 1)
    bank = [
        np.interp(np.arange(257) * 31.25, corners[i : i + 3], [0, 2 / np.ptp(corners[i : i + 3]), 0]) for i in range(80)
    ]
    return power @ like(p, power, np.transpose(bank))


def mfcc(p: Peer, x: Array) -> Array:
    frames = p.xp.lib.stride_tricks.sliding_window_view(p.xp.pad(x, 256), 512)[::256]
    spectra = p.fft.rfft(frames * like(p, x, scipy.signal.get_window("hann", 512)))
    levels = 10 * p.xp.log10(p.xp.maximum(mel_bands(p, abs(spectra) ** 2), 1e-10))
    return p.fft.dct(p.xp.maximum(levels, levels.max() - 80), norm="ortho")[:, :20]


def places(x: Array, y: Array) -> list[Array]:
    """Values, and indices that mostly rise."""
    return [x, np.clip(np.arange(len(y)) + 3 * y, 0, len(x) - 1).astype(np.float32)]


ROW: list[Shape] = [(-1,)]
PAIR: list[Shape] = [(-1, COLUMNS)] * 2
ELLIPTIC = {"order": 8, "kind": "ellip", "rp": 1, "rs": 60, "lowpass": 0.2}
SOS = scipy.signal.ellip(8, 1, 60, 0.4, output="sos")
B, A = scipy.signal.butter(4, 0.3)
TAPS = scipy.signal.firwin(31, 0.3)
WAVELETS = [0.013, 0.031, 0.073, 0.17]
AT_16K = {"set_axis": {"rate": 16000}}

FILTERS = {
    "iir": Row([{"iir": ELLIPTIC}], lambda p, x: p.signal.sosfilt(like(p, x, SOS), x)),
    "iir_one_row": Row([{"iir": ELLIPTIC}], lambda p, x: p.signal.sosfilt(like(p, x, SOS), x), ROW),
    "iir_b_a": Row(
        [{"iir": {"b": list(B), "a": list(A)}}], lambda p, x: p.signal.lfilter(like(p, x, B), like(p, x, A), x), ROW
    ),
    "iir_zero_phase": Row(
        [{"iir": {**ELLIPTIC, "zero_phase": True}}], lambda p, x: p.signal.sosfiltfilt(like(p, x, SOS), x), ROW
    ),
    "fir": Row(
        [{"fir": {"taps": list(TAPS)}}], lambda p, x: p.signal.lfilter(like(p, x, TAPS), like(p, x, [1]), x), ROW
    ),
    "fir_zero_phase": Row(
        [{"fir": {"taps": list(TAPS), "zero_phase": True}}],
        lambda p, x: p.signal.filtfilt(like(p, x, TAPS), like(p, x, [1]), x),
        ROW,
    ),
    "convolve": Row(["convolve"], lambda p, x, h: p.signal.oaconvolve(x, h), [(-1,), (1001,)]),
    "convolve_5x5": Row(
        [{"convolve": {"axes": [0, 1], "mode": "same"}}],
        lambda p, x, h: p.ndimage.convolve(x, h, mode="constant"),
        [(-1, COLUMNS), (5, 5)],
    ),
    "correlate": Row(["correlate"], lambda p, x, h: p.signal.correlate(x, h), [(-1,), (9,)]),
    "decimate": same("signal", "decimate", shapes=ROW, q=8),
    "decimate_fir": same("signal", "decimate", shapes=ROW, q=8, ftype="fir"),
    "upfirdn": Row([{"upfirdn": {"up": 3, "down": 2}}], lambda p, x, h: p.signal.upfirdn(h, x, 3, 2), [(-1,), (61,)]),
    "resample_1001_1000": same("signal", "resample_poly", "resample", ROW, up=1001, down=1000),
    "resample_160_147": same("signal", "resample_poly", "resample", up=160, down=147, axis=-1),
    "resample_columns": same("signal", "resample_poly", "resample", [(-1, 6)], up=3, down=4, axis=0),
    "resample_n": Row([{"resample": {"n": 3000}}], lambda p, x: p.signal.resample(x, 3000, axis=-1)),
    "savgol": same("signal", "savgol_filter", "savgol", window_length=21, polyorder=3),
    "medfilt_5": same("signal", "medfilt", shapes=ROW, kernel_size=5),
    "medfilt_101": same("signal", "medfilt", shapes=ROW, kernel_size=101),
    "medfilt_3x3": Row([{"medfilt": 3}], lambda p, x: p.signal.medfilt2d(x, 3)),
    "medfilt_5x5": Row([{"medfilt": 5}], lambda p, x: p.signal.medfilt2d(x, 5)),
    "medfilt_7x7": Row([{"medfilt": 7}], lambda p, x: p.signal.medfilt2d(x, 7)),
    "wiener": same("signal", "wiener", mysize=5),
    "cfar_wide": Row(
        [{"cfar": {"train": 48, "guard": 4, "axes": [0, 1]}}], lambda p, x: cfar(p, x, 105, 9), inputs=lambda x: [x * x]
    ),
    "cfar_narrow": Row(
        [{"cfar": {"train": 2, "guard": 1, "axes": [0, 1]}}], lambda p, x: cfar(p, x, 7, 3), inputs=lambda x: [x * x]
    ),
}

TRANSFORMS = {
    **{name: same("fft", name, norm="backward") for name in ["fft", "rfft", "dct", "idct", "dst", "idst"]},
    "dct_1": replace(same("fft", "dct", shapes=[(-1, COLUMNS + 1)], type=1), in_cupy=False),
    "dct_4": replace(same("fft", "dct", type=4), in_cupy=False),
    "dct_image": same("fft", "dctn", "dct", axes=[0, 1], norm="ortho"),
    "dct_8": same("fft", "dct", shapes=[(-1, 8)], norm="ortho"),
    "hilbert": same("signal", "hilbert"),
    "czt": same("signal", "czt", m=1000),
    "zoom_fft": same("signal", "zoom_fft", fn=[0.1, 0.2], m=1000),
    "cwt": Row([{"cwt": WAVELETS}], lambda p, x: morlet(p, x, WAVELETS), ROW),
    "stft": Row(["stft"], lambda p, x: p.signal.stft(x)[2].T, ROW),
    "welch": Row(["welch"], lambda p, x: p.signal.welch(x)[1], ROW),
    "spectrogram": Row(["spectrogram"], lambda p, x: p.signal.spectrogram(x, 1, "hann", 256, 128)[2].T, ROW),
    "periodogram": Row(["periodogram"], lambda p, x: p.signal.periodogram(x)[1]),
    "csd": Row(["csd"], lambda p, x, y: p.signal.csd(x, y)[1], ROW * 2, lambda x, y: [x, x + y]),
    "coherence": Row(["coherence"], lambda p, x, y: p.signal.coherence(x, y)[1], ROW * 2, lambda x, y: [x, x + y]),
    # It counts pairs of a sample and a frequency.
    "lombscargle": Row(
        ["lombscargle"],
        lambda p, t, y, w: p.signal.lombscargle(t, y, w),
        [(COLUMNS,), (COLUMNS,), (-1, COLUMNS)],
        lambda t, y, w: [abs(t).cumsum(), y, 0.1 + abs(w[:, 0])],
    ),
    "mel": Row(
        [AT_16K, "rfft", "power", {"mel": {"n_mels": 80, "htk": True}}],
        lambda p, x: mel_bands(p, abs(p.fft.rfft(x)) ** 2),
        [(-1, 512)],
    ),
    "mfcc": Row([AT_16K, {"mfcc": {"n_fft": 512, "hop_length": 256, "n_mels": 80, "htk": True}}], mfcc, ROW),
}

ARRAYS = {
    "take": Row(["take"], lambda p, x, i: p.xp.take(x, i), ROW * 2, lambda x, y: [x, places(x, y)[1].astype(np.int64)]),
    "interp": Row(["interp"], lambda p, x, i: p.xp.interp(i, p.xp.arange(len(x)), x), ROW * 2, places),
    "diff": same("xp", "diff"),
    "stack": Row(["stack"], lambda p, x, y: p.xp.stack([x, y]), PAIR),
    "pad": Row(
        [{"pad": {"before": 9, "after": 9, "axes": [0, 1], "mode": "reflect"}}], lambda p, x: p.xp.pad(x, 9, "reflect")
    ),
    "sort": same("xp", "sort"),
    "sort_16": same("xp", "sort", shapes=[(-1, 16)]),
    "sort_one_row": same("xp", "sort", shapes=ROW),
    **{name: reduction(name) for name in ["sum", "max", "std", "var", "median"]},
    "median_of_15": reduction("median", (15, -1), 0),
    "median_one_row": reduction("median", (-1,)),
    "prod": Row([{"reduce": "prod"}], lambda p, x: x.prod(-1), [(-1, 64)]),
    "cumsum": same("xp", "cumsum", axis=-1),
    # No step is within rounding of half a turn, where the two precisions would choose differently.
    "unwrap": Row(["unwrap"], lambda p, x: p.xp.unwrap(x), inputs=lambda x: [np.tanh(x).cumsum(-1) % (2 * np.pi)]),
    "detrend": Row([{"detrend": "linear"}], lambda p, x: p.signal.detrend(x)),
    "bin": Row(
        [{"bin": 100}],
        lambda p, x, i: p.xp.bincount(i, x, 100),
        ROW * 2,
        lambda x, y: [x, (abs(y) * 99).astype(np.int32) % 100],
    ),
    "matmul": Row(["matmul"], lambda p, a, b: a @ b, [(-1, 256), (256, 256)]),
    **{name: formula(name) for name in ["tan", "tanh", "sinh", "cosh", "sign", "sinc", "expm1", "isnan", "isfinite"]},
    **{name: formula(name, "arc" + name[1:], np.tanh) for name in ["asin", "acos", "atan"]},
    **{name: formula(name, prepare=lambda x: abs(x) + 0.01) for name in ["log2", "log1p"]},
    "clip": Row([{"expr": "clip(_, -1, 1)"}], lambda p, x: p.xp.clip(x, -1, 1)),
}

ROWS = FILTERS | TRANSFORMS | ARRAYS
