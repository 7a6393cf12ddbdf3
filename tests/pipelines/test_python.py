"""The Python package, in the build folder."""

import concurrent.futures
import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
from support import BUILD, CONFIGS, assert_close, noise, wide

FILTER = """
params: {axes: [-1]}
inputs: {signal: , response: {values: 2}}
stages: [fft: $axes, multiply: {in: [_, response]}, normalize, ifft]
outputs: {result: }
"""


def filtered(signal, response=2):
    return np.fft.ifft(np.fft.fft(wide(signal)) * response)


@pytest.fixture(scope="module")
def package():
    if not list((BUILD / "python/wavefuse").glob("_core*.so")):
        pytest.skip("the Python package was not built: configure with -DWAVEFUSE_PYTHON=ON")
    sys.path.insert(0, str(BUILD / "python"))
    return importlib.import_module("wavefuse")


def test_the_documented_call(package, device):
    pipeline = package.Pipeline(CONFIGS / "roundtrip.yaml", params={"rows": 128}, device=device)
    assert (pipeline.inputs, pipeline.outputs) == (("signal",), ("result",))
    assert pipeline()["result"].shape == (128, 64)
    signal = noise((48, 80))
    result = pipeline(signal=signal)["result"]
    assert type(result) is np.ndarray and result.dtype == np.complex64
    assert_close(result, signal)


def test_any_layout_works_and_is_left_alone(package, device):
    pipeline = package.Pipeline(FILTER, device=device, text=True)
    base = noise((12, 30), np.complex64)
    frozen = base.copy()
    frozen.flags.writeable = False
    misaligned = np.frombuffer(b"1234" + base.tobytes(), np.complex64, offset=4)
    views = [base, base.T, base[::-2, 1::3], base.real, frozen, misaligned, np.broadcast_to(base[0], (4, 30))]
    views += [base.astype(">c16"), noise((3, 7), np.int16), base[:0], [1.0, 2.0, 4.0]]
    results = [pipeline(view)["result"] for view in views]
    for view, result in zip(views, results):
        assert_close(result, filtered(view))
    np.testing.assert_array_equal(base, frozen)


def test_parameters_and_several_inputs(package):
    signal, response = noise((6, 5), np.float64), noise((6, 1), np.complex128)
    pipeline = package.Pipeline(FILTER, {"axes": np.array([0])}, "cpu", text=True)
    assert_close(pipeline(signal, response=response)["result"], filtered(signal.T, response.T).T)


def test_integers_of_the_inputs_format_are_decoded(package, device):
    pipeline = package.Pipeline("{inputs: {iq: {format: ci16_le}}, outputs: {iq: }}", device=device, text=True)
    raw = noise(24, np.int16)
    expected = (raw / 32768).view(complex)
    assert_close(pipeline(raw)["iq"], expected)
    assert_close(pipeline(raw.reshape(-1, 2))["iq"], expected)
    assert_close(pipeline(raw[::2])["iq"], (raw[::2] / 32768).view(complex))
    assert_close(pipeline(expected)["iq"], expected)


def test_axes_are_available_and_files_are_not_written(package, tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("inputs: {x: {rate: 1000}}\nstages: [frame: 5, fft]\noutputs: {y: {file: y.npy}}")
    time, frequency = package.Pipeline(path, device="cpu")(noise(20)).axes["y"]
    assert (time.unit, frequency.unit) == ("s", "Hz")
    np.testing.assert_allclose(time.coords(), np.arange(4) / 200)
    np.testing.assert_allclose(frequency.coords(), np.fft.fftfreq(5, 1e-3))
    assert list(tmp_path.iterdir()) == [path]


def test_faults_are_exceptions_and_warnings_are_warnings(package):
    with pytest.raises(package.ConfigError, match="did you mean 'fft'"):
        package.Pipeline(FILTER.replace("[fft", "[ftt"), text=True)
    with pytest.raises(package.Error):
        package.Pipeline(FILTER, device="cuda:99", text=True)(noise(4))
    pipeline = package.Pipeline(FILTER, device="cpu", text=True)
    with pytest.raises(ValueError, match="did you mean 'signal'"):
        pipeline(signl=noise(4))
    with pytest.raises(ValueError, match="'signal' has no source"):
        pipeline()
    for wrong in np.zeros(4, np.float16), "text", None:
        with pytest.raises(TypeError):
            pipeline(wrong)
    with pytest.raises(TypeError, match="at most once"):
        pipeline(noise(4), signal=noise(4))
    with pytest.warns(UserWarning, match="crop"):
        package.Pipeline("{inputs: {x}, stages: [fft: {n: 2}], outputs: {y}}", device="cpu", text=True)(noise(4))


def test_threads_share_a_pipeline(package, device):
    pipeline = package.Pipeline(FILTER, device=device, text=True)
    signals = [noise((2 + seed % 20, 32), seed=seed) for seed in range(100)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for signal, results in zip(signals, pool.map(pipeline, signals)):
            assert_close(results["result"], filtered(signal))


def test_the_gil_is_released(package, tmp_path):
    """Loading waits inside the library for a FIFO that only another Python thread can feed."""
    os.mkfifo(tmp_path / "a.yaml")
    script = f"""
import threading, wavefuse
def feed():
    with open("a.yaml", "w") as fifo: fifo.write({FILTER!r})
threading.Timer(0.1, feed).start()
wavefuse.Pipeline("a.yaml")
"""
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True, timeout=60)


def test_a_clash_with_the_hosts_own_fftw_is_named(package, tmp_path):
    (tmp_path / "own.c").write_text("void fftwf_execute(void) {}")
    subprocess.run(["cc", "-shared", "own.c", "-o", "libown_fftw.so"], cwd=tmp_path, check=True)
    script = f"""
import ctypes, wavefuse
ctypes.CDLL("./libown_fftw.so", ctypes.RTLD_GLOBAL)
wavefuse.Pipeline({str(CONFIGS / "roundtrip.yaml")!r}, device="cpu")()
"""
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "libown_fftw.so', which takes the place of" in done.stderr


def test_pytorch_tensors(package, device):
    torch = pytest.importorskip("torch")
    pipeline = package.Pipeline(FILTER, text=True, device=device)
    first, second = (torch.from_numpy(noise((9, 4096), np.complex64, seed)).to(device) for seed in (1, 2))
    flat = torch.from_numpy(noise(4 * 4096 + 1)).to(device)
    tensors = [first, second, first, first.conj(), first[::2, 1::2], second.T, flat[:-1].view(4, -1)]
    tensors += [flat[1:].view(4, -1), flat.clone().requires_grad_()[:64]]
    results = [pipeline(tensor)["result"] for tensor in tensors]
    for tensor, result in zip(tensors, results):
        assert result.device == tensor.device
        assert_close(result.cpu().numpy(), filtered(tensor.detach().resolve_conj().cpu().numpy()))


def test_pytorch_streams_keep_their_order(package, gpu):
    torch = pytest.importorskip("torch")
    pipeline = package.Pipeline(FILTER, text=True)
    pipeline(torch.zeros(256, 4096, device="cuda"))
    for value in range(1, 5):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(20_000_000)
            result = pipeline(torch.full((256, 4096), float(value), device="cuda"))["result"]
            assert (result - 2 * value).abs().max().item() < 1e-5
    with pytest.raises(ValueError, match="made for cpu"):
        package.Pipeline(FILTER, device="cpu", text=True)(result)
    with pytest.raises(ValueError, match="same device"):
        pipeline(result, noise(4096))


def test_cupy_arrays(package, gpu):
    cupy = pytest.importorskip("cupy")
    pipeline = package.Pipeline(FILTER, text=True)
    with cupy.cuda.Stream(non_blocking=True):
        first, second = (cupy.asarray(noise((9, 4096), seed=seed)) for seed in (1, 2))
        arrays = [first, second, first, first.ravel()[1:4097], second[::-1, ::-2], first.T]
        results = [pipeline(array)["result"] for array in arrays]
        for array, result in zip(arrays, results):
            assert isinstance(result, cupy.ndarray)
            assert_close(result.get(), filtered(array.get()))


def test_jax_arrays(package, device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    pipeline = package.Pipeline(FILTER, text=True, device=device)
    arrays = [jax.device_put(noise((9, 100), seed=seed), jax.devices(device)[0]) * 3 for seed in (1, 2)]
    results = [pipeline(array)["result"] for array in arrays]
    for array, result in zip(arrays, results):
        assert isinstance(result, jax.Array) and result.devices() == array.devices()
        assert_close(np.asarray(result), filtered(np.asarray(array)))
