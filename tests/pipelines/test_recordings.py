"""WAV, FLAC, SigMF and raw IQ."""

import itertools
import json
import struct

import numpy as np
import pytest
from scipy.io import wavfile
from support import assert_same, needs_format, noise

audio = needs_format("audio")
PARTS = ["i8", "u8"] + [
    f"{part}_{order}" for part in ["f32", "f64", "i16", "i32", "u16", "u32"] for order in ["le", "be"]
]
DATATYPES = [kind + part for kind, part in itertools.product("rc", PARTS)]


def element_type(datatype):
    part, _, order = datatype[1:].partition("_")
    return np.dtype((">" if order == "be" else "<") + part[0] + str(int(part[1:]) // 8))


def scaled(stored):
    """Audio and IQ integers as floats."""
    if stored.dtype.kind == "f":
        return stored.astype(stored.dtype.newbyteorder("="))
    half = 2.0 ** (8 * stored.itemsize - 1)
    return ((stored - (half if stored.dtype.kind == "u" else 0.0)) / half).astype(
        np.result_type(stored.dtype, np.float32)
    )


def samples_of(datatype, channels=1):
    """Some stored elements, and the values that they stand for."""
    dtype = element_type(datatype)
    stored = noise((7, channels, 2 if datatype[0] == "c" else 1), dtype.newbyteorder("=")).astype(dtype)
    parts = scaled(stored)
    values = parts.view(np.result_type(parts.dtype, np.complex64)) if datatype[0] == "c" else parts
    return stored, values[..., 0].T.squeeze()


def write_sigmf(folder, name, stored, fields, capture=None):
    stored.tofile(folder / f"{name}.sigmf-data")
    meta = {
        "global": {"core:version": "1.0.0", **fields},
        "captures": [{"core:sample_start": 0, **(capture or {})}],
    }
    (folder / f"{name}.sigmf-meta").write_text(json.dumps(meta))
    return f"{name}.sigmf-meta"


def test_sigmf_in_every_datatype_both_ways(wavefuse):
    samples = {datatype: samples_of(datatype, 1 + i % 3) for i, datatype in enumerate(DATATYPES)}
    inputs, outputs = {}, {}
    for name, (stored, _) in samples.items():
        fields = {"core:datatype": name, "core:num_channels": stored.shape[1]}
        inputs[name] = {"file": write_sigmf(wavefuse.folder, name, stored, fields)}
        outputs[name] = {"file": f"{name}.out.sigmf-data", "format": name}
    for actual, (_, values) in zip(wavefuse.read(*inputs.values()), samples.values()):
        assert_same(actual, values)
    wavefuse.run({"inputs": inputs, "outputs": outputs})
    for name, (stored, _) in samples.items():
        assert (wavefuse.folder / f"{name}.out.sigmf-data").read_bytes() == stored.tobytes(), name


def test_sigmf_keeps_rate_and_centre_and_opens_in_the_sigmf_package(wavefuse):
    stored, values = samples_of("ci16_le")
    fields = {"core:datatype": "ci16_le", "core:sample_rate": 3e6}
    source = {"file": write_sigmf(wavefuse.folder, "in", stored, fields, {"core:frequency": 433.92e6})}
    stages = [{"fir": {"taps": [1], "down": 2}}]
    wavefuse.run(
        {
            "inputs": {"x": source},
            "stages": stages,
            "outputs": {"y": {"file": "out.sigmf-meta"}},
        }
    )
    meta = json.loads((wavefuse.folder / "out.sigmf-meta").read_text())
    assert (meta["global"]["core:datatype"], meta["global"]["core:sample_rate"]) == (
        "cf32_le",
        1.5e6,
    )
    assert meta["captures"][0]["core:frequency"] == 433.92e6

    recording = pytest.importorskip("sigmf.sigmffile").fromfile(str(wavefuse.folder / "out.sigmf-meta"))
    recording.validate()
    assert_same(recording.read_samples(), values[::2])


def test_sigmf_with_a_header_and_a_trailer(wavefuse):
    fields = {
        "core:datatype": "ri8",
        "core:trailing_bytes": 1,
        "core:dataset": "other.sigmf-data",
    }
    write_sigmf(wavefuse.folder, "other", np.array([9, 9, 64, -32, 9], np.int8), {})
    meta = write_sigmf(wavefuse.folder, "in", np.zeros(0), fields, {"core:header_bytes": 2})
    assert list(wavefuse.read(meta)[0]) == [0.5, -0.25]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"core:datatype": "ci12"}, "core:datatype"),
        ({"core:num_channels": 0}, "core:num_channels"),
        ({"core:sample_rate": "fast"}, "core:sample_rate"),
        ({"core:trailing_bytes": 100}, "cut short"),
        ({"core:dataset": "../elsewhere"}, "core:dataset"),
    ],
)
def test_bad_sigmf(wavefuse, fields, cause):
    assert cause in wavefuse.complaint(
        write_sigmf(wavefuse.folder, "in", np.zeros(1), {"core:datatype": "cu8", **fields})
    )


def test_raw_by_extension_or_format(wavefuse):
    files = {
        "a.cu8": "cu8",
        "b.CS8": "ci8",
        "c.cs16": "ci16_le",
        "d.cf32": "cf32_le",
        "e.cfile": "cf32_le",
        "f.bin": "ri16_be",
    }
    for name, datatype in files.items():
        samples_of(datatype)[0].tofile(wavefuse.folder / name)
    sources = [*list(files)[:-1], {"file": "f.bin", "format": "ri16_be"}]
    for actual, datatype in zip(wavefuse.read(*sources), files.values()):
        assert_same(actual, samples_of(datatype)[1])
    assert "format" in wavefuse.complaint("f.bin")
    assert "not a sample format" in wavefuse.complaint("f.bin", format="int16")

    config = {"inputs": {"x": {"file": "a.cu8", "format": "cu8"}}, "outputs": {"x": {}}}
    assert_same(wavefuse.results(config, ["x"], "-i", "x=c.cs16")[0], samples_of("ci16_le")[1])


def test_raw_output_rounds_saturates_and_interleaves(wavefuse):
    assert "clip" in wavefuse.write(np.array([-2 + 0.5j, 1 + 1.6j / 128], np.complex64), "out.cu8")
    assert list((wavefuse.folder / "out.cu8").read_bytes()) == [0, 192, 255, 130]
    stereo = noise((2, 5))
    wavefuse.write(stereo, "out.raw", format="rf32_le")
    assert (wavefuse.folder / "out.raw").read_bytes() == stereo.T.tobytes()


def test_half_a_sample_at_the_end_gives_a_warning(wavefuse):
    (wavefuse.folder / "odd.cs16").write_bytes(bytes(10))
    assert "part of a ci16_le sample" in wavefuse.complaint("odd.cs16", status=0)
    assert wavefuse.read("odd.cs16")[0].shape == (2,)
    assert wavefuse.read({"file": "odd.cs16", "format": "cs8"})[0].shape == (5,)


def test_recorded_iq(wavefuse, data):
    meta, capture = (
        data / "radio/nbiot_uplink.sigmf-meta",
        data / "radio/adsb_1090mhz_2msps.cu8",
    )
    uplink, adsb = wavefuse.read(meta, {"file": str(capture), "offset": 127.5})
    assert_same(
        uplink,
        scaled(np.fromfile(meta.with_suffix(".sigmf-data"), "<i2")).view(np.complex64),
    )
    assert wavefuse.rate(meta) == pytest.approx(640e3)
    assert abs(adsb).mean() * 128 == pytest.approx(13.4682, abs=1e-4)
    chips = abs(adsb[810 : 810 + 224])
    assert np.packbits(chips[::2] > chips[1::2]).tobytes().hex() == "8f4d2023587f345e35837e2218b2"


@audio
@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
def test_recorded_wav_files(wavefuse, data):
    paths = sorted(data.glob("*/*.wav"))
    for actual, path in zip(wavefuse.read(*paths), paths):
        assert_same(actual, scaled(wavfile.read(str(path).replace("-rf64", ""))[1]).T)
    assert wavefuse.rate(data / "formats/8000Hz-le-2ch-1byteu.wav") == pytest.approx(8000)


@audio
@pytest.mark.filterwarnings("error")
def test_wav_is_float_by_default_and_keeps_the_derived_rate(wavefuse):
    x = noise((2, 30)) * 5
    stages = [{"slice": {"step": 3}}]
    source = {**wavefuse.entry(x), "rate": 48000}
    wavefuse.run(
        {
            "inputs": {"x": source},
            "stages": stages,
            "outputs": {"y": {"file": "out.WAV"}},
        }
    )
    rate, written = wavfile.read(wavefuse.folder / "out.WAV")
    assert rate == 16000
    assert_same(written.T, x[:, ::3])


@audio
@pytest.mark.parametrize(
    ("file", "datatype", "bits"),
    [
        ("a.wav", "ru8", 8),
        ("a.wav", "ri16_le", 16),
        ("a.wav", "ri24_le", 24),
        ("a.wav", "ri32_le", 32),
    ]
    + [("a.flac", "ri8", 8), ("a.flac", "ri16_le", 16), ("a.flac", None, 24)],
)
def test_integer_audio_rounds_and_warns_of_clipping(wavefuse, file, datatype, bits):
    x, half = noise((2, 50), np.float64), 2.0 ** (bits - 1)
    keys = {"format": datatype} if datatype else {}
    assert "clip" not in wavefuse.write(x / 10, file, rate=8000, **keys)
    assert "clip" in wavefuse.write(x, file, rate=8000, **keys)
    expected = np.clip(np.rint(x * half), -half, half - 1) / half
    np.testing.assert_array_equal(wavefuse.read(file)[0], expected)
    if file.endswith(".wav"):
        np.testing.assert_array_equal(scaled(wavfile.read(wavefuse.folder / file)[1]).T, expected)


@audio
def test_what_audio_cannot_hold(wavefuse):
    assert "complex" in wavefuse.write(noise(4, np.complex64), "a.wav", rate=8000, status=2)
    assert "rate" in wavefuse.write(noise(4), "a.wav", status=2)
    assert "(channels, samples)" in wavefuse.write(noise((2000, 2)), "a.wav", rate=8000, status=2)
    assert not (wavefuse.folder / "a.wav").exists()


@audio
@pytest.mark.parametrize(
    ("riff_size", "data_size"),
    [(0, 0), (8, 0), (36, 0), (0x7FFFF024, 0x7FFFF000), (0xFFFFFFFF, 0xFFFFFFFF)],
)
def test_an_unfinished_wav_header_gives_a_warning(wavefuse, riff_size, data_size):
    x, path = noise((101, 2), np.int16), wavefuse.folder / "open.wav"
    wavfile.write(path, 8000, x)
    content = bytearray(path.read_bytes() + b"\1")
    struct.pack_into("<I", content, 4, riff_size)
    struct.pack_into("<I", content, 40, data_size)
    path.write_bytes(content)
    assert "never finished" in wavefuse.complaint(path, status=0)
    assert_same(wavefuse.read(path)[0], scaled(x).T)


@audio
@pytest.mark.parametrize("file", ["cut.wav", "cut.flac"])
def test_audio_that_is_cut_short_is_refused(wavefuse, file):
    wavefuse.write(noise(20000) / 10, file, rate=8000)
    (wavefuse.folder / file).write_bytes((wavefuse.folder / file).read_bytes()[:30000])
    assert "cut short" in wavefuse.complaint(file)
