"""Stacks from a pattern, and --each."""

import json

import numpy as np
import pytest
import scipy.signal
from support import assert_close, assert_same, noise

NUMBERS = [1, 2, 9, 10, 11, 100]


def save_all(command, arrays, folder="in [1]"):
    (command.folder / folder).mkdir()
    for number, array in zip(NUMBERS, arrays):
        np.save(command.folder / folder / f"frame{number}.npy", array)


@pytest.mark.parametrize("shape", [(), (31,), (5, 31)], ids=str)
def test_a_pattern_stacks_files_in_natural_order(on_device, shape):
    stack = noise((6, *shape))
    save_all(on_device, [np.array(each, order="F") for each in stack])
    for split in ([], ["--chunk", 4], ["--verify"]):
        assert_same(on_device.apply([], {"file": "in [1]/frame*.npy"}, *split), stack)
    assert_same(on_device.apply([], {}, "-i", "in [1]/frame1*.npy"), stack[[0, 3, 4, 5]])


def test_files_that_do_not_stack_are_named(wavefuse):
    save_all(wavefuse, [noise((3, 4)), noise((3, 4)), noise((4, 3))], "in")
    assert "frame9.npy' holds float32[4, 3]" in wavefuse.complaint("in/*.npy")
    assert "no file matches" in wavefuse.complaint("in/*.wav")
    np.save(wavefuse.folder / "in/*.npy", np.ones(2))
    assert_same(wavefuse.read("in/*.npy")[0], np.ones(2))


SCALED = {"inputs": {"x": {}}, "stages": [{"fir": {"taps": [1, 2, 3]}}, {"expr": "_ / size(-1)"}], "outputs": {"y": {}}}


@pytest.mark.parametrize("how", [[], ["--chunk", 20], ["--verify"]], ids=str)
def test_each_file_gets_its_own_result(on_device, how):
    (on_device.folder / "in").mkdir()
    arrays = [noise(50 + number % 3, np.float64 if number % 5 else np.float32, number) for number in range(30)]
    for number, x in enumerate(arrays):
        np.save(on_device.folder / f"in/{number}.npy", x)
    done = on_device.run(SCALED, "--each", "x=in/*.npy", "-o", "y={stem}.out.npy", "--json", *how)
    assert [each["file"] for each in json.loads(done.stdout)["files"]] == [f"in/{number}.npy" for number in range(30)]
    for number, x in enumerate(arrays):
        assert_close(np.load(on_device.folder / f"{number}.out.npy"), scipy.signal.lfilter([1, 2, 3], 1, x) / len(x))


def test_a_plan_is_not_reused_for_another_rate_or_number_of_events(on_device):
    signals = [noise(40, np.float64, number % 3) for number in range(12)]
    for number, x in enumerate(signals):
        x.tofile(on_device.folder / f"{number}.sigmf-data")
        meta = {"global": {"core:datatype": "rf64_le", "core:sample_rate": 10 + number}}
        (on_device.folder / f"{number}.sigmf-meta").write_text(json.dumps(meta))
    config = {
        "inputs": {"x": {}},
        "stages": [{"find_peaks": {"coords": True}}],
        "outputs": {"y": {"file": "{stem}.npy"}},
    }
    on_device.run(config, "--each", "*.sigmf-meta")
    for number, x in enumerate(signals):
        assert_close(np.load(on_device.folder / f"{number}.npy"), scipy.signal.find_peaks(x)[0] / (10 + number))


def test_bad_files_are_passed_and_listed_at_the_end(wavefuse):
    save_all(wavefuse, [noise(9), np.float32(1), noise(9), noise(9)], "in")
    (wavefuse.folder / "in/frame9.npy").write_text("nonsense")
    done = wavefuse.run(SCALED, "--each", "in/*", "-o", "{stem}.npy", status=2)
    assert sorted(path.name for path in wavefuse.folder.glob("*.npy")) == ["frame1.npy", "frame10.npy"]
    assert done.stderr.splitlines()[-3:] == [
        "wavefuse: error: 2 of 4 files failed:",
        "  in/frame2.npy",
        "  in/frame9.npy",
    ]


def test_what_would_lose_a_result_is_refused_at_once(wavefuse):
    save_all(wavefuse, [noise(9), noise(9)], "a")
    save_all(wavefuse, [noise(9)], "b")
    for arguments, words in [
        (["a/*", "-o", "y.npy"], "would both use 'y.npy'"),
        (["[ab]/*", "-o", "{stem}.npy"], "would both use 'frame1.npy'"),
        (["[ab]/frame1.npy", "-o", "b/{stem}.npy"], "another folder"),
        (["a/*", "-o", "-"], "standard output"),
        (["a/*", "-o", "missing/{stem}.npy"], "create the folder"),
        (["a/*", "-i", "b/frame1.npy"], "given twice"),
        (["z=a/*"], "no input named 'z'"),
        (["c/*"], "no file matches"),
    ]:
        assert wavefuse.run(SCALED, "--each", *arguments, status=2).stderr.count(words) == 1
    assert not list(wavefuse.folder.glob("*.npy"))
