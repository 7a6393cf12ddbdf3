"""Each stage refuses what it cannot do, before any work, with a position and the cause."""

import re

import numpy as np
import pytest
from support import noise

REAL_ROWS = noise((4, 16))
COMPLEX_ROW = noise(16, np.complex64)

REFUSALS = [
    ("rfft", COMPLEX_ROW, "'rfft' needs real input, but 'x' is complex64[16]"),
    ("ifft", REAL_ROWS, "'ifft' needs 'axes'"),
    ("fftshift", REAL_ROWS, "'fftshift' needs 'axes'"),
    ("irfft", noise(1), "needs 'n'"),
    ({"fft": [2]}, REAL_ROWS, "no axis 2"),
    ({"fft": [1, -1]}, REAL_ROWS, "listed twice"),
    ({"fft": {"axes": [0, 1], "n": 8}}, REAL_ROWS, "one length for each axis"),
    ({"fft": {"norm": "orth"}}, REAL_ROWS, "ortho"),
    ("normalize", REAL_ROWS, "no point count"),
    ({"normalize": 0}, REAL_ROWS, "divide by 0"),
    ({"convert": "float32"}, COMPLEX_ROW, "imaginary part"),
    ({"window": "kaiser"}, REAL_ROWS, "[kaiser, beta]"),
    ({"window": ["hann", 2]}, REAL_ROWS, "does not describe a window"),
    ({"reshape": [5, -1]}, REAL_ROWS, "cannot be reshaped"),
    ({"slice": {"at": 16}}, REAL_ROWS, "index 16 is outside"),
    ({"slice": {"at": 1, "stop": 3}}, REAL_ROWS, "cannot be combined"),
    ({"slice": {"step": 0}}, REAL_ROWS, "cannot be 0"),
    ("frame", REAL_ROWS, "'size'"),
    ("overlap_add", COMPLEX_ROW, "needs (frames, size)"),
    ({"reduce": "max"}, COMPLEX_ROW, "real values"),
    ("hilbert", COMPLEX_ROW, "needs real input"),
    ("unwrap", COMPLEX_ROW, "needs real input"),
    ({"cfar": {"train": 0}}, REAL_ROWS, "no training cells"),
    ({"cfar": {"train": [1, 2]}}, REAL_ROWS, "one number, or one for each"),
    ("fir", REAL_ROWS, "exactly one of"),
    ({"fir": {"numtaps": 9}}, REAL_ROWS, "'lowpass'"),
    ({"fir": {"numtaps": 9, "lowpass": 1000}}, REAL_ROWS, "give its input a 'rate'"),
    ({"fir": {"numtaps": 8, "highpass": 0.1}}, REAL_ROWS, "odd number of taps"),
    ({"iir": {"order": 2, "bandpass": [0.3, 0.1]}}, REAL_ROWS, "the lower first"),
    ({"iir": {"sos": [[1, 2, 3]]}}, REAL_ROWS, "6 numbers"),
    ({"resample": {"up": 2, "n": 5}}, REAL_ROWS, "either"),
    ({"welch": {"nperseg": 8, "nfft": 4}}, REAL_ROWS, "'nfft' is 4"),
    ("istft", COMPLEX_ROW, "needs (time, frequency)"),
    ("convolve", REAL_ROWS, "2 inputs"),
]


@pytest.mark.parametrize(("stage", "source", "cause"), REFUSALS, ids=[str(row[0]) for row in REFUSALS])
def test_refusal(wavefuse, stage, source, cause):
    message = wavefuse.refusal([stage], source)
    assert re.search(r"pipeline\.yaml:\d+:\d+: error: ", message)
    assert cause in message
