"""Runs of the command that go on while a test talks to them, on the loopback interface."""

import contextlib
import http.client
import json
import socket
import struct
import subprocess
import time
from urllib.parse import urlsplit

import numpy as np
import pytest
from support import BUILD, COMMAND

LOOPBACK = "127.0.0.1"
needs_view = pytest.mark.skipif(
    not (BUILD / "lib/wavefuse/libwavefuse_view.so").exists(), reason="--view was not built"
)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def copying(address, **keys):
    """A config whose one input is written to y.npy as it is."""
    return {"inputs": {"x": {"file": address, **keys}}, "outputs": {"y": {"from": "x", "file": "y.npy"}}}


def eventually(probe, seconds=60):
    """The first true result."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


class Run:
    def __init__(self, process, folder):
        self.process, self.folder, self.said = process, folder, ""

    def wait_for(self, words):
        """The next line of its messages that has those words."""
        for line in iter(self.process.stderr.readline, ""):
            self.said += line
            if words in line:
                return line.strip()
        raise AssertionError(f"it never said {words!r}:\n{self.said}")

    def finish(self, status=0):
        """Its report. `said` then holds all its messages."""
        assert self.process.wait(120) == status, self.said + self.process.stderr.read()
        self.said += self.process.stderr.read()
        return json.loads(self.process.stdout.read() or "null")

    def result(self, name="y"):
        return np.load(self.folder / f"{name}.npy")

    def page(self):
        return Page(self.wait_for("view: ").removeprefix("view: "))


@contextlib.contextmanager
def running(command, config, *arguments, opened=1):
    """Starts a run, and waits until it has opened so many addresses."""
    words = [COMMAND, "run", command.config(config), "--json", *command.options, *map(str, arguments)]
    with subprocess.Popen(
        words, cwd=command.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            run = Run(process, command.folder)
            for _ in range(opened):
                run.wait_for(": opened ")
            yield run
        finally:
            process.kill()


class Page:
    """Talks to --view as its page does."""

    def __init__(self, address):
        self.address = address
        self.port, self.query = urlsplit(address).port, urlsplit(address).query
        self.last = 0

    def ask(self, path, body=None, query=None, **headers):
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            query = self.query if query is None else query
            connection.request("GET" if body is None else "POST", f"{path}?{query}", body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read()

    def set(self, name, value):
        return self.ask("/set", json.dumps({"name": name, "value": value}))

    def news(self):
        """The run's state, and the previews since the last call."""
        body, records = self.ask("/news", query=f"{self.query}&after={self.last}")[1], []
        while body:
            end = 4 + struct.unpack_from("I", body)[0]
            record = json.loads(body[4:end])
            records.append({**record, "values": np.frombuffer(body, np.float32, record["count"], end)})
            body = body[end + 4 * record["count"] :]
        self.last = records[0]["last"]
        return records[0], records[1:]
