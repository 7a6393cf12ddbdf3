"""`recur` and the stages that are built on it, against loops in Python."""

import numpy as np
import pytest
import scipy.signal
from support import FLOATING, TEST_PLUGINS, Case, assert_close, assert_same, noise, wide

CHUNKS = [[], ["--chunk", 1], ["--chunk", 53]]
PLUGIN = ["--plugins", TEST_PLUGINS / "libfeedback_sdk.so"]


def stepped(step, x, axis, *first):
    """Calls `step(sample, *states)`, which gives a result and the next states, on all rows at once."""
    results = []
    for sample in np.moveaxis(wide(x), axis, 0):
        result, *first = step(sample, *first)
        results.append(result + 0 * sample.real)
    return np.moveaxis(np.array(results), 0, axis)


def agc(x, axis=-1, rate=1e-4, reference=1, gain=1, max_gain=np.inf):
    return stepped(lambda s, g: (s * g, np.minimum(g + rate * (reference - abs(s * g)), max_gain)), x, axis, gain)


def lms(reference, wanted, taps, mu, normalized):
    weights, recent, outputs = np.zeros(taps, complex), np.zeros(taps, complex), []
    for x, d in zip(reference, wanted):
        recent = np.append(x, recent[:-1])
        outputs.append(weights @ recent)
        weights += mu * (d - outputs[-1]) * recent.conj() / (1e-12 + np.vdot(recent, recent).real if normalized else 1)
    return np.array(outputs) if np.iscomplexobj(reference + wanted) else np.real(outputs)


@pytest.mark.parametrize("chunks", CHUNKS)
def test_agc_and_hold(on_device, chunks):
    cases = []
    for dtype, shape, axis in zip(FLOATING, [(211,), (3, 67), (41, 11, 2), (37, 1)], [-1, 1, 0, 0]):
        x = noise(shape, dtype)
        how = {"rate": 0.05, "reference": 2, "gain": 0.5, "max_gain": 1.7, "axis": axis}
        cases += [Case({"agc": how}, x, agc(x, **how)), Case({"agc": {"axis": axis}}, x, agc(x, axis))]
        means = scipy.signal.lfilter([1], [1, -0.9], [wide(x), np.ones(shape)], axis % x.ndim + 1)
        cases += [Case({"hold": {"op": "mean", "decay": 0.9, "axis": axis}}, x, means[0] / means[1].real)]
        if np.isrealobj(x):
            falling = stepped(lambda s, h: 2 * [np.maximum(s, 0.8 * h + 0.2 * s)], x, axis, -np.inf)
            cases += [
                Case({"hold": {"op": "min", "axis": axis}}, x, np.minimum.accumulate(x, axis)),
                Case({"hold": {"op": "max", "decay": 0.8, "axis": axis}}, x, falling),
            ]
    on_device.check(cases, *chunks)


@pytest.mark.parametrize("chunks", CHUNKS)
def test_recur(on_device, chunks):
    x, z, level = noise((9, 83)), noise((61, 3), np.complex128), noise((9, 1), seed=1)
    gain = {"state": {"gain": 1}, "step": ["y = _ * gain", "gain = gain + 0.01 * (1 - abs(y))"], "result": "y"}
    leak = {"state": {"s": 0}, "step": "s = s / 2 + _ * index(0)", "axis": 0}
    swap = {"state": {"a": 1, "b": 2}, "step": ["t = a", "a = b", "b = t", "y = a * _ + b"]}
    by_row = {"state": {"s": "x0"}, "step": ["s = where(_ > x0, s + _, s / 2)"], "in": "x1"}
    on_device.check(
        [
            Case({"expr": "_"}, level, level),
            Case({"recur": gain}, x, agc(x, rate=0.01)),
            Case({"recur": gain}, z, agc(z, rate=0.01)),
            Case({"recur": leak}, z, scipy.signal.lfilter([1], [1, -0.5], z * np.arange(61)[:, None], 0)),
            Case({"recur": swap}, x, stepped(lambda s, a, b: (b * s + a, b, a), x, -1, 1, 2)),
            Case(
                [{"expr": "_"}, {"recur": by_row}],
                x,
                stepped(lambda v, s: 2 * [np.where(v > level[:, 0], s + v, s / 2)], x, -1, level[:, 0]),
            ),
        ],
        *chunks,
    )


@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_state_lasts_while_a_later_filter_reads_its_history_again(on_device, chunk):
    x = noise(301, np.float64)
    taps = {"fir": {"taps": [1] * 20}}
    stages = [
        {"recur": {"state": {"s": 5}, "step": ["s = s + _", "d = 2 * s"], "result": ["d", "s"]}, "as": ["d", "s"]},
        {**taps, "as": "a"},
        {"total": {"in": "x", "as": ["t", "i"]}},
        {**taps, "as": "b"},
    ]
    config = {
        "inputs": {"x": {"file": "-", "format": "rf64_le"}},
        "stages": stages,
        "outputs": {name: {"file": f"{name}.npy"} for name in "asbi"},
    }
    on_device.run(config, *PLUGIN, "--chunk", chunk, stdin=x.tobytes())
    smoothed = scipy.signal.lfilter([1] * 20, 1, [10 + 2 * x.cumsum(), x.cumsum()])
    for name, expected in zip("asbi", [smoothed[0], 5 + x.cumsum(), smoothed[1], np.arange(301)]):
        assert_close(np.load(on_device.folder / f"{name}.npy"), expected)


def test_a_custom_stage_with_state_on_a_whole_array(on_device):
    x = noise(1001, np.float64)
    assert_close(on_device.apply(["total"], x, *PLUGIN, "--verify"), x.cumsum())


def test_a_compiled_step_agrees_with_its_trace(on_device):
    config = {
        "inputs": {"x": noise((9, 200), np.complex128)},
        "stages": [{"every_function": {"as": ["z", "y"]}}],
        "outputs": {"z": {}, "y": {}},
    }
    assert all(np.isfinite(result).all() for result in on_device.results(config, ["z", "y"], *PLUGIN, "--verify"))


@pytest.mark.parametrize("chunks", [[], ["--chunk", 29]])
def test_lms(on_device, chunks):
    cases = []
    for dtype, taps, mu, normalized in [
        (np.float32, 33, 0.5, True),
        (np.complex128, 5, 0.01, False),
        (np.complex64, 1, 0.1, True),
    ]:
        reference, wanted = noise((9, 120), dtype), noise(120, dtype, seed=1)
        expected = [wanted - lms(wide(row), wide(wanted), taps, mu, normalized) for row in reference]
        cases.append(
            Case({"lms": {"taps": taps, "mu": mu, "normalized": normalized}}, (reference, wanted), np.array(expected))
        )
    on_device.check(cases, *chunks)


def followed(command, stage, x, *arguments):
    config = {
        "inputs": {"x": {**command.entry(x), "rate": 8000}},
        "stages": [{**stage, "as": ["y", "f"]}],
        "outputs": {"y": {}, "f": {}},
    }
    return command.results(config, ["y", "f"], *arguments)


def test_a_pll_follows_a_carrier_at_any_amplitude(on_device):
    t = np.arange(8000) / 8000
    x = np.complex64([[1e-4], [1], [300]] * np.exp(2j * np.pi * -2030 * t + 1j))
    y, f = followed(on_device, {"pll": {"bandwidth": 50, "frequency": -2000}}, x)
    assert_close(y[:, 4000:], abs(x[:, 4000:]))
    assert_close(f[:, 4000:], np.full((3, 4000), -2030))
    assert_same(followed(on_device, {"pll": {"bandwidth": 50, "frequency": -2000}}, x, "--chunk", 333)[0], y)


def test_a_plls_bandwidth_is_its_noise_bandwidth(on_device):
    jitter = 0.01 * noise(400_000, np.float64)
    y, _ = followed(on_device, {"pll": 40}, np.exp(1j * jitter))
    assert np.var(jitter - np.angle(y)) / np.var(jitter) == pytest.approx(2 * 40 / 8000, rel=0.1)


@pytest.mark.parametrize("order", [2, 4, 8])
def test_a_costas_loop_leaves_the_symbols(on_device, order):
    symbols = np.exp(2j * np.pi * (np.random.default_rng(order).integers(0, order, 6000) + (order > 2) / 2) / order)
    x = np.complex64(0.01 * symbols * np.exp(2j * np.pi * 7 * np.arange(6000) / 8000 + 0.3j))
    y, f = followed(on_device, {"costas": order}, x)
    turn = 100 * y[3000:] / symbols[3000:]
    assert_close(
        np.complex64(turn), np.full(3000, np.exp(2j * np.pi * round(np.angle(turn[0]) * order / 2 / np.pi) / order))
    )
    assert f[-1] == pytest.approx(7, abs=1e-3)


@pytest.mark.parametrize("chunks", CHUNKS)
def test_when_keeps_some_results(on_device, chunks):
    x = abs(noise(200, np.float64))
    lines = ["total = total + _", "full = floor(total / 3)", "total = total - 3 * full", "n = index(0)"]
    stages = [{"recur": {"state": {"total": 0}, "step": lines, "when": "full"}}, "cumsum"]
    assert_same(
        on_device.apply(stages, x, *chunks), np.float64(np.flatnonzero(np.diff(x.cumsum() // 3, prepend=0)).cumsum())
    )


@pytest.mark.parametrize(("period", "amplitude"), [(2, 1), (3.7, 1e-4), (16, 50)])
def test_the_symbol_clock_is_found(on_device, period, amplitude):
    symbols = np.random.default_rng(0).choice([-1.0, 1.0], 3000)
    offsets = np.arange(round(2990 * period))[:, None] / period * 1.001 + 0.3
    nearby = np.floor(offsets).astype(int) + np.arange(-8, 9)
    t = offsets - nearby
    x = np.float32(
        amplitude
        * (symbols[nearby % 3000] * np.sinc(t) * (np.sinc(t / 2 + 0.5) + np.sinc(t / 2 - 0.5))).sum(1)
        * np.pi
        / 4
    )
    source = {**on_device.entry(x), "rate": 1000 * period}
    found = on_device.apply([{"symbol_sync": 1000}], source)
    assert min(np.std(found[1500:2900] / amplitude - symbols[1500 + lag : 2900 + lag]) for lag in range(-2, 3)) < 0.06
    assert_same(on_device.apply([{"symbol_sync": 1000}], source, "--chunk", 101), found)


@pytest.mark.parametrize(("rows", "on_host"), [(1, True), (4096, False)])
def test_a_single_stream_is_left_to_the_cpu(wavefuse, rows, on_host):
    inputs = {"x": {"generate": "random", "shape": [rows, 16384], "dtype": "complex64"}}
    [step] = wavefuse.explain({"inputs": inputs, "stages": ["agc"], "outputs": {"y": {}}})["steps"]
    assert step["on_host"] == on_host == ("on the CPU" in step["kind"])


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        ({"recur": {"state": {"s": 0}, "step": ["s + _"]}}, "not of the form 'name = formula'"),
        ({"recur": {"state": {"s": 0}, "step": ["s == _"]}}, "not of the form 'name = formula'"),
        ({"recur": {"state": {"s": 0}, "step": ["s = s + gain"]}}, "unknown value 'gain'"),
        ({"recur": {"state": {"s": 0}, "step": ["s = _"], "result": "y"}}, "unknown value 'y'"),
        ({"recur": {"state": {"s": "x"}, "step": ["s = _"]}}, "must have length 1 along axis 0"),
        ({"recur": {"state": {"s": 0}, "step": ["s = _"], "axis": 1}}, "axis 1 is out of range"),
        ({"recur": {"step": ["s = _"]}}, "needs 'state'"),
        ({"pll": 50}, "if the input has no 'rate'"),
        ({"costas": 3}, "2, 4 or 8"),
        ({"hold": "max"}, "must be real"),
    ],
)
def test_faults(wavefuse, stage, words):
    assert words in wavefuse.refusal([stage], noise(9, np.complex64))
