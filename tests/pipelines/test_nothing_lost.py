"""A file output appears whole or not at all."""

import os
import resource
import signal
import stat
import subprocess

import numpy as np
import pytest
from support import COMMAND, TEST_PLUGINS

EARLIER = b"an earlier result"


def config_of(*stages, **outputs):
    return {
        "plugins": str(TEST_PLUGINS / "libmisbehaving.so"),
        "inputs": {"x": {"generate": "index(0)", "shape": [100_000], "rate": 8000}},
        "stages": list(stages),
        "outputs": {name: {"from": "_", "file": file} for name, file in outputs.items()},
    }


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("number", [0, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_failed_or_killed_run_leaves_the_earlier_file(wavefuse, tmp_path, default_signals, number):
    (tmp_path / "old.npy").write_bytes(EARLIER)
    config = config_of({"give_up": {"signal": int(number)}}, a="old.npy", b="new.wav")
    done = wavefuse.run(config, status=-number or 1)
    assert number or ("'give_up'" in done.stderr and "the kernel gave up" in done.stderr)
    assert (tmp_path / "old.npy").read_bytes() == EARLIER
    left = [name for name in names_in(tmp_path) if number != signal.SIGKILL or not name.endswith(".part")]
    assert left == ["old.npy", "pipeline.yaml"]


@pytest.mark.parametrize("extension", ["npy", "wav", "flac", "csv", "sigmf-meta", "png"])
def test_a_full_disk_leaves_the_earlier_file(wavefuse, tmp_path, extension):
    earlier = tmp_path / f"out.{extension}"
    earlier.write_bytes(EARLIER)
    done = subprocess.run(
        [COMMAND, "run", wavefuse.config(config_of({"expr": "sin(_ * _) / 2"}, y=earlier.name)), "--device", "cpu"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert done.returncode == 1, done.stderr
    assert "out." in done.stderr
    assert earlier.read_bytes() == EARLIER
    assert names_in(tmp_path) == [earlier.name, "pipeline.yaml"]


def test_no_output_appears_unless_all_do(wavefuse, tmp_path):
    assert "No space left" in wavefuse.run(config_of(a="a.npy", b="/dev/full"), status=1).stderr
    assert names_in(tmp_path) == ["pipeline.yaml"]


@pytest.mark.parametrize("second", ["a.sigmf-data", "./link/a.sigmf-data"])
def test_two_outputs_may_not_name_the_halves_of_one_recording(wavefuse, tmp_path, second):
    (tmp_path / "link").symlink_to(".")
    for name in "a.sigmf-meta", "a.sigmf-data":
        (tmp_path / name).write_bytes(EARLIER)
    message = wavefuse.run(config_of(one="a.sigmf-meta", two=second), status=2).stderr
    assert all(words in message for words in ["'one'", "'two'", "both write"]), message
    assert names_in(tmp_path) == ["a.sigmf-data", "a.sigmf-meta", "link", "pipeline.yaml"]
    assert {(tmp_path / name).read_bytes() for name in ("a.sigmf-meta", "a.sigmf-data")} == {EARLIER}


def test_an_output_may_not_lead_to_anothers_companion(wavefuse, tmp_path):
    (tmp_path / "b.npy").symlink_to("a.sigmf-data")
    assert "both write" in wavefuse.run(config_of(one="a.sigmf-meta", two="b.npy"), status=2).stderr
    assert names_in(tmp_path) == ["b.npy", "pipeline.yaml"]


def test_an_output_may_replace_its_own_input(wavefuse, tmp_path):
    np.save(tmp_path / "a.npy", np.arange(5.0))
    (tmp_path / "a.npy").chmod(0o640)
    (tmp_path / "link.npy").symlink_to("a.npy")
    wavefuse.run(config_of({"expr": "2 * _"}, y="link.npy"), "-i", "x=a.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), 2 * np.arange(5.0))
    assert (tmp_path / "link.npy").is_symlink()
    assert stat.S_IMODE((tmp_path / "a.npy").stat().st_mode) == 0o640


def test_a_fifo_is_written_directly(wavefuse, tmp_path):
    fifo = tmp_path / "out.cf32"
    os.mkfifo(fifo)
    with open(tmp_path / "copy", "wb") as copy, subprocess.Popen(["timeout", "60", "cat", fifo], stdout=copy):
        wavefuse.run(config_of(y=fifo.name))
    np.testing.assert_array_equal(np.fromfile(tmp_path / "copy", np.complex64), np.arange(100_000))
    assert fifo.is_fifo()


def test_a_closed_reader_ends_the_run_quietly(wavefuse, tmp_path):
    command = [COMMAND, "run", wavefuse.config(config_of(y="-")), "--device", "cpu"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(8)
        process.stdout.close()
        assert b"error" not in process.stderr.read()
    assert process.returncode == 0
