"""Designed and listed filters, with and without zero phase, against SciPy."""

import itertools

import numpy as np
import pytest
from drawn import Draw, whole_and_in_chunks
from scipy import signal
from support import Case, noise, wide

LEVELS = {"butter": [], "cheby1": ["rp"], "cheby2": ["rs"], "ellip": ["rp", "rs"], "bessel": []}
BANDS = ["lowpass", "highpass", "bandpass", "bandstop"]
# Rounding in a filter's coefficients is magnified by its sharpest pole, here and in SciPy.
RECURSIVE = {np.dtype(np.float64): 1000, np.dtype(np.complex128): 1000, np.dtype(np.int32): 1000}


def recursive(stage, x, expected):
    return Case(stage, x, expected, slack=RECURSIVE.get(x.dtype, 1))


def edges(draw, band):
    return draw.uniform(0.05, 0.45) if band in BANDS[:2] else [draw.uniform(0.05, 0.2), draw.uniform(0.25, 0.45)]


def test_each_design_in_each_band(on_device):
    draw = Draw()

    def cases():
        designs = itertools.cycle(itertools.product(LEVELS, BANDS))
        for (x, axis), (kind, band) in zip(draw.signals([1, 2, *range(71, 185, 3)]), designs):
            order, edge = draw.randint(1, 9), edges(draw, band)
            levels = {name: draw.uniform(0.1, 3) if name == "rp" else draw.uniform(30, 90) for name in LEVELS[kind]}
            sos = signal.iirfilter(order, edge, btype=band, ftype=kind, output="sos", fs=1, **levels)
            both = x.shape[axis] > 60 and draw.random() < 0.5
            stage = {"iir": {"order": order, "kind": kind, band: edge, "axis": axis, "zero_phase": both, **levels}}
            yield recursive(stage, x, (signal.sosfiltfilt if both else signal.sosfilt)(sos, wide(x), axis))

    whole_and_in_chunks(on_device, cases())


def test_high_orders(on_device):
    x = noise(500, np.float64)
    on_device.check(
        recursive(
            {"iir": {"order": order, "kind": kind, "lowpass": 0.2, **levels}},
            x,
            signal.sosfilt(signal.iirfilter(order, 0.4, btype="low", ftype=kind, output="sos", **levels), x),
        )
        for order, kind, levels in [
            *((order, "bessel", {}) for order in range(10, 25)),
            (20, "cheby1", {"rp": 1}),
            (21, "cheby2", {"rs": 120}),
            (14, "ellip", {"rp": 0.01, "rs": 140}),
        ]
    )


def test_numerators_and_denominators(on_device):
    draw = Draw()
    filters = [
        *(signal.butter(order, 0.4) for order in (1, 4, 7)),
        signal.cheby2(3, 40, [0.2, 0.6], "bandstop"),
        ([2], [4]),
        ([0, 0, 0, 1, 0.5, 0], [2, -1, 0]),
        ([1], np.poly([0.5] * 5)),
        ([1, -1], [1] + [0] * 99 + [-0.7]),
        (signal.firwin(41, 0.5), [1, 0.3]),
        ([1 / 64] * 64, [1]),
        *((noise(n, np.float64, draw.randrange(999)), [1, -0.2, 0.6]) for n in (2, 9, 30, 129)),
    ]

    def cases():
        for (x, axis), (b, a) in zip(draw.signals(range(401, 457, 2)), itertools.cycle(filters)):
            stage = {"b": list(b), "a": list(a), "axis": axis}
            yield recursive({"iir": stage}, x, signal.lfilter(b, a, wide(x), axis))
            if len(b) + len(a) > 2:  # SciPy cannot start a filter that has no memory
                yield recursive({"iir": {**stage, "zero_phase": True}}, x, signal.filtfilt(b, a, wide(x), axis))
        for x, axis in draw.signals([1, 10, 301]):
            notch, more = draw.uniform(0.02, 0.4), draw.some(q=[2, 11.5])
            b, a = signal.iirnotch(notch, more.get("q", 30), fs=1)
            yield recursive({"iir": {"notch": notch, "axis": axis, **more}}, x, signal.lfilter(b, a, wide(x), axis))

    whole_and_in_chunks(on_device, cases())


def test_zero_phase_keeps_what_is_small_beside_the_first_sample(on_device):
    x = noise(2001) + np.float32(1000)
    expected = signal.sosfiltfilt(signal.butter(3, 0.1, "highpass", output="sos", fs=1), wide(x))
    on_device.check([Case({"iir": {"order": 3, "highpass": 0.1, "zero_phase": True}}, x, expected)])


def test_finite_filters(on_device):
    draw = Draw()

    def cases():
        for (x, axis), band in zip(draw.signals([64, 65, 101, 150, 333, 200, 77, 98]), itertools.cycle(BANDS[::-1])):
            count, edge, down = draw.choice([3, 11, 21]), edges(draw, band), draw.choice([1, 1, 3])
            taps = signal.firwin(count, edge, pass_zero=band, fs=1)
            kept = np.arange(0, x.shape[axis], down)
            for both, function in [(False, signal.lfilter), (True, signal.filtfilt)]:
                stage = {"fir": {"numtaps": count, band: edge, "down": down, "axis": axis, "zero_phase": both}}
                yield Case(stage, x, function(taps, 1, wide(x), axis).take(kept, axis))
            taps = draw.array(4, x.dtype)
            expected = signal.filtfilt(wide(taps), 1, wide(x), axis)
            yield Case({"fir": {"axis": axis, "zero_phase": True}}, (x, taps), expected)

    whole_and_in_chunks(on_device, cases())


def test_decimate_and_upfirdn(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals([28, 31, 64, 101, 150, 211, 300, 333, 400, 501]):
            for ftype in ({}, {"ftype": "fir"}):
                given = {"q": draw.randint(2, 7), "axis": axis, **ftype, **draw.some(n=[3, 4, 7], zero_phase=[False])}
                yield recursive({"decimate": given}, x, signal.decimate(wide(x), **given))
        for x, axis in draw.signals([1, 2, 7, 64, 101, 333, 1009, 2000]):
            given = {"axis": axis, **draw.some(up=[2, 3, 7, 101], down=[2, 5, 9, 100])}
            h = draw.array(draw.choice([1, 5, 24, 301]), draw.choice([np.float32, np.complex64]))
            yield Case({"upfirdn": given}, (x, h), signal.upfirdn(wide(h), wide(x), **given))
            yield Case({"upfirdn": {"h": [1, -2, 0.5], **given}}, x, signal.upfirdn([1, -2, 0.5], wide(x), **given))

    whole_and_in_chunks(on_device, cases())


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ({"iir": {"order": 2, "lowpass": 0.1, "kind": "ellip", "rp": 1}}, "'kind: ellip' needs 'rs'"),
        ({"iir": {"order": 2, "lowpass": 0.1, "rp": 1}}, "'rp' goes with 'kind: cheby1'"),
        ({"iir": {"order": 2, "lowpass": 0.1, "kind": "ellip", "rp": 3, "rs": 2}}, "'rs' must be larger"),
        ({"iir": {"order": 25, "lowpass": 0.1, "kind": "bessel"}}, "at most 24"),
        ({"iir": {"order": 2, "bandstop": [0.3, 0.1]}}, "'bandstop' needs two frequencies"),
        ({"iir": {"order": 2, "lowpass": 0.1, "q": 3}}, "'q' goes with 'notch'"),
        ({"iir": {"b": [1, 2]}}, "'b' and 'a'"),
        ({"iir": {"b": [1], "a": [0, 1]}}, "cannot be 0"),
        ({"iir": {"b": [1], "a": [1, -1], "zero_phase": True}}, "pole at 0 Hz"),
        ({"iir": {"order": 8, "lowpass": 0.1, "zero_phase": True}}, "more than 27 samples"),
        ({"iir": {"order": 2, "lowpass": 0.1, "zero_phase": True, "padtype": "even"}}, "no parameter 'padtype'"),
        ({"fir": {"numtaps": 10, "bandstop": [0.1, 0.2]}}, "band-stop filter needs an odd number"),
        ({"fir": {"numtaps": 31, "lowpass": 0.1, "zero_phase": True}}, "more than 30 samples"),
        ({"upfirdn": {"h": [1], "mode": "wrap"}}, "no parameter 'mode'"),
        ({"upfirdn": {"up": 2}}, "either 'h' or a second input"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(wavefuse, stage, cause):
    assert cause in wavefuse.refusal([stage], noise(27))
