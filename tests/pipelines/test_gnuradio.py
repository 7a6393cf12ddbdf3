"""Samples go to and from GNU Radio's own blocks, bit for bit."""

import contextlib
import socket

import numpy as np
import pytest
from live import LOOPBACK, copying, eventually, free_port, running
from support import needs_format, noise

gr = pytest.importorskip("gnuradio.gr", reason="GNU Radio is not installed")
blocks, network, zeromq = (pytest.importorskip(f"gnuradio.{name}") for name in ("blocks", "network", "zeromq"))
pmt = pytest.importorskip("pmt")

HEADERS = {"none": (0, 184), "seq": (1, 183), "seq_size": (2, 182)}  # GNU Radio's number, and samples in 1,472 bytes
X = noise(50_021, np.complex64)


@contextlib.contextmanager
def flowing(*chain):
    graph = gr.top_block()
    graph.connect(*chain)
    graph.start()
    try:
        yield graph
    finally:
        graph.stop()
        graph.wait()


def sending(command, x, address):
    return {"inputs": {"x": {**command.entry(x), "rate": 200e3}}, "outputs": {"x": {"file": address}}}


def received(sink, count):
    eventually(lambda: len(sink.data()) >= count)
    return np.array(sink.data(), np.complex64).tobytes()


@pytest.mark.parametrize("header", HEADERS)
def test_udp_from_gnu_radio(wavefuse, header):
    if header == "seq_size":
        pytest.skip("GNU Radio 3.10's UDP sink overruns a buffer with this header, and often crashes")
    (kind, each), port = HEADERS[header], free_port(socket.SOCK_DGRAM)
    x = X[: 40 * each]
    with running(wavefuse, copying(f"udp://:{port}?header={header}", format="cf32_le")) as run:
        with flowing(blocks.vector_source_c(x), network.udp_sink(8, 1, LOOPBACK, port, kind, 1472, True)) as graph:
            graph.wait()
        assert run.finish()["lost_samples"] == 0
    assert run.result().tobytes() == x.tobytes() and "warning" not in run.said


@pytest.mark.parametrize("header", HEADERS)
def test_udp_to_gnu_radio(wavefuse, header):
    (kind, each), port = HEADERS[header], free_port(socket.SOCK_DGRAM)
    x, sink = X[: 40 * each], blocks.vector_sink_c()
    with flowing(network.udp_source(8, 1, port, kind, 1472, True, False, False), sink):
        wavefuse.run(sending(wavefuse, x, f"udp://:{port}?header={header}"))
        assert received(sink, len(x)) == x.tobytes()


def tags():
    values = [
        True,
        None,
        "word",
        7,
        2**40,
        1.5,
        2j,
        (1, "a"),
        [1, 2.5],
        {"k": 1, "l": "m"},
        np.arange(3, dtype=np.float32),
    ]
    return [
        gr.python_to_tag({"offset": 1000 * i, "key": pmt.intern("key"), "value": value, "srcid": pmt.PMT_F})
        for i, value in enumerate([*map(pmt.to_pmt, values), pmt.from_uint64(5), pmt.cons(pmt.PMT_T, pmt.PMT_F)])
    ]


@needs_format("zmq")
@pytest.mark.parametrize("tagged", [False, True])
def test_zeromq_pushed_by_gnu_radio(wavefuse, tagged):
    port = free_port()
    sink = zeromq.push_sink(8, 1, f"tcp://{LOOPBACK}:{port}", 100, tagged)
    with flowing(blocks.vector_source_c(X, False, 1, tags()), sink):
        config = copying(f"zmq+pull://:{port}" + "?tags" * tagged, format="cf32_le", rate=len(X))
        assert "warning" not in wavefuse.run(config, "--duration", 1).stderr
    assert np.load(wavefuse.folder / "y.npy").tobytes() == X.tobytes()


@needs_format("zmq")
@pytest.mark.parametrize(("key", "options"), [("", ""), ("iq", "?key=iq&tags")])
def test_zeromq_published_by_gnu_radio(wavefuse, key, options):
    """A subscriber starts wherever the signal then is."""
    port = free_port()
    sink = zeromq.pub_sink(8, 1, f"tcp://{LOOPBACK}:{port}", 100, "tags" in options, -1, key)
    with flowing(blocks.vector_source_c(X, True), blocks.throttle(8, 500e3), sink):
        wavefuse.run(copying(f"zmq+sub://:{port}{options}", format="cf32_le", rate=len(X)), "--duration", 1)
    y = np.load(wavefuse.folder / "y.npy")
    assert y.tobytes() == np.roll(X, -np.argmax(y[0] == X)).tobytes()


@needs_format("zmq")
@pytest.mark.parametrize("address", ["zmq+push://:{}", "zmq+pub://:{}?wait", "zmq+pub://:{}?wait&key=iq"])
def test_zeromq_to_gnu_radio(wavefuse, address):
    port, sink = free_port(), blocks.vector_sink_c()
    common = 8, 1, f"tcp://{LOOPBACK}:{port}", 100, False, -1
    with running(wavefuse, sending(wavefuse, X, address.format(port))) as run:
        source = (
            zeromq.pull_source(*common) if "push" in address else zeromq.sub_source(*common, "iq" * ("key" in address))
        )
        with flowing(source, sink):
            run.finish()
            assert received(sink, len(X)) == X.tobytes()


@needs_format("zmq")
def test_zeromq_messages_with_tags_need_the_option(wavefuse):
    port = free_port()
    sink = zeromq.push_sink(8, 1, f"tcp://{LOOPBACK}:{port}", 100, True)
    with (
        flowing(blocks.vector_source_c(X), sink),
        running(wavefuse, copying(f"zmq+pull://:{port}", format="cf32_le")) as run,
    ):
        assert "add ?tags to the address" in run.wait_for("warning")
