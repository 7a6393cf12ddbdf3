"""Filters, convolutions and resampling, against scipy.signal."""

import numpy as np
import pytest
from references import fir
from scipy import signal
from support import FLOATING, Case, noise, wide

BANDS = [("lowpass", 120), ("highpass", 300), ("bandpass", [50, 180])]
COORD = {"expr": "coord(-1)"}


@pytest.mark.parametrize("dtype", FLOATING)
def test_fir(backend, dtype):
    def cases():
        for shape, axis, count, down in [
            ((1,), 0, 3, 1),
            ((2, 101), -1, 1, 2),
            ((50, 3), 0, 8, 3),
            ((2, 9001), -1, 257, 1),
            ((12000,), 0, 130, 10),
            ((9000,), 0, 90, 7),
            ((3000, 2), 0, 100, 4),
            ((40,), 0, 97, 1),
        ]:
            x, taps = noise(shape, dtype), noise(count, dtype, seed=1)
            yield Case(
                {"fir": {"down": down, "axis": axis}},
                (x, taps),
                fir(wide(taps), wide(x), down, axis),
            )
        x = noise((2, 500), dtype)
        yield Case({"fir": {"taps": [0.1, -0.7, 0.3]}}, x, fir([0.1, -0.7, 0.3], wide(x)))
        yield Case({"fir": {"taps": ["1+2j", 0.5], "down": 2}}, x, fir([1 + 2j, 0.5], wide(x), 2))
        for kind, edges in BANDS:
            taps = signal.firwin(61, edges, pass_zero=kind, fs=1000)
            yield Case({"fir": {"numtaps": 61, kind: edges}}, x, fir(taps, wide(x)), rate=1000)
        taps = signal.firwin(20, 0.1, window=("kaiser", 6), fs=1)
        yield Case(
            {"fir": {"numtaps": 20, "lowpass": 0.1, "window": ["kaiser", 6]}},
            x,
            fir(taps, wide(x)),
        )

    backend.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_iir(backend, dtype):
    def cases():
        sos = signal.ellip(5, 1, 40, 0.2, output="sos")
        for shape, axis in [((1,), 0), ((2, 101), -1), ((64, 3), 0), ((30011,), 0)]:
            x = noise(shape, dtype)
            yield Case(
                {"iir": {"sos": sos.tolist(), "axis": axis}},
                x,
                signal.sosfilt(sos, wide(x), axis),
            )
        x = noise((2, 400), dtype)
        yield Case(
            {"iir": {"sos": [2, 0, 0, 2, -1, 0]}},
            x,
            signal.lfilter([1], [1, -0.5], wide(x)),
        )
        for kind, edges in [*BANDS, ("bandpass", [10, 450])]:
            for order in [1, 4, 5]:
                expected = signal.sosfilt(signal.butter(order, edges, kind, fs=1000, output="sos"), wide(x))
                yield Case({"iir": {"order": order, kind: edges}}, x, expected, rate=1000)

    backend.check(cases())


def test_a_narrow_iir_filter_keeps_its_state_in_double_precision(backend):
    x = noise(100000) + np.float32(1)
    expected = signal.sosfilt(signal.butter(4, 5, fs=48000, output="sos"), wide(x))
    backend.check([Case({"iir": {"order": 4, "lowpass": 5}}, x, expected, rate=48000)])


@pytest.mark.parametrize("dtype", FLOATING)
def test_convolve_and_correlate(backend, dtype):
    def cases():
        for first, second, axes, modes in [
            ((1,), (1,), [0], ["full"]),
            ((2, 31), (1, 4), [-1], ["full", "same", "valid"]),
            ((6,), (101,), [0], ["full", "same", "valid"]),
            ((2, 20000), (2, 300), [-1], ["same"]),
            ((9001,), (5000,), [0], ["full"]),
            ((500, 2), (70, 1), [0], ["valid"]),
            ((12, 17), (3, 4), [0, 1], ["full", "same", "valid"]),
            ((2, 40, 33), (1, 11, 14), [1, 2], ["same"]),
        ]:
            a, b = noise(first, dtype), noise(second, dtype, seed=1)
            for mode in modes:
                how = {"mode": mode, "axes": axes}
                yield Case(
                    {"convolve": how},
                    (a, b),
                    signal.fftconvolve(wide(a), wide(b), **how),
                )
                yield Case(
                    {"correlate": how},
                    (a, b),
                    signal.fftconvolve(wide(a), np.flip(wide(b), axes).conj(), **how),
                )

    backend.check(cases())


def test_convolve_mixes_ranks_and_types(backend):
    a, b, c = noise((3, 900)), noise(200, np.complex64), noise((2, 1, 150), np.float64)
    backend.check(
        [
            Case("convolve", (a, b), signal.fftconvolve(wide(a), wide(b)[None], axes=-1)),
            Case("convolve", (b, a), signal.fftconvolve(wide(a), wide(b)[None], axes=-1)),
            Case(
                "convolve",
                (a, c),
                signal.fftconvolve(wide(a)[None], c, axes=-1),
                np.float64,
            ),
        ]
    )


@pytest.mark.parametrize("dtype", FLOATING)
def test_the_cpu_convolves_short_rows_and_the_ends_of_long_ones(wavefuse, dtype):
    cases = []
    for shape, taps in [((13, 11, 31), (3, 2, 5)), ((9, 1), (3, 4)), ((7, 211), (2, 7)), ((5, 41, 19), (2, 3, 1))]:
        x, h = noise(shape, dtype), noise(taps, np.finfo(dtype).dtype, seed=1)
        axes = [axis for axis, length in enumerate(taps) if length > 1]
        cases.append(Case({"convolve": {"axes": axes}}, (x, h), signal.convolve(wide(x), wide(h))))
    wavefuse.check(cases)


@pytest.mark.parametrize("dtype", FLOATING)
def test_the_cpu_resamples_many_columns_together(wavefuse, dtype):
    cases = []
    for shape, axis in [((701, 5), 0), ((3, 9), 0), ((2, 1009, 32), 1), ((613, 3, 23), 0)]:
        x = noise(shape, dtype)
        for up, down in (3, 2), (1, 7), (160, 147), (2, 101):
            expected = signal.resample_poly(wide(x), up, down, axis)
            cases.append(Case({"resample": {"up": up, "down": down, "axis": axis}}, x, expected))
    wavefuse.check(cases)


@pytest.mark.parametrize("dtype", FLOATING)
def test_resample(backend, dtype):
    def cases():
        for shape, axis, up, down in [
            ((1,), 0, 3, 1),
            ((2, 101), -1, 3, 2),
            ((64, 2), 0, 2, 6),
            ((2000,), 0, 160, 147),
            ((9000,), 0, 1, 5),
            ((7,), 0, 4, 4),
        ]:
            x = noise(shape, dtype)
            yield Case(
                {"resample": {"up": up, "down": down, "axis": axis}},
                x,
                signal.resample_poly(wide(x), up, down, axis),
            )
        for length, n in [
            (1, 4),
            (8, 8),
            (8, 13),
            (8, 12),
            (12, 8),
            (13, 8),
            (12, 7),
            (7, 12),
            (11, 1),
        ]:
            x = noise((length, 2), dtype)
            yield Case(
                {"resample": {"n": n, "axis": 0}},
                x,
                signal.resample(wide(x), n, axis=0),
            )

    backend.check(cases())


def test_rates_and_lags(backend):
    x, y = noise(30, np.float64), noise(7, np.float64)
    lags = [
        Case(
            [{"correlate": {"mode": mode}}, COORD],
            (x, y),
            signal.correlation_lags(30, 7, mode) / 10,
            rate=10,
        )
        for mode in ["full", "valid"]
    ]
    backend.check(
        [
            *lags,
            Case(
                [{"fir": {"taps": [1, 1], "down": 4}}, COORD],
                x,
                np.arange(8) * 0.4,
                rate=10,
            ),
            Case(
                [{"resample": {"up": 3, "down": 2}}, COORD],
                x,
                np.arange(45) / 15,
                rate=10,
            ),
            Case([{"resample": {"n": 20}}, COORD], x, np.arange(20) * 0.15, rate=10),
            Case([{"resample": {"n": 40}}, COORD], x + 0j, np.arange(40) * 0.075, rate=10),
        ]
    )


def test_a_non_finite_sample_stays_in_its_channel(backend):
    x = noise((3, 5000))
    x[1, 2500] = np.nan
    for stage in [
        {"fir": {"numtaps": 200, "lowpass": 0.1}},
        {"iir": {"order": 2, "lowpass": 0.1}},
    ]:
        result = backend.apply([stage], x)
        assert np.isnan(result[1, 2500])
        assert np.isfinite(result[[0, 2]]).all()
