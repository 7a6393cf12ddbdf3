"""The named functions of formulas against NumPy, and normal noise."""

import numpy as np
import pytest
from scipy import stats
from support import COMPLEX, FLOATING, REAL, Case, is_single, noise, wide

FUNCTIONS = {
    **{name: getattr(np, name) for name in ["tan", "tanh", "sinh", "cosh", "sinc", "log2", "log1p", "expm1"]},
    **{name: getattr(np, "arc" + name[1:]) for name in ["asin", "acos", "atan"]},
    "sign": lambda x: np.where(x == 0, 0, x / abs(x)) if np.iscomplexobj(x) else np.sign(x),
    "isnan": np.isnan,
    "isfinite": np.isfinite,
}


def compare(command, x, functions):
    """Element by element, so that a small result counts as much as a large one."""
    stages = [{"expr": f"{name}(x)", "as": f"{name}_x"} for name in functions]
    names = [stage["as"] for stage in stages]
    config = {"inputs": {"x": x}, "stages": stages, "outputs": {name: {} for name in names}}
    for (name, function), result in zip(functions.items(), command.results(config, names)):
        with np.errstate(all="ignore"):
            expected = function(wide(x)).astype(result.dtype)
        assert is_single(result.dtype) == is_single(x.dtype)
        tolerance = 8 * np.finfo(result.dtype).eps
        floor = tolerance if name == "sinc" else 0  # near its zeros
        np.testing.assert_allclose(result, expected, rtol=tolerance, atol=floor, err_msg=name)


@pytest.mark.parametrize("dtype", REAL)
def test_real_values(on_device, dtype):
    special = [0, -0.0, 1, -1, 1e-12, -3e-7, 30, -1000, np.inf, -np.inf, np.nan]
    compare(on_device, np.concatenate([noise(201), special]).astype(dtype), FUNCTIONS)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_values(on_device, dtype):
    cuts = [complex(a, b) for far in (2.5, -2.5) for zero in (0.0, -0.0) for a, b in [(far, zero), (zero, far)]]
    x = np.concatenate([noise(201, dtype) / 2, cuts]).astype(dtype)
    # NumPy's own log1p loses digits near 0.
    exact = {**FUNCTIONS, "log1p": lambda z: np.log(1 + z.astype(np.clongdouble))}
    compare(on_device, x, exact)
    tiny = noise(33, dtype) * dtype(1e-9)
    compare(on_device, tiny, {**FUNCTIONS, "log1p": lambda z: z - z * z / 2})
    large = np.array([800 + 1j, -800 - 2j, 3 + 900j, 0], dtype)
    compare(on_device, large, {name: FUNCTIONS[name] for name in ["tan", "tanh", "asin", "acos", "atan", "sign"]})
    special = np.array([complex(1, np.nan), complex(np.inf, 0), complex(0, -np.inf), 3e38 + 3e38j], dtype)
    compare(on_device, special, {name: FUNCTIONS[name] for name in ["isnan", "isfinite"]})


def test_clip_and_numbers(on_device):
    x, counts = noise((3, 7)), noise(7, np.int16)
    on_device.check(
        [
            Case({"expr": "clip(_, -0.5, index(-1) / 7)"}, x, np.clip(x, -0.5, np.arange(7) / 7)),
            Case({"expr": "clip(_, 1, -1)"}, x, np.clip(x, 1, -1)),
            Case({"expr": "sign(_) * log2(8) + sinc(0)"}, counts, np.sign(counts) * 3.0 + 1),
            Case({"expr": "_ * asin(2 + 0j)"}, x, x * np.arcsin(2 + 0j)),
            Case({"slice": {"stop": "clip(log2(64), 1, 5)"}}, x, x[:, :5]),
        ]
    )
    assert "clip needs real values" in on_device.refusal([{"expr": "clip(_, 0, 1)"}], noise(3, np.complex64))


def test_a_value_may_have_the_name_of_a_function(wavefuse):
    x = noise(5)
    result = wavefuse.apply([{"expr": "2 * _", "as": "sign"}, {"expr": "sign + sign(sign)"}], x)
    np.testing.assert_array_equal(result, 2 * x + np.sign(x))


@pytest.mark.parametrize("dtype", FLOATING)
def test_normal_noise(on_device, dtype):
    source = {"generate": "normal", "shape": [3, 20011], "dtype": np.dtype(dtype).name}
    x = on_device.apply([], source)
    assert x.dtype == dtype
    parts = x.view(x.real.dtype).ravel()
    assert stats.kstest(parts, "norm").pvalue > 1e-3
    for values in (parts, parts**2):
        assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 4 / np.sqrt(parts.size)
    np.testing.assert_allclose(on_device.apply([], source, "--chunk", 999), x, rtol=4 * np.finfo(dtype).eps)
    assert not np.any(on_device.apply([], {**source, "seed": 5}) == x)


def test_normal_noise_is_not_stored_as_integers(wavefuse):
    source = {"generate": "normal", "shape": [3], "dtype": "int16"}
    assert "'normal' cannot be stored as int16" in wavefuse.refusal(["magnitude"], source)
