"""Addresses in general, TCP, and radios."""

import contextlib
import signal
import socket
import struct
import threading

import numpy as np
import pytest
from live import LOOPBACK, copying, eventually, free_port, needs_view, running
from support import BUILD, COMMAND, SANITIZED, assert_same, needs_format, noise, peak_resident_bytes

RADIO = {"rate": 100e3, "center": 98.5e6}


@pytest.fixture
def server():
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(60)
        yield listener


def port_of(listener):
    return listener.getsockname()[1]


def all_from(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


@pytest.mark.parametrize(
    ("address", "keys", "message"),
    [
        ("udp://:1", {}, "needs a 'format'"),
        ("udp://localhost", {"format": "cu8"}, "a port from 1 to 65535"),
        ("tcp://:65536", {"format": "cu8"}, "a port from 1 to 65535"),
        ("udp://:1?header=vita", {"format": "cu8"}, "choose from: none, seq, seq_size"),
        ("tcp://:1?lisen", {"format": "cu8"}, "unknown option 'lisen'"),
        ("tcp://:1?buffer=12", {"format": "cu8"}, "'buffer' must be a number from 65536"),
        ("ftp://:1", {"format": "cu8"}, "no plugin reads 'ftp://' addresses"),
        ("rtltcp://:1", {"rate": 1e6}, "needs a 'rate' and a 'center'"),
        ("rtltcp://:1?gain=loud", RADIO, "'gain' must be a number"),
        ("rtltcp://:1", {**RADIO, "format": "ci16_le"}, "sends cu8"),
    ],
)
def test_check_finds_a_wrong_address(wavefuse, address, keys, message):
    assert message in wavefuse("check", wavefuse.config(copying(address, **keys)), status=2).stderr


@pytest.mark.parametrize("command", ["check", "explain"])
def test_planning_opens_no_socket(wavefuse, server, command):
    """Listening on the server's port would fail, and connecting to it would be seen."""
    port = port_of(server)
    addresses = {"a": f"tcp://:{port}", "b": f"tcp://:{port}?listen", "c": f"rtltcp://:{port}"}
    inputs = {name: {"file": address, "format": "cu8", **RADIO} for name, address in addresses.items()}
    outputs = {"a": {"file": addresses["a"]}, "b": {"file": addresses["b"]}}
    wavefuse(command, wavefuse.config({"inputs": inputs, "outputs": outputs}))
    server.setblocking(False)
    with pytest.raises(BlockingIOError):
        server.accept()


def test_a_port_that_is_taken_or_closed_is_an_error(wavefuse, server):
    taken = wavefuse.complaint(f"tcp://:{port_of(server)}?listen", status=1, format="cu8")
    assert "cannot listen: Address already in use" in taken
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        assert "cannot connect: Connection refused" in wavefuse.complaint(f"tcp://:{port_of(deaf)}", 1, format="cu8")


def test_live_inputs_need_one_rate_and_a_duration_needs_any(wavefuse):
    inputs = {name: {"file": "udp://:1", "format": "cu8", "rate": rate} for name, rate in [("a", 1), ("b", 2)]}
    assert (
        "the same rate" in wavefuse("check", wavefuse.config({"inputs": inputs, "outputs": {"a": {}}}), status=2).stderr
    )
    config = wavefuse.config(copying("udp://:1", format="cu8"))
    assert "needs a signal with a rate" in wavefuse("check", config, "--duration", 1, status=2).stderr


def test_a_duration_shortens_a_file(wavefuse):
    x = noise((2, 100))
    assert_same(wavefuse.apply([], {**wavefuse.entry(x), "rate": 50}, "--duration", 0.5), x[:, :25])


@pytest.mark.parametrize("listens", [False, True])
def test_tcp_loses_nothing_in_either_direction(wavefuse, server, listens):
    x = noise(300_001, np.complex64)
    ports = [free_port(), free_port()] if listens else [port_of(server)] * 2
    sink, source = (f"tcp://:{port}?{'listen' * listens}".rstrip("?") for port in ports)
    source += "&?"[not listens] + "buffer=65536"
    with running(wavefuse, copying("-", format="cf32_le"), "-i", source, "-o", sink, opened=2) as run:
        back, forth = (socket.create_connection((LOOPBACK, port)) if listens else server.accept()[0] for port in ports)
        sender = threading.Thread(target=lambda: (forth.sendall(x.tobytes() + b"abc"), forth.close()))
        sender.start()
        assert all_from(back) == x.tobytes()
        sender.join()
        assert run.finish()["lost_samples"] == 0
    assert f"x: opened {source}" in run.said and f"y: opened {sink}" in run.said and "part of a sample" in run.said


def test_a_broken_connection_ends_the_input_and_keeps_the_recording(wavefuse, server):
    with running(wavefuse, copying(f"tcp://:{port_of(server)}", format="rf32_le")) as run:
        with server.accept()[0] as connection:
            connection.sendall(np.ones(5, np.float32).tobytes())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        run.finish()
    assert "the connection broke" in run.said and run.result().tolist() == [1] * 5


def test_a_signal_ends_the_wait_for_a_peer(wavefuse, default_signals):
    with running(wavefuse, copying(f"tcp://:{free_port()}?listen", format="rf32_le")) as run:
        run.process.send_signal(signal.SIGTERM)
        assert run.finish()["outputs"]["y"]["shape"] == [0]


def test_an_output_whose_peer_goes_away_is_an_error(wavefuse, server):
    config = {
        "inputs": {"x": {"generate": 1, "shape": [1 << 24]}},
        "outputs": {"x": {"file": f"tcp://:{port_of(server)}"}},
    }
    with running(wavefuse, config) as run:
        server.accept()[0].close()
        run.finish(status=1)
    assert "the peer has gone" in run.said


@pytest.mark.skipif(SANITIZED, reason="the sanitizers hold on to freed memory")
def test_an_hour_of_signal_leaves_memory_flat(wavefuse, server):
    def feed():
        with server.accept()[0] as connection, contextlib.suppress(OSError):
            while True:
                connection.sendall(bytes(1 << 16))

    config = {
        "inputs": {"x": {"file": f"tcp://:{port_of(server)}?buffer=1e6", "format": "ci16_le", "rate": 8000}},
        "stages": [{"mix": 100}, {"fir": {"numtaps": 15, "lowpass": 1000, "down": 4}}, "cumsum"],
        "outputs": {"y": {"file": "/dev/null"}},
    }
    peaks = []
    for seconds in 180, 3600:
        threading.Thread(target=feed, daemon=True).start()
        options = ["--device", "cpu", "--chunk", 8000, "--duration", seconds]
        peaks.append(peak_resident_bytes(COMMAND, "run", wavefuse.config(config), *options, cwd=wavefuse.folder))
    assert peaks[1] - peaks[0] < 2 << 20


class RtlServer:
    """Greets as rtl_tcp does, once a thread has accepted the connection."""

    def __init__(self, listener, greeting=b"RTL0\0\0\0\5\0\0\0\x1d"):
        self.address = f"rtltcp://:{port_of(listener)}"
        self.greeter = threading.Thread(target=self.greet, args=(listener, greeting))
        self.greeter.start()

    def greet(self, listener, greeting):
        self.connection = listener.accept()[0]
        self.connection.sendall(greeting)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.greeter.join()
        self.connection.close()

    def commands(self, count):
        return dict(struct.iter_unpack(">BI", self.connection.recv(5 * count, socket.MSG_WAITALL)))


def test_rtl_tcp_is_tuned_and_its_samples_are_decoded(wavefuse, server):
    stored = noise(2 * 7001, np.uint8)
    with RtlServer(server) as radio, running(wavefuse, copying(radio.address + "?gain=19.7&ppm=-3", **RADIO)) as run:
        assert radio.commands(5) == {1: 98_500_000, 2: 100_000, 3: 1, 4: 197, 5: 2**32 - 3}
        radio.connection.sendall(stored.tobytes())
        radio.connection.close()
        run.finish()
    assert_same(run.result(), ((stored.astype(np.float32) - 128) / 128).view(np.complex64))
    assert "the server closed the connection" in run.said


def test_another_server_is_not_taken_for_rtl_tcp(wavefuse, server):
    with RtlServer(server, b"HTTP/1.1 400 Bad Request") as radio:
        assert "did not greet as rtl_tcp does" in wavefuse.complaint(radio.address, status=1, **RADIO)


def tunable(address):
    config = copying(address + "?gain=$gain", rate=100e3, center="$center")
    return {"params": {"center": 98.5e6, "gain": 10}, "live": ["center", "gain"], **config}


@needs_view
def test_rtl_tcp_is_retuned_during_a_run(wavefuse, server):
    with RtlServer(server) as radio, running(wavefuse, tunable(radio.address), "--view", opened=0) as run:
        page = run.page()
        run.wait_for("opened")
        radio.commands(4)
        assert eventually(lambda: page.set("center", 101e6)[0] == 200)
        assert b"needs a 'rate' and a 'center'" in page.set("center", -1)[1]
        page.set("gain", 33.8)
        radio.connection.sendall(bytes(20_000))
        assert radio.commands(3) == {1: 101_000_000, 3: 1, 4: 338}


@pytest.fixture
def simulated(monkeypatch, tmp_path):
    """Only the tests' own module is loaded, so no real radio is looked for."""
    monkeypatch.setenv("SOAPY_SDR_ROOT", str(tmp_path))
    monkeypatch.setenv("SOAPY_SDR_PLUGIN_PATH", str(BUILD / "tests/soapy"))
    return "soapy://driver=simulated"


@needs_format("soapy")
@pytest.mark.parametrize("timed", [True, False])
def test_a_soapy_radio_is_tuned_and_its_overflow_is_counted_if_it_can_be(wavefuse, simulated, timed):
    address = f"{simulated},drop=777,timed={'yes' if timed else 'no'}?gain=20"
    with running(wavefuse, copying(address, **RADIO), "--duration", 0.06) as run:
        assert run.finish()["lost_samples"] == (777 if timed else 0)
    expected = (np.arange(7000) + 98.52j).astype(np.complex64)
    expected[3000:3777] = 0
    assert_same(run.result(), (expected if timed else expected[expected != 0])[:6000])
    assert ("does not say how many" in run.said) != timed


@needs_format("soapy")
def test_a_soapy_radio_that_cannot_do_as_asked_is_an_error(wavefuse, simulated):
    assert "gives 100000 samples a second, and not 100100" in wavefuse.complaint(simulated, 1, rate=100100, center=1e6)
    assert "has no format CS16" in wavefuse.complaint(simulated, 1, format="ci16_le", **RADIO)


@needs_view
@needs_format("soapy")
def test_a_soapy_radio_is_retuned_with_no_gap(wavefuse, simulated, default_signals):
    with running(wavefuse, tunable(simulated), "--view", opened=0) as run:
        page = run.page()
        eventually(lambda: page.news()[1])
        assert page.set("center", 433e6)[0] == page.set("gain", 30)[0] == 200
        eventually(lambda: any(each["values"][-1] == np.float32(433.03) for each in page.news()[1]))
        run.process.send_signal(signal.SIGINT)
        run.finish()
    y = run.result()
    assert np.array_equal(y.real, np.arange(len(y))) and (y.imag[[0, -1]] == np.float32([98.51, 433.03])).all()
