"""WAV files built by hand, with any sizes and chunks."""

import struct


def chunk(tag, body, size=None, order="<"):
    return tag + struct.pack(order + "I", len(body) if size is None else size) + body + bytes(len(body) % 2)


def wav_bytes(frames, size=None, before=b"", after=b"", kind=b"RIFF"):
    """A file of (samples, channels) at 48 kHz whose header claims `size` bytes of samples."""
    order = ">" if kind == b"RIFX" else "<"
    data = frames.astype(frames.dtype.newbyteorder(order)).tobytes()
    channels, width = frames.shape[1], frames.itemsize
    fields = (
        3 if frames.dtype.kind == "f" else 1,
        channels,
        48000,
        48000 * channels * width,
        channels * width,
        8 * width,
    )
    head = b"WAVE" + chunk(b"fmt ", struct.pack(order + "HHIIHH", *fields), order=order) + before
    claimed = len(data) if size is None else size
    whole = len(head) + 8 + claimed + (claimed % 2 + len(after) if size is None else 0)
    if kind == b"RF64":
        head = b"WAVE" + chunk(b"ds64", struct.pack("<QQQI", whole + 36, claimed, 0, 0)) + head[4:]
        whole = claimed = 2**32 - 1
    return kind + struct.pack(order + "I", min(whole, 2**32 - 1)) + head + chunk(b"data", data, claimed, order) + after
