"""IQ in a WAV file, and SigMF recordings with several captures or with extensions."""

import json
import struct

import numpy as np
import pytest
from support import assert_same, needs_format, noise
from wav_files import chunk, wav_bytes

audio = needs_format("audio")
PAIRS = noise((37, 2), np.int16)
CHANNELS = (PAIRS.T / 32768).astype(np.float32)
IQ = CHANNELS[0] + 1j * CHANNELS[1]
XML = '<?xml version="1.0"?><SDR-XML-Root><Definition RadioModel="A" RadioCenterFreq="3700000000"/></SDR-XML-Root>'
AUXI = chunk(b"auxi", struct.pack("<16H2I", *[2024, 1, 3, 31, 10, 0, 0, 0] * 2, 3_700_000_000, 48000) + bytes(124))


def through_sigmf(wavefuse, source, *arguments):
    """An input's values, its centre frequency and the messages."""
    outputs = {"x": {"file": "x.npy"}, "copy": {"from": "x", "file": "copy.sigmf-meta"}}
    said = wavefuse.run({"inputs": {"x": source}, "outputs": outputs}, *arguments).stderr
    [capture] = json.loads((wavefuse.folder / "copy.sigmf-meta").read_text())["captures"]
    return np.load(wavefuse.folder / "x.npy"), capture.get("core:frequency"), said


@audio
@pytest.mark.parametrize(
    ("datatype", "dtype", "offset", "scale"),
    [("ci16_le", np.int16, 0, 32768), ("cu8", np.uint8, 128, 128), ("cf32_le", np.float32, 0, 1)],
)
def test_a_complex_format_pairs_the_channels(wavefuse, datatype, dtype, offset, scale):
    frames = noise((37, 6), dtype)
    (wavefuse.folder / "a.wav").write_bytes(wav_bytes(frames))
    values, _, said = through_sigmf(wavefuse, {"file": "a.wav", "format": datatype})
    assert_same(values, ((frames.astype(np.float32) - offset) / scale).view(np.complex64).T)
    assert "warning" not in said


@audio
@pytest.mark.parametrize(
    "chunks",
    [
        {"before": AUXI},
        {"after": AUXI},
        {"before": chunk(b"auxi", XML.encode("utf-16-le"))},
        {"before": AUXI, "size": 8},
    ],
    ids=["before", "after", "XML", "stale"],
)
def test_an_auxi_chunk_gives_iq_and_its_centre(wavefuse, chunks):
    (wavefuse.folder / "a.wav").write_bytes(wav_bytes(PAIRS, **chunks))
    values, centre, said = through_sigmf(wavefuse, {"file": "a.wav"})
    assert_same(values, IQ)
    assert centre == 3.7e9 and "auxi" in said
    for real in [{"select": "channels"}, {"format": "ri16_le"}]:
        assert_same(wavefuse.read({"file": "a.wav", **real})[0], CHANNELS)


@audio
def test_a_wav_file_in_place_of_an_iq_input(wavefuse):
    (wavefuse.folder / "a.wav").write_bytes(wav_bytes(PAIRS))
    for datatype, given, expected, warns in [
        ("ci16_le", "a.wav", IQ, True),
        ("cu8", "a.wav", CHANNELS, True),
        ("cu8", "a.wav#iq", IQ, False),
        ("ci16_le", "a.wav#channels", CHANNELS, False),
    ]:
        values, _, said = through_sigmf(wavefuse, {"format": datatype}, "-i", f"x={given}")
        assert_same(values, expected)
        assert ("select: iq" in said) == warns


@audio
def test_one_channel_is_not_iq(wavefuse):
    (wavefuse.folder / "a.wav").write_bytes(wav_bytes(PAIRS[:, :1]))
    assert "odd number of channels" in wavefuse.complaint("a.wav", status=0, format="ci16_le")
    assert "come in pairs" in wavefuse.complaint("a.wav", select="iq")


def recording(wavefuse, captures=(), data=None, encoding="utf-8", **fields):
    """Takes each capture's fields, and the global ones, without their prefix."""
    (wavefuse.folder / "a.sigmf-data").write_bytes(data or PAIRS.tobytes())
    fields, *captures = [
        {f"core:{key}": value for key, value in each.items()}
        for each in [{"datatype": "ci16_le", "sample_rate": 10, **fields}, *captures]
    ]
    (wavefuse.folder / "a.sigmf-meta").write_text(json.dumps({"global": fields, "captures": captures}), encoding)
    return "a.sigmf-meta"


START = {"sample_start": 0, "frequency": 1e8, "global_index": 2**60, "datetime": "2024-01-31T23:59:59.5Z"}


@pytest.mark.parametrize(
    ("second", "warning"),
    [
        ({"frequency": 2e8}, "retuned from 100000000 Hz to 200000000 Hz at sample 11"),
        ({"global_index": 2**60 + 14}, "gap of 3 samples at sample 11"),
        ({"datetime": "2024-02-01T00:00:02.6Z"}, "gap of 2 s at sample 11"),
        ({"frequency": 1e8, "global_index": 2**60 + 11}, None),
        ({"datetime": "2024-02-01T00:00:00.6Z"}, None),
    ],
)
def test_a_break_between_captures_gives_a_warning(wavefuse, second, warning):
    values, centre, said = through_sigmf(
        wavefuse, {"file": recording(wavefuse, [START, {"sample_start": 11, **second}])}
    )
    assert_same(values, IQ)
    assert centre == 1e8
    assert warning in said if warning else "warning" not in said


@pytest.mark.parametrize("offset", [0, 500])
def test_one_capture_has_its_own_samples_and_frequency(wavefuse, offset):
    captures = [{"sample_start": offset + start, "header_bytes": 3} for start in (0, 11, 30)]
    captures[0]["frequency"], captures[1]["frequency"] = 1e8, 2e8
    data = b"".join(b"abc" + part.tobytes() for part in np.split(PAIRS, [11, 30]))
    file = recording(wavefuse, captures, data, offset=offset)
    for index, (expected, frequency) in enumerate(zip(np.split(IQ, [11, 30]), [1e8, 2e8, 2e8])):
        values, centre, said = through_sigmf(wavefuse, {"file": file, "select": f"captures/{index}"})
        assert_same(values, expected)
        assert centre == frequency and "warning" not in said
    assert "headers between its captures" in wavefuse.complaint(file)
    assert "captures/0 to captures/2" in wavefuse.complaint(file, select="captures/3")


def test_captures_that_do_not_fit_the_data(wavefuse):
    file = recording(wavefuse, [{"sample_start": start} for start in (0, 99, 5)])
    assert "cut short" in wavefuse.complaint(file, select="captures/0")
    assert "order" in wavefuse.complaint(file, select="captures/1")
    assert "no samples" in wavefuse.complaint(recording(wavefuse, metadata_only=True))


def test_only_an_unknown_extension_that_is_required_is_refused(wavefuse):
    for extensions in [[{"name": "packed", "optional": False}], [{"name": "packed"}], {"packed": "v1"}]:
        assert 'extension "packed"' in wavefuse.complaint(recording(wavefuse, extensions=extensions))
    for extensions in [[{"name": "packed", "optional": True}, {"name": "antenna"}], {"packed": "optional"}, []]:
        assert_same(wavefuse.read(recording(wavefuse, extensions=extensions))[0], IQ)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_metadata_saved_on_windows(wavefuse, encoding):
    assert_same(wavefuse.read(recording(wavefuse, encoding=encoding))[0], IQ)
