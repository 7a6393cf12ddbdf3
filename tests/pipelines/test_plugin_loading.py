"""Where plugins come from, and what a bad one is told."""

import shutil
import subprocess

import pytest
from support import RELEASED, ROOT, SANITIZED, TEST_PLUGINS, assert_close, noise

V1 = RELEASED / "libreleased_c.so"
CAUSES = {
    "not_a_plugin": "does not export 'wavefuse_plugin'",
    "missing_symbol": "undefined symbol: undefined_helper",
    "missing_dependency": "liblost.so: cannot open",
    "newer_abi": "needs ABI version 99",
    "duplicate_stage": "the stage 'v1_ramp' is already defined by",
    "no_build": "no `build` function",
    "absent": "No such file",
}


@pytest.mark.parametrize("name", CAUSES)
def test_a_library_that_cannot_load(wavefuse, name):
    message = wavefuse("stages", "--plugins", V1, "--plugins", TEST_PLUGINS / f"lib{name}.so", status=2).stderr
    assert f"lib{name}.so" in message
    assert CAUSES[name] in message


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ("throws", "threw an exception: out of cheese"),
        ("silent", "gave no reason"),
        ("no_result", "invalid graph"),
        ("bad_handle", "invalid graph: 12345 is not an array"),
        ("bad_dtype", "invalid graph: 77 is not a dtype"),
        ("endless", "calls itself without end"),
    ],
)
def test_a_stage_that_breaks_the_rules(wavefuse, stage, cause):
    config = {"inputs": {"x": {"values": [1]}}, "stages": [stage], "outputs": {"y": {}}}
    message = wavefuse.run(config, "--plugins", TEST_PLUGINS / "libthrowing.so", status=2).stderr
    assert all(part in message for part in [f"'{stage}'", "libthrowing.so", cause])


def test_one_bad_library_does_not_stop_the_others_in_its_folder(wavefuse, tmp_path):
    (tmp_path / "a_text.so").write_text("This is not a library, though it is long enough to hold the header of one.")
    shutil.copy(TEST_PLUGINS / "libnewer_abi.so", tmp_path / "b_newer.so")
    shutil.copy(V1, tmp_path / "c_good.so")
    done = wavefuse("stages", "--plugins", ".")
    assert "v1_ramp" in done.stdout
    assert "a_text.so': invalid ELF header" in done.stderr
    assert "b_newer.so" in done.stderr


def test_plugins_load_only_from_where_they_are_asked_for(wavefuse, tmp_path, monkeypatch):
    shutil.copy(V1, tmp_path)
    monkeypatch.setenv("WAVEFUSE_PLUGIN_PATH", ":")
    assert "v1_ramp" not in wavefuse("stages").stdout
    monkeypatch.setenv("WAVEFUSE_PLUGIN_PATH", f"{TEST_PLUGINS / 'libthrowing.so'}:{tmp_path}")
    done = wavefuse("stages", "--plugins", V1.name)
    assert "v1_ramp" in done.stdout and "throws" in done.stdout
    assert done.stderr == ""


def test_new_plugin_refuses_a_bad_name_or_a_folder_in_use(wavefuse, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/work.cpp").touch()
    for name, cause in {"../up": "cannot name a stage", "fft": "already a stage", "mine": "already exists"}.items():
        assert cause in wavefuse("new-plugin", name, status=2).stderr


@pytest.mark.skipif(SANITIZED, reason="an ordinary program cannot link a sanitized library")
def test_a_new_plugin_builds_passes_its_test_runs_and_fuses(wavefuse, tmp_path):
    wavefuse("new-plugin", "my_gain")
    script = "cmake -B build && cmake --build build && ctest --test-dir build --no-tests=error"
    subprocess.run(script, shell=True, cwd=tmp_path / "my_gain", check=True)
    config = tmp_path / "my_gain/my_gain.yaml"
    assert_close(wavefuse.results(config, ["result"], "--set", "gain=3")[0], [3, 6, 9, 12])
    assert wavefuse.explain(config, "-i", f"signal={wavefuse.save(noise((64, 4096)))}")["kernels"] == 1


@pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
def test_a_plugin_built_by_clang_loads(on_device, tmp_path):
    on_device("new-plugin", "by_clang")
    includes = [f"-I{ROOT / 'core' / folder}" for folder in ("abi", "sdk")]
    compiler = ["clang++", "-std=c++20", "-shared", "-fPIC", *includes]
    subprocess.run([*compiler, "by_clang/by_clang.cpp", "-o", "clang.so"], cwd=tmp_path, check=True)
    x = noise((3, 5))
    assert_close(on_device.apply([{"by_clang": -2}], x, "--plugins", "clang.so"), -2 * x)
