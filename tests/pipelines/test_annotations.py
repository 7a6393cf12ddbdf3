"""Events to and from SigMF annotations."""

import json

import numpy as np
import pytest
from support import assert_same, noise
from test_streams import on_pipe

sigmf = pytest.importorskip("sigmf")
X = np.zeros(1000)
X[100:180] = X[190:400] = X[950:] = 1
BURSTS = np.array([[100, 190, 950], [180, 400, 1000]])
STAGES = [{"bursts": 0.5, "as": "on"}]
MARKED = {"from": "x", "file": "y.sigmf-meta", "annotations": "on"}


def annotations_in(path):
    recording = sigmf.sigmffile.fromfile(path)
    recording.validate()
    return [
        (each["core:sample_start"], each["core:sample_count"], each["core:label"])
        for each in recording.get_annotations()
    ]


@pytest.mark.parametrize("how", ["whole", "chunks", "verified", "pipe"])
def test_bursts_become_annotations_and_come_back(on_device, how):
    if how == "pipe":
        done = on_device.run(on_pipe(STAGES, **MARKED), "--json", stdin=X.tobytes())
    else:
        arguments = {"whole": [], "chunks": ["--chunk", 97], "verified": ["--verify"]}[how]
        done = on_device.run({"inputs": {"x": X}, "stages": STAGES, "outputs": {"y": MARKED}}, "--json", *arguments)
    assert list(json.loads(done.stdout)["outputs"]) == ["y"]
    assert annotations_in(on_device.folder / "y.sigmf-meta") == [(100, 80, "on"), (190, 210, "on"), (950, 50, "on")]
    samples, marks = on_device.read("y.sigmf-meta", {"file": "y.sigmf-meta", "select": "annotations"})
    assert_same(samples, X)
    assert_same(marks, BURSTS)


def test_listed_annotations_are_put_in_order_and_there_may_be_none(wavefuse):
    for marks in (BURSTS[:, ::-1], BURSTS[:, :0]):
        wavefuse.run({"inputs": {"x": X, "on": marks}, "outputs": {"y": MARKED}})
        assert_same(wavefuse.read({"file": "y.sigmf-meta", "select": "annotations"})[0], marks[:, ::-1])


def test_annotations_count_from_the_offset_and_may_last_to_a_captures_end(wavefuse):
    noise(100).tofile(wavefuse.folder / "a.sigmf-data")
    meta = {
        "global": {"core:datatype": "rf32_le", "core:offset": 5000},
        "captures": [{"core:sample_start": 5000}, {"core:sample_start": 5040}],
        "annotations": [
            {"core:sample_start": 5003, "core:sample_count": 4},
            {"core:sample_start": 5010},
            {"core:sample_start": 5050},
        ],
    }
    (wavefuse.folder / "a.sigmf-meta").write_text(json.dumps(meta))
    assert_same(
        wavefuse.read({"file": "a.sigmf-meta", "select": "annotations"})[0], np.array([[3, 10, 50], [7, 40, 100]])
    )


def test_what_cannot_be_annotations_is_refused(wavefuse):
    def run(marks, *arguments, status=2, **keys):
        return wavefuse.run(
            {"inputs": {"x": X, "on": marks}, "outputs": {"y": {**MARKED, **keys}}}, *arguments, status=status
        ).stderr

    assert "(2, events) indices" in run(BURSTS / 1000)
    assert "(2, events) indices" in run(BURSTS[0])
    assert "from 180 to 100" in run(BURSTS[::-1])
    assert "cannot hold annotations" in run(BURSTS, file="y.npy")
    assert "cannot hold annotations" in run(BURSTS, "-o", "y.npy", status=0)
    assert not (wavefuse.folder / "y.sigmf-meta").exists()
