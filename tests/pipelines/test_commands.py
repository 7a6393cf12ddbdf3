"""What each command prints."""

import json
import os
import pty
import re
import select
import subprocess

import numpy as np
import pytest
from scipy.io import wavfile
from support import BUILD, COMMAND, CONFIGS, TEST_PLUGINS, assert_close, needs_format, noise

ROUNDTRIP = CONFIGS / "roundtrip.yaml"
MISBEHAVING = ["--plugins", TEST_PLUGINS / "libmisbehaving.so"]


def chain(*stages, source=None, **output):
    source = {"generate": "random", "shape": [3, 5]} if source is None else source
    return {"inputs": {"x": source}, "stages": list(stages), "outputs": {"y": output}}


def test_run_names_the_device_and_sums_up_each_output(on_device, device):
    config = chain({"expr": "_ / where(index(0) > 1, 0, 1)"}, source={"values": [-2, 5, 0, 1, -1]}, file="y.npy")
    first, second = on_device.run(config).stdout.splitlines()
    assert first.startswith(f"device: {device}")
    assert second.startswith("y: float32[5], range -2 to 5, 1 NaN, 2 Inf -> ")


@pytest.mark.parametrize("dtype", [np.int16, np.int64, np.float32, np.float64, np.complex64, np.complex128])
@pytest.mark.parametrize("special", [None, 0, np.nan, np.inf])
def test_the_summary_of_a_long_output_misses_no_value(wavefuse, dtype, special):
    x = np.random.default_rng(0).integers(10, 90, 10_007).astype(dtype)
    x[4099], x[-1] = 3, 97
    if np.dtype(dtype).kind == "i" and special:
        special = None
    x[5000] = 50 if special is None else special
    counts = {"nan": ", 1 NaN", "inf": ", 1 Inf"}.get(str(special), "")
    summary = wavefuse.run({"inputs": {"y": x}, "outputs": {"y": {"file": "y.npy"}}}).stdout
    assert f" {0 if special == 0 else 3} to 97{counts} -> " in summary


def test_auto_says_which_device_it_took(wavefuse, gpu_fault):
    assert wavefuse("run", ROUNDTRIP).stdout.startswith("device: cpu" if gpu_fault else "device: cuda:")


def test_magnitudes_in_the_summary_do_not_overflow(wavefuse):
    config = chain(source={"values": ["3e200+4e200j", "3e-200+4e-200j"], "dtype": "complex128"})
    assert "magnitude 5e-200 to 5e+200" in wavefuse.run(config).stdout


def test_print_follows_indices_whatever_order_the_file_wants(wavefuse):
    config = chain(source={"values": [[1, 2, 3], [4, 5, 6]], "rate": 8000}, file="y.wav", print=True)
    assert wavefuse.run(config).stdout.endswith("[[1, 2, 3],\n [4, 5, 6]]\n")
    long = chain(source={"generate": "index(0)", "shape": 5000}, print=True)
    assert wavefuse.run(long).stdout.endswith("[0, 1, 2, ..., 4997, 4998, 4999]\n")


def test_json_takes_standard_output_for_itself(wavefuse):
    done = wavefuse.run(chain("fft", source={"values": [1, 2]}, print=True), "--json", "--verify")
    report = json.loads(done.stdout)
    assert report["device"] == "cpu"
    assert report["outputs"]["y"]["values"] == [[3, 0], [-1, 0]]
    assert report["verify"]["y"] == {"result": "ok", "error": 0, "tolerance": 1e-4}
    assert "y: complex64[2]" in done.stderr


def test_pipes_carry_raw_samples(on_device):
    samples = noise(2 * 1001, np.int16) // 2
    config = chain({"expr": "conj(_)"}, source={"file": "-", "format": "ci16_le"}, file="-", format="ci16_be")
    done = on_device.run(config, stdin=samples.tobytes(), binary=True)
    np.testing.assert_array_equal(np.frombuffer(done.stdout, ">i2"), samples * np.tile([1, -1], 1001))
    assert "y: complex64[1001]" in done.stderr


def test_integer_outputs_round_saturate_and_warn(wavefuse, tmp_path):
    config = chain(source={"values": [-1, 2.5 / 32768, 1, -7, "nan"], "rate": 8000}, file="y.wav", format="ri16_le")
    done = wavefuse.run(config)
    np.testing.assert_array_equal(wavfile.read(tmp_path / "y.wav")[1], [-32768, 2, 32767, -32768, 0])
    assert "2 samples of 'y' clipped" in done.stderr
    assert "1 NaN" in done.stdout


def test_verify_holds_each_precision_to_its_own_tolerance(backend):
    config = {
        "inputs": {"single": noise((3, 50)), "double": noise((3, 50), np.float64)},
        "stages": [
            {"fft": {"in": "single", "as": "a"}},
            {"convert": "complex128", "as": "widened"},
            {"fft": {"in": "double", "as": "b"}},
        ],
        "outputs": {"a": {}, "widened": {}, "b": {}},
    }
    report = json.loads(backend.run(config, "--verify", "--json").stdout)["verify"]
    assert [report[name]["tolerance"] for name in config["outputs"]] == [1e-4, 1e-4, 1e-10]
    assert 1e-9 < report["a"]["error"] < 1e-6
    backend.run(config, "--verify", "--tolerance", "1e-9", status=3)


def test_verify_fails_on_a_real_mismatch(on_device, tmp_path):
    done = on_device.run(chain("disagreeing", file="y.npy"), "--verify", *MISBEHAVING, status=3)
    assert "relative error 0.333" in done.stdout
    assert not (tmp_path / "y.npy").exists()


def test_verify_reports_a_stage_that_it_cannot_check(on_device, device):
    done = on_device.run(chain("single_only"), "--verify", *MISBEHAVING)
    assert "unverified: 'single_only' has no double-precision code" in done.stderr
    if device == "cuda":
        assert "downloaded and uploaded again" in done.stderr
        done = on_device.run(chain("cuda_only"), "--verify", *MISBEHAVING)
        assert "verify y: unverified" in done.stdout
    else:
        assert "cuda_only" in on_device.run(chain("cuda_only"), *MISBEHAVING, status=None).stderr


def test_explain_needs_no_gpu(wavefuse, tmp_path):
    plan = wavefuse.explain(ROUNDTRIP, "--emit", "source")
    assert (plan["kernels"], plan["uploads"], plan["downloads"]) == (1, 1, 1)
    assert 64 * 64 * 12 <= plan["peak_bytes"] < 64 * 64 * 16
    assert [value["type"] for value in plan["values"]] == ["float32[64, 64]"] + ["complex64[64, 64]"] * 5
    assert "__global__" in (tmp_path / "source/kernel_1.cu").read_text()
    assert wavefuse.explain(ROUNDTRIP, "--no-fuse")["kernels"] == 4
    assert "sm_75" in wavefuse("explain", ROUNDTRIP, "--device", "cuda", "--arch", "sm_75").stdout
    wavefuse("explain", ROUNDTRIP, "--device", "cuda", "--arch", "hopper", status=2)


def test_explain_points_out_a_host_stages_transfers(wavefuse):
    config = chain("magnitude", "single_only", "power")
    plan = wavefuse.explain(config, *MISBEHAVING)
    assert (plan["kernels"], plan["uploads"], plan["downloads"]) == (2, 2, 2)
    assert "no CUDA code" in wavefuse("explain", "pipeline.yaml", "--device", "cuda", *MISBEHAVING).stdout


def test_bench_reports_the_run_and_each_step(on_device, device, tmp_path):
    config = on_device.config(
        chain("fft", source={"generate": "random", "shape": [8, 64], "format": "ci16_le"}, file="y.npy")
    )
    report = json.loads(on_device("bench", config, "--device", device, "--json", "--runs", 7).stdout)
    assert report["device"].startswith(device)
    assert report["runs"] == 7
    assert 0 < report["min_ms"] <= report["median_ms"] <= report["max_ms"]
    assert report["steps"][0]["bytes"] >= 8 * 64 * 12 <= report["peak_bytes"]
    assert not (tmp_path / "y.npy").exists()


def test_tune_remembers_its_winner(on_device, tmp_path, monkeypatch):
    monkeypatch.setenv("WAVEFUSE_CACHE_DIR", str(tmp_path / "cache"))
    x = noise((5, 96))
    assert_close(on_device.apply(["fft"], x, "--tune"), np.fft.fft(x))
    (entry,) = [path for path in (tmp_path / "cache/plans").iterdir() if path.stat().st_size > 50]
    assert_close(on_device.apply(["fft"], x), np.fft.fft(x))
    entry.write_bytes(b"damaged")
    assert_close(on_device.apply(["fft"], x), np.fft.fft(x))


def test_stages_devices_and_info(wavefuse, tmp_path):
    assert any(line.startswith("fft ") for line in wavefuse("stages").stdout.splitlines())
    assert "'frame: VALUE' sets it" in wavefuse("stages", "frame").stdout
    assert json.loads(wavefuse("stages", "frame", "--json").stdout)["params"][0]["required"]
    assert "did you mean 'frame'" in wavefuse("stages", "fram", status=2).stderr
    assert "FFTW" in json.loads(wavefuse("devices", "--json").stdout)["devices"][0]["libraries"].upper()

    wavfile.write(tmp_path / "a.wav", 44100, noise((22050, 2), np.int16))
    info = json.loads(wavefuse("info", "a.wav", "--json").stdout)
    assert (info["shape"], info["dtype"], info["rate"], info["duration"]) == ([2, 22050], "float32", 44100, 0.5)


def test_only_the_formats_in_use_are_loaded(wavefuse, monkeypatch):
    monkeypatch.setenv("LD_DEBUG", "files")
    loaded = wavefuse.run(chain("fft", source=noise(4), file="y.npy")).stderr
    assert "format_npy" in loaded
    heavy = ["libhdf5", "libmatio", "libcairo", "libsndfile", "libcfitsio", "libtiff", "libzmq", "libSoapy", "libcufft"]
    assert not [library for library in heavy if library in loaded]


@needs_format("npz")
def test_a_format_that_lacks_its_library_speaks_only_when_it_is_asked_for(wavefuse, monkeypatch, tmp_path):
    needed = subprocess.check_output(["ldd", BUILD / "lib/wavefuse/plugins/libwavefuse_format_npz.so"], text=True)
    (tmp_path / re.search(r"libzip\S+", needed)[0]).write_text("no library")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=os.pathsep)
    message = wavefuse.run(chain("fft", source=noise(4), file="y.npz"), status=2).stderr
    assert all(phrase in message for phrase in ["cannot be loaded", "libzip", "install libzip"]), message
    assert "libzip" not in wavefuse.run(chain("fft", source=noise(4), file="y.unknown"), status=2).stderr


def test_progress_shows_on_a_terminal_only(wavefuse):
    config = wavefuse.config(chain(source={"file": "-", "format": "rf32_le"}))
    ours, theirs = pty.openpty()
    command = [COMMAND, "run", config, "--device", "cpu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=theirs) as process:
        for _ in range(600):
            process.stdin.write(bytes(1 << 20))
            if select.select([ours], [], [], 0.02)[0]:
                break
        process.communicate()
    os.close(theirs)
    assert b"\x1b[K" in os.read(ours, 4096)
    os.close(ours)
    assert wavefuse.run(config, stdin=bytes(4)).stderr == ""
