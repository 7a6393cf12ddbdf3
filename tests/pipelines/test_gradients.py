"""Backward passes against finite differences of the forward ones. WAVEFUSE_GRADIENT_SEEDS=FIRST:END chooses others."""

import os
import warnings

import numpy as np
import pytest
from random_pipelines import Draw, config_of, generated
from support import EXAMPLE_PLUGINS, assert_close, noise

SEEDS = range(*map(int, os.environ.get("WAVEFUSE_GRADIENT_SEEDS", "0:150").split(":")))


def real(*shape):
    return noise(shape, np.float64, seed=sum(shape))


def spiral(*shape):
    return noise(shape, np.complex128, seed=sum(shape) + 1)


def pipeline_of(package, stages, count=1, **options):
    names = list("xyz"[:count])
    stages = [
        {stage: {}} if isinstance(stage, str) else stage for stage in (stages if type(stages) is list else [stages])
    ]
    stages[0] = {**stages[0], "in": names[:1] if {"expr", "repeat"} & stages[0].keys() else names}
    return package.Pipeline({"inputs": dict.fromkeys(names), "stages": stages, "outputs": {"out": {}}}, **options)


def misfit(pipeline, arrays, step=1e-6):
    """How far the slopes of a random sum of the outputs are from their estimates, along random directions."""
    results = {name: y for name, y in pipeline(**arrays).items() if y.dtype.kind in "fc"}
    weights = {name: noise(y.shape, y.dtype, seed=7) for name, y in results.items()}
    wanted = [name for name, x in arrays.items() if x.dtype.kind in "fc"]
    worst = 0
    for name, gradient in zip(wanted, pipeline._gradients(arrays, weights, wanted), strict=True):
        x = arrays[name]
        assert (gradient.shape, gradient.dtype) == (x.shape, x.dtype)
        direction = noise(x.shape, x.dtype, seed=11)
        above, below = (pipeline(**{**arrays, name: np.asarray(x + h * direction)}) for h in (step, -step))
        changes = [(above[each] - below[each]) / (2 * step) for each in weights]
        estimate = sum(np.vdot(weight, change).real for weight, change in zip(weights.values(), changes))
        size = sum(np.linalg.norm(change) + 1e-2 * np.linalg.norm(y) for change, y in zip(changes, results.values()))
        worst = np.maximum(worst, abs(np.vdot(gradient, direction).real - estimate) / (size or 1))
    return worst


def check(package, device, cases):
    faults = []
    for stages, *arrays in cases:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pipeline = pipeline_of(package, stages, len(arrays), device=device, plugins=EXAMPLE_PLUGINS)
            if not (error := misfit(pipeline, dict(zip("xyz", arrays)))) < 1e-6:
                faults.append(f"{stages} on {[(x.dtype.name, x.shape) for x in arrays]}: off by {error:.2g}")
    assert not faults, "\n".join(faults)


def test_every_function(package, device):
    # Rounding to 16 bits passes a gradient on, which no finite difference shows. test_halves.py has those.
    functions = {name: n for name, n in package.stages._calls._functions().items() if not name.endswith("float16")}
    inside = [np.random.default_rng(seed).uniform(0.1, 0.9, shape) for seed, shape in enumerate([(3, 5), 5, (3, 1)])]
    cases = [({"expr": f"{name}({', '.join('xyz'[:n])})"}, *inside[:n]) for name, n in functions.items()]
    # Those on the axes are where a function that is made of pieces changes from one to the next.
    points = np.append(spiral(13), [0.4, -0.0 + 0.6j, -0.7j])
    on_reals = {"erf", "floor", "ceil", "round"}
    cases += [({"expr": f"{name}(x)"}, points) for name, n in functions.items() if n == 1 and name not in on_reals]
    for a, b in (real(3, 5), real(5)), (spiral(3, 1), real(5)), (real(), spiral(2, 3)), (spiral(4), spiral(2, 4)):
        cases += [({"expr": text}, a, b) for text in ("x + y", "x - y", "-x * y", "x / y", "abs(x)**y + x**3")]
    check(package, device, [*cases, ({"expr": "x % y + x // y"}, real(3, 5), real(5))])


def test_transforms(package, device):
    cases = [({name: {"axes": axes}}, spiral(6, 7)) for name in ("fft", "ifft") for axes in ([1], [1, 0])]
    for n in 1, 2, 9, 12, 53, 4096:
        cases += [({"rfft": axes}, real(3, n)) for axes in ([1], [0, 1], [1, 0])]
        cases += [({"irfft": {"axes": [0, 1], "n": [3, n]}}, spiral(3, n // 2 + 1))]
    cases += [(stage, real(2, 300)) for stage in ("hilbert", "dct", {"stft": 32}, {"welch": 50}, {"czt": {"m": 7}})]
    cases += [([{"set_axis": {"rate": 8000}}, {"spectrogram": 64}, {"mel": 5}, "db"], real(2, 300))]
    check(package, device, [*cases, ([{"stft": 16}, {"expr": "_ * abs(_)"}, "istft"], real(101))])


def test_views(package, device):
    x = spiral(4, 23)
    cases = [({"frame": {"size": size, "hop": hop}}, x) for size in (1, 5, 6, 23, 24) for hop in (1, 2, 5, 7, 99)]
    cases += [({"slice": {"start": start, "step": step}}, x) for start in (0, 7, 22, 99) for step in (1, 3, -1, -4, 99)]
    cases += [({"pad": {"before": 2, "after": 30, "mode": mode}}, x) for mode in ("constant", "edge", "reflect")]
    cases += [({"frame": {"size": 3, "hop": 1, "axis": 0}}, x), ({"roll": -5}, x), ({"overlap_add": 7}, x)]
    cases += [([{"reshape": [2, 2, 23]}, {"transpose": [2, 0, 1]}], x), ("concat", x, real(4, 2), x)]
    cases += [({"take": {"axis": axis}}, x, np.array([[1, 1], [3, -2]])) for axis in (0, 1)]
    cases += [({"interp": kind}, x, 9 + real(4, 5)) for kind in ("linear", "cubic", "sinc")]
    check(package, device, [*cases, ({"bin": 3}, x, np.arange(23) % 5 - 1)])


def test_products_convolutions_scans_and_reductions(package, device):
    cases = [("matmul", spiral(2, 33, 17), real(17, 20)), ({"einsum": "ij,kj,k"}, real(3, 4), spiral(5, 4), real(5))]
    for signal, taps in (real(3, 41), real(1, 6)), (spiral(1, 5), spiral(2, 300)), (real(2, 1), spiral(2, 1)):
        cases += [
            ({name: {"mode": mode}}, signal, taps) for name in ("convolve", "correlate") for mode in ("full", "same")
        ]
        cases += [({"convolve": {"axes": [0, 1]}}, signal, taps)]
        rates = (1, 3), (3, 1), (3, 2), (4, 6), (7, 50)
        cases += [({"upfirdn": {"up": up, "down": down}}, signal, taps) for up, down in rates]
    cases += [({"iir": {"order": 3, "lowpass": 0.2, "zero_phase": both}}, spiral(2, 77)) for both in (False, True)]
    cases += [({"cumsum": {"axis": 0}}, real(9, 2)), ({"cfar": {"train": 3, "guard": 1}}, real(2, 40) ** 2)]
    for op in "sum", "mean", "min", "max", "rms", "std":
        cases += [({"reduce": {"op": op, "axes": axes}}, real(3, 4, 5)) for axes in ([1], [2, 0])]
    cases += [([{"peak": {"axes": [1]}, "as": ["place", "height"]}, {"expr": "height"}], real(3, 11))]
    check(package, device, [*cases, ({"soft_clip": 0.5}, spiral(9))])


@pytest.mark.parametrize("times", [0, 1, 7, 20])
def test_loops(package, device, times):
    def loop(*stages, **keys):
        return {"repeat": {"times": times, "stages": list(stages), **keys}}

    passing = [{"expr": "sin(a) + b / 2", "as": "a"}, {"expr": "c * cos(iteration)", "as": "b"}]
    passing += [{"expr": "tanh(c * y)", "as": "c"}]
    cases = [
        (loop({"fft": {"norm": "ortho"}}, {"expr": "_ * exp(0.1j * y * abs2(_))"}), spiral(3, 12), real(12)),
        (loop(*passing, carry={"a": "x", "b": 0, "c": 1}), real(2, 5), real(5)),
        ([loop({"expr": "sin(_ + y)"}, keep={"all": "_ * y"}, every=3), {"expr": "all"}], real(4), real()),
        (loop({"roll": 1}, loop({"expr": "_ + 0.01 * sin(_ * y)"})), real(5), real(5)),
    ]
    check(package, device, cases)


def test_single_precision_and_strided_arrays(package, device):
    pipeline = pipeline_of(package, [{"convolve": {"mode": "same"}}, "rfft", "power"], 2, device=device)
    arrays = {"x": noise((64, 10)).T[::-2], "y": noise((1, 9))}
    single = pipeline._gradients(arrays, {"out": np.broadcast_to(np.float32(1), (5, 33))}, ["y", "x"])
    double = pipeline._gradients({k: x.astype(float) for k, x in arrays.items()}, {"out": np.ones((5, 33))}, ["y", "x"])
    for own, exact in zip(single, double):
        assert own.dtype == np.float32
        assert_close(own, exact)


def test_where_a_slope_is_not_defined(package, device):
    for stage, x, expected in [
        ({"expr": "abs(x)"}, [0j, 2j], [0, 1j]),
        ({"expr": "angle(x)"}, [0j, 2j], [0, -0.5]),
        ({"expr": "where(x > 0, sqrt(x), 0)"}, [-1.0, 0, 4], [0, 0, 0.25]),
        ({"expr": "sinc(x)"}, [0.0], [0]),
        ({"reduce": {"op": "max", "keepdims": True}}, [1.0, 3, 3], [0, 1, 0]),
        ({"expr": "1"}, [5.0], [0]),
    ]:
        pipeline, x = pipeline_of(package, stage, device=device), np.array(x)
        (gradient,) = pipeline._gradients({"x": x}, {"out": np.ones_like(pipeline(x)["out"])}, ["x"])
        np.testing.assert_allclose(gradient, expected, atol=1e-15)


@pytest.mark.parametrize(
    "stage", [{"sort": {}}, {"medfilt": 3}, {"agc": {}}, {"repeat": {"times": 9, "stages": ["power"], "until": 1}}]
)
def test_a_stage_with_no_gradient_is_named(package, stage):
    arrays, gradients = {"x": real(9), "y": real(9)}, {"out": np.ones(9)}
    config = {"inputs": dict.fromkeys("xy"), "stages": [stage, {"expr": "_ * y"}], "outputs": {"out": {}}}
    pipeline = package.Pipeline(config, device="cpu")
    with pytest.raises(package.ConfigError, match=rf"config\['stages'\]\[0\]: error: '{min(stage)}' has no gradient"):
        pipeline._gradients(arrays, gradients, ["x"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert_close(pipeline._gradients(arrays, gradients, ["y"])[0], pipeline(real(9), np.ones(9))["out"])


def test_a_wrong_request_is_refused(package):
    pipeline = pipeline_of(package, "power", device="cpu")
    for x, gradients, wanted, message in [
        (real(3), {"out": real(4)}, "x", r"must be float64\[3\], not float64\[4\]"),
        (real(3), {"oot": real(3)}, "x", "did you mean 'out'"),
        (real(3), {"out": real(3)}, "w", "no input named 'w'"),
        (np.arange(3), {"out": real(3)}, "x", "integers"),
    ]:
        with pytest.raises(package.ConfigError, match=message):
            pipeline._gradients({"x": x}, gradients, [wanted])


def in_double(value):
    """A config with each single-precision dtype widened."""
    if isinstance(value, dict):
        return {key: in_double(item) for key, item in value.items()}
    if isinstance(value, list):
        return [in_double(item) for item in value]
    return {"float32": "float64", "complex64": "complex128"}.get(value, value) if isinstance(value, str) else value


def random_case(seed):
    """A config in double precision, and arrays for its inputs."""
    config = in_double(config_of([Draw(seed)]))
    entries = config["inputs"].items()
    arrays = {name: generated(x["shape"], np.dtype(x["dtype"]), x["seed"]) for name, x in entries}
    # Noise parts the equal values among integer samples, which are kinks of a maximum. The others are bin numbers.
    samples = {stage["convert"].get("in") for stage in config["stages"] if isinstance(stage.get("convert"), dict)}
    arrays = {name: x + real(*x.shape) / 64 if name in samples else x.astype(int) for name, x in arrays.items()}
    return {**config, "inputs": dict.fromkeys(arrays)}, arrays


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("first", SEEDS[::50])
def test_random_pipelines(package, device, first):
    seeds = range(first, min(first + 50, SEEDS.stop))
    errors = {}
    for seed in seeds:
        config, arrays = random_case(seed)
        pipeline = package.Pipeline(config, device=device)
        try:
            # A step may cross a jump, or be lost in rounding. A wrong gradient is wrong at every step.
            steps = (misfit(pipeline, arrays, step) for step in (1e-6, 1e-8, 1e-4, 1e-10, 1e-2, 1))
            errors[seed] = not any(error < 1e-5 for error in steps)
        except package.ConfigError as error:
            assert "has no gradient" in str(error), f"seed {seed}"
    assert len(errors) > len(seeds) / 2
    assert not [seed for seed, wrong in errors.items() if wrong]
