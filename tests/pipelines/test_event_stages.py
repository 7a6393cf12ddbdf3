"""find_peaks, nonzero, bursts and cut, against SciPy, NumPy and their definitions."""

import os

import numpy as np
import pytest
import scipy.signal
from support import DTYPES, Case, assert_close, assert_same, noise
from test_streams import on_pipe

pytestmark = pytest.mark.filterwarnings("ignore:some peaks have a")
SPLITS = pytest.mark.parametrize("split", [[], ["--chunk", 41]], ids=["whole", "chunks"])
SEEDS = range(int(os.environ.get("WAVEFUSE_EVENT_SEEDS", "1")))


def random_rules(rng, with_distance):
    def bounds(least, most):
        low = rng.uniform(least, most)
        return [low, low + rng.uniform(0, 2 * (most - least))] if rng.random() < 0.4 else low

    choices = {
        "height": bounds(-1, 1),
        "threshold": bounds(-0.1, 0.5),
        "distance": rng.uniform(1, 30),
        "prominence": bounds(0, 2),
        "width": bounds(0.5, 3),
        "wlen": rng.uniform(2, 40),
    }
    return {
        name: value for name, value in choices.items() if rng.random() < 0.4 and (with_distance or name != "distance")
    }


def peaks_of(x, **rules):
    rules = {name: tuple(value) if isinstance(value, list) else value for name, value in rules.items()}
    return scipy.signal.find_peaks(x, **rules)[0]


def peaks_along(x, axis, **rules):
    marks = np.apply_along_axis(lambda row: np.isin(np.arange(len(row)), peaks_of(row, **rules)), axis, x)
    return np.array(np.nonzero(marks))


@SPLITS
@pytest.mark.parametrize("seed", SEEDS)
def test_find_peaks_agrees_with_scipy(on_device, split, seed):
    rng = np.random.default_rng(seed)
    smooth = scipy.signal.lfilter([0.6], [1, -0.8], rng.standard_normal(601))
    holed = np.where(rng.random(601) < 0.03, np.nan, np.round(smooth * 2) / 2)
    # SciPy's choice between equal peaks is its sort's, so signals that have some get no distance.
    signals = [
        (smooth, True),
        (smooth.astype(np.float32), True),
        (np.round(smooth).astype(np.int16), False),
        (holed, False),
    ]
    signals.append((np.repeat(smooth[:200], rng.integers(1, 5, 200)), True))
    cases = []
    for x, distinct in signals:
        for rules in (random_rules(rng, distinct) for _ in range(6)):
            cases.append(Case({"find_peaks": rules}, x, peaks_of(x, **rules), np.int64))
    on_device.check(cases, *split)


@SPLITS
def test_find_peaks_along_any_axis_and_in_any_type(on_device, split):
    rng = np.random.default_rng(1)
    cases = []
    for shape in [(5, 61), (61, 3), (4, 31, 3), (1, 47)]:
        x = noise(shape)
        for axis in range(len(shape)):
            for rules in ({}, random_rules(rng, True), {"distance": 4, "prominence": 0.5}):
                cases.append(Case({"find_peaks": {**rules, "axis": axis}}, x, peaks_along(x, axis, **rules), np.int64))
    for x in [noise(101, dtype) for dtype in DTYPES[:-2]] + [
        np.array(tiny, float) for tiny in ([], [1], [1, 2], [-2, -1, -2], [-1, 0, 0])
    ]:
        cases.append(Case("find_peaks", x, peaks_of(x), np.int64))
    ties = np.array([0, 1, 0, 1, 0, 1, 0, 1, 0.0])
    cases.append(Case({"find_peaks": {"distance": 3}}, ties, np.array([3, 7]), np.int64))
    close = np.array([0, 0.1, 0], np.float32)
    for height in (float(close[1]) + 1e-12, [0, 0.1], 0.1):
        cases.append(Case({"find_peaks": {"height": height}}, close, peaks_of(close, height=height), np.int64))
    on_device.check(cases, *split)


def test_find_peaks_gives_heights_and_coordinates(on_device):
    x = noise(200001)
    config = {
        "inputs": {"x": {**on_device.entry(x), "rate": 250}},
        "stages": [{"find_peaks": {"coords": True, "distance": 3}, "as": ["times", "heights"]}],
        "outputs": {"times": {}, "heights": {}},
    }
    times, heights = on_device.results(config, ["times", "heights"])
    assert_close(times, peaks_of(x, distance=3) / 250)
    assert_same(heights, x[peaks_of(x, distance=3)])


def test_peaks_of_each_frame_come_from_a_pipe(on_device):
    x = noise(2000, np.float64)
    on_device.run(on_pipe([{"frame": 40}, {"find_peaks": {"distance": 5}}], file="y.npy"), stdin=x.tobytes())
    assert_same(np.load(on_device.folder / "y.npy"), peaks_along(x.reshape(-1, 40), 1, distance=5))


@SPLITS
def test_nonzero_agrees_with_numpy(on_device, split):
    cases = []
    for dtype in DTYPES:
        for shape in [(211,), (31, 7), (3, 1, 29), (0, 4)]:
            x = noise(shape, dtype) * (noise(shape, seed=1) > 0.5).astype(dtype)
            cases.append(Case("nonzero", x, np.nonzero(x)[0] if x.ndim == 1 else np.array(np.nonzero(x)), np.int64))
    odd = np.array([np.nan, -0.0, 1e-300, 0, -np.inf])
    cases.append(Case({"nonzero": {"coords": True}}, odd, np.array([0, 0.2, 0.4]), rate=10))
    on_device.check(cases, *split)


def bursts_of(x, above, below=None, min_gap=0, min_length=1):
    found, inside = [], False
    for i, value in enumerate(x):
        if not inside and value > above:
            inside = True
            if not found or i - found[-1][1] >= min_gap:
                found.append([i, None])
            found[-1][1] = len(x)
        elif inside and value <= (above if below is None else below):
            inside, found[-1][1] = False, i
    return np.array([each for each in found if each[1] - each[0] >= min_length], np.int64).reshape(-1, 2).T


@SPLITS
def test_bursts_follow_their_definition(on_device, split):
    rng = np.random.default_rng(2)
    x = scipy.signal.lfilter([0.4], [1, -0.9], rng.standard_normal(701))
    x[[0, -1, 300]] = 5, 5, np.nan
    all_rules = [{"above": 9}, {"above": -9}, {"above": 0}]
    for above in rng.uniform(-1, 1, 20):
        gap, length = rng.integers(1, 30, 2).tolist()
        all_rules.append({"above": above, "below": above - rng.random(), "min_gap": gap - 1, "min_length": length})
    cases = [Case({"bursts": rules}, x, bursts_of(x, **rules), np.int64) for rules in all_rules]
    cases.append(Case({"bursts": {"above": 0, "coords": True}}, x, bursts_of(x, 0) / 50, rate=50))
    on_device.check(cases, *split)


def pieces_of(x, starts, size, before=0):
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(999, 999)])
    return padded[..., np.arange(size)[:, None] + np.floor(starts).astype(int) - before + 999]


@SPLITS
def test_cut_takes_pieces_with_zeros_beyond_the_signal(on_device, split):
    cases = []
    for starts in (np.array([90, -4, 0, 500, -500, 97]), np.array([2.75, -0.5]), np.zeros(0)):
        for x in (noise(101), noise((3, 101), np.complex128), noise(101, np.int64)):
            cases.append(Case({"cut": {"size": 7, "before": 2}}, (x, starts), pieces_of(x, starts, 7, 2), x.dtype))
    on_device.check(cases, *split)


@pytest.mark.parametrize("before", [0, 130, -60])
def test_cut_follows_bursts_on_a_pipe(on_device, before):
    x = np.sin(np.arange(1000) ** 2 / 9000)
    stages = [
        {"bursts": 0.5},
        {"slice": {"at": 0, "axis": 0}},
        {"cut": {"size": 140, "before": before}, "in": ["x", "_"]},
    ]
    on_device.run(on_pipe(stages, file="y.npy"), stdin=x.tobytes())
    assert_same(np.load(on_device.folder / "y.npy"), pieces_of(x, bursts_of(x, 0.5)[0], 140, before))


def test_faults_are_named(wavefuse):
    x = noise(50)
    for stage, inputs, words in [
        ({"find_peaks": {"plateau_size": 2}}, [x], "plateau_size"),
        ({"find_peaks": {"height": [1, 2, 3]}}, [x], "[least, most]"),
        ({"find_peaks": {"wlen": 1}}, [x], "more than 1"),
        ("find_peaks", [noise(50, np.complex64)], "needs real input"),
        ({"bursts": {"above": 1, "below": 2}}, [x], "cannot be more than"),
        ({"bursts": 1}, [noise((2, 50))], "needs one axis"),
        ({"cut": 4, "in": ["x", "y"]}, [x, noise((2, 3))], "first row of 'bursts'"),
    ]:
        assert words in wavefuse.refusal([stage], *inputs)
