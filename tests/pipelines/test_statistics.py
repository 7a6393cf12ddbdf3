"""Reductions, searches and running sums, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.signal
from references import binned, cfar, channelize, peak_places
from support import FLOATING, REAL, Case, noise, wide

LINES = [((1,), 0), ((3, 16), -1), ((13, 2), 0), ((2, 5003), 1)]


@pytest.mark.parametrize("dtype", FLOATING)
def test_reduce(backend, dtype):
    references = {
        "sum": np.sum,
        "mean": np.mean,
        "rms": lambda x, **how: np.sqrt(np.mean(abs(x) ** 2, **how)),
    }
    if dtype in REAL:
        references.update({"min": np.min, "max": np.max})

    def cases():
        for shape, axes, keep in [
            ((1,), (0,), False),
            ((3, 101), (-1,), True),
            ((50, 3, 7), (0, 2), False),
            ((700, 6), (0,), False),
        ]:
            x = noise(shape, dtype) + dtype(1)
            for op, reference in references.items():
                stage = {"reduce": {"op": op, "axes": axes, "keepdims": keep}}
                yield Case(stage, x, reference(wide(x), axis=axes, keepdims=keep))

    backend.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_peak(backend, dtype):
    def cases():
        for shape, axes in [
            ((1,), [0]),
            ((101,), [0]),
            ((6, 49), [0, 1]),
            ((4, 5, 7), [2, 0]),
            ((9, 3), [0]),
        ]:
            x = noise(shape, dtype)
            yield Case(
                {"peak": {"axes": axes}},
                x,
                peak_places(x if dtype in REAL else abs(x), axes),
                np.int64,
            )
        yield Case("peak", np.array([[0, 1, 3], [3, 2, 3]], dtype), [0, 2], np.int64)

    backend.check(cases())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_first_peak_or_nan_of_a_long_search(backend, dtype):
    cases = []
    for shape, axes in [((3, 40009), [1]), ((2, 20011, 5), [1]), ((9001, 9), [0]), ((2, 211, 199), [1, 2])]:
        x = noise(shape, dtype)
        spoilt = np.where(x > 3.7, np.nan, x)
        for each in x, x.round().clip(max=3), spoilt, np.full_like(x, -np.inf):
            expected = peak_places(each, axes)
            cases.append(Case({"peak": {"axes": axes}}, each, expected, np.int64))
    backend.check(cases)


def test_the_cpu_finds_the_first_peak_or_nan_of_each_short_row(wavefuse):
    cases = []
    for shape in (37, 131), (5, 7, 451), (3, 2053):
        x = noise(shape)
        for each in x, x.round(), x.round().clip(max=0), np.where(x > 2.6, np.nan, x):
            cases.append(Case({"peak": {"axes": [-1]}}, each, each.argmax(-1)[..., None], np.int64))
            padded = np.pad(each, [(0, 0)] * (x.ndim - 1) + [(3, 90)], "reflect")
            stages = [
                {"pad": {"before": 3, "after": 90, "mode": "reflect"}},
                {"expr": "2 * _"},
                {"peak": {"axes": [-1]}},
            ]
            cases.append(Case(stages, each, padded.argmax(-1)[..., None], np.int64))
    wavefuse.check(cases)


def test_peak_coordinates_and_refinement(backend):
    rows, columns = np.ogrid[:9, :12]
    bowl = -((rows - 3.25) ** 2) - 2 * (columns - 7.6) ** 2
    tone = np.exp(2j * np.pi * -3 / 16 * np.arange(16))
    batch = -((np.arange(6) - np.array([[2.3], [-1.0], [9.0], [3.9]])) ** 2)
    backend.check(
        [
            Case({"peak": {"refine": True}}, bowl, [3.25, 7.6]),
            Case({"peak": {"refine": True, "coords": True}}, bowl, [3.25, 0.76], rate=10),
            Case({"peak": {"refine": True, "axes": [1]}}, batch, [[2.3], [0], [5], [3.9]]),
            Case({"peak": {"refine": True}}, np.ones(5, np.float32), [0.0], np.float64),
            Case(["fft", {"peak": {"coords": True}}], tone, [-300.0], rate=1600),
            Case(
                ["fft", "fftshift", {"peak": {"coords": True}}],
                tone,
                [-300.0],
                rate=1600,
            ),
        ]
    )


def test_peak_of_a_value_that_could_be_computed_twice(backend):
    x = noise((2, 3, 640))
    bank = channelize(wide(x), 3, 8)
    stages = [{"channelize": 3}, "detrend", {"peak": {"axes": [1]}}]
    backend.check([Case(stages, x, peak_places(abs(bank - bank.mean(-1, keepdims=True)), [1]), np.int64)])


def test_whole_coordinates_are_exact(backend):
    """For these lengths, 1 / (1 / n * n) is not 1."""
    centred = ["fft", "ifft", {"fftshift": [0]}, {"peak": {"coords": True}}]
    cases = [Case(centred, np.eye(n)[at], [at], slack=0) for n in [49, 98, 765] for at in [0, -3]]
    backend.check(cases + [Case(centred, np.eye(49)[0], [0], rate=44100, slack=0)])


@pytest.mark.parametrize("dtype", FLOATING)
def test_bin(backend, dtype):
    def cases():
        for shape, count, kind in [
            ((1,), 1, np.int32),
            ((7, 13), 5, np.int8),
            ((20000,), 101, np.float32),
        ]:
            x = noise(shape, dtype) + dtype(1)
            bins = np.random.default_rng(2).integers(-1, count + 1, shape).astype(kind)
            expected = binned(wide(x), bins, count)
            yield Case({"bin": {"count": count}}, (x, bins), expected)
            yield Case({"bin": {"count": count}}, (x, bins.ravel()), expected)

    backend.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_detrend_and_cumsum(backend, dtype):
    def cases():
        for shape, axis in LINES:
            x = noise(shape, dtype)
            for kind in ["constant", "linear"]:
                expected = scipy.signal.detrend(wide(x), axis, kind) if shape[axis] > 1 else np.zeros_like(x)
                yield Case({"detrend": {"kind": kind, "axis": axis}}, x, expected)
            yield Case({"cumsum": {"axis": axis}}, x, np.cumsum(wide(x), axis))

    backend.check(cases())


@pytest.mark.parametrize("dtype", REAL)
def test_unwrap(backend, dtype):
    def cases():
        for shape, axis in LINES:
            x = noise(shape, dtype) * 4
            yield Case({"unwrap": {"axis": axis}}, x, np.unwrap(wide(x), axis=axis))
        halves = np.array([0, np.pi, 0, -np.pi, 2 * np.pi, -np.pi])
        yield Case("unwrap", halves, np.unwrap(halves))

    backend.check(cases())


@pytest.mark.parametrize("dtype", REAL)
def test_cfar(backend, dtype):
    def cases():
        for shape, train, guard, axes in [
            ((1,), [2], [1], [0]),
            ((2, 101), [40], [2], [-1]),
            ((7, 3), [5], [3], [0]),
            ((2, 13, 20), [2, 4], [1, 2], [1, 2]),
            ((8, 9), [0, 3], [1, 0], [0, 1]),
            ((5, 6, 7), [1, 1, 1], [1, 1, 1], [0, 1, 2]),
        ]:
            x = noise(shape, dtype) ** 2
            yield Case(
                {"cfar": {"train": train, "guard": guard, "axes": axes}},
                x,
                cfar(wide(x), train, guard, axes),
            )

    backend.check(cases())


def test_cfar_beside_a_strong_target(backend):
    x = noise((16, 40)) ** 2
    x[8, 20] = 1e12
    result = backend.apply([{"cfar": {"train": 3, "guard": 2, "axes": [0, 1]}}], x)
    np.testing.assert_allclose(result, cfar(wide(x), [3, 3], [2, 2], [0, 1]), rtol=1e-5)


def test_scans_and_bins_give_the_same_bits_on_every_run(on_device):
    x, bins = (
        noise(300001),
        np.random.default_rng(1).integers(0, 7, 300001).astype(np.int16),
    )
    stages = [
        {"cumsum": {}, "as": "total"},
        {"bin": {"in": ["x", "bins"], "count": 7}, "as": "sums"},
    ]
    config = {
        "inputs": {"x": x, "bins": bins},
        "stages": stages,
        "outputs": {"total": {}, "sums": {}},
    }
    first, second = (on_device.results(config, ["total", "sums"]) for _ in range(2))
    assert [a.tobytes() for a in first] == [b.tobytes() for b in second]
