"""Configs as dicts, `run`, `explain` and pickles."""

import os
import pickle
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import scipy.signal
from support import BUILD, assert_close, assert_same, noise, peak_resident_bytes, wide

SCALED = {
    "params": {"gain": 2},
    "inputs": {"x": {}},
    "stages": [{"expr": "$gain * _", "as": "y"}, {"reduce": "sum", "as": "total"}],
    "outputs": {"y": {}, "total": {}},
}


def test_a_dict_holds_pythons_and_numpys_own_values(package, device, tmp_path):
    taps, x = noise(5, np.float64), noise((3, 101), np.float64)
    path = tmp_path / 'null: "a", #1 é 𝄞.npy'
    np.save(path, x)
    config = {
        "inputs": {"x": {"file": path}, "null": {"values": np.array([[1e-300 - 2j], [np.inf], [-0.5j]])[::2]}},
        "stages": ({"fir": {"taps": taps, "down": np.int64(2)}}, {"convert": np.float32, "as": "y"}),
        "outputs": {"y": None, "z": {"from": "null"}},
    }
    results = package.Pipeline(config, device=device)()
    assert results["y"].dtype == np.float32
    assert_close(results["y"], scipy.signal.lfilter(taps, 1, x)[:, ::2])
    assert_close(results["z"], [[-2j], [-0.5j]])


def test_a_fault_in_a_dict_names_its_entry(package):
    with pytest.raises(package.ConfigError, match=r"^config\['stages'\]\[1\]: error: unknown stage 'ftt'"):
        package.Pipeline({**SCALED, "stages": ["fft", "ftt"]})
    with pytest.raises(package.ConfigError, match=r"^config\['stages'\]\[0\]: error: .*axis"):
        package.Pipeline({"inputs": {"x": {}}, "stages": [{"fft": 3}], "outputs": {"y": {}}})(noise(4))
    with pytest.raises(TypeError, match="not set"):
        package.Pipeline({**SCALED, "stages": {"fft"}})


def test_parameters_of_one_run_do_not_last(package, device):
    pipeline, x = package.Pipeline(SCALED, {"gain": 3}, device), noise((2, 7))
    for params, gain in ({"gain": 5}, 5), (None, 3), ({"gain": -0.25}, -0.25), ({"gain": 5}, 5):
        assert_close(pipeline.run({"x": x}, params)["y"], gain * wide(x))
    with pytest.raises(package.ConfigError, match="did you mean 'gain'"):
        pipeline.run({"x": x}, {"gaim": 1})


def test_out_is_filled_and_the_rest_is_made(package, device):
    x, y = noise((3, 7)), np.empty((3, 7), np.float32)
    results = package.Pipeline(SCALED, device=device).run({"x": x}, out={"y": y})
    assert results["y"] is y
    assert_same(y, 2 * x)
    assert_close(results["total"], 2 * wide(x).sum(-1))


def test_an_out_that_does_not_fit_is_refused_untouched(package):
    pipeline = package.Pipeline(SCALED, device="cpu")
    memory = np.ones((9, 7), np.float32)
    frozen = memory[6:]
    frozen.flags.writeable = False
    for out, message in [
        ({"y": memory[3:5]}, r"must be float32 of shape \(3, 7\)"),
        ({"y": memory[3:6].view(np.int32)}, "must be float32"),
        ({"y": memory[3::2]}, "dense"),
        ({"y": memory[2:5]}, "shares memory with 'x'"),
        ({"y": memory[3:6], "total": memory[5, 4:]}, "shares memory with 'y'"),
        ({"y": frozen}, "writable"),
        ({"y": memory[3:6].view(">f4")}, "writable"),
        ({"y": [0.0]}, "writable"),
        ({"z": memory[3:6]}, "no output named 'z'"),
    ]:
        with pytest.raises(package.ConfigError, match=message):
            pipeline.run({"x": memory[2::-1]}, out=out)
    assert (memory == 1).all()


def test_truth_values_count_as_numbers(package, device):
    x = noise((3, 7)) > 0
    assert_close(package.Pipeline(SCALED, device=device)(x)["total"], 2 * x.sum(-1))


def test_files_in_and_files_or_arrays_out(package, device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = noise((3, 1001))
    np.save("x.npy", x)
    config = {**SCALED, "inputs": {"x": {"spacing": [0.5, 1]}}, "outputs": {"y": {}, "total": {"file": "own.npy"}}}
    results = package.Pipeline(config, device=device).run({"x": "x.npy"}, {"gain": 4}, {"y": tmp_path / "y.npy"})
    assert list(results) == ["total"] and sorted(os.listdir()) == ["x.npy", "y.npy"]
    assert_same(np.load("y.npy"), 4 * x)
    assert_close(results["total"], 4 * wide(x).sum(-1))
    assert results.axes["total"][0].step == 0.5


def test_faults_and_warnings_of_files(package, tmp_path):
    pipeline = package.Pipeline({"inputs": {"x": {"rate": 8000}}, "outputs": {"x": {"format": "ri8"}}}, device="cpu")
    np.save(tmp_path / "x.npy", np.float32([0, 3]))
    for _ in range(2):
        with pytest.warns(UserWarning, match="clip"):
            pipeline.run({"x": tmp_path / "x.npy"}, out={"x": tmp_path / "y.raw"})
    with pytest.raises(package.ConfigError, match="missing.npy"):
        pipeline.run({"x": tmp_path / "missing.npy"})
    with pytest.raises(TypeError, match="either arrays or paths"):
        pipeline.run({"x": noise(3)}, out={"x": tmp_path / "z.npy"})


def python_program(text):
    return "env", f"PYTHONPATH={BUILD / 'python'}", sys.executable, "-c", f"import wavefuse\n{text}"


@pytest.mark.usefixtures("package")
def test_tracing_is_imported_at_its_first_use():
    script = """
import sys
assert "wavefuse._trace" not in sys.modules and {"fuse", "stages"} <= set(dir(wavefuse))
from wavefuse import *
assert isinstance(fuse(stages.fft), Fused) and Array is sys.modules["wavefuse._array"].Array
"""
    subprocess.run(python_program(script), check=True)


@pytest.mark.usefixtures("package")
def test_a_file_streams(tmp_path):
    size = 2**29
    with open(tmp_path / "zeros.cf32", "wb") as file:
        file.truncate(size)
    config = {"inputs": {"x": {}}, "stages": [{"welch": 64}], "outputs": {"y": {}}}
    text = f"assert wavefuse.Pipeline({config}, device='cpu').run({{'x': 'zeros.cf32'}})['y'].shape == (64,)"
    assert peak_resident_bytes(*python_program(text), cwd=tmp_path) < size / 2


@pytest.mark.usefixtures("package", "default_signals")
def test_ctrl_c_ends_a_live_recording_and_keeps_it(tmp_path):
    config = {"inputs": {"x": {"format": "rf32_le"}}, "outputs": {"x": {}}}
    text = f"wavefuse.Pipeline({config}, device='cpu').run({{'x': '-'}}, out={{'x': 'y.npy'}})"
    x = noise(2**20)
    with subprocess.Popen(python_program(text), cwd=tmp_path, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdin.write(x.tobytes())
        child.stdin.flush()
        time.sleep(0.3)  # so that it is likely to be waiting for more
        child.send_signal(signal.SIGINT)
        child.wait(60)
        assert b"KeyboardInterrupt" in child.stderr.read()
    kept = np.load(tmp_path / "y.npy")
    assert len(kept) > 0
    assert_same(kept, x[: len(kept)])


def test_explain_is_the_commands(package, wavefuse):
    config = {"inputs": {"x": {}}, "stages": ["fft", "power"], "outputs": {"y": {}}}
    x = noise((5, 96))
    text = package.Pipeline(config, device="cpu").explain(x=x)
    printed = wavefuse("explain", wavefuse.config({**config, "inputs": {"x": x}}), "--device", "cpu").stdout
    assert "complex64[5, 96]" in text
    assert text.partition("On each run:")[2] == printed.partition("On each run:")[2] != ""


def test_a_pipeline_and_its_results_are_pickled(package):
    x = noise((2, 7))
    pipeline = package.Pipeline(SCALED, {"gain": 3}, "cpu")
    pipeline.run({"x": x}, {"gain": 1})
    results = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(pipeline))(x)))
    assert_close(results["y"], 3 * wide(x))
    assert results.axes["y"][1].length == 7


@pytest.mark.parametrize("name", ["Axis", "ConfigError", "Error", "Results", "RunError"])
def test_released_pickles_find_their_classes(package, name):
    assert pickle.loads(f"cwavefuse._pipeline\n{name}\n.".encode()) is getattr(package, name)
