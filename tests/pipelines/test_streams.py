"""Pipes, and files that are larger than the memory allowed."""

import os
import pty
import select
import subprocess

import numpy as np
import pytest
import scipy.signal
from support import COMMAND, CONFIGS, SANITIZED, assert_close, noise, peak_resident_bytes

MEBIBYTE = 1 << 20
PSD = {"inputs": {"x": {"file": "capture.cs16"}}, "stages": [{"welch": 1024}], "outputs": {"y": {}}}


def on_pipe(stages, rate=1000, **output):
    return {
        "inputs": {"x": {"file": "-", "format": "rf64_le", "rate": rate}},
        "stages": stages,
        "outputs": {"y": output},
    }


def start(command, config, *arguments):
    return subprocess.Popen(
        [COMMAND, "run", command.config(config), *command.options, *arguments],
        cwd=command.folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
    )


def read_exactly(stream, count):
    data = b""
    while len(data) < count:
        assert select.select([stream], [], [], 60)[0], "nothing came"
        piece = os.read(stream.fileno(), count - len(data))
        assert piece, "it ended early"
        data += piece
    return data


def sparse_file(path, size):
    with open(path, "wb") as file:
        file.truncate(size)


def test_the_fm_receiver_gives_the_same_audio_on_a_pipe(on_device):
    iq = (127.5 + 100 * np.exp(5j * np.sin(np.arange(300001) / 400)).view(np.float64)).astype(np.uint8)
    iq.tofile(on_device.folder / "capture.cu8")
    whole = on_device.run(CONFIGS / "fm.yaml", "-i", "iq=capture.cu8", "-o", "audio=-", binary=True).stdout
    piped = on_device.run(CONFIGS / "fm.yaml", "-i", "iq=-", "-o", "audio=-", stdin=iq.tobytes(), binary=True).stdout
    assert len(piped) == 2 * 6001
    assert np.abs(np.frombuffer(piped, np.int16).astype(int) - np.frombuffer(whole, np.int16)).max() <= 1


@pytest.mark.parametrize(
    "stages",
    [
        [{"welch": 64}, "db"],
        [{"stft": 32}],
        [{"stft": 32}, "istft"],
        [{"resample": {"up": 3, "down": 7}}, "cumsum"],
        ["cumsum", {"slice": {"start": 400, "stop": -30}}, {"pad": {"before": 300, "after": 9}}],
        [{"slice": {"stop": 120}}],
        ["peak"],
        [{"expr": "index(-1)"}],
    ],
    ids=str,
)
def test_a_pipe_gives_what_a_file_does(on_device, stages):
    x = noise(1024, np.float64)
    expected = on_device.apply(stages, {**on_device.entry(x), "rate": 1000})
    on_device.run(on_pipe(stages, file="piped.npy"), stdin=x.tobytes())
    assert_close(np.load(on_device.folder / "piped.npy"), expected, 1e-12)


@pytest.mark.parametrize("length", [1, 3, 50])
def test_a_pipe_may_end_anywhere(wavefuse, length):
    x = noise(length, np.float64)
    wavefuse.run(on_pipe([{"fir": {"taps": [1, 2, 3, 4, 5]}}, "cumsum"], file="y.npy"), stdin=x.tobytes())
    assert_close(np.load(wavefuse.folder / "y.npy"), np.cumsum(np.convolve(x, [1, 2, 3, 4, 5])[:length]))


def test_each_run_on_a_pipe_takes_the_taps_that_its_file_holds(on_device):
    x = noise(30_000, np.float64)
    config = on_pipe([{"convolve": {"in": ["x", "h"]}}], file="y.npy")
    config["inputs"]["h"] = {"file": "h.npy"}
    for taps in noise((2, 1501), np.float64):
        np.save(on_device.folder / "h.npy", taps)
        on_device.run(config, "--chunk", "4096", stdin=x.tobytes())
        assert_close(np.load(on_device.folder / "y.npy"), np.convolve(x, taps), 1e-13)


def test_an_empty_pipe_gives_empty_outputs_and_has_no_largest_value(wavefuse):
    wavefuse.run(on_pipe([{"fir": {"taps": [1, 2]}}, "cumsum"], file="y.npy"), stdin=b"")
    assert np.load(wavefuse.folder / "y.npy").shape == (0,)
    assert "empty" in wavefuse.run(on_pipe([{"reduce": "max"}]), stdin=b"", status=2).stderr


@pytest.mark.parametrize(
    ("stages", "words"),
    [
        ([{"normalize": "peak"}], "'normalize' needs the whole signal and so takes two passes"),
        (["detrend"], "'detrend' needs the whole signal"),
        ([{"slice": {"step": -1}}], "'slice' needs the whole signal"),
        (["fft"], "not known until the input ends"),
    ],
    ids=str,
)
def test_a_stage_that_needs_the_whole_signal_is_refused_on_a_pipe(wavefuse, stages, words):
    assert words in wavefuse.run(on_pipe(stages, file="y.npy"), stdin=bytes(800), status=2).stderr
    assert not (wavefuse.folder / "y.npy").exists()


def test_each_50_ms_comes_out_before_more_goes_in_however_short_the_reads(wavefuse):
    x = noise(200, np.float64)
    with start(wavefuse, on_pipe(["cumsum"], file="-")) as process:
        for first in range(0, 200, 50):
            data = x[first : first + 50].tobytes()
            for at in range(0, len(data), 37):
                process.stdin.write(data[at : at + 37])
            assert_close(np.frombuffer(read_exactly(process.stdout, 400)), np.cumsum(x)[first : first + 50])
        process.stdin.close()
        assert process.wait(60) == 0


def test_a_closed_reader_ends_the_run_quietly(wavefuse):
    with start(wavefuse, on_pipe(["cumsum"], file="-"), "-i", "x=/dev/zero") as process:
        read_exactly(process.stdout, 8)
        process.stdout.close()
        assert process.wait(60) == 0
        assert b"error" not in process.stderr.read()


def test_a_file_that_shrinks_is_an_error_and_leaves_no_output(wavefuse):
    sparse_file(wavefuse.folder / "capture.cs16", 8 * MEBIBYTE)
    config = {**PSD, "stages": [{"magnitude": {}, "as": "y"}], "outputs": {"y": {"file": "-"}, "x": {"file": "x.npy"}}}
    with start(wavefuse, config, "--chunk", "65536") as process:
        read_exactly(process.stdout, 8)
        os.truncate(wavefuse.folder / "capture.cs16", 0)
        assert b"capture.cs16" in process.communicate(timeout=60)[1].split(b"error")[1]
        assert process.returncode == 2
    assert sorted(os.listdir(wavefuse.folder)) == ["capture.cs16", "pipeline.yaml"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers use memory of their own")
def test_memory_stays_under_its_cap_whatever_the_length(wavefuse):
    peaks = []
    for size in (20 * MEBIBYTE, 200 * MEBIBYTE):
        sparse_file(wavefuse.folder / "capture.cs16", size)
        words = ["run", wavefuse.config(PSD), "--device", "cpu", "--threads", 2, "--memory", "8M"]
        peaks.append(peak_resident_bytes(COMMAND, *words, cwd=wavefuse.folder))
    assert peaks[1] < peaks[0] + 4 * MEBIBYTE
    assert peaks[1] < 48 * MEBIBYTE


@pytest.mark.skipif(SANITIZED, reason="the sanitizers use memory of their own")
def test_memory_stays_flat_on_a_pipe(wavefuse):
    config = wavefuse.config(
        on_pipe(["cumsum", {"fir": {"taps": [1, 2, 3]}}], rate=1e6, file="/dev/null", format="rf64_le")
    )
    line = f"head -c $0M /dev/zero | '{COMMAND}' run '{config}' --device cpu"
    short, long = (peak_resident_bytes("sh", "-c", line, size, cwd=wavefuse.folder) for size in (10, 100))
    assert long < short + 4 * MEBIBYTE


def test_a_memory_cap_splits_a_run_and_keeps_its_answer(on_device):
    x = noise(300000, np.complex64)
    assert_close(
        on_device.apply([{"welch": 256}], x, "--memory", "512K"),
        scipy.signal.welch(x.astype(complex), return_onesided=False)[1],
    )
    assert_close(on_device.apply([{"normalize": "peak"}], x, "--memory", "512K"), x / np.abs(x).max())


def test_what_cannot_be_split_says_how_much_it_needs(wavefuse):
    config = {"inputs": {"x": noise(1 << 18, np.complex64)}, "stages": ["fft"], "outputs": {"y": {"file": "y.npy"}}}
    done = wavefuse.run(config, "--memory", "1M", status=1)
    assert "MiB, and --memory allows 1" in done.stderr
    assert "'fft' needs a whole axis" in done.stderr
    assert "device" not in done.stdout


@pytest.mark.skipif(SANITIZED, reason="the sanitizers use memory of their own")
@pytest.mark.parametrize(
    ("formula", "shape"), [("random", [2**25]), ("sin(index(0))", [2**25]), ("index(0) * coord(1)", [2**12, 2**13])]
)
def test_a_generated_input_stays_under_the_memory_cap(wavefuse, formula, shape):
    config = {
        "inputs": {"x": {"generate": formula, "shape": shape}},
        "stages": [{"reduce": "max"}],
        "outputs": {"y": {}},
    }
    words = ["run", wavefuse.config(config), "--device", "cpu", "--threads", 2, "--memory", "16M"]
    assert peak_resident_bytes(COMMAND, *words, cwd=wavefuse.folder) < 64 * MEBIBYTE


def test_a_generated_input_gives_the_same_values_under_a_cap(on_device):
    source = {"generate": "cos(index(0)) + index(1) / 7", "shape": [401, 503], "dtype": "float64"}
    rows, columns = np.indices((401, 503))
    result = on_device.apply([{"reduce": {"op": "sum", "axes": [1]}}], source, "--memory", "256K")
    assert_close(result, (np.cos(rows) + columns / 7).sum(1))


def test_a_terminal_shows_progress(wavefuse):
    sparse_file(wavefuse.folder / "capture.cs16", 1 << 40)
    terminal, its_end = pty.openpty()
    words = [COMMAND, "run", wavefuse.config(PSD), "--device", "cpu"]
    with (
        subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=its_end) as process,
        open(terminal, "rb", 0) as screen,
    ):
        try:
            shown = read_exactly(screen, 200).decode(errors="replace")
        finally:
            process.terminate()
    os.close(its_end)
    assert "B/s" in shown
    assert "left" in shown
