"""Jobs that are more than a chain of transforms: a config's stages, and the script that a peer's user would write."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.signal
from peer_libraries import Array, CuPy, Function

Shape = Sequence[int]


@dataclass
class Workload:
    inputs: dict[str, tuple[Shape, str]]  # random values of a shape and dtype
    stages: list[Any]
    ways: Callable[[CuPy], list[Function]]  # the fastest counts; the first, in double precision, is the reference
    target_ms: float | None = None
    positive: str = ""  # an input that is not centred on zero
    loops: bool = False  # rounding then builds up, and ours may be as large as CuPy's


def script(function: Callable[..., Array]) -> Callable[[CuPy], list[Function]]:
    return lambda peer: [lambda *arrays: function(peer, *arrays)]


def power(z: Array) -> Array:
    return z.real**2 + z.imag**2


def hann(peer: CuPy, like: Array, n: int) -> Array:
    """As long as the last axis of `like`, and of its precision."""
    xp = peer.xp
    position = xp.cumsum(xp.ones_like(like.real[(0,) * (like.ndim - 1)][:n]), 0) - 1
    return xp.sin(position * (math.pi / n)) ** 2


def einsum(subscripts: str, a: Shape, b: Shape, dtype: str) -> Workload:
    stages = [{"einsum": {"in": ["a", "b"], "subscripts": subscripts}}]
    return Workload({"a": (a, dtype), "b": (b, dtype)}, stages, script(lambda p, a, b: p.xp.einsum(subscripts, a, b)))


def convolve(shape: Shape, taps: dict[int, int], dtype: str, target: float | None = None) -> Workload:
    kernel = [taps.get(axis - len(shape), 1) for axis in range(len(shape))]
    inputs = {"x": (shape, dtype), "h": (kernel, "float64" if dtype in ("float64", "complex128") else "float32")}
    stages = [{"convolve": {"in": ["x", "h"], "axes": list(taps), "mode": "same"}}]
    return Workload(inputs, stages, lambda peer: peer.convolvers(list(taps), math.prod(kernel)), target)


def signal_script(function: Callable[..., Array]) -> Callable[[CuPy], list[Function]]:
    return lambda peer: script(function)(peer) if peer.signal else []


def resample(shape: Shape, up: int, down: int, axis: int, dtype: str, target: float | None = None) -> Workload:
    most = max(up, down) // math.gcd(up, down)
    taps = scipy.signal.firwin(20 * most + 1, 1 / most, window=("kaiser", 5))

    def poly(peer: CuPy, x: Array) -> Array:
        return peer.signal.resample_poly(x, up, down, axis, window=peer.xp.asarray(taps, x.real.dtype))

    stages = [{"resample": {"up": up, "down": down, "axis": axis}}]
    return Workload({"x": (shape, dtype)}, stages, signal_script(poly), target)


def cumsum(shape: Shape, axis: int, dtype: str, target: float | None = None) -> Workload:
    ways = script(lambda peer, x: peer.xp.cumsum(x, axis))
    return Workload({"x": (shape, dtype)}, [{"cumsum": {"axis": axis}}], ways, target)


def iir(shape: Shape, sections: int, axis: int, dtype: str, target: float | None = None) -> Workload:
    sos = scipy.signal.butter(2 * sections, 0.2, output="sos")
    ways = signal_script(lambda peer, x: peer.signal.sosfilt(peer.xp.asarray(sos, x.real.dtype), x, axis))
    return Workload({"x": (shape, dtype)}, [{"iir": {"sos": sos.tolist(), "axis": axis}}], ways, target)


def reduction(shape: Shape, op: str, axis: int, dtype: str) -> Workload:
    name = {"max": "amax", "peak": "argmax"}.get(op, op)
    stages = [{"peak": {"axes": [axis]}} if op == "peak" else {"reduce": {"op": op, "axes": [axis]}}]
    return Workload({"x": (shape, dtype)}, stages, script(lambda peer, x: getattr(peer.xp, name)(x, axis)))


def log_mel(peer: CuPy, x: Array, bank: Array) -> Array:
    spectra = peer.xp.fft.rfft(peer.frames(x, 400, 160) * hann(peer, x, 400))
    return peer.xp.log10(power(spectra) @ bank.T)


def standardise(peer: CuPy, x: Array) -> Array:
    centred = x - x.mean(-1)[:, None]
    return centred / peer.xp.sqrt((centred * centred).mean(-1))[:, None]


def fmcw_cube(peer: CuPy, x: Array) -> Array:
    fft = peer.xp.fft.fft
    return power(fft(fft(fft(x * hann(peer, x, 256), None, 3), None, 1), 64, 2))


def spectral_gate(peer: CuPy, x: Array) -> Array:
    """Without the ends, where fewer than four frames overlap."""
    window = hann(peer, x, 1024)
    spectra = peer.xp.fft.rfft(peer.frames(x, 1024, 256) * window)
    level = power(spectra) / 512**2
    frames = (peer.xp.fft.irfft(spectra * (level / (level + 1e-3))) * window).reshape(len(x), -1, 4, 256)
    count = frames.shape[1]
    parts = [frames[:, 3 - part : count - part, part] for part in range(4)]
    return ((parts[0] + parts[1] + parts[2] + parts[3]) / 1.5).reshape(len(x), -1)


def split_step(peer: CuPy, x: Array, phase: Array) -> Array:
    turn = peer.xp.exp(1j * phase)
    for _ in range(100):
        x = peer.xp.fft.ifft(peer.xp.fft.fft(x * peer.xp.exp(1e-3j * power(x))) * turn)
    return x


def retrieve(shape: Shape, target: float) -> Workload:
    def rounds(peer: CuPy, x: Array, magnitude: Array, mask: Array) -> Array:
        for _ in range(20):
            spectrum = peer.xp.fft.fft2(x)
            x = peer.xp.fft.ifft2(spectrum * (magnitude / abs(spectrum))) * (mask > 0)
        return x

    inputs = {"x": (shape, "complex64"), "magnitude": (shape, "float32"), "mask": (shape[-2:], "float32")}
    transform = {"fft": {"axes": [-2, -1], "norm": "backward"}}
    body = [transform, {"expr": "_ * (magnitude / abs(_))"}, "ifft", {"expr": "_ * (mask > 0)"}]
    return Workload(inputs, [{"repeat": {"times": 20, "stages": body}}], script(rounds), target, "magnitude", True)


@functools.cache
def agc_kernel(peer: CuPy, part: str) -> Function:
    source = Path(__file__).with_name("agc.cu").read_text()
    module = peer.xp.RawModule(code=source, options=("-std=c++17",), name_expressions=[f"agc<{part}>"])
    kernel: Function = module.get_function(f"agc<{part}>")
    return kernel


def agc_by_hand(peer: CuPy, x: Array) -> Array:
    y = peer.xp.empty_like(x)
    agc_kernel(peer, "float" if x.dtype == "complex64" else "double")((len(x) // 32,), (32,), (x, y, x.shape[1]))
    return y


SPLIT_STEP = [
    {"expr": "_ * exp(1e-3j * abs2(_))"},
    {"fft": {"axes": [-1], "norm": "backward"}},
    {"expr": "_ * turn"},
    "ifft",
]
IMAGES = (16, 1080, 1920)
NAMED = {
    "beamform_64": Workload(
        {"w": ((64, 64, 1), "complex64"), "x": ((64, 2**19), "complex64")},
        [{"expr": "w * x"}, {"reduce": {"op": "sum", "axes": [1]}}, "power"],
        script(lambda peer, w, x: power(w[..., 0] @ x)),
        0.35,
    ),
    "correlate_64": Workload(
        {"x": ((256, 64, 2048), "complex64")},
        [{"expr": "conj(x)", "as": "y"}, {"einsum": {"in": ["x", "y"], "subscripts": "cit,cjt->cij"}}],
        script(lambda peer, x: x @ x.conj().swapaxes(1, 2)),
        0.27,
    ),
    "log_mel": Workload(
        {"x": ((64, 480_000), "float32"), "bank": ((80, 201), "float32")},
        [
            {"frame": {"in": "x", "size": 400, "hop": 160}},
            "window",
            {"rfft": {"axes": [-1]}},
            "power",
            {"einsum": {"in": ["_", "bank"], "subscripts": "btf,mf->btm"}},
            {"expr": "log10(_)"},
        ],
        script(log_mel),
        0.5,
        positive="bank",
    ),
    "cumsum_4096": cumsum((16384, 4096), -1, "float32", 0.22),
    "iir_4": iir((256, 2**17), 4, -1, "float32", 0.35),
    "convolve_5x5": convolve(IMAGES, {-2: 5, -1: 5}, "float32", 0.16),
    "convolve_41x41": convolve(IMAGES, {-2: 41, -1: 41}, "float32", 0.45),
    "resample_160_147": resample((32, 2**20), 160, 147, -1, "float32", 0.2),
    "peak_2048": Workload(
        {"x": ((32768, 2048), "float32")},
        [{"rfft": {"axes": [-1]}}, {"peak": {"axes": [-1]}}],
        script(lambda peer, x: power(peer.xp.fft.rfft(x)).argmax(-1)),
        0.16,
    ),
    "standardise": Workload(
        {"x": ((8192, 8192), "float32")},
        [
            {"detrend": {}, "as": "centred"},
            {"reduce": {"op": "rms", "axes": [-1]}},
            {"reshape": [8192, 1]},
            {"expr": "centred / _"},
        ],
        script(standardise),
        0.21,
    ),
    "fmcw_cube": Workload(
        {"x": ((32, 128, 12, 256), "complex64")},
        ["window", {"fft": {"axes": [3]}}, {"fft": {"axes": [1]}}, {"fft": {"axes": [2], "n": [64]}}, "power"],
        script(fmcw_cube),
        0.4,
    ),
    "spectral_gate": Workload(
        {"x": ((32, 2**20), "float32")},
        [
            {"stft": {"nperseg": 1024, "noverlap": 768}},
            {"expr": "_ * (abs2(_) / (abs2(_) + 1e-3))"},
            "istft",
            {"slice": {"start": 768, "stop": -768}},
        ],
        script(spectral_gate),
        0.5,
    ),
    "real_filter_2e7": Workload(
        {"x": ((2, 20_000_000), "float32"), "h": ((10_000_001,), "complex64")},
        [{"rfft": {"in": "x", "axes": [-1], "norm": "backward"}}, {"expr": "_ * h"}, "irfft"],
        script(lambda peer, x, h: peer.xp.fft.irfft(peer.xp.fft.rfft(x) * h)),
        0.7,
    ),
    "split_step": Workload(
        {"x": ((1024, 4096), "complex64"), "phase": ((4096,), "float32")},
        [{"expr": "exp(1j * phase)", "as": "turn"}, {"repeat": {"in": "x", "times": 100, "stages": SPLIT_STEP}}],
        script(split_step),
        2.6,
        loops=True,
    ),
    "retrieve_64x64": retrieve((2048, 64, 64), 1.0),
    "retrieve_1024x1024": retrieve((1024, 1024), 0.38),
    "agc_4096": Workload(
        {"x": ((4096, 16384), "complex64")},
        ["agc"],
        lambda peer: script(agc_by_hand)(peer) if peer.name == "CuPy" else [],
    ),
}


def random_workload(draw: random.Random) -> tuple[str, Workload]:
    """A contraction, convolution, resampler, scan or reduction of 2^18 to 2^24 elements, in odd shapes."""
    dtype = draw.choice(["float32", "float32", "float32", "complex64", "complex64", "float64"])
    count = 2 ** draw.uniform(18, 24)

    def length(least: float, most: float) -> int:
        return round(least * math.pow(max(most, least) / least, draw.random()))

    def shape_of(rank: int, least: int = 2) -> list[int]:
        shape: list[int] = []
        for left in range(rank - 1, 0, -1):
            shape.append(length(least, count / math.prod(shape) / least**left))
        shape.append(max(round(count / math.prod(shape)), least))
        return draw.sample(shape, rank)

    kind = draw.choice(["einsum", "convolve", "resample", "scan", "reduce"])
    rank = draw.randint(1, 3)
    axis = draw.randrange(-rank, 0)
    if kind == "einsum":
        sizes = dict(zip("ijk", (length(3, 600), length(3, 600), length(3, 3000))))
        sizes["b"] = max(round(count / max(sizes["k"] * (sizes["i"] + sizes["j"]), sizes["i"] * sizes["j"])), 1)
        subscripts = draw.choice(["bik,bkj->bij", "bik,bjk->bij", "bki,bkj->bij", "ik,bkj->bij", "bik,jk->bji"])
        a, b = ([sizes[letter] for letter in term] for term in subscripts.split("->")[0].split(","))
        return f"einsum {subscripts} {a} {b} {dtype}", einsum(subscripts, a, b, dtype)
    if kind == "convolve":
        shape = shape_of(rank, 24)
        axes = sorted(draw.sample(range(-rank, 0), draw.randint(1, rank)))
        taps = {each: length(1, min(shape[each] - 1, (600, 45, 9)[len(axes) - 1]) / 2 - 1) * 2 + 1 for each in axes}
        return f"convolve {shape} {taps} {dtype}", convolve(shape, taps, dtype)
    if kind == "resample":
        shape = shape_of(rank, 24)
        up = length(1, 200)
        down = draw.choice([value for value in range(max(up // 3, 1), 3 * up + 8) if value != up])
        return f"resample {shape} {up}/{down} axis {axis} {dtype}", resample(shape, up, down, axis, dtype)
    shape = shape_of(rank)
    if kind == "scan" and draw.random() < 0.5:
        return f"cumsum {shape} axis {axis} {dtype}", cumsum(shape, axis, dtype)
    if kind == "scan":
        sections = draw.randint(1, 5)
        return f"iir {sections} {shape} axis {axis} {dtype}", iir(shape, sections, axis, dtype)
    op = draw.choice(["sum", "mean"] if np.dtype(dtype).kind == "c" else ["sum", "mean", "max", "peak"])
    return f"{op} {shape} axis {axis} {dtype}", reduction(shape, op, axis, dtype)
