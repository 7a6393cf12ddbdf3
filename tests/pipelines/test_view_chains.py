"""Long random chains of views on large, coprime shapes. WAVEFUSE_VIEW_SEEDS=FIRST:END chooses others."""

import json
import math
import os
import random

import numpy as np
import pytest
from support import assert_same

SEEDS = range(*map(int, os.environ.get("WAVEFUSE_VIEW_SEEDS", "0:40").split(":")))
GROUP = 20
PRIMES = [2, 3, 5, 7, 11, 13, 31, 61, 127, 257, 1009, 4099, 65537]


def reshaped(draw, x):
    factors, rest = [], x.size
    for prime in PRIMES:
        while rest % prime == 0:
            factors.append(prime)
            rest //= prime
    shape = [1] * draw.randint(1, 4)
    for factor in [*factors, rest]:
        shape[draw.randrange(len(shape))] *= factor
    return {"reshape": shape}, x.reshape(shape)


def shuffled(draw, x):
    order = draw.sample(range(x.ndim), x.ndim)
    return [{"transpose": order}, {"reshape": list(x.shape)}], x.transpose(order).reshape(x.shape)


def transposed(draw, x):
    order = draw.sample(range(x.ndim), x.ndim)
    return {"transpose": order}, x.transpose(order)


def rolled(draw, x):
    axis, shift = draw.randrange(x.ndim), draw.randint(-5000, 5000)
    return {"roll": {"shift": shift, "axis": axis}}, np.roll(x, shift, axis)


def flipped(draw, x):
    axis = draw.randrange(x.ndim)
    return {"slice": {"step": -1, "axis": axis}}, np.flip(x, axis)


def shifted(draw, x):
    axis = int(np.argmax(x.shape))
    count = draw.randint(1, x.shape[axis] // 50 + 1)
    widths = [(count * (each == axis), 0) for each in range(x.ndim)]
    stages = [{"pad": {"before": count, "axis": axis}}, {"slice": {"stop": x.shape[axis], "axis": axis}}]
    return stages, np.pad(x, widths).take(range(x.shape[axis]), axis)


def framed(draw, x):
    size = draw.choice([prime for prime in [1, *PRIMES] if x.shape[-1] % prime == 0])
    frames = x.reshape(*x.shape[:-1], -1, size)
    return [{"frame": size}, "transpose", {"reshape": list(x.shape)}], frames.T.reshape(x.shape)


VIEWS = [reshaped, reshaped, shuffled, shuffled, shuffled, transposed, rolled, flipped, shifted, framed]


def chain(seed):
    """An input whose every element differs, stages, and their result."""
    draw = random.Random(seed)
    shape = draw.sample(PRIMES, 2)
    while not 20_000 < math.prod(shape) < (5_000_000 if seed % 20 == 0 else 300_000):
        shape = draw.sample(PRIMES, draw.randint(2, 4))
    source = {"generate": "1", "shape": shape, "dtype": "float32"}
    for axis in range(len(shape)):
        source["generate"] += f" + index({axis}) * {math.prod(shape[axis + 1 :])}"
    x, stages = np.arange(1, math.prod(shape) + 1, dtype=np.float32).reshape(shape), []
    for _ in range(draw.randint(4, 24)):
        some, x = draw.choice(VIEWS)(draw, x)
        stages += some if isinstance(some, list) else [some]
    return source, stages, x


@pytest.mark.parametrize("first", SEEDS[::GROUP])
def test_random_chains_agree_with_numpy(on_device, first):
    config, expected = {"inputs": {}, "stages": [], "outputs": {}}, {}
    for seed in range(first, min(first + GROUP, SEEDS.stop)):
        config["inputs"][f"x{seed}"], stages, expected[f"y{seed}"] = chain(seed)
        config["stages"] += [{"expr": f"x{seed}"}, *stages, {"expr": "_", "as": f"y{seed}"}]
        config["outputs"][f"y{seed}"] = {}
    results = on_device.results(config, list(expected))
    assert not [name for name, result in zip(expected, results) if not np.array_equal(result, expected[name])]


@pytest.mark.parametrize(("shape", "rounds"), [((1200, 4099), 5), ((2, 2400001), 3), ((37, 101), 300)])
def test_rounds_of_transpose_and_reshape(on_device, shape, rounds):
    x = expected = np.random.default_rng(0).random(shape, dtype=np.float32)
    for _ in range(rounds):
        expected = expected.T.reshape(shape)
    assert_same(on_device.apply(["transpose", {"reshape": list(shape)}] * rounds, x), expected)


def test_thousands_of_views_that_cancel(on_device):
    x = np.random.default_rng(0).random((5, 7), dtype=np.float32)
    assert_same(on_device.apply(["transpose"] * 4001, x), x.T)


@pytest.mark.parametrize("count", [17, 700])
def test_a_concatenation_of_many_parts(on_device, count):
    x = np.random.default_rng(0).random((3, 11), dtype=np.float32)
    stages = [{"slice": {"in": "x", "start": i % 11}, "as": f"part{i}"} for i in range(count)]
    stages.append({"concat": {"in": [f"part{i}" for i in range(count)]}})
    assert_same(on_device.apply(stages, x), np.concatenate([x[:, i % 11 :] for i in range(count)], -1))


def test_a_long_chain_of_maps_stores_none_of_the_views_beside_it(wavefuse):
    config = {"inputs": {"x": {"generate": "random", "shape": [4, 256]}}, "outputs": {"y": {}}}
    done = wavefuse(
        "explain", wavefuse.config({**config, "stages": [{"detrend": "linear"}] * 400}), "--device", "cpu", "--json"
    )
    assert json.loads(done.stdout)["kernels"] < 200
