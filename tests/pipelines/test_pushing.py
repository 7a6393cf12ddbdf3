"""Blocks that a Python program pushes, and parameters that it changes."""

import os
import random

import numpy as np
import pytest
from random_pipelines import Draw, as_yaml, config_of, generated
from support import assert_close, noise

SEEDS = range(*map(int, os.environ.get("WAVEFUSE_RANDOM_SEEDS", "0:200").split(":")))


@pytest.fixture
def load(package, device):
    return lambda text: package.Pipeline(text, device=device, text=True)


def cuts(length, seed):
    """Ranges that cover a length: empty, short and long ones."""
    draw, start = random.Random(seed), 0
    while start < length:
        stop = start + draw.randint(0, draw.choice([3, length // 3 + 1, length // 3 + 1]))
        yield slice(start, start := stop)


def joined(pieces, shape):
    """Along the one axis on which any is shorter than the whole."""
    axis = next((i for piece in pieces for i, n in enumerate(shape) if piece.shape[i] != n), None)
    return pieces[0] if axis is None else np.concatenate(pieces, axis)


def stream_faults(package, load, draw):
    """Pushes each input that is as long as the first. None if the pipeline needs all of that axis, or its length."""
    length = next(iter(draw.inputs.values()))["shape"][-1]
    arrays = {
        name: generated(entry["shape"], entry["dtype"], entry["seed"]).astype(entry["dtype"])
        for name, entry in draw.inputs.items()
        if entry["shape"][-1:] == [length]
    }
    stream = load(as_yaml(config_of([draw]))).stream()

    def push(cut):
        return stream.push(**{name: x[..., cut] for name, x in arrays.items()})

    try:
        results = [push(slice(0))]
    except package.ConfigError:
        return None
    results += [*map(push, cuts(length, draw.seed)), stream.finish()]
    wholes = [joined([each[y.name] for each in results if y.name in each], y.shape) for y in draw.outputs]
    return [f"seed {draw.seed}: {fault}" for y, whole in zip(draw.outputs, wholes) if (fault := y.fault(whole))]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("first", SEEDS[::50])
def test_random_pipelines_in_random_pieces_match_their_references(package, load, first):
    # Only with the signal's length can `istft` cut off the padding of the last segment.
    seeds = range(first, min(first + 50, SEEDS.stop))
    draws = [draw for draw in map(Draw, seeds) if not any("istft" in stage for stage in draw.stages)]
    outcomes = [stream_faults(package, load, draw) for draw in draws]
    streamed = [faults for faults in outcomes if faults is not None]
    assert not any(streamed), [fault for faults in streamed for fault in faults]
    assert len(streamed) >= len(outcomes) / 5


def test_pieces_know_their_times_and_a_total_comes_at_the_end(load):
    stream = load("""
        inputs: {x: {rate: 10, format: ci16_le}}
        stages: [{power: , as: power}, {reduce: sum, as: total}]
        outputs: {total: , power: }""").stream()
    first = stream.push(np.array([[16384, 0], [0, 16384], [0, 0]], np.int16))
    second = stream.push(np.array([[-16384, 16384]], np.int16))
    assert list(first) == ["power"] and first["power"].tolist() == [0.25, 0.25, 0]
    np.testing.assert_allclose(second.axes["power"][0].coords(), [0.3])
    last = stream.finish()
    assert list(last) == ["total", "power"] and last["total"] == 1 and last["power"].shape == (0,)


def test_what_is_refused_changes_nothing(package, load):
    stream = load("""
        params: {gain: 1, other: 1}
        live: [gain: [0, 10]]
        inputs: {x: }
        stages: [expr: _ * $gain * $other, cumsum]
        outputs: {y: }""").stream()
    stream.set(gain=2)
    assert stream.push(np.ones((2, 2)))["y"].tolist() == [[2, 4], [2, 4]]
    for call, message in [
        (lambda: stream.set(gain=11), "from 0 to 10"),
        (lambda: stream.set(gain=float("nan")), "from 0 to 10"),
        (lambda: stream.set(gain=3, other=2), "'other' is not a live parameter"),
        (lambda: stream.push(np.ones((1, 4))), "only in its length"),
        (lambda: stream.push(np.ones((2, 2), np.int64)), "only in its length"),
        (lambda: stream.push(z=np.ones((2, 2))), "no input named 'z'"),
    ]:
        with pytest.raises(package.ConfigError, match=message):
            call()
    assert stream.push(np.ones((2, 1)))["y"].tolist() == [[6], [6]]
    stream.finish()
    with pytest.raises(package.ConfigError, match="finished"):
        stream.push(np.ones((2, 1)))


def test_blocks_of_one_shape_may_differ_in_their_layout(load):
    stream = load("{inputs: {x: }, stages: [cumsum], outputs: {y: }}").stream()
    x = noise((3, 40), np.float64)
    ways = [np.array, np.array, np.asarray, np.asfortranarray, np.array, lambda a: a.astype(">f8"), np.ndarray.tolist]
    pieces = [stream.push(ways[i % 7](x[:, 4 * i : 4 * i + 4]))["y"] for i in range(10)]
    assert_close(np.concatenate(pieces, axis=1), np.cumsum(x, axis=1))


@pytest.mark.parametrize("down", [1, 7])
def test_a_retuned_mix_keeps_its_phase_before_and_after_a_filter(load, down):
    stream = load(f"""
        params: {{a: 0, b: 0.01}}
        live: [a, b]
        inputs: {{x: }}
        stages: [mix: $a, fir: {{taps: [1, 2, 3, 4, 5, 6, 7, 8, 9], down: {down}}}, mix: $b]
        outputs: {{y: }}""").stream()
    x, steps, pieces = noise(3001, np.complex128), np.zeros((2, 3001)), []
    for number, cut in enumerate(cuts(3001, 1)):
        steps[:, cut] = [[a := (37 * number - 99) / 1024], [b := (7 - 3 * number) / 1024]]  # whose sums are exact
        stream.set(a=a, b=b)
        pieces.append(stream.push(x[cut])["y"])

    def turning(steps):
        return np.exp(2j * np.pi * ((steps.cumsum() - steps) % 1))

    filtered = np.convolve(x * turning(steps[0]), np.arange(1, 10))[:3001:down]
    expected = filtered * turning(steps[1, ::down] * down)
    assert_close(np.concatenate([*pieces, stream.finish()["y"]]), expected)


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_blocks_on_a_gpu_give_pieces_there(package, gpu, library):
    module = pytest.importorskip(library)
    move = (lambda x: module.as_tensor(x, device="cuda")) if library == "torch" else module.asarray
    stream = package.Pipeline("{inputs: {x: }, stages: [cumsum], outputs: {y: }}", text=True).stream()
    x = noise((3, 1001), np.float64)
    blocks = [move(x)[:, cut] for cut in cuts(1001, 0)] + [move(x[:, i : i + 5].copy()) for i in range(0, 20, 5)]
    pieces = [stream.push(block)["y"] for block in blocks] + [stream.finish()["y"]]
    assert all(type(piece) is type(move(x)) for piece in pieces)
    assert_close(np.array(module.concatenate(pieces, axis=1).tolist()), np.hstack([x, x[:, :20]]).cumsum(axis=1))
