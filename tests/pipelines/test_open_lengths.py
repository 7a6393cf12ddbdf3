"""Lengths on a pipe that are equal, though they were reached in different ways."""

import numpy as np
import pytest
from support import assert_close, noise

X = noise(5003)
DELAY = [{"pad": {"before": 3}}, {"slice": {"stop": -3}}]
LATE_DELAY = [{"slice": {"stop": -3}}, {"pad": {"before": 3}}]
CASES = {
    "delay": ([*DELAY, {"expr": "x - _"}], lambda x: x - np.r_[0, 0, 0, x[:-3]]),
    "crop first": ([*LATE_DELAY, {"expr": "x - _"}], lambda x: x - np.r_[0, 0, 0, x[:-3]]),
    "advance": ([{"slice": {"start": 2}}, {"pad": {"after": 2}}, {"expr": "_ * x"}], lambda x: np.r_[x[2:], 0, 0] * x),
    "difference": (
        [{"slice": {"start": 1}, "as": "next"}, {"slice": {"in": "x", "stop": -1}}, {"expr": "next - _"}],
        np.diff,
    ),
    "decimated two ways": (
        [
            {"slice": {"step": 6}, "as": "a"},
            {"slice": {"in": "x", "step": 2}},
            {"slice": {"step": 3}},
            {"expr": "a + _"},
        ],
        lambda x: 2 * x[::6],
    ),
    "forty delays": ([*DELAY * 40, {"expr": "x + _"}], lambda x: x + np.r_[np.zeros(120, x.dtype), x[:-120]]),
}


def through_a_pipe(command, stages, x, *options, status=0):
    config = {
        "inputs": {"x": {"file": "-", "format": "rf32_le"}},
        "stages": stages,
        "outputs": {"y": {"file": "y.npy"}},
    }
    return command.run(config, *options, stdin=x.tobytes(), status=status)


@pytest.mark.parametrize("name", CASES)
def test_equal_open_lengths_meet(on_device, name):
    stages, reference = CASES[name]
    through_a_pipe(on_device, stages, X, "--chunk", 1000)
    assert_close(np.load(on_device.folder / "y.npy"), reference(X))


def test_lengths_that_differ_are_refused_at_once(wavefuse):
    said = through_a_pipe(wavefuse, [{"slice": {"start": 1}}, {"expr": "x - _"}], X, status=2).stderr
    assert "do not broadcast" in said


def test_an_input_too_short_for_them_to_agree_is_refused(wavefuse):
    said = through_a_pipe(wavefuse, [*LATE_DELAY, {"expr": "x - _"}], X[:2], status=2).stderr
    assert "ended after 2 samples" in said
