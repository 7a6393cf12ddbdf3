"""Whole numbers that float32 would round are rounded as ever, but never in silence."""

import numpy as np
import pytest

SINGLE = {"generate": 0, "shape": [4]}
LONG = {"generate": 0, "shape": [2**24 + 2]}
COUNTS = {"generate": "random", "shape": [300], "dtype": "uint16"}
ROUNDED = [
    ({"values": [1, 16777217]}, [], "dtype: float64"),
    ({"generate": "index(0) + 2**24", "shape": [4]}, [], "dtype: float64"),
    (SINGLE, [{"expr": "_ + 16777217"}], "convert: float64"),
    (SINGLE, [{"expr": "_ == 1700000000 + index(0)"}], "convert: float64"),
    (LONG, [{"expr": "index(0)"}], "convert: float64"),
    (COUNTS, [{"reduce": "sum"}], "convert: float64"),
    (COUNTS, ["cumsum"], "convert: float64"),
]
EXACT = [
    ({"values": [2**24, 2**40, 1e30, 16777216.5]}, []),
    ({"values": [16777217], "dtype": "float64"}, []),
    ({"values": [16777217], "dtype": "float32"}, []),
    (SINGLE, [{"expr": "_ * 2.4e9 + index(0) * 2**30"}]),
    (SINGLE, [{"convert": "float64"}, {"expr": "_ + 16777217"}]),
    (LONG, [{"expr": "_ * exp(1j * index(0)) + index(0) % 1000"}]),
    (LONG, [{"detrend": "linear"}]),
    (COUNTS, [{"reduce": "mean"}]),
    ({**COUNTS, "dtype": "uint8"}, [{"reduce": "sum"}]),
]


def messages(command, source, stages):
    config = {"inputs": {"x": source}, "stages": stages, "outputs": {"y": {} if stages else {"from": "x"}}}
    return command("check", command.config(config)).stderr


@pytest.mark.parametrize(("source", "stages", "cure"), ROUNDED)
def test_rounding_is_named_with_its_cure(wavefuse, source, stages, cure):
    said = messages(wavefuse, source, stages)
    assert "warning" in said and "2**24" in said and cure in said


@pytest.mark.parametrize(("source", "stages"), EXACT)
def test_there_is_no_false_alarm(wavefuse, source, stages):
    assert "warning" not in messages(wavefuse, source, stages)


def test_the_cure_keeps_them_exact(on_device):
    counts = np.full(1001, 65535, np.uint16)
    assert on_device.apply([{"convert": "float64"}, {"reduce": "sum"}], counts) == 1001 * 65535
