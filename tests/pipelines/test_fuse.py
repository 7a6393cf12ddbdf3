"""Pipelines that are written as Python functions."""

import ast
import inspect
import operator
import random
import re

import numpy as np
import pytest
import scipy.signal
from support import BUILD, EXAMPLE_PLUGINS, assert_close, assert_same, noise, wide


@pytest.fixture
def stages(package):
    return package.stages


@pytest.fixture
def fuse(package, device):
    return package.fuse(device=device)


def test_a_function_is_one_config_that_the_command_runs(fuse, stages, wavefuse):
    @fuse
    def deblur(image, h):
        return stages.irfft(stages.rfft(image, axes=[0, 1], norm="backward") * h)

    image, h = noise((37, 50)), noise((37, 26), np.complex64)
    expected = np.fft.irfft2(np.fft.rfft2(wide(image)) * h)
    assert_close(deblur(image, h=h), expected)
    files = "-i", f"image={wavefuse.save(image)}", "-i", f"h={wavefuse.save(h)}"
    assert_close(wavefuse.results(deblur.to_yaml(image, h), ["result"], *files)[0], expected)
    assert "irfft" in deblur.explain(image, h)


def test_operators_are_numpys(fuse):
    names = "add sub mul truediv floordiv mod pow lt le gt ge eq ne".split()
    row = np.arange(1.0, 8)

    def everything(a, b, z):
        pairs = [(a, b), (a, -1.5), (2, b), (row, b), (a, np.float32(3))]
        results = [getattr(operator, name)(*pair) for name in names for pair in pairs]
        results += [-(a**2), (-a) ** 2, abs(z), z * (1 - 2j), z.real, z.imag, z.conj(), z.T, z @ a.T, row @ a.T]
        results += [(a > 1) & (b < 2), (a > 1) | ~(b < 2), z.reshape(7, -1), z.reshape((-1,))]
        return results + [a.sum(), z.mean(0), a.max((0, 1), keepdims=True), a.min(-1)]

    arguments = abs(noise((3, 7), np.float64)) + 0.1, np.arange(0.5, 4, 0.5), noise((3, 7), np.complex128)
    for result, expected in zip(fuse(everything)(*arguments), everything(*arguments), strict=True):
        assert_close(result, expected)


def test_indexing_is_numpys(fuse):
    draw = random.Random(0)
    x = noise((5, 7, 3, 11), np.int16)

    def item():
        bounds = [draw.choice([None, draw.randint(-12, 12)]) for _ in range(2)]
        return draw.choice([None, draw.randint(-3, 2), slice(*bounds, draw.choice([None, 2, -1, -3])), slice(None)])

    indices = [[item() for _ in range(draw.randint(0, 4))] for _ in range(80)]
    for index in indices[::2]:
        index.insert(draw.randint(0, len(index)), ...)
    results = fuse(lambda x: [x[tuple(index)] for index in indices])(x)
    for index, result in zip(indices, results, strict=True):
        assert_same(result, np.asarray(x[tuple(index)]))


def test_stages_take_their_arguments_in_every_documented_form(fuse, stages):
    x, taps = noise((2, 301), np.float64), noise(9, np.float64)

    @fuse
    def forms(x):
        _, height = stages.peak(x, results=2)
        return {
            "main": stages.welch(x, 64, nfft=None),
            "listed": stages.fir(x, taps=taps),
            "constant": stages.convolve(x, taps[None], mode="valid"),
            "several": (stages.concat([x, x[:, :1]]), stages.einsum("ij,kj->ik", x, x)),
            "functions": stages.where(x > 0, stages.tanh(x), stages.max(x, -1)),
            "second": height,
            "events": stages.find_peaks(x[0], height=1),
        }

    results = forms(x)
    assert_close(results["main"], scipy.signal.welch(x, nperseg=64)[1])
    assert_close(results["listed"], scipy.signal.lfilter(taps, 1, x))
    assert_close(results["constant"], scipy.signal.convolve(x, taps[None], "valid"))
    assert_close(results["several"][0], np.hstack([x, x[:, :1]]))
    assert_close(results["several"][1], x @ x.T)
    assert_close(results["functions"], np.where(x > 0, np.tanh(x), np.maximum(x, -1)))
    assert results["second"] == x.max()
    np.testing.assert_array_equal(results["events"], scipy.signal.find_peaks(x[0], 1)[0])


def test_a_stage_runs_at_once_outside_a_function(stages):
    x, taps = noise((3, 45)), noise(4)
    assert_close(stages.fft(x, 0), np.fft.fft(wide(x), axis=0))
    assert_close(stages.fir(x, taps=taps), scipy.signal.lfilter(wide(taps), 1, x))
    assert_close(stages.hypot(x, 2), np.hypot(wide(x), 2))
    assert_close(stages.repeat(lambda y: y / 2, x, times=3), x / 8)


def test_it_is_traced_once_for_each_shape_and_each_other_argument(fuse):
    seen = []

    @fuse
    def scaled(x, gain):
        seen.append((x.shape, gain))
        return gain / x

    for length, gain in (3, 2), (3, 2), (5, 2), (3, 0.0), (3, -0.0), (5, 2):
        x = noise(length, seed=len(seen))
        np.testing.assert_array_equal(np.signbit(scaled(x, gain)), np.signbit(gain / x))
    assert seen == [((3,), 2), ((5,), 2), ((3,), 0), ((3,), 0)]


def test_a_new_scalar_needs_no_new_kernel(package, stages, wavefuse, tmp_path):
    @package.fuse
    def tuned(x, gain, frequency):
        return stages.fft(stages.mix(x * gain, frequency))

    x = noise((4, 256), np.complex64)
    sources = []
    for folder, scalars in ("a", (0.3, 0.11)), ("b", (7.25, 0.37)):
        wavefuse.explain(tuned.to_yaml(x, *scalars), "-i", wavefuse.save(x), "--emit", folder)
        sources.append({path.name: path.read_text() for path in (tmp_path / folder).iterdir()})
    assert sources[0] == sources[1] != {}


def test_loops(fuse, stages):
    @fuse
    def loops(x):
        def newton(root):
            assert (root + x).shape == x.shape
            return (root + x / root) / 2

        def nested(y):
            return stages.repeat(lambda z: z + len(z[1:]), y, times=3) * 2

        return (
            stages.repeat(newton, 1, times=10**7, until=lambda root: abs(root**2 - x).max() < 1e-12),
            stages.repeat(lambda a, b: (b, a + b), x, x * 2, times=5),
            stages.repeat(nested, x, times=2),
            stages.repeat(lambda y: y + stages.expr(y, "iteration"), x, times=4),
        )

    x = np.array([2.0, 3, 10])
    root, (a, b), twice, counted = loops(x)
    assert_close(root, np.sqrt(x))
    for result, expected in (a, 13 * x), (b, 21 * x), (twice, 4 * x + 36), (counted, x + 6):
        assert_same(result, expected)


def test_functions_nest_and_may_be_methods(package):
    class Model:
        offset = np.float32([1, 2])

        @package.fuse
        def shifted(self, x):
            return x + self.offset

    model = Model()

    @package.fuse
    def outer(nan, *rest, ñ):
        return model.shifted(nan) * rest[0]["a b"][1] + ñ

    x = noise((3, 2))
    assert_close(model.shifted(x), x + [1, 2])
    assert_close(outer(x, {"a b": [0, x]}, ñ=x), (wide(x) + [1, 2]) * x + x)


def test_a_plugins_stage(package, stages):
    @package.fuse(plugins=EXAMPLE_PLUGINS, device="cpu")
    def own(x):
        assert "knee" in inspect.signature(stages.soft_clip).parameters
        return stages.soft_clip(x, 0.5)

    x = noise(31)
    assert_close(own(x), x / (1 + abs(wide(x)) / 0.5))
    with pytest.raises(AttributeError, match="WAVEFUSE_PLUGIN_PATH"):
        stages.soft_clip(x)


def test_faults_and_warnings_point_at_the_users_line(package, stages):
    def line_of(function):
        return re.escape(f"{__file__}:{function.__code__.co_firstlineno + 1}: ")

    def mismatched(x):
        y = x + x[1:]
        return stages.fft(y)

    def misspelt(x):
        return stages.repeat(lambda y: stages.fft(y, nrom="ortho"), x, times=2)

    def cropping(x):
        return stages.fft(x, n=2)

    with pytest.raises(package.ConfigError, match=f"^{line_of(mismatched)}error: .*broadcast"):
        package.fuse(mismatched)(noise(5))
    with pytest.raises(package.ConfigError, match=f"^{line_of(misspelt)}error: (?s:.*)did you mean 'norm'"):
        package.fuse(misspelt)(noise(5))
    with pytest.warns(UserWarning, match=f"^{line_of(cropping)}warning: .*crop") as caught:
        package.fuse(cropping)(noise(5))
    assert len(caught) == 1


def test_what_cannot_be_traced_is_refused(package, stages):
    escaped = []

    def leaking(x):
        stages.repeat(lambda y: escaped.append(y) or y + 1, x, times=2)
        return escaped[0]

    for function, error, message in [
        (lambda x: x if x > 0 else -x, TypeError, "no values to branch on"),
        (lambda x: np.fft.fft(x), TypeError, "no values for NumPy"),
        (lambda x: x[x > 0], IndexError, "take or where"),
        (lambda x: x[:, :], IndexError, "too many"),
        (lambda x: x & 1, TypeError, "bits"),
        (lambda x: x + "1", TypeError, "must hold numbers"),
        (lambda x: stages.mix(x, x[0]), TypeError, "cannot be a traced array"),
        (lambda x: stages.convolve(x), TypeError, "needs 2 arrays"),
        (lambda x: stages.fft(x, 0, 1), TypeError, "positional"),
        (lambda x: stages.ftf(x), AttributeError, "did you mean"),
        (lambda x: stages.repeat(lambda a, b: a, x, x, times=1), TypeError, "carries 2"),
        (lambda x: None, TypeError, "returns arrays"),
        (leaking, TypeError, "loop that has ended"),
        (lambda x: x + escaped[0], TypeError, "another trace"),
    ]:
        with pytest.raises(error, match=message):
            package.fuse(function)(noise(5))


def test_signatures_docs_and_stubs_come_from_the_declarations(stages):
    assert list(inspect.signature(stages.fft).parameters) == ["x", "axes", "n", "norm", "results"]
    assert "scipy.signal.welch" in stages.welch.__doc__ and "The default is 256" in stages.welch.__doc__
    stubs = ast.parse((BUILD / "python/wavefuse/stages.pyi").read_text())
    defined = {node.name: node for node in stubs.body if isinstance(node, ast.FunctionDef)}
    assert {"fft", "erf", "repeat"} <= set(dir(stages)) == defined.keys() - {"__getattr__"}
    assert ast.get_docstring(defined["welch"]) == stages.welch.__doc__
