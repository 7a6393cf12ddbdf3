"""Cosine, sine, chirp and wavelet transforms, against SciPy."""

import itertools

import numpy as np
import pytest
from drawn import Draw, whole_and_in_chunks
from scipy import fft, signal
from support import Case, noise, wide


@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
def test_cosines_and_sines(on_device, name):
    draw = Draw()

    def reference(x, axes, type=2, norm=None):
        if "s" not in name or norm != "ortho" or type in (1, 4):
            return getattr(fft, name + "n")(x, type, axes=axes, norm=norm)
        # SciPy 1.10 scales the wrong end of these, so that they are not orthogonal. They are cosines in reverse.
        (axis,) = axes
        signs = (-1.0) ** np.indices(x.shape)[axis]
        if (type == 2) == (name == "dst"):
            return np.flip(fft.dct(x * signs, 2, axis=axis, norm=norm), axis)
        return signs * fft.dct(np.flip(x, axis), 3, axis=axis, norm=norm)

    def cases():
        norms = itertools.cycle([{}, {"norm": "ortho"}, {"norm": "forward"}, {"norm": "ortho"}, {"norm": "backward"}])
        for kind in (1, 2, 3, 4):
            for x, axis in draw.signals([2, 3, 4, 53, 64, 90] + ([] if kind == 1 and "c" in name else [1])):
                given = {"type": kind, "axes": [axis], **next(norms)}
                yield Case({name: given}, x, reference(wide(x), **given))
        x = noise((7, 3, 40))
        yield Case({name: [2, 0]}, x, reference(wide(x), axes=[2, 0]))
        yield Case(name, x, reference(wide(x), axes=[-1]))

    whole_and_in_chunks(on_device, cases())


def test_a_cosine_transform_keeps_the_rate(wavefuse):
    x = noise(40)
    wavefuse.check(
        [
            Case(["dct", {"expr": "coord(-1)"}], x, np.arange(40) * 8000 / 80, rate=8000),
            Case(["dst", "idst", {"expr": "coord(-1)"}], x, np.arange(40) / 8000, rate=8000),
        ]
    )


def test_chirp_transforms(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals([1, 2, 7, 53, 64, 101, 90, 40]):
            # The chirps' phases grow as the square of the length, and so does their rounding.
            slack = 1 if np.result_type(x, np.float32).char in "fF" else 100
            given = {"axis": axis, **draw.some(m=[1, 5, 77], w=[np.exp(-0.03j), np.exp(1e-4 + 0.1j)], a=[0.99j, 1.01])}
            written = {key: str(value) for key, value in given.items()}
            yield Case({"czt": written}, x, signal.czt(wide(x), **given), slack=slack)
            given = {"fn": draw.choice([0.7, [0.1, 0.35], [-0.5, 0.25]]), "m": draw.choice([2, 33]), "axis": axis}
            given |= draw.some(fs=[3.5], endpoint=[True])
            yield Case({"zoom_fft": given}, x, signal.zoom_fft(wide(x), **given), slack=slack)
        x = noise(50)
        yield Case({"zoom_fft": [90, 110]}, x, signal.zoom_fft(wide(x), [90, 110], fs=1000), rate=1000)
        yield Case([{"zoom_fft": [90, 110]}, {"expr": "coord(-1)"}], x, 90 + 0.4 * np.arange(50), rate=1000)
        x = noise(20011, np.complex128)
        yield Case("czt", x, fft.fft(x))

    whole_and_in_chunks(on_device, cases())


def morlet_transform(x, widths, w):
    """What scipy.signal.cwt gave with morlet2, until SciPy 1.15 dropped both."""
    if hasattr(signal, "cwt"):
        return signal.cwt(x, signal.morlet2, widths, w=w)
    rows = []
    for width in widths:
        span = min(10 * width, len(x))
        t = (np.arange(span) - (span - 1) / 2) / width
        rows.append(signal.convolve(x, np.exp(-1j * w * t - t * t / 2)[::-1], "same") / np.sqrt(width * np.pi**0.5))
    return np.array(rows)


def test_cwt(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals([1, 2, 7, 64, 101, 333, 500]):
            given = {"axis": axis, **draw.some(w=[6, 3.3])}
            frequencies = [draw.uniform(0.01, 0.5) for _ in range(draw.randint(1, 5))]
            w = given.get("w", 5)
            expected = np.apply_along_axis(morlet_transform, axis, wide(x), w / (2 * np.pi * np.array(frequencies)), w)
            yield Case({"cwt": {"frequencies": frequencies, **given}}, x, expected)
        x = noise(300)
        expected = morlet_transform(wide(x), 5 * 250 / (2 * np.pi * np.geomspace(3, 80, 7)), 5)
        yield Case({"cwt": {"fmin": 3, "fmax": 80, "count": 7}}, x, expected, rate=250)

    whole_and_in_chunks(on_device, cases())


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ({"dct": {"type": 1, "axes": [0]}}, "too short"),
        ({"dct": {"orthogonalize": False}}, "no parameter 'orthogonalize'"),
        ({"idst": {"n": 4}}, "no parameter 'n'"),
        ({"czt": {"w": 0}}, "'w' must be finite, and not 0"),
        ({"zoom_fft": [1, 2, 3]}, "one or two frequencies"),
        ({"cwt": [10]}, "give its input a 'rate'"),
        ({"cwt": {"fmin": 0.1}}, "'fmin', 'fmax' and 'count'"),
    ],
    ids=str,
)
def test_refusals(wavefuse, stage, cause):
    assert cause in wavefuse.refusal([stage], noise((1, 9)))
