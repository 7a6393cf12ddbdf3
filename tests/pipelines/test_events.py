"""Lengths that depend on the data: whole, in chunks and on pipes, with other stages after them."""

import numpy as np
import pytest
import scipy.io
import scipy.signal
from support import (
    COMMAND,
    DTYPES,
    SANITIZED,
    TEST_PLUGINS,
    Case,
    assert_close,
    assert_same,
    needs_format,
    noise,
    peak_resident_bytes,
)
from test_streams import MEBIBYTE, on_pipe, read_exactly, start

PLUGIN = ["--plugins", TEST_PLUGINS / "libcompacting.so"]
SPLITS = pytest.mark.parametrize("split", [[], ["--chunk", 97]], ids=["whole", "chunks"])
X = noise(1501, np.float64)
KEPT = X[X > 0.3]
TAPS = [1, -2, 0.5, 3]
POSITIVE = {"keep": "_ > 0.3"}
# What follows the events, and its result.
FOLLOWERS = [
    ([], KEPT),
    ([{"expr": "_ * index(-1)"}], KEPT * np.arange(len(KEPT))),
    (["cumsum", {"fir": {"taps": TAPS}}], np.convolve(np.cumsum(KEPT), TAPS)[: len(KEPT)]),
    ([{"frame": {"size": 8, "hop": 3}}, "fft"], np.fft.fft(np.lib.stride_tricks.sliding_window_view(KEPT, 8)[::3])),
    ([{"reduce": "mean"}], KEPT.mean()),
    ([{"reduce": "max"}], KEPT.max()),
    (["peak"], np.array([KEPT.argmax()])),
    (["cumsum", {"keep": "sin(_) > 0"}, "cumsum"], np.cumsum(np.cumsum(KEPT)[np.sin(np.cumsum(KEPT)) > 0])),
    ([{"find_peaks": {"distance": 4}}], scipy.signal.find_peaks(KEPT, distance=4)[0]),
    # These need all of the events at once.
    ([{"normalize": "peak"}], KEPT / KEPT.max()),
    ([{"slice": {"step": -1}}], KEPT[::-1]),
    ([{"slice": {"start": -3}}], KEPT[-3:]),
    ([{"normalize": "peak"}, {"keep": "_ > 0.5"}], (KEPT / KEPT.max())[KEPT / KEPT.max() > 0.5]),
]


def piped(command, stages, names, x, *arguments):
    config = {**on_pipe(stages), "outputs": {name: {"file": f"{name}.npy"} for name in names}}
    command.run(config, *PLUGIN, *arguments, stdin=x.tobytes())
    return [np.load(command.folder / f"{name}.npy") for name in names]


@SPLITS
def test_any_stage_can_follow_events(backend, split):
    cases = [Case([POSITIVE, *stages], X, y, y.dtype, slack=10) for stages, y in FOLLOWERS]
    backend.check(cases, *PLUGIN, *split)


@pytest.mark.parametrize("chunk", [7, 50, 4000])
def test_any_stage_can_follow_events_on_a_pipe(on_device, chunk):
    stages = []
    for number, (chain, _) in enumerate(FOLLOWERS):
        chain = [{**POSITIVE, "in": "x"}, *({each: {}} if isinstance(each, str) else dict(each) for each in chain)]
        chain[-1]["as"] = f"y{number}"
        stages += chain
    results = piped(on_device, stages, [f"y{i}" for i in range(len(FOLLOWERS))], X, "--chunk", chunk)
    for result, (_, expected) in zip(results, FOLLOWERS):
        assert_close(result, expected, 1e-12)


@SPLITS
def test_values_of_any_type_and_rank_are_compacted(on_device, split):
    cases = []
    for dtype in DTYPES:
        for shape in [(1501,), (3, 1501), (2, 3, 1501)]:
            values = noise(shape, dtype)
            cases.append(Case(POSITIVE, (values, X), values[..., X > 0.3], dtype))
    on_device.check(cases, *PLUGIN, *split)


@SPLITS
def test_no_events_and_an_event_in_every_sample(on_device, split):
    none, every, nothing = {"keep": "_ > 9"}, {"keep": "_ < 9"}, np.zeros(0)
    cases = [
        Case(every, X, X),
        Case([every, "cumsum"], X, np.cumsum(X), slack=10),
        Case(none, X, nothing),
        Case(none, nothing, nothing),
        Case([none, "cumsum", {"fir": {"taps": TAPS}}, {"slice": {"start": 1}}, POSITIVE], X, nothing),
        Case([none, {"frame": 8}, "fft"], X, np.zeros((0, 8), complex)),
        Case([none, {"pad": {"before": 2, "after": 1}}], X, np.zeros(3)),
        Case([none, {"reduce": "sum"}], X, np.float64(0)),
        Case([none, "find_peaks"], X, nothing, np.int64),
    ]
    on_device.check(cases, *PLUGIN, *split)


@pytest.mark.parametrize("stage", [{"reduce": "max"}, {"slice": {"at": 0}}, "peak"], ids=str)
def test_a_stage_that_needs_an_event_says_so_however_it_runs(wavefuse, stage):
    stages = [{"keep": "_ > 9"}, stage]
    config = {"inputs": {"x": X}, "stages": stages, "outputs": {"y": {"file": "y.npy"}}}
    for done in (
        wavefuse.run(config, *PLUGIN, status=2),
        wavefuse.run(config, *PLUGIN, "--chunk", 100, status=2),
        wavefuse.run(on_pipe(stages, file="y.npy"), *PLUGIN, stdin=X.tobytes(), status=2),
    ):
        assert "follows no events" in done.stderr
    assert not (wavefuse.folder / "y.npy").exists()


MEETINGS = [
    {**POSITIVE, "as": ["kept", "places"]},
    {"expr": "kept * places", "as": "product"},
    {"keep": "_ < -2", "in": "x", "as": "low"},
    {"concat": {}, "in": ["kept", "low"], "as": "both"},
    {"reduce": "sum", "in": "x", "as": "total"},
    {"expr": "kept / total", "as": "shares"},
    {"cut": {"size": 5, "before": 2}, "in": ["x", "places"], "as": "pieces"},
    {"expr": "pieces / kept", "as": "scaled"},
]
PIECES = np.stack([np.pad(X, 2)[place : place + 5] for place in np.flatnonzero(X > 0.3)], axis=1)
MET = {
    "product": KEPT * np.flatnonzero(X > 0.3),
    "both": np.concatenate([KEPT, X[X < -2]]),
    "shares": KEPT / X.sum(),
    "scaled": PIECES / KEPT,
}


@pytest.mark.parametrize("how", [[], ["--chunk", 64], ["--verify"], ["--verify", "--chunk", 64]], ids=str)
def test_events_meet_each_other_and_the_signal(on_device, how):
    config = {"inputs": {"x": X}, "stages": MEETINGS, "outputs": {name: {} for name in MET}}
    for results in (on_device.results(config, MET, *PLUGIN, *how), piped(on_device, MEETINGS, MET, X, *how)):
        for result, expected in zip(results, MET.values()):
            assert_close(result, expected, 1e-12)


def test_the_signal_can_depend_on_its_events_but_not_on_a_pipe(on_device):
    stages = [POSITIVE, {"reduce": "mean"}, {"expr": "x - _"}]
    for split in ([], ["--chunk", 100]):
        assert_close(on_device.apply(stages, X, *PLUGIN, *split), X - KEPT.mean())
    assert "two passes" in on_device.run(on_pipe(stages), *PLUGIN, stdin=X.tobytes(), status=2).stderr


def test_what_events_cannot_do_is_refused(wavefuse):
    def refusal(*stages):
        return wavefuse.run({"inputs": {"x": X}, "stages": stages, "outputs": {"y": {}}}, *PLUGIN, status=2).stderr

    assert "length of an event axis" in refusal(POSITIVE, "fft")
    assert "only that of the same events" in refusal(
        {**POSITIVE, "as": "a"}, {"keep": "_ < 0", "in": "x"}, {"expr": "_ + a"}
    )
    assert "those very events" in refusal("circle")
    assert "one real value for each place" in refusal({"frame": 4}, POSITIVE)


def test_an_event_leaves_a_pipe_as_soon_as_it_is_certain(on_device):
    x = np.zeros(400)
    x[[20, 45, 150]] = 1, 2, 1
    stages = [{"find_peaks": {"distance": 40}}, "cumsum", {"convert": "float64"}]
    with start(on_device, on_pipe(stages, file="-", format="rf64_le")) as process:
        for piece, expected in ((x[:100], 45), (x[100:200], 195)):
            process.stdin.write(piece.tobytes())
            assert np.frombuffer(read_exactly(process.stdout, 8)) == [expected]
        assert process.communicate(x[200:].tobytes())[0] == b""
    assert process.returncode == 0


@pytest.mark.skipif(SANITIZED, reason="the sanitizers use memory of their own")
@pytest.mark.parametrize(
    "stages",
    [
        [{"keep": "_ < 1"}, "cumsum", {"keep": "_ < 1"}, {"fir": {"taps": TAPS}}],
        [
            {"expr": "_ + sin(index(-1)) + sin(index(-1) / 99)"},
            {"find_peaks": {"distance": 20, "prominence": 1, "width": 1, "wlen": 99}},
        ],
    ],
    ids=["every sample", "peaks"],
)
def test_memory_stays_flat_on_a_pipe_of_events(wavefuse, stages):
    config = wavefuse.config(on_pipe(stages, rate=2e5, file="/dev/null", format="rf64_le"))
    line = f"head -c $0M /dev/zero | '{COMMAND}' run '{config}' --device cpu --plugins '{PLUGIN[1]}'"
    short, long = (peak_resident_bytes("sh", "-c", line, size, cwd=wavefuse.folder) for size in (4, 32))
    assert long < short + 4 * MEBIBYTE


@needs_format("mat")
@pytest.mark.parametrize("how", [[], ["--chunk", 100], ["--verify"]], ids=str)
def test_events_go_to_files_that_store_them_in_any_order(wavefuse, how):
    x = noise((3, 301), np.float64)
    for level in (1, 9):
        stages = [{"expr": f"_ > {level}"}, {"nonzero": {}, "as": "wide"}, {"transpose": [1, 0], "as": "tall"}]
        outputs = {
            f"{name}_{kind}": {"from": name, "file": f"{name}.{kind}"}
            for name in ("wide", "tall")
            for kind in ("mat", "npy")
        }
        outputs["rows"] = {"from": "wide", "file": "wide.csv"}
        wavefuse.run({"inputs": {"x": x}, "stages": stages, "outputs": outputs}, *how)
        expected = np.argwhere(x > level)
        for name, places in (("wide", expected.T), ("tall", expected)):
            assert_same(np.load(wavefuse.folder / f"{name}.npy"), places)
            assert_same(scipy.io.loadmat(wavefuse.folder / f"{name}.mat")[f"{name}_mat"], places)
        assert (wavefuse.folder / "wide.csv").read_text() == "".join(f"{i}, {j}\n" for i, j in expected)


def test_reports_take_events(wavefuse):
    config = {"inputs": {"x": X}, "stages": ["find_peaks", "cumsum"], "outputs": {"y": {"print": True}}}
    assert any("compaction" in step["kind"] for step in wavefuse.explain(config)["steps"])
    assert "float64[?]" in wavefuse("check", wavefuse.config(config), "--json").stdout
    assert "median" in wavefuse("bench", wavefuse.config(config), "--device", "cpu", "--runs", 2).stdout
    assert f"[{len(scipy.signal.find_peaks(X)[0])}]" in wavefuse.run(config).stdout
