"""Where a stage has to guess, it keeps its default and says what to type."""

import numpy as np
import pytest
from support import CONFIGS, assert_close, noise

COLUMN = noise((300, 1))


def warnings_from(command, stages, x):
    said = command.run({"inputs": {"x": x}, "stages": stages, "outputs": {"y": {}}}).stderr
    return [line for line in said.splitlines() if "warning" in line]


@pytest.mark.parametrize("before", [[], [{"reduce": "rms"}], ["magnitude", {"expr": "2 * _"}]])
def test_db_of_an_unmarked_real_input(wavefuse, before):
    (warning,) = warnings_from(wavefuse, [*before, "db"], abs(noise((3, 7))))
    assert "'db: power'" in warning and "'db: amplitude'" in warning


def test_db_keeps_its_guess(wavefuse):
    assert_close(wavefuse.apply(["db"], np.float64([0.1, 100])), [-10, 20])
    assert "in decibels already" in warnings_from(wavefuse, ["power", "db", "db"], noise(7))[0]


@pytest.mark.parametrize("frequency", [250e3, -0.75])
def test_mix_in_hz_with_no_rate(wavefuse, frequency):
    (warning,) = warnings_from(wavefuse, [{"mix": frequency}], noise(7))
    assert "give the input a 'rate'" in warning


@pytest.mark.parametrize(
    "stage",
    [
        *["fft", "rfft", "cumsum", "detrend", "hilbert", "window", "unwrap", "fm_demod"],
        *[{"fft": [-1]}, {"reduce": "sum"}, {"mix": 0.1}, {"fir": {"taps": [1, 1]}}, {"resample": {"up": 2}}],
        *[{"iir": {"order": 2, "lowpass": 0.1}}, {"roll": 1}, {"pad": {"after": 1}}, {"slice": {"stop": 9}}],
        *[{"welch": 1}, {"frame": 1}, {"peak": {"axes": [1]}}, {"convolve": {"in": ["x", "x"]}}],
    ],
    ids=str,
)
def test_a_stage_along_a_columns_short_axis(wavefuse, stage):
    (warning,) = warnings_from(wavefuse, [stage], COLUMN)
    assert "of length 1" in warning and ("'axis: 0'" in warning or "'axes: [0]'" in warning)


def test_a_stage_along_a_rows_short_axis(wavefuse):
    assert "'axes: [1]'" in warnings_from(wavefuse, [{"fft": [0]}], COLUMN.T)[0]


def test_frames_that_overlap_add_puts_at_another_hop(wavefuse):
    (warning,) = warnings_from(wavefuse, [{"frame": {"size": 8, "hop": 3}}, "rfft", "irfft", "overlap_add"], noise(50))
    assert "write 'overlap_add: 3'" in warning


@pytest.mark.parametrize("function", ["coord", "index"])
def test_a_position_in_a_value_that_the_formula_does_not_read(wavefuse, function):
    stages = [{"fft": {"as": "spectrum"}}, "ifft", {"expr": f"spectrum * {function}(-1)"}]
    (warning,) = warnings_from(wavefuse, stages, noise(7))
    assert f"write {function}(spectrum, -1) or 'in: spectrum'" in warning


@pytest.mark.parametrize(
    ("stages", "x"),
    [
        ([{"db": "power"}, {"db": "amplitude"}], noise(7)),
        (["fft", "db"], noise(7)),
        (["magnitude", {"reduce": "rms"}, "db"], noise(7)),
        ([{"welch": 4}, "fftshift", "db"], noise(7)),
        ([{"mix": -0.5}], noise(7)),
        ([{"mix": 250e3}], {"values": [1, 2], "rate": 1e6}),
        ([{"fft": [0]}, "ifft", {"fft": [0, 1]}, "peak"], COLUMN),
        (["fft"], noise((1, 1))),
        (["overlap_add", {"frame": 4}, "overlap_add"], {"values": [[1, 2], [3, 4]], "rate": 8}),
        ([{"slice": {"at": 0}}], COLUMN),
        ([{"concat": {"in": ["x", "x"], "axis": 1}}], COLUMN),
        ([{"expr": "x * coord(0)"}, {"expr": "_ * x * index(0)"}, {"expr": "index(0)"}], noise(7)),
        (["fft", {"expr": "x * coord(x, 0) * coord(_, 0)"}], noise(7)),
    ],
    ids=lambda value: str(value) if isinstance(value, list) else "",
)
def test_what_is_no_guess_gets_no_warning(wavefuse, stages, x):
    assert not warnings_from(wavefuse, stages, x)


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_the_cookbook_gets_no_warning(wavefuse, config):
    assert "warning" not in wavefuse("check", config).stderr


@pytest.mark.parametrize(
    "stage",
    ["dwell", "hadamard", "mode", *({"expr": f"{name}(_)"} for name in ["atanh", "asinh", "cot", "exp2", "gamma"])],
    ids=str,
)
def test_another_word_is_no_slip(wavefuse, stage):
    assert "did you mean" not in wavefuse.refusal([stage], noise(7))


@pytest.mark.parametrize(
    ("stage", "meant"),
    [("dft", "fft"), ("windwo", "window"), ("normalise", "normalize"), ("spectogramm", "spectrogram")],
)
def test_a_slip_gets_its_name(wavefuse, stage, meant):
    assert f"did you mean '{meant}'" in wavefuse.refusal([stage], noise(7))
