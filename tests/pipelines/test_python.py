"""The Python package, in the build folder."""

import concurrent.futures
import ctypes
import os
import subprocess
import sys
import weakref

import numpy as np
import pytest
import scipy.signal
from support import BUILD, CONFIGS, assert_close, assert_same, noise, wide

FILTER = """
params: {axes: [-1]}
inputs: {signal: , response: {values: 2}}
stages: [fft: $axes, multiply: {in: [_, response]}, normalize, ifft]
outputs: {result: }
"""


def filtered(signal, response=2):
    return np.fft.ifft(np.fft.fft(wide(signal)) * response)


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


def test_a_call_takes_nothing_from_the_last_but_its_plan(package, device):
    pipeline = package.Pipeline(FILTER, device=device, text=True)
    base, other = (noise((30, 30), np.complex64, seed) for seed in (1, 2))
    misaligned = np.frombuffer(bytearray(b"1234" + other.tobytes()), np.complex64, offset=4).reshape(30, 30)
    for like in other, other.T, other[::-1], other.astype(">c8"), other.view(np.float64), misaligned:
        for signal in base, like, like:
            assert_close(pipeline(signal)["result"], filtered(signal))
    assert_close(pipeline(signal=base, response=other)["result"], filtered(base, other))
    assert_close(pipeline(response=base, signal=other)["result"], filtered(other, base))
    assert_close(pipeline(base)["result"], filtered(base))
    kept = weakref.ref(base)
    del base, signal
    assert kept() is None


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
    for wrong in np.zeros(4, np.longdouble), "text", None:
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


def test_functions_of_the_host_with_fftws_names_are_not_called(package, tmp_path):
    """MKL has such, and conda-forge's PyTorch loads it."""
    (tmp_path / "own.c").write_text("void fftw_destroy_plan(void) {} void* fftw_plan_guru64_dft(void) { return 0; }")
    subprocess.run(["cc", "-shared", "own.c", "-o", "libown.so"], cwd=tmp_path, check=True)
    script = """
import ctypes, numpy as np, wavefuse
ctypes.CDLL("./libown.so", ctypes.RTLD_GLOBAL)
x = np.arange(35) + 1j
config = {"inputs": {"x": {}}, "stages": [{"fft": {"norm": "backward"}}], "outputs": {"y": {}}}
np.testing.assert_allclose(wavefuse.Pipeline(config, device="cpu")(x)["y"], np.fft.fft(x))
"""
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)


class Elsewhere:
    """An array that gives one DLPack device type when asked, and another in the tensor that it lends."""

    def __init__(self, said, lent):
        self.said, self.lent = said, lent

    def __dlpack_device__(self):
        return self.said, 0

    def __dlpack__(self, **_):
        capsule = np.ones(8, np.float32).__dlpack__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_int32.from_address(tensor + ctypes.sizeof(ctypes.c_void_p)).value = self.lent
        return capsule


@pytest.mark.parametrize(("said", "lent"), [(4, 4), (10, 10), (14, 14), (1, 10), (1, 2)])
def test_an_array_on_another_kind_of_device_is_refused(package, said, lent):
    pipeline = package.Pipeline(FILTER, text=True, device="cpu")
    for arrays in [Elsewhere(said, lent)], [np.ones(8), Elsewhere(said, lent)]:
        with pytest.raises(ValueError, match=f"device type {lent}"):
            pipeline(*arrays)


@pytest.mark.parametrize("kind", [1, 3, 11])
def test_pinned_memory_is_host_memory(package, kind):
    assert_close(package.Pipeline(FILTER, text=True, device="cpu")(Elsewhere(kind, kind))["result"], np.full(8, 2))


def test_a_second_librarys_cuda_array_may_be_freed_on_return(package, gpu):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    pipeline = package.Pipeline("{inputs: {a, b}, stages: [expr: a + b], outputs: {y}}", text=True)
    for value in range(4):
        with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
            ones = torch.ones(1 << 20, device="cuda")
            torch.cuda._sleep(200_000_000)
            result = pipeline(ones, cupy.full(1 << 20, value, "float32"))["y"]
            reused = cupy.full(1 << 20, -99, "float32")
            assert (result == value + 1).all().item()
            del reused


def test_pytorch_tensors(package, device):
    torch = pytest.importorskip("torch")
    pipeline = package.Pipeline(FILTER, text=True, device=device)
    first, second = (torch.from_numpy(noise((9, 4096), np.complex64, seed)).to(device) for seed in (1, 2))
    flat = torch.from_numpy(noise(4 * 4096 + 1)).to(device)
    tensors = [first, second, first, first.conj(), first[::2, 1::2], second.T, flat[:-1].view(4, -1)]
    tensors += [flat[1:].view(4, -1), flat.clone().requires_grad_()[:64]]
    with pytest.warns(UserWarning, match="carry none") as caught:
        results = [pipeline(tensor)["result"] for tensor in tensors]
    assert sum("carry none" in str(each.message) for each in caught) == 1
    for tensor, result in zip(tensors, results):
        assert result.device == tensor.device
        assert_close(result.cpu().numpy(), filtered(tensor.detach().resolve_conj().cpu().numpy()))


def test_pytorch_fills_a_tensor(package, device):
    torch = pytest.importorskip("torch")
    pipeline = package.Pipeline(FILTER, text=True, device=device)
    signal = torch.from_numpy(noise((3, 35), np.complex64)).to(device)
    target = torch.empty_like(signal)
    assert pipeline.run({"signal": signal}, out={"result": target})["result"] is target
    assert_close(target.cpu().numpy(), filtered(signal.cpu().numpy()))
    for wrong in target.conj(), target.clone().requires_grad_(), target.cpu().numpy():
        with pytest.raises(package.ConfigError, match="must be a writable array"):
            pipeline.run({"signal": signal}, out={"result": wrong})


def test_pytorch_cannot_trace_a_plain_call(package, device):
    torch = pytest.importorskip("torch")
    if not hasattr(torch.jit, "trace"):
        pytest.skip("this PyTorch has no torch.jit.trace")
    pipeline = package.Pipeline(FILTER, text=True, device=device)
    signal = torch.from_numpy(noise((3, 35), np.complex64)).to(device)
    pipeline(signal)
    with pytest.raises(package.ConfigError, match="use wavefuse.torch"):
        torch.jit.trace(lambda x: pipeline(x)["result"], signal)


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


def test_events_have_the_length_that_was_found(package, device):
    config = """
inputs: {x: }
stages: [find_peaks: {height: 1, as: [places, heights]}, cumsum: {in: heights, as: sums}]
outputs: {places, sums, x}"""
    pipeline = package.Pipeline(config, device=device, text=True)
    signals = [noise(5003, np.float64, seed) for seed in range(3)] + [np.zeros(5003), noise(10006, np.float64)[::-2]]
    for x, results in zip(signals, [pipeline(x) for x in signals]):
        places = scipy.signal.find_peaks(x, height=1)[0]
        assert_same(results["places"], places)
        assert_same(results["x"], x)
        assert_close(results["sums"], x[places].cumsum())
        assert len(results.axes["places"][0].coords()) == len(places)
