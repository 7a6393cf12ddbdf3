"""Datagrams that are lost, late, repeated, short, foreign or wild."""

import json
import signal
import socket
import struct
import time

import numpy as np
import pytest
from live import LOOPBACK, copying, eventually, free_port, running
from support import SANITIZED, assert_same, noise

EACH = 4  # samples in a datagram


class Peer:
    def __init__(self, port):
        self.port, self.socket = port, socket.socket(type=socket.SOCK_DGRAM)

    def __del__(self):
        self.socket.close()

    def send(self, *datagrams):
        """A number stands for the datagram with that number, whose samples all equal it."""
        for each in datagrams:
            data = struct.pack(f"Q{EACH}f", each, *[each % 10**6] * EACH) if isinstance(each, int) else each
            self.socket.sendto(data, (LOOPBACK, self.port))


@pytest.fixture
def port():
    return free_port(socket.SOCK_DGRAM)


def counted(first, last):
    return list(range(first, last + 1))


def numbered(port, **keys):
    return copying(f"udp://:{port}?header=seq", format="rf32_le", **keys)


@pytest.mark.parametrize(
    ("sent", "expected", "warning"),
    [
        ([1, 2, 5, 6, 8], [1, 2, 0, 0, 5, 6, 0, 8], "in 2 gaps"),
        ([2, 1, 4, 5, 3, 6], counted(1, 6), None),
        ([3, 4], [0, 0, 3, 4], "in 1 gap"),
        ([500, 501], [500, 501], None),
        ([1, 2, 2, 1, 4, 4, 3], counted(1, 4), "3 times in all, a datagram was ignored, since it came twice"),
        ([1, *counted(3, 70), 2, 71], [1, 0, *counted(3, 71)], "was ignored"),
        ([1, b"abc", bytes(8), bytes(8 + 5), 3], [1, 0, 3], "its size does not fit"),
        ([1, 2, 2**63, 3, 5000, 4, 2**64 - 1], counted(1, 4), "had a stray number"),
        ([1, 2, *counted(1001, 1010)], [1, 2, *[0] * 998, *counted(1001, 1010)], "in 1 gap"),
        ([1, 2, 1002, 1001], [1, 2, *[0] * 998, 1001, 1002], "in 1 gap"),
        ([1, 2, *counted(10**12 + 1, 10**12 + 9)], [1, 2, *counted(1, 9)], "the sender started again"),
        ([*counted(900, 902), *counted(2, 12)], [900, 901, 902, 0, *counted(2, 12)], "the sender started again"),
    ],
    ids="lost reordered first_lost joined_late repeated late short wild long_gap last_gap wild_run restart".split(),
)
def test_every_sample_is_in_its_place_and_every_loss_is_counted(wavefuse, port, sent, expected, warning):
    with running(wavefuse, numbered(port)) as run:
        Peer(port).send(*sent, b"")
        assert run.finish()["lost_samples"] == expected.count(0) * EACH
    assert_same(run.result(), np.repeat(expected, EACH).astype(np.float32))
    assert warning in run.said if warning else "warning" not in run.said


def test_random_losses_and_disorder_through_a_filter(on_device, port):
    rng = np.random.default_rng(1)
    numbers = np.arange(1, 201)
    kept = (rng.random(200) > 0.2) | (numbers == 200)
    order = np.argsort(numbers + rng.uniform(0, 20, 200))
    config = {**numbered(port), "stages": ["cumsum"], "outputs": {"y": {"file": "y.npy"}}}
    with running(on_device, config, "--chunk", 37) as run:
        Peer(port).send(*numbers[order][kept[order]].tolist(), b"")
        assert run.finish()["lost_samples"] == np.sum(~kept) * EACH
    assert_same(run.result(), np.cumsum(np.repeat(numbers * kept, EACH)).astype(np.float32))


def test_another_sender_is_ignored_until_the_first_falls_silent(wavefuse, port):
    first, foreign, second = Peer(port), Peer(port), Peer(port)
    with running(wavefuse, numbered(port)) as run:
        first.send(1, 2)
        foreign.send(3, b"")
        first.send(3)
        second.send(1, 2, 3, 4, b"")
        assert run.finish()["lost_samples"] == 0
    assert run.result()[::EACH].tolist() == [1, 2, 3, 1, 2, 3, 4]
    assert "another sender" in run.said and "started again" in run.said


def test_a_sender_that_goes_away_is_waited_for_until_a_signal(wavefuse, port, default_signals):
    with running(wavefuse, numbered(port)) as run:
        Peer(port).send(1, 3)
        time.sleep(0.4)
        assert run.process.poll() is None
        run.process.send_signal(signal.SIGINT)
        assert run.finish()["lost_samples"] == EACH
    assert run.result()[::EACH].tolist() == [1, 0, 3]


@pytest.mark.parametrize(("name", "dtype"), [("cu8", "u1"), ("ru16_be", ">u2"), ("ci16_be", ">i2")])
def test_a_lost_sample_is_zero_in_any_format(wavefuse, port, name, dtype):
    stored = noise(12, np.dtype(dtype).newbyteorder("=")).astype(dtype)
    with running(wavefuse, copying(f"udp://:{port}?header=seq&channels=2", format=name)) as run:
        Peer(port).send(*(struct.pack("Q", n) + stored[4 * n - 4 : 4 * n].tobytes() for n in (1, 3)), b"")
        run.finish()
    half = 2 ** (8 * stored.itemsize - 1)
    values = (stored - float(half * (stored.dtype.kind == "u"))) / half
    values[4:8] = 0
    values = values.astype(np.float64)
    np.testing.assert_array_equal(run.result(), (values.view(complex) if name[0] == "c" else values).reshape(-1, 2).T)


def test_two_inputs_advance_together_for_a_duration(wavefuse):
    ports = {name: free_port(socket.SOCK_DGRAM) for name in "ab"}
    config = {
        "inputs": {name: numbered(port, rate=100)["inputs"]["x"] for name, port in ports.items()},
        "stages": [{"expr": "a + 100 * b", "as": "y"}],
        "outputs": {"y": {"file": "y.npy"}, "b": {"file": "b.npy"}},
    }
    with running(wavefuse, config, "--duration", 0.1, opened=2) as run:
        Peer(ports["b"]).send(1, 3, 4)
        Peer(ports["a"]).send(1, 2, 3, 4)
        assert run.finish()["lost_samples"] == EACH
    assert run.result().tolist() == [101] * 4 + [2] * 4 + [303] * 2
    assert run.result("b").tolist() == [1] * 4 + [0] * 4 + [3] * 2


def test_a_pipeline_that_cannot_keep_up_drops_counts_and_names_its_slowest_step(wavefuse, port):
    """The filter's length, and not the clock, makes it too slow for a sender that never waits."""
    size = 64 if SANITIZED else 2048
    config = {
        "inputs": {"x": {"file": f"udp://:{port}?header=seq&buffer=65536", "format": "rf32_le"}},
        "stages": [{"frame": {"size": size, "hop": 1}}, "fft", "power", {"reduce": "sum", "as": "heavy"}],
        "outputs": {"heavy": {}, "y": {"from": "x", "file": "y.npy"}},
    }
    with running(wavefuse, config, "--chunk", 4096, "--threads", 1) as run:
        peer = Peer(port)
        for number in range(1, 601):
            peer.send(struct.pack("Q", number) + np.full(1024, number, np.float32).tobytes())
            time.sleep(0.0005)
        # The system may drop the datagram that ends it, too.
        eventually(lambda: peer.send(b"") or run.process.poll() is not None, 120)
        lost = run.finish()["lost_samples"]
    y = run.result().reshape(-1, 1024)
    assert lost == np.sum(y == 0) > 0
    assert np.all((y == 0) | (y == np.arange(1, len(y) + 1)[:, None]))
    assert "did not keep up" in run.said and "its slowest step is '" in run.said
    assert "fft" in run.said.partition("its slowest step is")[2].splitlines()[0]


@pytest.mark.parametrize("size", [4 * EACH, 16 + 4 * EACH])
def test_a_stated_size_may_count_the_header_and_its_padding_may_hold_anything(wavefuse, port, size):
    def datagram(number, size):
        return struct.pack(f"QH6s{EACH}f", number, size, b"\x20\x26\x0a\x7f\0\0", *[number] * EACH)

    with running(wavefuse, copying(f"udp://:{port}?header=seq_size", format="rf32_le")) as run:
        Peer(port).send(datagram(1, size), datagram(2, size + 4), datagram(3, size), b"")
        assert run.finish()["lost_samples"] == EACH
    assert_same(run.result(), np.float32([1, 0, 3]).repeat(EACH))


def test_a_recording_notes_its_losses(wavefuse, port):
    with running(wavefuse, numbered(port, rate=1000, center=5e6), "-o", "y.sigmf-meta") as run:
        Peer(port).send(1, 4, 6, b"")
        run.finish()
    meta = json.loads((wavefuse.folder / "y.sigmf-meta").read_text())
    assert [(each["core:sample_start"], each["core:sample_count"]) for each in meta["annotations"]] == [(4, 8), (16, 4)]
    assert {each["core:label"] for each in meta["annotations"]} == {"lost"}
    assert meta["captures"][0]["core:frequency"] == 5e6


def test_a_file_is_sent_at_its_own_rate_in_numbered_datagrams(wavefuse):
    x = noise(301)
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind((LOOPBACK, 0))
        started = time.monotonic()
        wavefuse.write(x, f"udp://:{listener.getsockname()[1]}?header=seq&payload=411", rate=1000)
        assert time.monotonic() - started >= 0.3
        datagrams = list(iter(lambda: listener.recv(2000), b""))
    assert [(struct.unpack_from("Q", each)[0], len(each)) for each in datagrams] == [
        (1, 408),
        (2, 408),
        (3, 408),
        (4, 12),
    ]
    assert b"".join(each[8:] for each in datagrams) == x.tobytes()
