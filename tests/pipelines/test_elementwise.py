"""The elementwise stages against NumPy."""

import numpy as np
import pytest
import scipy.signal
from references import fm_demod
from scipy import special
from support import FLOATING, REAL, Case, noise, wide

SHAPES = [(1,), (3, 7), (2, 1, 600)]


@pytest.mark.parametrize("dtype", FLOATING)
def test_simple_maps(backend, dtype):
    def cases():
        for shape in SHAPES:
            x, y = noise(shape, dtype), noise(shape[-1:], dtype, seed=1)
            a, b = wide(x), wide(y)
            yield Case("real_to_complex", x, a + 0j)
            yield Case("magnitude", x, abs(a))
            yield Case("power", x, abs(a) ** 2)
            yield Case("multiply", (x, y), a * b)
            yield Case({"multiply": {"conjugate": True}}, (x, y), a * b.conj())
            yield Case(
                {"expr": "_ / (1 + abs(_)) + index(-1)"},
                x,
                a / (1 + abs(a)) + np.arange(shape[-1]),
            )
            if dtype in REAL:
                yield Case("real_to_complex", (x, y), a + 1j * b)

    backend.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_db(backend, dtype):
    x = noise((3, 37), dtype)
    level = 20 * np.log10(abs(wide(x)))
    backend.check(
        [
            Case({"db": "amplitude"}, x, level),
            Case(["power", "db"], x, level),
            Case(["magnitude", "db"], x, level),
            Case(["magnitude", {"normalize": 10}, "db"], x, level - 20),
            Case(["magnitude", {"db": "power"}], x, level / 2),
            Case(["real_to_complex", {"db": {"floor": -3}}], x, np.maximum(level, -3)),
            Case({"db": {"floor": -120}}, np.zeros(2, dtype), np.full(2, -120.0)),
        ]
    )


def test_magnitudes_do_not_overflow_early(backend):
    x = np.array([3e30 + 4e30j, 3e-30 - 4e-30j], np.complex64)
    np.testing.assert_allclose(backend.apply(["magnitude"], x), [5e30, 5e-30], rtol=1e-6)
    np.testing.assert_allclose(backend.apply(["db"], x), 20 * np.log10([5e30, 5e-30]), rtol=1e-6)


def test_convert(backend):
    x = np.array(
        [-1e12, -129.0, -2.5, -0.5, 0.5, 1.5, 2.5, 126.6, 300.0, 70000.0, 1e12],
        np.float32,
    )
    counts = noise(9, np.uint8)

    def cases():
        for name in ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"]:
            limits = np.iinfo(name)
            yield Case(
                {"convert": name},
                x,
                np.clip(np.rint(wide(x)), limits.min, limits.max),
                dtype=name,
            )
        for name in ["float32", "float64", "complex64", "complex128"]:
            stage = {"convert": {"dtype": name, "offset": 127.5, "scale": 0.1}}
            yield Case(stage, counts, (counts - 127.5) * 0.1, dtype=name)
        yield Case({"convert": {"offset": 1}}, counts, counts - 1.0)
        yield Case(
            {"convert": {"dtype": "int16", "scale": 100}},
            counts,
            counts * 100.0,
            dtype=np.int16,
        )

    backend.check(cases())


@pytest.mark.parametrize("symmetric", [False, True])
def test_window(backend, symmetric):
    kinds = ["hann", "hamming", "blackman", "blackmanharris", "flattop", "boxcar"]
    kinds += [("kaiser", 8.6), ("tukey", 0.3), ("tukey", 0), ("tukey", 1)]

    def cases():
        for shape, axis, dtype in [
            ((2, 1), 1, np.float32),
            ((13, 2), 0, np.complex128),
            ((2, 32), 1, np.complex64),
        ]:
            x = noise(shape, dtype)
            for kind in kinds:
                window = np.expand_dims(scipy.signal.get_window(kind, shape[axis], not symmetric), 1 - axis)
                yield Case(
                    {"window": {"kind": kind, "axis": axis, "symmetric": symmetric}},
                    x,
                    x * window,
                )

    backend.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_mix_and_fm_demod(backend, dtype):
    def cases():
        for shape, axis in [((1,), 0), ((2, 101), -1), ((30, 3), 0)]:
            x = noise(shape, dtype)
            a = np.moveaxis(wide(x), axis, -1)
            mixed = a * np.exp(2j * np.pi * -123.4 * np.arange(shape[axis]) / 1000)
            frequency = -123.4 if axis == -1 else -0.1234  # only the last axis has a rate
            yield Case(
                {"mix": {"frequency": frequency, "axis": axis}},
                x,
                np.moveaxis(mixed, -1, axis),
                rate=1000,
            )
            yield Case({"fm_demod": {"axis": axis}}, x, fm_demod(wide(x), axis))

    backend.check(cases())


def test_mix_keeps_its_phase_over_a_long_signal(on_device):
    n = 1 << 22
    ones = {"generate": "1", "shape": [n], "rate": 2.4e6}
    tail = on_device.apply([{"mix": 987654.3}, {"slice": {"start": -100}}], ones)
    np.testing.assert_allclose(tail, np.exp(2j * np.pi * 987654.3 / 2.4e6 * np.arange(n - 100, n)), atol=1e-6)


def test_erf(backend):
    arrays = [noise((3, 101), dtype) for dtype in (np.float32, np.float64)]
    backend.check(Case({"expr": "erf(_) + erf(0.5)"}, x, special.erf(wide(x)) + special.erf(0.5)) for x in arrays)
    assert "erf needs real values" in backend.refusal([{"expr": "erf(_)"}], noise(3, np.complex64))
