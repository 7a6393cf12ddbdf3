"""The stages that need only nearby samples work on a pipe, and the others say that they cannot."""

import pytest
from support import assert_close, noise

PIPE = {"file": "-", "format": "rf32_le", "rate": 8000}
STREAMING = [
    {"iir": {"order": 5, "kind": "ellip", "rp": 1, "rs": 50, "bandstop": [500, 900]}},
    {"iir": {"b": [1, 2, 3, 4], "a": [1, 0.5]}},
    {"decimate": {"q": 3, "zero_phase": False}},
    {"decimate": {"q": 3, "ftype": "fir"}},
    {"upfirdn": {"h": [1, 2, 3, 4, 5], "up": 3, "down": 2}},
    {"savgol": {"window_length": 11, "polyorder": 2, "mode": "constant", "cval": 3}},
    {"medfilt": 5},
    {"medfilt": 91},
    {"wiener": {"mysize": 9, "noise": 0.5}},
    {"cwt": [300, 1000]},
    {"csd": {"in": ["x", "x"], "nperseg": 32}},
    {"mfcc": {"top_db": "inf", "n_fft": 128, "hop_length": 50, "n_mels": 20}},
    {"diff": 2},
    {"stack": {"in": ["x", "x"]}},
    {"pad": {"before": 5, "after": 9, "value": 2}},
    {"reduce": "std"},
    {"set_axis": {"rate": 3}},
]


def on_pipe(stage):
    return {"inputs": {"x": PIPE}, "stages": [stage], "outputs": {"y": {"file": "piped.npy"}}}


@pytest.mark.parametrize("stage", STREAMING, ids=str)
def test_a_pipe_gives_what_a_file_does(on_device, stage):
    x = noise(1501) + 3
    on_device.run(on_pipe(stage), stdin=x.tobytes())
    (piped,) = on_device.read("piped.npy")
    assert_close(piped, on_device.apply([stage], {"file": on_device.save(x), "rate": 8000}))


@pytest.mark.parametrize(
    "stage",
    ["sort", "dct", "periodogram", "mfcc", "wiener", {"decimate": 2}, {"pad": {"after": 3, "mode": "edge"}}],
    ids=str,
)
def test_a_stage_that_needs_the_whole_signal_is_named(wavefuse, stage):
    message = wavefuse.run(on_pipe(stage), stdin=noise(3000).tobytes(), status=2).stderr
    assert "pipe" in message.replace("pipeline", "")
    assert (stage if isinstance(stage, str) else next(iter(stage))) in message
