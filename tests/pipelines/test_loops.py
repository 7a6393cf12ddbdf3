"""`repeat`, against the same loops in NumPy."""

import json
import signal
import subprocess
import time

import numpy as np
import pytest
import scipy.signal
from scipy import fft
from support import COMMAND, TEST_PLUGINS, Case, assert_close, assert_same, noise, peak_resident_bytes, wide


def rounds(times, round_, first):
    for i in range(times):
        first = round_(first, i)
    return first


def loop(times, *stages, **keys):
    return {"repeat": {"times": times, "stages": list(stages), **keys}}


def config(stages, *outputs, **inputs):
    return {"inputs": inputs, "stages": stages, "outputs": {name: {} for name in outputs}}


def test_rounds_read_the_last_result(backend):
    x, z = noise((3, 37)), noise((5, 60), np.complex128)
    smooth = [{"fir": {"taps": [0.5, 0.25]}}], lambda a, _: scipy.signal.lfilter([0.5, 0.25], 1, a)
    turn = (
        ["fft", {"expr": "_ * exp(0.1j * index(-1))"}, "normalize", "ifft"],
        lambda a, _: fft.ifft(fft.fft(a) * np.exp(0.1j * np.arange(a.shape[-1]))),
    )
    count = [{"expr": "sin(_) + iteration / 8"}], lambda a, i: np.sin(a) + i / 8
    cases = [
        Case(loop(times, *stages), source, rounds(times, reference, wide(source)), slack=1 + times / 4)
        for stages, reference in (smooth, turn, count)
        for source in (x, z)[: 1 if stages is count[0] else 2]
        for times in (1, 4, 5, 18)
    ]
    cases += [
        Case(loop(0, {"expr": "_ + 1"}), x, x),
        Case(loop(1003, *count[0]), wide(x), rounds(1003, count[1], wide(x)), slack=1e3),
    ]
    backend.check(cases)


def test_carried_names(backend):
    u, v = noise((4, 9), np.float64), noise(9, np.float64, seed=1)
    body = [{"expr": "v - 0.01 * u", "as": "v"}, {"expr": "u + 0.01 * v", "as": "u"}, {"expr": "t + 0.01", "as": "t"}]
    stages = [
        {
            **loop(
                301, *body, carry={"u": "field", "v": "v", "t": 0}, keep={"history": "u", "squares": "v**2"}, every=100
            ),
            "as": "last",
        }
    ]
    results = backend.results(
        config(stages, "last", "v", "t", "history", "squares", field=u, v=v),
        ["last", "v", "t", "history", "squares"],
        "--verify",
    )
    history = []
    for _ in range(301):
        v = v - 0.01 * u
        u = u + 0.01 * v
        history.append((u, v**2))
    for result, expected in zip(results, [u, v, np.float64(3.01), *np.swapaxes(history[99::100], 0, 1)]):
        assert_close(result, expected)


def test_a_first_value_is_broadcast_and_widened_to_the_bodys(on_device):
    x = noise((2, 7))
    body = [{"expr": "a / 2 + b", "as": "a"}, {"expr": "1j * x", "as": "b"}]
    result = on_device.apply([loop(6, *body, carry={"a": 1, "b": 0})], x)
    assert result.dtype == np.complex64
    assert_close(result, 1 / 64 + 1j * wide(x) * (2 - 1 / 16))


@pytest.mark.parametrize(("limit", "expected"), [(500, 23), (23, 23), (22, 22), (0, 0)])
def test_until(backend, limit, expected):
    x = np.float32([3e6, -8e6, 5])
    body = [{"expr": "u / 2", "as": "u"}, "magnitude", {"reduce": {"op": "max", "as": "largest"}}]
    stages = [loop(limit, *body, carry={"u": "x"}, until="largest < 1", count="n", keep={"h": "largest"}, every=10)]
    done = backend.run(
        config(stages, "u", "n", "h", x=x), *(word for name in "unh" for word in ("-o", f"{name}={name}.npy"))
    )
    u, n, h = (np.load(backend.folder / f"{name}.npy") for name in "unh")
    assert_same(u, x / np.float32(2**expected))
    assert_same(n, np.int64(expected))
    assert_same(h.ravel(), np.float32([8e6 / 2 ** min(i, expected) for i in range(10, limit + 1, 10)]))
    assert ("limit of 22 rounds, before 'until' held" in done.stderr) == (limit == 22)
    assert limit == 22 or "warning" not in done.stderr


def test_loops_nest(backend):
    x = noise(11, np.float64)
    inner = loop(7, {"expr": "cos(_) + outer * iteration / 50"})
    stages = [
        loop(
            6,
            {"expr": "iteration + 0 * _", "as": "outer"},
            {**inner, "in": "u", "as": "u"},
            {"roll": 1, "as": "u"},
            carry={"u": "x"},
        )
    ]
    expected = rounds(6, lambda a, i: np.roll(rounds(7, lambda b, j: np.cos(b) + i * j / 50, a), 1), x)
    assert_close(backend.apply(stages, x), expected)


@pytest.mark.parametrize("chunk", [1, 97, 4096])
def test_loops_stream(on_device, chunk):
    x = noise(1003, np.float64)
    by_frames = [
        {"frame": 20},
        loop(50, "fft", {"expr": "_ * exp(0.01j * abs(_) + 1e-3j * iteration * index(0))"}, "normalize", "ifft"),
    ]
    along = [{**loop(12, {"fir": {"taps": [0.5, 0.5]}}, "cumsum", {"expr": "_ / 100"}), "in": "x"}]
    stages = [by_frames[0], {**by_frames[1], "as": "a"}, {**along[0], "as": "b"}]
    source = {"file": "-", "format": "rf64_le"}
    on_device.run(
        config(stages, "a", "b", x=source), "--chunk", chunk, "-o", "a=a.npy", "-o", "b=b.npy", stdin=x.tobytes()
    )

    def by_frame(a, i):
        spectrum = fft.fft(a)
        return fft.ifft(spectrum * np.exp(0.01j * abs(spectrum) + 1e-3j * i * np.arange(50)[:, None]))

    assert_close(np.load(on_device.folder / "a.npy"), rounds(50, by_frame, x[:1000].reshape(50, 20)), 1e-12)
    assert_close(
        np.load(on_device.folder / "b.npy"),
        rounds(12, lambda a, _: scipy.signal.lfilter([0.5, 0.5], 1, a).cumsum() / 100, x),
        1e-12,
    )


def test_what_fits_on_chip_is_one_kernel(wavefuse):
    body = [{"expr": "_ * exp(1e-3j * abs2(_))"}, "fft", {"expr": "_ * h"}, "normalize", "ifft"]
    inputs = {
        name: {"generate": "random", "shape": shape, "dtype": "complex64"}
        for name, shape in [("x", [1024, 4096]), ("h", [4096])]
    }
    plan = wavefuse.explain(config([loop(100, *body)], "y", **inputs))
    assert plan["kernels"] == 1
    assert "100 rounds on chip" in plan["steps"][0]["kind"]


def test_what_does_not_change_is_computed_once(wavefuse):
    body = [{"expr": "exp(h)"}, {"convolve": {"in": ["u", "_"], "mode": "same"}}, {"expr": "tanh(_)", "as": "u"}]
    inputs = {"x": {"generate": "random", "shape": [100000]}, "h": {"generate": "random", "shape": [999]}}
    *before, step = wavefuse.explain(config([loop(100, *body, carry={"u": "x"})], "y", **inputs))["steps"]
    assert sum("forward" in each["kind"] for each in before) == 1
    assert sum(each["kind"].count("forward") for each in step["steps"]) == 1


def test_a_plan_does_not_grow_with_the_rounds(wavefuse):
    def planned(times):
        stages = [
            loop(times, {"roll": 1}, {"expr": "_ * iteration"}),
            loop(times, "fft", {"expr": "_ / (1 + iteration)"}),
        ]
        path = wavefuse.config(config(stages, "y", x={"generate": "random", "shape": [64, 100]}))
        plan = json.loads(wavefuse("explain", path, "--device", "cuda", "--json").stdout)
        return (
            plan["kernels"],
            plan["peak_bytes"],
            peak_resident_bytes(COMMAND, "explain", path, "--device", "cuda", cwd=wavefuse.folder),
        )

    for few, many in zip(planned(10), planned(10**7)):
        assert many <= 2 * few


@pytest.mark.usefixtures("default_signals")
@pytest.mark.parametrize("stage", [{"roll": 1}, {"expr": "cos(_)"}, loop(10**9, {"roll": 1})])
def test_ctrl_c_stops_a_long_loop(on_device, stage):
    path = on_device.config(config([loop(10**12, stage)], "y", x=noise(100)))
    command = [COMMAND, "run", path, *on_device.options, "-o", "y=y.npy"]
    with subprocess.Popen(command, cwd=on_device.folder, stderr=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) != 0
        finally:
            process.kill()
    assert not [file for file in on_device.folder.iterdir() if "y.npy" in file.name]


@pytest.mark.parametrize(
    ("entry", "place", "words"),
    [
        (
            "{times: 9, stages: [pad: {after: 1}]}",
            "3:5",
            ["as float32[4], and ends it as float32[5]", "keeps its shape"],
        ),
        ("{times: 9, carry: {u: x}, stages: [{reduce: sum, as: u}]}", "3:5", ["'u' starts a round as float32[4]"]),
        ("{times: 9, carry: {u: y}, stages: [fft]}", "3:35", ["unknown value 'y'"]),
        (
            "{times: 9, carry: {u: x}, stages: [{expr: u + velocity, as: u}]}",
            "3:59",
            ["unknown value 'velocity'", "carry: {velocity: 0}"],
        ),
        ("{times: 9, stages: [{expr: x + 1, as: x}]}", "3:51", ["already taken", "carry: {x: x}"]),
        ("{times: 9, carry: {u: x}, stages: [fft]}", "3:47", ["no stage of this loop sets", "as: u"]),
        (
            "{times: 9, stages: [fft], until: abs(_) < 1}",
            "3:46",
            ["one real number, not float32[4]", "reduce it first"],
        ),
        ("{times: 2, stages: [nonzero, {reduce: sum}, expr: _ + x]}", "3:33", ["before or after the loop"]),
        ("{times: -1, stages: [fft]}", "3:21", ["at least 0"]),
        ("{times: 2.5, stages: [fft]}", "3:21", ["whole number"]),
        ("{stages: [fft]}", "3:5", ["needs 'times'"]),
        ("{times: 9, stages: [fft], untill: 1}", "3:39", ["did you mean 'until'"]),
        ("{times: 9, stages: [ffft]}", "3:33", ["did you mean 'fft'"]),
        ("{times: 9, stages: [fft], every: 2}", "3:46", ["only goes with 'keep'"]),
    ],
)
def test_faults_have_a_place_and_a_cure(wavefuse, entry, place, words):
    text = f"inputs: {{x: {{values: [1, 2, 3, 4]}}}}\nstages:\n  - repeat: {entry}\noutputs: {{out: {{}}}}\n"
    message = wavefuse.run(text, status=2).stderr
    assert f"pipeline.yaml:{place}: error" in message
    assert message.count("error:") == 1
    assert all(word in message for word in words), message


def test_the_bodys_other_names_end_with_it(wavefuse):
    assert "unknown value 'half'" in wavefuse.refusal(
        [loop(9, {"expr": "_ / 2", "as": "half"}), {"expr": "half"}], noise(3)
    )


def test_a_plugins_loop(backend):
    x = 1 + abs(noise(101, np.float64))
    plugin = ["--plugins", TEST_PLUGINS / "libfeedback_sdk.so"]
    root, count = backend.results(config([{"root": {"as": ["y", "n"]}}], "y", "n", x=x), ["y", "n"], *plugin)
    assert_close(root, np.sqrt(x), 1e-12)
    assert count == next(n for n in range(99) if abs(rounds(n, lambda g, _: (g + x / g) / 2, 1) ** 2 - x).max() < 1e-12)
    assert "used outside it" in backend.run(config(["leaking"], "y", x=x), *plugin, status=2).stderr
