"""Filters over a neighbourhood, against SciPy."""

import numpy as np
import pytest
from drawn import ANY_REAL, Draw, whole_and_in_chunks
from references import cfar
from scipy import ndimage, signal
from support import Case, assert_close, noise, wide


def test_savgol(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals([1, 2, 3, 5, 8, 21, 22, 64, 101, 150, 333, 40]):
            for mode in ({}, {"mode": draw.choice(["mirror", "nearest", "constant", "wrap"]), "cval": 1.5}):
                length = draw.randint(1, 21 if mode else min(x.shape[axis], 21))
                given = {"window_length": length, "polyorder": draw.randint(0, min(length - 1, 4)), "axis": axis}
                given |= mode | draw.some(deriv=[min(1, given["polyorder"]), given["polyorder"]], delta=[0.5])
                expected = signal.savgol_filter(wide(x.real), **given)
                if np.iscomplexobj(x):
                    expected = expected + 1j * signal.savgol_filter(wide(x.imag), **{**given, "cval": 0})
                if x.shape[axis] > 3 or "deriv" not in given:  # or the answer may be 0
                    # SciPy solves for powers of the index, which loses digits.
                    yield Case(
                        {"savgol": given}, x, expected, slack=1000 if x.real.itemsize == 8 or x.dtype == np.int32 else 1
                    )

    whole_and_in_chunks(on_device, cases())


def test_a_long_savgol_filter_passes_its_polynomials(on_device):
    x = np.polyval(noise(13, np.float64), np.linspace(-1, 1, 5000))
    on_device.check([Case({"savgol": {"window_length": 2001, "polyorder": 12}}, x, x)])


def test_medfilt(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals([1, 2, 7, 64, 101, 333, 5000, 9001], [*ANY_REAL, np.int8, np.uint16]):
            ties = (x // 64 if x.dtype.kind in "iu" else x.round()).astype(x.dtype)
            for values, size in [
                (x, draw.choice([1, 3, 5, 9, 25, 27])),
                (draw.choice([x, ties]), draw.choice([29, 101, 131])),
            ]:
                box = [size if i == axis % x.ndim else 1 for i in range(x.ndim)]
                expected = ndimage.median_filter(values, box, mode="constant")
                yield Case({"medfilt": {"kernel_size": size, "axes": [axis]}}, values, expected, dtype=x.dtype)
        for shape, box in [((41, 53), 5), ((53, 41), [7, 13]), ((40, 9, 11), None), ((9, 40, 7), [3, 7, 5])]:
            x = draw.array(shape, draw.choice(ANY_REAL))
            expected = ndimage.median_filter(x, box or 3, mode="constant")
            yield Case({"medfilt": {"kernel_size": box} if box else {}}, x, expected, dtype=x.dtype)

    whole_and_in_chunks(on_device, cases())


@pytest.mark.parametrize("size", [5, 31, 131])
def test_a_nan_spoils_only_the_medians_around_it(on_device, size):
    x = noise(200)
    x[[50, 120, 121, 160]] = [np.nan, np.inf, -np.inf, -np.nan]
    expected = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(x, size // 2), size), -1)
    np.testing.assert_array_equal(on_device.apply([{"medfilt": size}], x), expected)


def test_wiener(on_device):
    draw = Draw()

    def cases():
        for x, _ in draw.signals([2, 7, 64, 101, 333, 90], ANY_REAL):
            given = draw.some(mysize=[5, [draw.choice([3, 9, 15]) for _ in x.shape]], noise=[0.8 * wide(x).var()])
            yield Case({"wiener": given}, x, signal.wiener(wide(x), **given))
        x = noise((50, 61)) + np.float32(1000)
        yield Case({"wiener": {"noise": 0.5}}, x, signal.wiener(wide(x), noise=0.5))
        yield Case("wiener", np.zeros(4), np.zeros(4))

    whole_and_in_chunks(on_device, cases())


def test_cfar_with_a_wide_box_keeps_the_noise_beside_a_strong_target(on_device):
    x = noise((70, 131)) ** 2
    x[30, 40] = 1e12
    stage = {"cfar": {"train": [9, 40], "guard": [3, 5], "axes": [0, 1]}}
    for chunks in ([], ["--chunk", 37]):
        assert_close(
            on_device.apply([stage], x, *chunks) / cfar(wide(x), [9, 40], [3, 5], [0, 1]), np.ones(x.shape), 1e-6
        )


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ({"medfilt": 4}, "'kernel_size' must be odd"),
        ({"wiener": [3, 3]}, "one for each of the 1 axes"),
        ({"savgol": {"window_length": 3, "polyorder": 3}}, "must be less than"),
        ({"savgol": {"window_length": 11, "polyorder": 3}}, "'window_length' is 11"),
        ({"savgol": 5}, "polyorder"),
    ],
    ids=str,
)
def test_refusals(wavefuse, stage, cause):
    assert cause in wavefuse.refusal([stage], noise(9))
