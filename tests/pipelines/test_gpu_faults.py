"""A fault of the GPU or its driver is named, with CUDA's own word for it."""

import os

import pytest
from support import BUILD, CONFIGS, TEST_PLUGINS

ROUNDTRIP = CONFIGS / "roundtrip.yaml"


def config_of(*stages, shape=(8, 6)):
    return {"inputs": {"x": {"generate": "random", "shape": shape}}, "stages": stages, "outputs": {"y": {}}}


@pytest.mark.skipif(not (BUILD / "lib/wavefuse/libwavefuse_cuda.so").exists(), reason="this build has no CUDA")
@pytest.mark.parametrize(
    ("driver", "phrases"),
    [
        ("absent", ["no NVIDIA driver is installed", "--device cpu"]),
        ("old", ["driver is for CUDA 11.4, which is too old", "cudaErrorInsufficientDriver", "update the driver"]),
    ],
)
def test_a_missing_or_old_driver(wavefuse, monkeypatch, driver, phrases):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests/drivers" / driver), prepend=os.pathsep)
    message = wavefuse("run", ROUNDTRIP, "--device", "cuda", status=1).stderr
    assert all(phrase in message for phrase in phrases), message
    assert phrases[0] in wavefuse("devices").stdout
    assert "device: cpu" in wavefuse("run", ROUNDTRIP).stdout


def test_a_wrong_cuda_device_number(wavefuse, gpu):
    assert "no cuda:99 (cudaErrorInvalidDevice)" in wavefuse("run", ROUNDTRIP, "--device", "cuda:99", status=2).stderr


def test_too_little_cuda_memory_names_the_stage_and_the_size(wavefuse, gpu):
    config = wavefuse.config(config_of("fft", shape=[2**38]))
    message = wavefuse("run", config, "--device", "cuda", status=1).stderr
    assert all(phrase in message for phrase in ["out of memory", "TiB", "'fft'"]), message


def test_a_sticky_cuda_error_asks_for_a_restart_and_no_fuse_pins_it(wavefuse, gpu):
    config = wavefuse.config(config_of("magnitude", "trap", "power"))
    arguments = ["run", config, "--device", "cuda", "--plugins", TEST_PLUGINS / "libmisbehaving.so"]
    assert "restart" in wavefuse(*arguments, status=1).stderr
    assert "trap" in wavefuse(*arguments, "--no-fuse", status=1).stderr.splitlines()[0].split("error:", 1)[1]
