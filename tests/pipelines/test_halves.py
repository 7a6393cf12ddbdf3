"""Arrays of float16, bfloat16 and uint64, which only a caller has."""

import numpy as np
import pytest
from support import assert_close, assert_same, noise

EVERY_PATTERN = np.arange(2**16, dtype=np.uint16)


def pipeline_of(package, device, *stages):
    return package.Pipeline({"inputs": {"x": {}}, "stages": stages, "outputs": {"y": {}}}, device=device)


def around(values):
    """Each value, the middle between it and the next, and the floats on both sides of that."""
    values = np.unique(values[np.isfinite(values)].astype(np.float64))
    middles = ((values[1:] + values[:-1]) / 2).astype(np.float32)
    special = [np.inf, -np.inf, np.nan, -0.0, 65519.99, 65520, 3.4e38, -3.4e38, 1e-45]
    return np.concatenate(
        [values, middles, *(np.nextafter(middles, to) for to in (-np.inf, np.inf)), special], dtype="f"
    )


def assert_same_numbers(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)
    assert_same(np.signbit(found[~np.isnan(found)]), np.signbit(expected[~np.isnan(expected)]))


def test_every_float16_is_read(package, device):
    x = EVERY_PATTERN.view(np.float16)
    assert_same_numbers(pipeline_of(package, device, {"roll": 1})(x)["y"], np.roll(x, 1).astype(np.float32))


def test_float16_is_written_as_numpy_rounds(package, device):
    x = around(EVERY_PATTERN.view(np.float16))
    with np.errstate(over="ignore"):
        assert_same_numbers(pipeline_of(package, device, {"convert": "float16"})(x)["y"], x.astype(np.float16))


def test_bfloat16_rounds_to_eight_bits(package, device):
    x = around((EVERY_PATTERN.astype(np.uint32) << 16).view(np.float32))
    with np.errstate(over="ignore", invalid="ignore"):
        step = 2.0 ** np.maximum(np.frexp(x)[1] - 8, -133)
        expected = (np.rint(x / step) * step).astype(np.float32)
    assert_same_numbers(pipeline_of(package, device, {"convert": "bfloat16"}, {"expr": "-_"})(x)["y"], -expected)


def test_halves_pass_through_a_transform_in_its_one_kernel(package, device):
    x = noise((37, 256)).astype(np.float16)[::-2]
    pipeline = pipeline_of(package, device, "fft", "magnitude", {"convert": {"dtype": "float16", "scale": 0.25}})
    out = np.zeros(x.shape, np.float16)
    assert pipeline.run({"x": x}, out={"y": out})["y"] is out
    np.testing.assert_allclose(out, abs(np.fft.fft(x.astype(np.float64))) / 4, 2**-11 * 1.01, 1e-5)
    assert "kernels: 1," in pipeline.explain(x)


def test_a_fused_function_takes_them_as_arguments_and_constants(package, device):
    x, weights = noise((5, 7)).astype(np.float16), noise(7, seed=1).astype(np.float16)
    function = package.fuse(lambda x: (x * weights, package.stages.float16(x + 1)), device=device)
    product, rounded = function(x)
    assert_same(product, x.astype(np.float32) * weights)
    assert_same(rounded, (x.astype(np.float32) + 1).astype(np.float16))


def test_blocks_of_float16(package, device):
    x = noise((3, 1001)).astype(np.float16)
    stream = pipeline_of(package, device, "cumsum").stream()
    pieces = [stream.push(block)["y"] for block in np.split(x, [1, 400], -1)] + [stream.finish()["y"]]
    assert_close(np.concatenate(pieces, -1), np.cumsum(x.astype(np.float64), -1), 1e-6)


def test_a_file_holds_the_rounded_values_as_float32(on_device):
    x = noise(101)
    np.save(on_device.folder / "x.npy", x)
    config = {"inputs": {"x": {"file": "x.npy"}}, "stages": [{"convert": "float16"}], "outputs": {"y": {}}}
    assert_same(on_device.results(config, ["y"])[0], x.astype(np.float16).astype(np.float32))


def test_uint64_is_read_as_float64(package, device):
    x = np.array([0, 1, 2**53, 2**63 - 1, 2**63, 2**63 + 2**20, 2**64 - 1], np.uint64)
    assert_same(pipeline_of(package, device, {"expr": "_ / 2"})(x)["y"], x.astype(np.float64) / 2)


def test_a_complex_value_is_not_rounded_to_a_half(package):
    with pytest.raises(ValueError, match="16-bit floats are real"):
        pipeline_of(package, "cpu", "fft", {"convert": "float16"})(noise(8))


def test_numpy_takes_bfloat16_from_ml_dtypes(package, device):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = noise((9, 33)).astype(bfloat16).T
    y = pipeline_of(package, device, {"expr": "_ * 3"}, {"convert": "bfloat16"})(x)["y"]
    assert y.dtype == bfloat16
    assert_same(y.view(np.uint16), (x.astype(np.float32) * 3).astype(bfloat16).view(np.uint16))


def square_in(name):
    return {"inputs": {"x": {}}, "stages": [{"expr": "_ * _ + 1"}, {"convert": name}], "outputs": {"y": {}}}


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_pytorch_gets_results_and_gradients_in_its_own_type(package, device, name):
    torch = pytest.importorskip("torch")
    x, g = torch.from_numpy(noise((2, 11, 13))).to(device, getattr(torch, name))
    layer = package.torch.Pipeline(square_in(name), device=device)
    for call in layer, torch.compile(layer, fullgraph=True, backend="aot_eager"):
        y = call(x.requires_grad_())["y"]
        torch.testing.assert_close(y, (x.float() ** 2 + 1).to(x.dtype), rtol=0, atol=0)
        torch.testing.assert_close(*torch.autograd.grad(y, x, g), (2 * x.float() * g).to(x.dtype), rtol=0, atol=0)


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_jax_gets_results_and_gradients_in_its_own_type(package, device, name):
    jax = pytest.importorskip("jax")
    x = jax.device_put(noise((11, 13)), jax.devices(device)[0]).astype(name)
    function = package.jax.Pipeline(square_in(name), device=device)
    expected = (x.astype("float32") ** 2 + 1).astype(name)
    for y in function(x)["y"], function.pipeline(x)["y"]:
        assert y.dtype == name and (y == expected).all()
    gradient = jax.grad(lambda x: function(x)["y"].astype("float32").sum())(x)
    assert gradient.dtype == name and (gradient == 2 * x).all()
