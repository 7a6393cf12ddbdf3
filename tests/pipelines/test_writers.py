"""Every format reports a write that fails, and can write to a FIFO."""

import os
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import COMMAND, needs_format, noise

OPTIONAL = {"wav": "audio", "flac": "audio", "mat": "mat", "h5": "hdf5", "png": "png"}
FILES = ["y.npy", "y.cf32", "y.sigmf-data", "y.csv"]
FILES += [pytest.param(f"y.{extension}", marks=needs_format(name)) for extension, name in OPTIONAL.items()]
SIGNAL = noise(20000) / 10


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("missing", [1, 10000])
def test_a_file_that_cannot_grow_fails_and_leaves_the_earlier_one(wavefuse, file, missing):
    wavefuse.write(SIGNAL, file, rate=8000)
    before = {path: path.read_bytes() for path in wavefuse.folder.iterdir()}
    limit = len(before[wavefuse.folder / file]) - missing

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = [COMMAND, "run", wavefuse.folder / "pipeline.yaml", *wavefuse.options]
    done = subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    assert "cannot write" in done.stderr
    assert {path: path.read_bytes() for path in wavefuse.folder.iterdir()} == before


@pytest.mark.parametrize("file", FILES)
def test_a_fifo_gets_the_whole_file(wavefuse, file):
    wavefuse.write(SIGNAL, file, rate=8000)
    path = wavefuse.folder / file
    size, (expected,) = path.stat().st_size, wavefuse.read(file)
    path.unlink()
    os.mkfifo(path)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(subprocess.run, ["cat", path], capture_output=True, timeout=60)
        wavefuse.write(SIGNAL, file, rate=8000)
    assert len(received.result().stdout) == size
    path.unlink()
    path.write_bytes(received.result().stdout)
    assert (wavefuse.read(file)[0] == expected).all()
