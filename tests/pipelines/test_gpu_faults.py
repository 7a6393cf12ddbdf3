"""A fault of the GPU or its driver is named, with CUDA's own word for it."""

import json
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


def test_auto_takes_the_cpu_and_says_why_if_nvrtc_does_not_know_the_cuda_card(wavefuse, gpu, monkeypatch, tmp_path):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests/drivers/old_compiler"), prepend=os.pathsep)
    monkeypatch.setenv("WAVEFUSE_CACHE_DIR", str(tmp_path / "cache"))
    done = wavefuse("run", ROUNDTRIP)
    assert "device: cpu" in done.stdout
    assert all(phrase in done.stderr for phrase in ["using the CPU", "NVRTC 7.5 cannot compile for sm_"]), done.stderr
    assert "cuda:0 is not available: NVRTC 7.5" in wavefuse("devices").stdout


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


@pytest.mark.skipif(not (BUILD / "lib/wavefuse/libwavefuse_cuda.so").exists(), reason="this build has no CUDA")
def test_devices_gives_each_of_nvidias_libraries_or_what_to_install(wavefuse, monkeypatch, tmp_path):
    files = json.loads(wavefuse("devices", "--json").stdout)["files"]
    assert [name.partition(".")[0] for name in files] == ["libcudart", "libnvrtc", "libcufft"]
    assert all(os.path.basename(path) == name and os.path.isfile(path) for name, path in files.items())

    (tmp_path / next(iter(files))).write_text("no library")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=os.pathsep)
    report = json.loads(wavefuse("devices", "--json").stdout)
    assert "libcudart" in report["unavailable"]["cuda"] and "install" in report["hints"]["cuda"]
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests/drivers/old"), prepend=os.pathsep)
    assert f"warning: using the CPU: {report['unavailable']['cuda']}" in wavefuse("run", ROUNDTRIP).stderr
