"""Every sample of a WAV file is read, and nothing else, whatever size its header claims."""

import os
import struct
import threading

import numpy as np
import pytest
from support import assert_same, needs_format, noise
from wav_files import chunk, wav_bytes

pytestmark = needs_format("audio")

FRAMES = noise((9001, 3), np.int16)
VALUES = (FRAMES.T / 32768).astype(np.float32)
INFO = chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"a recorder"))
TRAILERS = {"nothing": b"", "chunks": INFO + chunk(b"id3 ", b"ID3\3" + bytes(41))}


@pytest.fixture(params=["file", "pipe"])
def read(request, wavefuse):
    """Reads a WAV file's bytes, and gives the values and the messages."""

    def run(content, *arguments):
        path = wavefuse.folder / "a.wav"
        path.unlink(missing_ok=True)
        if request.param == "pipe":
            os.mkfifo(path)
            threading.Thread(target=path.write_bytes, args=[content], daemon=True).start()
        else:
            path.write_bytes(content)
        config = {"inputs": {"x": {"file": "a.wav"}}, "outputs": {"x": {"file": "x.npy"}}}
        said = wavefuse.run(config, *arguments).stderr
        return np.load(wavefuse.folder / "x.npy"), said

    return run


@pytest.mark.parametrize("trailer", TRAILERS)
@pytest.mark.parametrize("size", [0, 0x7FFF0000, 0x7FFFF000, 0xFFFFFFFF, 1998])
def test_a_placeholder_or_a_stale_size(read, size, trailer):
    values, said = read(wav_bytes(FRAMES, size, after=TRAILERS[trailer]), "--chunk", 1000)
    assert_same(values, VALUES)
    assert size != 1998 or "warning" in said


@pytest.mark.parametrize("kind", [b"RIFX", b"RF64"])
def test_a_stale_size_in_the_other_kinds_of_header(read, kind):
    assert_same(read(wav_bytes(FRAMES, 600, kind=kind))[0], VALUES)
    assert_same(read(wav_bytes(FRAMES, kind=kind))[0], VALUES)


def test_what_follows_a_true_size_is_not_samples(read):
    for after in [INFO, chunk(b"zzzz", bytes(99)), INFO[:-5], b"TAG" + bytes(125), chunk(b"abcd", b"1")[:-1]]:
        values, said = read(wav_bytes(FRAMES, after=after))
        assert_same(values, VALUES)
        assert "warning" not in said
    odd = noise((101, 1), np.uint8)
    for after in [b"", INFO]:
        assert_same(read(wav_bytes(odd, after=after))[0], (odd[:, 0].astype(np.float32) - 128) / 128)


def test_samples_that_spell_a_tag_are_samples(read):
    frames = FRAMES.copy()
    frames.ravel()[6000:6004] = np.frombuffer(b"LIST\4\0\0\0", np.int16)
    assert_same(read(wav_bytes(frames, 0xFFFFFFFF))[0], (frames.T / 32768).astype(np.float32))


def test_a_trailer_that_straddles_two_reads(read):
    frames = noise((1000, 1), np.int16)
    values, _ = read(wav_bytes(frames, 0xFFFFFFFF, after=INFO), "--chunk", 1001)
    assert_same(values, (frames[:, 0] / 32768).astype(np.float32))


def test_padding_and_a_second_file_are_left_out_with_a_warning(wavefuse):
    for extra, cause in [(bytes(400), "400 bytes of zeros"), (wav_bytes(FRAMES), "second WAV file")]:
        (wavefuse.folder / "a.wav").write_bytes(wav_bytes(FRAMES) + extra)
        assert cause in wavefuse.complaint("a.wav", status=0)
        assert_same(wavefuse.read("a.wav")[0], VALUES)


@pytest.mark.parametrize("trailer", TRAILERS)
@pytest.mark.parametrize(
    ("size", "claimed"),
    [(2**32 + 2000, 2000), (2**33 + 6, 6), (2**32, 0), (3 * 2**30, 0x7FFFF000), (5 * 2**30, 0xFFFFFFFF)],
)
def test_a_file_that_outgrew_its_header(wavefuse, size, claimed, trailer):
    with open(wavefuse.folder / "a.wav", "wb") as file:
        file.write(wav_bytes(np.zeros((0, 1), np.int16), claimed))
        file.seek(44 + size - 4)
        file.write(struct.pack("<hh", 8192, -16384) + TRAILERS[trailer])
    assert str(size // 2) in wavefuse("info", "a.wav").stdout.replace(",", "")
    assert wavefuse.apply([{"slice": {"start": -3}}], {"file": "a.wav"}, "--memory", "64M").tolist() == [0, 0.25, -0.5]


def test_a_wav_header_among_raw_samples_gives_a_warning(wavefuse):
    config = {"inputs": {"x": {"file": "-", "format": "ri16_le"}}, "outputs": {"x": {}}}
    assert "starts with a WAV header" in wavefuse.run(config, stdin=wav_bytes(FRAMES)).stderr
