"""Periodograms, cross spectra and the mel scale, against SciPy and librosa's definitions."""

import numpy as np
import pytest
from drawn import ANY_REAL, Draw, whole_and_in_chunks
from mel_scale import mel_bank, mfcc
from scipy import fft, signal
from support import REAL, Case, noise, wide

pytestmark = pytest.mark.filterwarnings("ignore:Input data is complex")
OPTIONS = {"window": ["hamming", ("kaiser", 4.0)], "detrend": [False, "linear"]}


def test_periodogram_csd_and_coherence(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals([3, 4, 7, 64, 101, 333]):
            given = {"axis": axis, **draw.some(nfft=[5, 128], scaling=["spectrum"], **OPTIONS)}
            yield Case({"periodogram": given}, x, signal.periodogram(wide(x), **given)[1])
        for x, axis in draw.signals([64, 101, 333, 150, 200, 257]):
            y = draw.array(x.shape, x.dtype) // 4 + x // 2 if x.dtype.kind == "i" else draw.array(x.shape, x.dtype) + x
            y = draw.choice([y, y, y.real, y.take(range(50), axis)])
            given = {
                "axis": axis,
                "nperseg": draw.choice([7, 16, 21]),
                **draw.some(noverlap=[0, 5], nfft=[32], **OPTIONS),
            }
            if y.dtype == x.dtype and y.shape == x.shape:  # all that SciPy's takes
                yield Case({"coherence": given}, (x, y), signal.coherence(wide(x), wide(y), **given)[1], slack=10)
            given = given | draw.some(scaling=["spectrum"])
            yield Case({"csd": given}, (x, y), signal.csd(wide(x), wide(y), **given)[1])
        x, y = noise((3, 700)), noise(700, seed=1)
        yield Case("csd", (y, x), signal.csd(wide(y), wide(x), fs=50)[1], rate=50)

    whole_and_in_chunks(on_device, cases())


def test_lombscargle(on_device):
    draw = Draw()

    def cases():
        for y, axis in draw.signals([3, 7, 64, 101, 333], ANY_REAL):
            y = np.ascontiguousarray(np.moveaxis(y, axis, -1))
            times = (abs(draw.array(y.shape[-1], np.float64)).cumsum()).astype(np.result_type(y, np.float32))
            frequencies = np.linspace(0.1, 3, draw.choice([1, 9, 50]))
            given = draw.some(precenter=[True], normalize=[True])
            values = wide(y) - wide(y).mean(-1, keepdims=True) * given.get("precenter", 0)
            rows = [
                signal.lombscargle(wide(times), row, frequencies, normalize=given.get("normalize", False))
                for row in values.reshape(-1, y.shape[-1])
            ]
            yield Case({"lombscargle": given}, (times, y, frequencies), np.reshape(rows, (*y.shape[:-1], -1)), slack=10)

    whole_and_in_chunks(on_device, cases())


def test_mel_and_mfcc(on_device):
    draw = Draw()
    scale = {"fmin": [55.5], "fmax": [900, 3500], "htk": [True]}

    def cases():
        for x, axis in draw.signals([2, 7, 64, 101, 400, 512], ANY_REAL):
            given = draw.some(n_mels=[1, 13, 40], norm=["none"], **scale)
            powers = np.moveaxis(abs(fft.rfft(wide(x), axis=axis)) ** 2, axis, -1)
            expected = np.moveaxis(powers @ mel_bank(8000, x.shape[axis], **given).T, -1, axis)
            stages = [{"set_axis": {"axis": axis, "rate": 8000}}, {"rfft": [axis]}, "power", {"mel": given}]
            yield Case(stages, x, expected)
        for shape in [(1,), (2, 3001), (5000,), (3, 2, 777)]:
            x = draw.array(shape, draw.choice(REAL))
            given = draw.some(n_mfcc=[5, 200], dct_type=[1, 3], norm=["none"], lifter=[22], top_db=[10], **scale)
            given |= draw.some(n_fft=[255, 400], hop_length=[160], n_mels=[26])
            yield Case({"mfcc": given}, x, mfcc(wide(x), 16000, **given), rate=16000)
        x = noise(2000)
        powers = [
            {"pad": {"before": 128, "after": 128}},
            {"frame": {"size": 256, "hop": 99}},
            "window",
            "rfft",
            "power",
        ]
        expected = mfcc(wide(x), 8000, n_fft=256, hop_length=99, n_mels=30)
        for ending in ([{"mfcc": {"n_mels": 30}}], [{"mel": 30}, "mfcc"], [{"mel": 30}, "db", "mfcc"]):
            yield Case(powers + ending, x, expected, rate=8000)

    whole_and_in_chunks(on_device, cases())


def test_the_reference_is_librosas():
    librosa = pytest.importorskip("librosa", reason="librosa is not installed, so its definitions stand in for it")
    x = noise((2, 9001), np.float64)
    for given in [{}, {"htk": True, "fmin": 50, "fmax": 7000, "n_mels": 40, "lifter": 22, "n_fft": 401, "dct_type": 3}]:
        theirs = librosa.feature.mfcc(y=x, sr=16000, dtype=np.float64, **given)
        np.testing.assert_allclose(mfcc(x, 16000, **given), theirs.swapaxes(-1, -2), atol=1e-10)


def test_an_empty_mel_band_gets_a_warning(wavefuse):
    source = {"generate": "random", "shape": [400], "rate": 16000}
    for count, warned in [(80, False), (200, True)]:
        config = {"inputs": {"x": source}, "stages": ["rfft", "power", {"mel": count}], "outputs": {"y": {}}}
        assert (
            ("hold no bin" in wavefuse.run(config).stderr) == warned == (mel_bank(16000, 400, count).max(1) == 0).any()
        )


@pytest.mark.parametrize(
    ("stages", "cause"),
    [
        (["mel"], "one-sided frequency axis"),
        (["rfft", "mel"], "use 'power' first"),
        (["rfft", "power", "mel"], "give the input a 'rate'"),
        (["rfft", "db", "mfcc"], "and not decibels"),
        ([{"mfcc": {"center": False}}], "no parameter 'center'"),
        ([{"periodogram": {"return_onesided": False}}], "no parameter 'return_onesided'"),
        ([{"csd": {"in": ["x", "x"], "average": "median"}}], "no parameter 'average'"),
        ([{"slice": {"stop": 3}}, {"lombscargle": {"in": ["x", "_", "x"]}}], "a time for each value"),
    ],
    ids=str,
)
def test_refusals(wavefuse, stages, cause):
    assert cause in wavefuse.refusal(stages, noise(9))
