"""Arrays that are far larger than a GPU's cache, and ones of more than 2^31 elements, which need a large GPU."""

import json

import numpy as np
import pytest
import scipy.fft
from support import assert_close, noise


@pytest.fixture
def large_gpu(on_device, device):
    if device != "cuda":
        pytest.skip("too large to test on the CPU")
    devices = json.loads(on_device("devices", "--json").stdout)["devices"]
    if next(each["memory_bytes"] for each in devices if each["id"] == "cuda:0") < 70 * 2**30:
        pytest.skip("this needs a GPU with 70 GiB")
    return on_device


def worst_round_trip_error(command, shape, formula, forward, inverse):
    """The field is a formula of two small inputs, so that it exists only on the device."""
    config = {
        "inputs": {
            "column": {"generate": "index(0)", "shape": [shape[0]] + [1] * (len(shape) - 1)},
            "plane": {"generate": "random", "shape": shape[1:]},
        },
        "stages": [
            {"expr": formula},
            forward,
            "normalize",
            inverse,
            {"expr": f"abs(_ - ({formula}))"},
            {"reduce": {"op": "max", "axes": list(range(len(shape)))}},
        ],
        "outputs": {"worst": {}},
    }
    return np.asarray(command.results(config, ["worst"])[0]).item()


def test_round_trips_of_billions_of_elements(large_gpu):
    volume = {"rfft": {"axes": [0, 1, 2]}}
    assert worst_round_trip_error(large_gpu, [1292] * 3, "1 + 0 * (column + plane)", volume, "irfft") < 2e-6
    # These lengths take our own kernels, and a wrong row would show.
    assert worst_round_trip_error(large_gpu, [2100, 1024, 1024], "sin(column) * plane", volume, "irfft") < 2e-6


@pytest.mark.parametrize(
    ("shape", "axes"), [((60, 512, 1024), [0, 1, 2]), ((1009, 128, 256), [1, 2]), ((251, 131072), [1])]
)
def test_a_real_filter_in_tiles_or_slabs(package, gpu, shape, axes):
    x = noise(shape)
    spectrum = scipy.fft.rfftn(x.astype(float), axes=axes, workers=-1)
    h = np.exp(1j * noise(spectrum.shape[-len(axes) :]))
    stages = [{"rfft": {"in": "x", "axes": axes, "norm": "backward"}}, {"expr": "_ * h"}, "irfft"]
    pipeline = package.Pipeline({"inputs": {"x": {}, "h": {}}, "stages": stages, "outputs": {"y": {}}}, device="cuda")
    expected = scipy.fft.irfftn(spectrum * h, axes=axes, workers=-1)
    for _ in range(3):
        assert_close(pipeline(x, h)["y"], expected)


@pytest.mark.parametrize(
    "shape", [(431, 65536), (27, 1 << 20), (301, 59049), (9, 3000000), (101, 512, 512), (31, 720, 1280)], ids=str
)
@pytest.mark.parametrize("as_spectrum", [False, True])
def test_one_filter_for_many_large_rows(package, gpu, shape, as_spectrum):
    axes = list(range(1 - len(shape), 0))
    forward = {"axes": axes, "norm": "backward"}
    stages = [{"expr": "h", "as": "response"} if as_spectrum else {"fft": {"in": "h", "as": "response", **forward}}]
    stages += [{"fft": {"in": "x", **forward}}, {"expr": "_ * conj(response)"}, "ifft"]
    pipeline = package.Pipeline({"inputs": {"x": {}, "h": {}}, "stages": stages, "outputs": {"y": {}}}, device="cuda")
    x = noise(shape)
    spectrum = scipy.fft.fftn(x.astype(float), axes=axes, workers=-1)
    for turn in range(3):
        h = np.exp(1j * (turn + 1) * noise(shape[1:]))
        response = h if as_spectrum else scipy.fft.fftn(h.astype(complex))
        assert_close(pipeline(x, h)["y"], scipy.fft.ifftn(spectrum * response.conj(), axes=axes, workers=-1))
