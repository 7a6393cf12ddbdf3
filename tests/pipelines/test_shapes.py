"""The stages that move elements, against NumPy."""

import numpy as np
import pytest
from references import frames_of, overlap_add
from support import FLOATING, Case, noise, wide


@pytest.mark.parametrize("dtype", [*FLOATING, np.int16])
def test_views(backend, dtype):
    x, y = noise((4, 1, 7), dtype), noise((4, 1, 2), dtype, seed=1)
    cases = [
        ({"reshape": [7, -1, 2]}, x.reshape(7, -1, 2)),
        ("transpose", x.T),
        ({"transpose": [-1, 0, 1]}, x.transpose(2, 0, 1)),
        ([{"transpose": [2, 1, 0]}, {"reshape": [2, 14]}], x.T.reshape(2, 14)),
        ({"slice": {"at": -1, "axis": 0}}, x[-1]),
        ({"slice": {"at": 0, "axis": 1}}, x[:, 0]),
        (
            {"pad": {"before": 2, "after": 1, "axis": 1}},
            np.pad(x, [(0, 0), (2, 1), (0, 0)]),
        ),
        ({"pad": {"after": 3}}, np.pad(x, [(0, 0), (0, 0), (0, 3)])),
        ({"roll": {"shift": -9}}, np.roll(x, -9, -1)),
        ({"roll": {"shift": 1, "axis": 0}}, np.roll(x, 1, 0)),
        ({"frame": 3}, frames_of(x, 3, 3, -1)),
        ({"frame": {"size": 2, "hop": 5}}, frames_of(x, 2, 5, -1)),
        ({"frame": {"size": 3, "hop": 1, "axis": 0}}, frames_of(x, 3, 1, 0)),
    ]
    backend.check(
        [Case(stages, x, expected, dtype) for stages, expected in cases]
        + [Case("concat", (x, y, x), np.concatenate([x, y, x], -1), dtype)]
        + [Case({"concat": {"axis": 1}}, (x, x), np.concatenate([x, x], 1), dtype)]
    )


def test_slices_follow_python(wavefuse):
    x = noise((2, 7))
    ends = [None, -9, -3, 0, 4, 7, 9]

    def cases():
        for start in ends:
            for stop in ends:
                for step in [1, 3, -1, -2]:
                    given = {"start": start, "stop": stop, "step": step}
                    stage = {"slice": {key: value for key, value in given.items() if value is not None}}
                    yield Case(stage, x, x[:, start:stop:step])

    wavefuse.check(cases())


@pytest.mark.parametrize("dtype", FLOATING)
def test_overlap_add(backend, dtype):
    def cases():
        for shape, hop in [
            ((1, 1), 1),
            ((2, 5, 8), 4),
            ((4, 7), 3),
            ((3, 4), 6),
            ((3, 5), 5),
            ((6, 41), 1),
        ]:
            x = noise(shape, dtype)
            yield Case({"overlap_add": {"hop": hop}}, x, overlap_add(wide(x), hop))

    backend.check(cases())


def test_frames_carry_their_times(backend):
    x, cut = noise(20, np.float64), {"frame": {"size": 6, "hop": 4}}
    backend.check(
        [
            Case(
                [cut, {"expr": "coord(0) + coord(1)"}],
                x,
                frames_of(np.arange(20) / 10, 6, 4, 0),
                rate=10,
            ),
            Case(
                [cut, {"overlap_add": {"hop": 4}}, {"expr": "coord(0)"}],
                x,
                np.arange(18) / 10,
                rate=10,
            ),
        ]
    )
