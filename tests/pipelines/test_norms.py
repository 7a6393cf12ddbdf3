"""A spectrum keeps its transform's norm until the inverse, and a clash of norms is never silent."""

import numpy as np
import pytest
from scipy import fft
from support import Case, noise

X = noise((3, 45), np.float64)


def test_a_norm_lasts_through_reshapes(on_device):
    cases = []
    for norm in "backward", "ortho", "forward":
        forward = {"fft": {"norm": norm, "axes": [-1]}}
        cases += [
            Case([forward, {"reshape": [27, 5]}, {"expr": "2 * _"}, {"reshape": [3, 45]}, "ifft"], X, 2 * X + 0j),
            Case([{"rfft": {"norm": norm, "axes": [-1]}}, {"reshape": [69]}, {"reshape": [3, 23]}, "irfft"], X, X),
            Case(
                [forward, {"reshape": [3, 9, 5]}, {"ifft": {"axes": [-1]}}],
                X,
                fft.ifft(fft.fft(X, norm=norm).reshape(3, 9, 5), norm=norm),
            ),
        ]
    on_device.check(cases)


def test_a_norm_lasts_when_the_other_factor_has_a_rate(on_device):
    gains = noise(45, np.float64, seed=1)
    config = {
        "inputs": {"x": X, "gains": {"file": on_device.save(gains), "rate": 8}},
        "stages": [{"fft": {"in": "x", "norm": "backward"}}, {"expr": "gains * _"}, {"ifft": {"axes": [-1]}}],
        "outputs": {"y": {}},
    }
    np.testing.assert_allclose(on_device.results(config, ["y"])[0], fft.ifft(gains * fft.fft(X)), atol=1e-12)


@pytest.mark.parametrize("meeting", [{"expr": "b * a"}, {"concat": {"in": ["b", "a"], "axis": 0}}])
@pytest.mark.parametrize("other", ["none", "ortho", "backward"])
def test_different_norms_that_meet_are_named(wavefuse, meeting, other):
    stages = [{"fft": {"norm": "backward"}, "as": "a"}, {"fft": {"in": "x", "norm": other}, "as": "b"}, meeting]
    said = wavefuse.run({"inputs": {"x": X}, "stages": stages, "outputs": {"y": {}}}).stderr
    assert (f"the norms '{other}' and 'backward' meet" in said) == (other != "backward")
