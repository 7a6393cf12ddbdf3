"""Look-ups, sorting, padding and the other array stages, against NumPy."""

import numpy as np
import pytest
from drawn import ANY, ANY_REAL, Draw, whole_and_in_chunks
from scipy import signal
from support import DTYPES, FLOATING, Case, assert_same, noise, wide

LENGTHS = [1, 2, 7, 64, 101, 333]
ORDERED = DTYPES[:-2]


def test_take(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals(LENGTHS, DTYPES):
            given = draw.some(axis=[axis], mode=["clip", "wrap"])
            n = (x.shape[axis] if "axis" in given else x.size) * (3 if "mode" in given else 1)
            indices = draw.array(draw.choice([(), (50,), (2, 3)]), np.int32) % (2 * n) - n
            written = indices.astype(draw.choice([np.int16, np.int64, np.float32]))
            yield Case({"take": given}, (x, np.asarray(written)), np.take(x, indices, **given), dtype=x.dtype)

    whole_and_in_chunks(on_device, cases())


@pytest.mark.parametrize(("dtype", "fill"), [(np.float32, np.nan), (np.int64, 0)])
def test_take_marks_an_index_outside(on_device, dtype, fill):
    x = noise(3, dtype)
    config = {"inputs": {"x": x, "i": np.array([3, -4, 2.9, np.nan])}, "stages": [{"take": {"in": ["x", "i"]}}]}
    assert_same(
        on_device.results({**config, "outputs": {"y": {}}}, ["y"])[0], np.array([fill, fill, x[2], fill], dtype)
    )


def interpolated(row, places, kind):
    if kind == "linear":
        return np.interp(places, np.arange(len(row)), row, 0, 0)
    d = abs(places[:, None] - np.arange(len(row)))
    cubic = np.where(d < 1, np.polyval([1.5, -2.5, 0, 1], d), np.polyval([-0.5, 2.5, -4, 2], d) * (d < 2))
    weights = cubic if kind == "cubic" else np.sinc(d) * np.sinc(d / 8) * (d < 8)
    return weights @ row * (places >= 0) * (places <= len(row) - 1)


def test_interp(on_device):
    draw = Draw()

    def cases():
        for kind in ["linear", "cubic", "sinc"]:
            for x, axis in draw.signals(LENGTHS):
                n = x.shape[axis]
                shape = [draw.choice([1, length]) for length in x.shape]
                shape[axis] = 41
                places = (draw.array(shape, np.float64) * 0.4 + 0.5) * n
                places.flat[:3] = [0, n - 1, n // 2]
                places = places.astype(draw.choice([np.float32, np.float64]))
                each_row = np.vectorize(interpolated, signature="(n),(m),()->(m)")
                expected = each_row(np.moveaxis(wide(x), axis, -1), np.moveaxis(wide(places), axis, -1), kind)
                yield Case({"interp": {"kind": kind, "axis": axis}}, (x, places), np.moveaxis(expected, -1, axis))
        x, places = noise(9), noise((4, 5), seed=1) + 3
        yield Case("interp", (x, places), np.interp(places, range(9), x, 0, 0))

    whole_and_in_chunks(on_device, cases())


def test_diff_stack_and_pad(on_device):
    draw = Draw()

    def cases():
        for x, axis in draw.signals(LENGTHS):
            given = {"axis": axis, **draw.some(n=[2, 3])}
            yield Case({"diff": given}, x, np.diff(wide(x), **given))
            parts, given = (x, draw.array(x.shape, x.dtype), x), draw.some(axis=[axis, -1, x.ndim])
            yield Case({"stack": given}, parts, np.stack(parts, **given), dtype=x.dtype)
        for mode in ["constant", "edge", "reflect", "symmetric", "wrap"]:
            for x, axis in draw.signals(LENGTHS, [*ANY, np.int64]):
                axes = draw.choice([[axis], list(range(x.ndim))])
                before, after = ([draw.choice([0, 1, 2, 6, 7, 20]) for _ in axes] for _ in range(2))
                expected = x
                for each, first, last in zip(axes, before, after):
                    # NumPy 1.24 wraps wrongly where a margin is longer than the array.
                    places = np.pad(
                        range(x.shape[each]),
                        (first, last),
                        mode,
                        **({"constant_values": -1} if mode == "constant" else {}),
                    )
                    places = np.arange(-first, x.shape[each] + last) % x.shape[each] if mode == "wrap" else places
                    expected = np.insert(expected, x.shape[each], 7, each).take(places, each)
                given = {"axes": axes, "before": before, "after": after, "mode": mode}
                yield Case({"pad": given | ({"value": 7} if mode == "constant" else {})}, x, expected, dtype=x.dtype)

    whole_and_in_chunks(on_device, cases())


def test_sort(on_device):
    draw = Draw()
    signals = draw.signals([*LENGTHS, 65, 4096, 4097, 20011, 0], ORDERED)
    whole_and_in_chunks(on_device, (Case({"sort": {"axis": i}}, x, np.sort(x, i), dtype=x.dtype) for x, i in signals))
    for dtype in (np.float32, np.float64, np.int64):
        special = [np.nan, np.inf, -np.nan, -np.inf, 0] if dtype != np.int64 else [2**63 - 1, 2**63 - 2, -(2**63)]
        x = np.concatenate([np.array(special, dtype), noise(300, dtype), np.ones(99, dtype)])
        assert_same(on_device.apply(["sort"], x), np.sort(x))


def test_reductions(on_device):
    draw = Draw()

    def cases():
        for name in ["std", "var", "median", "prod"]:
            lengths = [*LENGTHS, 4, 26, *([5000, 70001] if name == "median" else [])]
            for x, axis in draw.signals(lengths, {"median": ANY_REAL, "prod": FLOATING}.get(name, ANY)):
                axes = draw.choice([[axis], [axis], list(range(x.ndim))[-2:]])
                x = (x / abs(x) * (1 + abs(x) / 1000)).astype(x.dtype) if name == "prod" else x
                given = draw.some(keepdims=[True], **({"ddof": [0.5]} if name in ("std", "var") else {}))
                expected = getattr(np, name)(wide(x), tuple(axes), **given)
                # Each factor adds a rounding.
                yield Case(
                    {"reduce": {"op": name, "axes": axes, **given}}, x, expected, slack=10 if name == "prod" else 1
                )
        yield Case({"reduce": "prod"}, np.arange(1, 19, dtype=np.int32), 6402373705728000.0, slack=0)
        yield Case({"reduce": "prod"}, np.zeros((2, 0)), np.ones(2))
        for x in (noise((3, 1000)).round(), np.repeat([[1.0, 5.0]], 500, 1), noise((3, 1001)) + np.float32(1e4)):
            yield Case({"reduce": "median"}, x, np.median(wide(x), -1))
            yield Case({"reduce": "var"}, x, np.var(wide(x), -1))

    whole_and_in_chunks(on_device, cases())


@pytest.mark.parametrize("length", [6, 1000])
def test_the_median_of_a_nan_is_nan(on_device, length):
    x = noise((3, length))
    x[1, 2], x[2, 3] = np.nan, np.inf
    assert_same(on_device.apply([{"reduce": "median"}], x), np.median(x, -1))


def test_several_axes(on_device):
    draw = Draw()

    def cases():
        for dtype in ANY:
            x = draw.array((draw.choice([1, 7]), 3, 40), dtype)
            taper = signal.get_window("hamming", len(x))[:, None, None] * signal.get_window("hamming", 40)
            yield Case({"window": {"kind": "hamming", "axes": [0, -1]}}, x, x * taper)
            yield Case({"detrend": {"axes": [0, 2]}}, x, x - wide(x).mean((0, 2), keepdims=True))
            planes = np.column_stack([np.ones(120), *np.indices((3, 40)).reshape(2, -1)])
            rows = wide(x).reshape(len(x), 120).T
            flat = rows - planes @ np.linalg.lstsq(planes, rows, rcond=None)[0]
            yield Case({"detrend": {"kind": "linear", "axes": [1, 2]}}, x, flat.T.reshape(x.shape))
            bins = draw.array((3, 40), np.int16) % 7 - 1
            chosen = bins[..., None] == np.arange(5)
            for axes, kept in [([1, 2], "a"), ([0], "bc"), ([-1], "ab")]:
                yield Case(
                    {"bin": {"count": 5, "axes": axes}}, (x, bins), np.einsum(f"abc,bcn->{kept}n", wide(x), chosen)
                )

    whole_and_in_chunks(on_device, cases())


def test_set_axis(wavefuse):
    x, places = noise((6, 6)), {"expr": "coord(0) + 0 * _"}
    column = np.arange(6.0)[:, None] + np.zeros(6)
    wavefuse.check(
        [
            Case([{"set_axis": {"axis": 0, "step": -0.5, "origin": 3, "unit": "m"}}, places], x, 3 - column / 2),
            Case([{"set_axis": {"axis": 0, "rate": 60}}, {"fft": [0]}, "power", places], x, (column + 3) % 6 * 10 - 30),
            Case([{"fft": [0]}, "power", {"set_axis": {"axis": 0, "step": 2}}, places], x, (column + 3) % 6 * 2 - 6),
            Case({"set_axis": {"rate": 5}}, noise(3, np.int16), noise(3, np.int16), dtype=np.int16),
        ]
    )


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ({"sort": {"kind": "stable"}}, "no parameter 'kind'"),
        ({"diff": {"prepend": 0}}, "no parameter 'prepend'"),
        ({"pad": {"after": 1, "value": 0.5}}, "does not fit the dtype"),
        ({"pad": {"after": 1, "value": 1, "mode": "edge"}}, "'value' goes with"),
        ({"pad": {"after": 1, "axis": 0, "axes": [0]}}, "not both"),
        ({"reduce": {"op": "mean", "ddof": 1}}, "'ddof' goes with"),
        ({"stack": {"axis": 3}}, "no axis 3"),
        ({"set_axis": {"rate": 1, "step": 1}}, "not both"),
        ({"set_axis": {"step": 0}}, "not 0"),
    ],
    ids=str,
)
def test_refusals(wavefuse, stage, cause):
    assert cause in wavefuse.refusal([stage], noise((2, 9), np.int16))


@pytest.mark.parametrize("stage", ["sort", "medfilt", {"reduce": "median"}], ids=str)
def test_complex_values_have_no_order(wavefuse, stage):
    assert "needs real" in wavefuse.refusal([stage], noise(9, np.complex64))
