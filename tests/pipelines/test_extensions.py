"""The plugin ABI as it grows: extensions by name, structs of other sizes, and names that built-ins also have."""

import shutil
import signal
import subprocess

import numpy as np
import pytest
from support import BUILD, COMMAND, TEST_PLUGINS, assert_close, assert_same, noise

SIZES = ["--plugins", TEST_PLUGINS / "libother_sizes.so"]
NAMESAKES = ["--plugins", TEST_PLUGINS / "libnamesakes.so"]
ARRIVED = np.float32([1, 2, 3, 4, 0, 0, 0, 8, 9, 10, 11, 0, *range(13, 21)])


@pytest.fixture(params=["c", "sdk"])
def extended(request, tmp_path):
    (tmp_path / "radio.live").touch()
    return ["--plugins", TEST_PLUGINS / f"libextended_{request.param}.so"]


def test_a_stage_with_several_results(on_device, extended):
    x = noise((3, 7), np.complex64)
    stages = [
        {"parts": {"as": ["re", "im", "size"]}},
        {"expr": "2 * _", "as": "next"},
        {"parts": {"in": "x"}, "as": ["first", "second"]},
        {"parts": {"in": "x", "as": "only"}},
        {"second_part": {"in": "x", "as": "called"}},
    ]
    expected = {"re": x.real, "im": x.imag, "size": abs(x), "next": 2 * x.real}
    expected |= {"first": x.real, "second": x.imag, "only": x.real, "called": x.imag}
    config = {"inputs": {"x": x}, "stages": stages, "outputs": dict.fromkeys(expected)}
    for result, values in zip(on_device.results(config, list(expected), *extended), expected.values()):
        assert_close(result, values)


@pytest.mark.parametrize(
    ("stage", "names", "cause"),
    [
        ("parts", list("abcd"), "'parts' gives 3 results, not 4"),
        ("fft", ["a", "b"], "'fft' gives 1 result, not 2"),
        ("parts", ["a", "a"], "the name 'a' is already taken"),
        ("parts", ["a", "_"], "'_' cannot name a value"),
        ("parts", ["a", ["b"]], "must be a single value"),
    ],
)
def test_wrong_names_for_results(wavefuse, extended, stage, names, cause):
    config = {"inputs": {"x": {"values": [1]}}, "stages": [{stage: {"as": names}}], "outputs": {"a": {}}}
    message = wavefuse.run(config, *extended, status=2).stderr
    assert cause in message and message.count("error:") == 1


@pytest.mark.parametrize("chunk", [3, 100])
def test_a_reader_reports_lost_samples(wavefuse, extended, tmp_path, chunk):
    config = {"inputs": {"x": {"file": "radio.live"}}, "outputs": {"x": {"file": "x.npy"}}}
    said = wavefuse.run(config, *extended, "--chunk", chunk).stderr
    assert_same(np.load(tmp_path / "x.npy"), ARRIVED)
    assert said.count("radio.live: 3 samples from index 4 were lost") == 1
    assert "1 samples from index 11 were lost, and are zeros (4 so far)" in said


def test_a_reader_that_waits_is_cancelled(wavefuse, extended, tmp_path):
    config = wavefuse.config({"inputs": {"x": {"file": "radio.live", "select": "wait"}}, "outputs": {"x": {}}})
    command = [COMMAND, "run", config, "--device", "cpu", "-o", "x.npy", *extended]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("waiting" in line for line in process.stderr)
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert_same(np.load(tmp_path / "x.npy"), ARRIVED)


def test_the_host_keeps_within_a_stages_structs(wavefuse):
    x = noise(5)
    assert_close(wavefuse.apply(["longer", {"expr": "_ + coord(0)"}], x, *SIZES), x + 3 * np.arange(5))


def test_a_plugin_with_the_shorter_axis_keeps_what_it_cannot_see(wavefuse):
    x = noise(101, np.float64)
    stages = [{"stft": {"nperseg": 12, "nfft": 17, "window": "hamming"}}, "shorter", "istft"]
    assert_close(wavefuse.apply(stages, x, *SIZES), x)


def test_the_host_keeps_within_a_formats_structs(wavefuse, tmp_path):
    (tmp_path / "a.sizes").touch()
    assert wavefuse.apply([{"expr": "_ + 10 * coord(0)"}], {"file": "a.sizes"}, *SIZES).tolist() == [1, 32, 63]
    assert "[3]" in wavefuse("info", "a.sizes", *SIZES).stdout


def test_a_users_stage_comes_before_a_built_in_one(wavefuse):
    x = 5 * noise(31, np.float64)
    assert_close(wavefuse.apply(["cumsum"], x, *NAMESAKES), np.cumsum(x) + 100)
    assert_close(wavefuse.apply(["calls_cumsum"], x, *NAMESAKES), np.cumsum(x) + 100)
    assert_close(wavefuse.apply(["unwrap"], x, *NAMESAKES), np.unwrap(x))
    assert "libnamesakes.so" in wavefuse("stages", "cumsum", *NAMESAKES).stdout


def test_so_does_one_that_is_installed_among_the_built_in_ones(tmp_path):
    shutil.copytree(BUILD / "lib/wavefuse/plugins", tmp_path / "lib/wavefuse/plugins")
    shutil.copy(NAMESAKES[1], tmp_path / "lib/wavefuse/plugins")
    for library in (BUILD / "lib").glob("libwavefuse.so*"):
        shutil.copy(library, tmp_path / "lib")
    (tmp_path / "bin").mkdir()
    command = shutil.copy(COMMAND, tmp_path / "bin")
    for stage, plugin in {"cumsum": "libnamesakes.so", "peak": "libwavefuse_stages.so"}.items():
        done = subprocess.run([command, "stages", stage], capture_output=True, text=True, check=True)
        assert plugin in done.stdout and done.stderr == ""


def test_a_users_format_comes_before_a_built_in_one_where_it_can(wavefuse, tmp_path):
    (tmp_path / "in.csv").write_text("1\n2\n")
    wavefuse.run({"inputs": {"x": {"file": "in.csv"}}, "outputs": {"x": {"file": "out.csv"}}}, *NAMESAKES)
    assert (tmp_path / "out.csv").read_text() == "42.0\n"


@pytest.mark.parametrize("name", ["pi", "inf", "nan", "NaN", "abs", "size", "fft"])
def test_a_values_name_comes_before_a_built_in_one(wavefuse, name):
    x = noise(7, np.float64)
    stages = [
        {"expr": "_ + pi", "as": name},
        {"expr": f"abs({name}) + size({name}, 0) + (.inf > 0)"},
        {"convert": {"scale": "pi"}},
    ]
    assert_close(wavefuse.apply(stages, x), (abs(x + np.pi) + 8) * np.pi)
