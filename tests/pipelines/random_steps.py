"""The steps that random pipelines are made of.

Each takes a Draw and a Value, and gives a Step, or None if it does not suit the value. The references never see axis
information, so a step states whatever a stage would take from there.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import references
from scipy import fft, signal

STEPS = []


@dataclass
class Step:
    stages: list
    reference: Callable
    others: list = field(default_factory=list)  # further inputs of the first stage
    dtype: object = None  # of the result, if it is not the precision of the inputs


def step(weight=1):
    return lambda make: STEPS.extend([make] * weight) or make


def along(values, x, axis):
    return values.reshape([-1 if i == axis % x.ndim else 1 for i in range(x.ndim)])


@step(6)
def transform(draw, x):
    name = draw.choice(["fft", "ifft", "irfft", "fft" if x.is_complex else "rfft"])
    axes = [draw.axis(x)] if name == "irfft" else draw.axes(x)
    how = {"axes": axes, "norm": draw.choice(["backward", "ortho", "forward"])}
    n = [draw.length(2 * x.shape[axis]) for axis in axes] if name == "irfft" or draw.chance(0.25) else None
    return Step([{name: {**how, "n": n} if n else how}], lambda a: getattr(fft, name + "n")(a, n, **how))


@step(4)
def spectral_filter(draw, x):
    axes = draw.axes(x)
    real = not x.is_complex and draw.chance(0.5)
    forward, inverse = ("rfft", "irfft") if real else ("fft", "ifft")
    gain = {"expr": f"_ * (1 + cos(index({axes[-1]})) / 2)"}

    def reference(a):
        spectrum = getattr(fft, forward + "n")(a, axes=axes)
        spectrum *= along(1 + np.cos(np.arange(spectrum.shape[axes[-1]])) / 2, a, axes[-1])
        return getattr(fft, inverse + "n")(spectrum, [a.shape[axis] for axis in axes], axes)

    return Step([{forward: {"axes": axes, "norm": "backward"}}, gain, {inverse: axes}], reference)


@step(4)
def elementwise(draw, x):
    stage, reference = draw.choice(
        [
            ("real_to_complex", lambda a: a + 0j),
            ("magnitude", abs),
            ("power", lambda a: abs(a) ** 2),
            ({"normalize": 3}, lambda a: a / 3),
            ({"normalize": "peak"}, lambda a: a / abs(a).max()),
            ({"normalize": "rms"}, lambda a: a / np.sqrt(np.mean(abs(a) ** 2))),
            ({"expr": "_ / (1 + abs(_))"}, lambda a: a / (1 + abs(a))),
            ({"expr": "conj(_) * (2 - 1j) + 1"}, lambda a: a.conj() * (2 - 1j) + 1),
            ({"expr": "sin(real(_)) + imag(_)"}, lambda a: np.sin(a.real) + a.imag),
            (
                {"expr": "sqrt(1 + abs2(_)) * exp(1j * index(-1))"},
                lambda a: np.hypot(1, abs(a)) * np.exp(1j * np.arange(a.shape[-1])),
            ),
            ({"expr": "max(real(_), 0) - log(2 + abs(_))"}, lambda a: np.maximum(a.real, 0) - np.log(2 + abs(a))),
        ]
    )
    return Step([stage], reference)


@step(2)
def discontinuous(draw, x):
    """Only where no element is near a jump, a cut or a zero."""
    a, slop, axis = x.exact, x.slop(), draw.axis(x)
    if abs(a).min() < 10 * slop:
        return None
    options = [Step([{"db": "amplitude"}], lambda a: 20 * np.log10(abs(a)))]
    if x.is_complex and (np.pi - abs(np.angle(a)) > slop / abs(a)).all():
        options.append(Step([{"expr": "angle(_)"}], np.angle))
    if x.is_complex and (np.pi - abs(references.fm_demod(a, axis))).min() > 2 * slop / abs(a).min():
        options.append(Step([{"fm_demod": {"axis": axis}}], lambda a: references.fm_demod(a, axis)))
    if not x.is_complex and abs(a * 20 % 1 - 0.5).min() > 20 * slop:
        stage = {"convert": {"dtype": "int8", "scale": 20}}
        options.append(Step([stage], lambda a: np.clip(np.rint(a * 20), -128, 127), dtype=np.int8))
    if not x.is_complex and abs(np.diff(a * 9, axis=axis) % (2 * np.pi) - np.pi).min(initial=1) > 20 * slop:
        options.append(Step([{"expr": "9 * _"}, {"unwrap": {"axis": axis}}], lambda a: np.unwrap(9 * a, axis=axis)))
    return draw.choice(options)


@step()
def peak(draw, x):
    axes = sorted(axis % x.exact.ndim for axis in draw.axes(x))
    level = abs if x.is_complex else np.real
    rivals = level(x.exact) >= level(x.exact).max(tuple(axes), keepdims=True) - x.slop()
    if rivals.sum(tuple(axes)).max() > 1:
        return None
    return Step([{"peak": {"axes": axes}}], lambda a: references.peak_places(level(a), axes), dtype=np.int64)


@step()
def convert(draw, x):
    dtype = draw.choice(["complex64", "complex128"] + ([] if x.is_complex else ["float32", "float64"]))
    return Step(
        [{"convert": {"dtype": dtype, "offset": 0.25}}], lambda a: a - 0.25 + np.zeros(1, dtype)[0], dtype=dtype
    )


@step(3)
def product(draw, x):
    other = draw.like(x) if draw.chance(0.5) else draw.input([n if draw.chance(0.6) else 1 for n in x.shape])
    return Step([{"multiply": {"conjugate": True}}], lambda a, b: a * b.conj(), [other])


@step(6)
def view(draw, x):
    axis, axes, order = draw.axis(x), draw.axes(x), draw.random.sample(range(len(x.shape)), len(x.shape))
    n = x.shape[axis]
    start, stride, shift = draw.between(0, n - 1), draw.choice([1, 1, 2, 3, -1, -2]), draw.between(-n, n)
    widths = [
        (draw.between(0, 9), draw.between(0, n)) if i == axis % len(x.shape) else (0, 0) for i in range(len(x.shape))
    ]
    size = draw.length(n)
    hop = draw.between(max(size // 4, 1), size + 1)
    rows = draw.choice([d for d in range(1, 65) if x.exact.size % d == 0])
    stage, reference = draw.choice(
        [
            ({"transpose": order}, lambda a: a.transpose(order)),
            ({"reshape": [rows, -1]}, lambda a: a.reshape(rows, -1)),
            (
                {"slice": {"start": start, "step": stride, "axis": axis}},
                lambda a: np.take(a, range(n)[start::stride], axis),
            ),
            ({"slice": {"at": start, "axis": axis}}, lambda a: np.take(a, start, axis)),
            ({"pad": {"before": widths[axis][0], "after": widths[axis][1], "axis": axis}}, lambda a: np.pad(a, widths)),
            ({"roll": {"shift": shift, "axis": axis}}, lambda a: np.roll(a, shift, axis)),
            ({"fftshift": axes}, lambda a: fft.fftshift(a, axes)),
            ({"ifftshift": axes}, lambda a: fft.ifftshift(a, axes)),
            ({"frame": {"size": size, "hop": hop, "axis": axis}}, lambda a: references.frames_of(a, size, hop, axis)),
        ]
    )
    return Step([stage], reference, dtype=x.dtype)


@step()
def concat(draw, x):
    axis, other = draw.axis(x), draw.like(x)
    same = x.dtype if other.dtype == x.dtype else None
    return Step([{"concat": {"axis": axis}}], lambda a, b: np.concatenate([a, b], axis), [other], same)


@step()
def overlap_add(draw, x):
    hop = draw.between(max(x.shape[-1] // 40, 1), x.shape[-1] + 1)
    return Step([{"overlap_add": hop}], lambda a: references.overlap_add(a, hop)) if len(x.shape) > 1 else None


@step(3)
def reduce(draw, x):
    op = draw.choice(["sum", "mean", "rms"] + ([] if x.is_complex else ["min", "max"]))
    how = {"axis": tuple(draw.axes(x)), "keepdims": draw.chance(0.5)}
    stage = {"reduce": {"op": op, "axes": how["axis"], "keepdims": how["keepdims"]}}
    return Step([stage], lambda a: np.sqrt(np.mean(abs(a) ** 2, **how)) if op == "rms" else getattr(np, op)(a, **how))


@step()
def bins(draw, x):
    numbers, count = draw.input(x.shape, np.uint8, centred=False), draw.between(1, 300)
    dtype = np.result_type(x.dtype, np.float32)
    return Step([{"bin": count}], lambda a, _: references.binned(a, numbers.exact, count), [numbers], dtype)


@step(4)
def along_one_axis(draw, x):
    axis, kind, up, down = draw.axis(x), draw.choice(["constant", "linear"]), draw.between(1, 5), draw.between(1, 7)
    n = x.shape[axis]
    length, window = draw.length(2 * n), draw.choice(["hann", "blackman", ("kaiser", 4.0)])
    sos = signal.butter(draw.between(1, 5), draw.random.uniform(0.05, 0.9), output="sos")
    options = [
        ("window", {"kind": window}, lambda a: a * along(signal.get_window(window, n), a, axis)),
        ("cumsum", {}, lambda a: np.cumsum(a, axis)),
        ("detrend", {"kind": kind}, lambda a: signal.detrend(a, axis, kind)),
        ("iir", {"sos": sos.tolist()}, lambda a: signal.sosfilt(sos, a, axis)),
        ("resample", {"up": up, "down": down}, lambda a: signal.resample_poly(a, up, down, axis)),
    ]
    if min(n, length) > 2:  # SciPy 1.10 mistreats a shared bin at half the rate of two complex samples
        options.append(("resample", {"n": length}, lambda a: signal.resample(a, length, axis=axis)))
    if not x.is_complex:
        options.append(("hilbert", {}, lambda a: signal.hilbert(a, axis=axis)))
    if x.plain:  # a frequency that is exact in binary, so that the phase has no rounding that grows with the index
        options.append(
            (
                "mix",
                {"frequency": 127 / 1024},
                lambda a: a * along(np.exp(2j * np.pi * (np.arange(n) * 127 / 1024 % 1)), a, axis),
            )
        )
    name, how, reference = draw.choice(options)
    return Step([{name: {**how, "axis": axis}}], reference, dtype=x.dtype if "up" in how and up == down else None)


@step(2)
def fir(draw, x):
    axis, down = draw.axis(x), draw.choice([1, 1, 2, 3, 10])
    taps = [round(draw.random.gauss(0, 1), 3) for _ in range(draw.length(300))]
    return Step([{"fir": {"taps": taps, "down": down, "axis": axis}}], lambda a: references.fir(taps, a, down, axis))


@step(2)
def convolve(draw, x):
    how = {"axes": draw.axes(x)[:2], "mode": draw.choice(["full", "same", "valid"])}
    slid = [axis % len(x.shape) for axis in how["axes"]]
    other = draw.input([draw.length(n) if i in slid else draw.choice([1, n]) for i, n in enumerate(x.shape)])
    if draw.chance(0.5):
        return Step([{"convolve": how}], lambda a, b: signal.fftconvolve(a, b, **how), [other])
    return Step([{"correlate": how}], lambda a, b: signal.fftconvolve(a, np.flip(b, slid).conj(), **how), [other])


@step(3)
def short_time(draw, x):
    size = draw.length(x.shape[-1])
    cut = {"nperseg": size, "noverlap": draw.between(0, size * 3 // 4), "window": "hamming"}
    psd = {**cut, "scaling": "spectrum", "detrend": draw.choice([False, "constant", "linear"])}
    sides = {"return_onesided": not x.is_complex}
    taps = draw.between(1, min(size, 8))
    options = [
        Step([{"welch": psd}], lambda a: signal.welch(a, **psd, **sides)[1]),
        Step([{"spectrogram": psd}], lambda a: signal.spectrogram(a, **psd, **sides)[2].swapaxes(-1, -2)),
        Step([{"stft": cut}], lambda a: signal.stft(a, **cut, **sides)[2].swapaxes(-1, -2)),
        Step([{"stft": cut}, {"istft": cut}], lambda a: a),
    ]
    if size // taps > 1:
        stage = {"channelize": {"channels": size // taps, "taps_per_channel": taps}}
        options.append(Step([stage], lambda a: references.channelize(a, size // taps, taps)))
    return draw.choice(options)


@step()
def cfar(draw, x):
    axes = draw.axes(x)[:2]
    how = {"train": [draw.between(1, 4) for _ in axes], "guard": [draw.between(0, 2) for _ in axes], "axes": axes}
    return Step([{"expr": "1 + abs(_)"}, {"cfar": how}], lambda a: references.cfar(1 + abs(a), **how))


@step(3)
def loop(draw, x):
    """Any other step that keeps the shape, as a defined stage within a loop."""
    inner = draw.choice([make for make in STEPS if make is not loop])(draw, x)
    if not inner or inner.others or inner.dtype or inner.reference(x.exact).shape != x.shape:
        return None
    if np.iscomplexobj(inner.reference(x.exact)) != x.is_complex:
        return None
    name, times, mixed = f"{draw.new_name()}_round", draw.choice([1, 4, 5, 6, 11]), draw.chance(0.5)
    draw.definitions[name] = {"stages": inner.stages}
    body = [name, {"expr": "(_ + u) / (2 + iteration)", "as": "u"}] if mixed else [name]

    def reference(a):
        for iteration in range(times):
            a = (inner.reference(a) + a) / (2 + iteration) if mixed else inner.reference(a)
        return a

    return Step([{"repeat": {"times": times, "stages": body, **({"carry": {"u": "_"}} if mixed else {})}}], reference)


@step(2)
def recurrence(draw, x):
    axis, pole = draw.axis(x), round(draw.random.uniform(-0.9, 0.9), 2)
    if x.shape[axis] > 3000:
        return None
    lines = [f"y = _ + {pole} * s", "s = y / (1 + abs2(y))"]

    def reference(a):
        state, rows = 0.25, np.moveaxis(a, axis, 0).copy()
        for n in range(len(rows)):
            rows[n] += pole * state
            state = rows[n] / (1 + abs(rows[n]) ** 2)
        return np.moveaxis(rows, 0, axis)

    return Step([{"recur": {"state": {"s": 0.25}, "step": lines, "result": "y", "axis": axis}}], reference)
