"""The keys `live` and `center`."""

import json

import pytest


def center_of(path):
    return json.loads(path.read_text())["captures"][0]["core:frequency"]


def test_center_reaches_a_recording_and_a_replacement_keeps_its_own(wavefuse, tmp_path):
    config = "params: {f: 98.8e6}\ninputs: {x: {values: [1j, 2], rate: 1e6, center: $f}}\noutputs: {x: {}}"
    wavefuse.run(config, "-o", "first.sigmf-meta")
    wavefuse.run(config, "--set", "f=5", "-i", "first.sigmf-meta", "-o", "second.sigmf-meta")
    assert center_of(tmp_path / "first.sigmf-meta") == center_of(tmp_path / "second.sigmf-meta") == 98.8e6


@pytest.mark.parametrize(
    ("live", "message"),
    [
        ("gain", "must be a list"),
        ("[gian]", "did you mean 'gain'"),
        ("[gain, gain]", "listed twice"),
        ("[gain: 3]", "may have a range"),
        ("[[gain]]", "a parameter's name"),
    ],
)
def test_a_wrong_list_of_live_parameters(wavefuse, live, message):
    config = f"params: {{gain: 1}}\nlive: {live}\ninputs: {{x: {{values: [1]}}}}\noutputs: {{x: {{}}}}"
    assert message in wavefuse.run(config, status=2).stderr


@pytest.mark.parametrize(
    ("stage", "file", "message"),
    [
        ("frame: $n", "y.npy", "it would change the shape that 'frame' gives"),
        ("fir: {numtaps: $n + 1, lowpass: 0.1}", "y.npy", "it would change a delay"),
        ("power", "y$n.npy", "an output's file cannot change"),
        ("expr: _ * $n", "y.npy", None),
        ("mix: 1 / $n", "y.npy", None),
    ],
)
def test_check_refuses_a_live_parameter_that_changes_the_run(wavefuse, stage, file, message):
    config = wavefuse.config(
        "params: {n: 8}\nlive: [n]\ninputs: {x: {file: '-', format: rf32_le}}\n"
        f"stages: [{stage}]\noutputs: {{y: {{file: {file}}}}}"
    )
    done = wavefuse("check", config, status=2 if message else 0, stdin=b"")
    assert ("'n' cannot be live" in done.stderr and message in done.stderr) if message else "error" not in done.stderr
