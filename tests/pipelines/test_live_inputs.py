"""A signal ends a live input, and the recording is kept."""

import contextlib
import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from scipy.io import wavfile
from support import COMMAND, TEST_PLUGINS, assert_close, noise
from test_streams import on_pipe, read_exactly, start

pytestmark = pytest.mark.usefixtures("default_signals")

SAMPLES = noise(123, np.float64) / 10  # two chunks and part of a third
READERS = ["--plugins", TEST_PLUGINS / "liblive_readers.so"]


def recorder():
    config = on_pipe([{"pad": {"after": 5}, "as": "y"}], file="-")
    config["outputs"]["x"] = {"file": "saved.wav"}
    return config


@contextlib.contextmanager
def recording(command, source="-"):
    """A run that has written two chunks, and waits for the rest of the third."""
    os.mkfifo(command.folder / "fifo")
    with (
        start(command, recorder(), "-i", f"x={source}") as process,
        open(command.folder / "fifo", "wb", 0) if source == "fifo" else process.stdin as feed,
    ):
        feed.write(SAMPLES.tobytes())
        read_exactly(process.stdout, 800)
        yield process


def assert_recorded(process, folder):
    assert process.wait(60) == 0, process.stderr.read()
    rate, saved = wavfile.read(folder / "saved.wav")
    assert rate == 1000
    assert_close(saved, SAMPLES, 1e-7)


@pytest.mark.parametrize("source", ["-", "fifo"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_finishes_the_outputs(wavefuse, source, name):
    with recording(wavefuse, source) as process:
        process.send_signal(getattr(signal, name))
        assert_recorded(process, wavefuse.folder)
        np.testing.assert_array_equal(np.frombuffer(process.stdout.read()), np.pad(SAMPLES[100:], (0, 5)))


def test_signals_that_come_together_count_as_one(wavefuse):
    with recording(wavefuse) as process:
        for number in signal.SIGSTOP, signal.SIGTERM, signal.SIGHUP, signal.SIGCONT:
            process.send_signal(number)
        assert_recorded(process, wavefuse.folder)


def test_a_reader_that_was_stopped_too_does_not_cost_the_recording(wavefuse):
    with recording(wavefuse) as process:
        process.stdout.close()
        process.send_signal(signal.SIGINT)
        assert_recorded(process, wavefuse.folder)
        assert b"the other outputs are finished without it" in process.stderr.read()


def test_an_ignored_hangup_stays_ignored(wavefuse):
    words = ["nohup", COMMAND, "run", wavefuse.config(recorder()), "--device", "cpu"]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        for half in SAMPLES[:50], SAMPLES[50:100]:
            process.stdin.write(half.tobytes())
            read_exactly(process.stdout, 400)
            process.send_signal(signal.SIGHUP)
            time.sleep(0.1)
        process.stdin.write(SAMPLES[100:].tobytes())
        process.stdin.close()
        assert_recorded(process, wavefuse.folder)


def test_a_second_signal_ends_a_run_that_cannot_finish(wavefuse):
    config = recorder()
    config["stages"][0]["pad"]["after"] = 10**7  # more than standard output's pipe holds
    with start(wavefuse, config) as process:
        process.stdin.write(SAMPLES.tobytes())
        read_exactly(process.stdout, 800)
        process.send_signal(signal.SIGTERM)
        read_exactly(process.stdout, 800)
        time.sleep(0.2)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == -signal.SIGTERM
    assert os.listdir(wavefuse.folder) == ["pipeline.yaml"]


def test_a_reader_that_cannot_be_cancelled_is_left_behind(wavefuse):
    config = {
        "inputs": {"x": {"file": "live.stuck", "rate": 1000}},
        "outputs": {"x": {"file": "x.npy"}, "y": {"from": "x", "file": "-"}},
    }
    os.mkfifo(wavefuse.folder / "live.stuck")
    x = SAMPLES.astype(np.float32)
    with start(wavefuse, config, *READERS) as process, open(wavefuse.folder / "live.stuck", "wb", 0) as feed:
        feed.write(x.tobytes())
        read_exactly(process.stdout, 400)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert b"cannot cancel a read" in process.stderr.read()
    np.testing.assert_array_equal(np.load(wavefuse.folder / "x.npy"), x[:100])


def test_lost_samples_are_counted_once(wavefuse):
    (wavefuse.folder / "radio.lossy").touch()
    done = wavefuse.run(
        {"inputs": {"x": {"file": "radio.lossy"}}, "outputs": {"x": {}}}, *READERS, "--json", "--chunk", 300
    )
    assert json.loads(done.stdout)["lost_samples"] == 150
    assert "150 samples of 'x' were lost, in 2 gaps" in done.stderr
