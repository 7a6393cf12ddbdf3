"""The introductory configs, the main job on a real recording, and the example plugins."""

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile
from support import (
    CONFIGS,
    EXAMPLE_PLUGINS,
    FLOATING,
    REAL,
    Case,
    assert_close,
    needs_format,
    noise,
    wide,
)

REVERBS = ["reverb.yaml", "reverb_by_hand.yaml"]
WITH_EXAMPLES = ["--plugins", EXAMPLE_PLUGINS]


def counts(plan):
    return plan["uploads"], plan["kernels"], plan["downloads"]


@pytest.mark.parametrize("shape", [(64, 64), (48, 80)])
def test_roundtrip_returns_its_input(backend, shape):
    x = noise(shape)
    (result,) = backend.results(CONFIGS / "roundtrip.yaml", ["result"], "-i", f"signal={backend.save(x)}")
    assert result.dtype == np.complex64
    assert_close(result, x)
    (result,) = backend.results(
        CONFIGS / "roundtrip.yaml",
        ["result"],
        "--set",
        f"rows={shape[0]}",
        "--set",
        f"cols={shape[1]}",
    )
    assert_close(result, backend.apply([], {"generate": "random", "shape": shape}))


def test_roundtrip_is_one_kernel(wavefuse):
    assert wavefuse.explain(CONFIGS / "roundtrip.yaml")["kernels"] == 1


def test_eight_points(on_device):
    printed = on_device.run(CONFIGS / "eight_points.yaml").stdout
    assert "230.99" in printed
    assert "-82.73" in printed


def test_two_volumes(backend):
    first, second = backend.results(CONFIGS / "two_volumes.yaml", ["first_back", "second_back"])
    assert_close(first, np.full((64, 64, 128), 2 + 1j))
    assert_close(second, np.full((64, 64, 128), 4 + 5j))


@pytest.mark.parametrize("config", REVERBS)
def test_reverb_takes_any_lengths(backend, config):
    speech, room = noise(101), noise(1000, seed=1)
    files = ["-i", f"speech={backend.save(speech)}", "-i", f"room={backend.save(room)}"]
    assert_close(
        backend.results(CONFIGS / config, ["wet"], *files)[0],
        np.convolve(wide(speech), wide(room)),
    )
    assert backend.results(CONFIGS / config, ["wet"])[0].shape == (88200 + 22050 - 1,)


@pytest.mark.parametrize("config", REVERBS)
@needs_format("audio")
def test_reverb_reproduces_the_recording(backend, data, config):
    files = [
        "-i",
        f"speech={data}/audio/speech.wav",
        "-i",
        f"room={data}/audio/room_ir_mono.wav",
    ]
    backend.run(CONFIGS / config, *files, "-o", "wet=wet.wav")
    rate, wet = wavfile.read(backend.folder / "wet.wav")
    assert rate == 44100
    assert abs(wet).max() == pytest.approx(10.79305, abs=1e-5)
    assert abs(wide(wet) * 0.09264939 * 32768 - wavfile.read(data / "audio/speech_in_room.wav")[1]).max() <= 1.02


def main_job(data, to_complex):
    tilt = {"expr": "_ / (1 + (coord(-1)/2000)**2)"}
    stages = [{"frame": 4096}, "window", to_complex, "fft", tilt, "normalize", "ifft"]
    return {
        "inputs": {"x": {"file": f"{data}/audio/speech.wav"}},
        "stages": stages,
        "outputs": {"y": {}},
    }


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
@pytest.mark.parametrize("to_complex", ["real_to_complex", "own_real_to_complex"])
@needs_format("audio")
def test_the_main_job_matches_scipy(backend, data, to_complex):
    rate, speech = wavfile.read(data / "audio/speech.wav")
    frames = speech[: len(speech) // 4096 * 4096].reshape(-1, 4096) / 32768 * signal.get_window("hann", 4096)
    expected = np.fft.ifft(np.fft.fft(frames) / (1 + (np.fft.fftfreq(4096, 1 / rate) / 2000) ** 2))
    assert_close(backend.results(main_job(data, to_complex), ["y"], *WITH_EXAMPLES)[0], expected)


@needs_format("audio")
def test_the_main_job_is_one_upload_one_kernel_and_one_download(wavefuse, data):
    assert counts(wavefuse.explain(main_job(data, "real_to_complex"))) == (1, 1, 1)


@needs_format("audio")
def test_a_plugins_own_kernel_keeps_the_data_on_the_device(wavefuse, data):
    if b"cudaLaunchKernel" not in (EXAMPLE_PLUGINS / "libown_kernels.so").read_bytes():
        pytest.skip("the example was built without nvcc")
    uploads, _, downloads = counts(wavefuse.explain(main_job(data, "own_real_to_complex"), *WITH_EXAMPLES))
    assert (uploads, downloads) == (1, 1)


def test_a_mean_of_spectra_over_an_axis_of_unknown_length(on_device):
    x = noise(1000)
    stages = [{"frame": 64}, "window", "fft", {"reduce": {"op": "mean", "axes": [0]}}]
    source = {"file": "-", "format": "rf32_le"}
    on_device.run({"inputs": {"x": source}, "stages": stages, "outputs": {"y": {"file": "y.npy"}}}, stdin=x.tobytes())
    expected = np.fft.fft(x[:960].reshape(-1, 64) * signal.get_window("hann", 64)).mean(0)
    assert_close(np.load(on_device.folder / "y.npy"), expected)


def test_example_stages(backend):
    def cases():
        for dtype in FLOATING:
            x = noise((3, 37), dtype)
            yield Case({"soft_clip": 0.7}, x, wide(x) / (1 + abs(wide(x)) / 0.7))
            yield Case("gate", x, np.where(abs(x) < 0.5, 0, x))
            yield Case("own_real_to_complex", x, x + 0j)
            if dtype in REAL:
                yield Case({"median": 5}, x, signal.medfilt(x, (1, 5)))

    backend.check(cases(), *WITH_EXAMPLES)


@pytest.mark.parametrize("stage", ["soft_clip", "gate"])
def test_described_stages_fuse_between_transforms(wavefuse, stage):
    source = {"generate": "random", "shape": [64, 4096]}
    config = {
        "inputs": {"x": source},
        "stages": ["fft", stage, "normalize", "ifft"],
        "outputs": {"y": {}},
    }
    assert wavefuse.explain(config, *WITH_EXAMPLES)["kernels"] == 1


def test_examples_load_only_when_asked_for(wavefuse):
    assert "soft_clip" not in wavefuse("stages").stdout
    assert "soft_clip" in wavefuse("stages", *WITH_EXAMPLES).stdout
