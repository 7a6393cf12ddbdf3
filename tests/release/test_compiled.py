"""Plugins and programs that were compiled against the headers of version 0.1.0 work with today's library."""

import hashlib
import subprocess

import numpy as np
import pytest
from observe import HERE
from scipy import signal
from support import BUILD, RELEASED, assert_close, assert_same, noise, run_released_program

SDK = ["--plugins", RELEASED / "libreleased_sdk.so"]


def test_the_frozen_headers_are_untouched():
    headers = sorted(path for path in (HERE / "include").rglob("*") if path.suffix in (".h", ".hpp"))
    assert hashlib.sha256(b"".join(path.read_bytes() for path in headers)).hexdigest()[:16] == "ac94615efbf38495"


def test_a_c_plugin(on_device):
    x = noise(7)
    source = {"file": on_device.save(x), "rate": 2}
    result = on_device.apply([{"v1_ramp": {"gain": 3}}], source, "--plugins", RELEASED / "libreleased_c.so")
    assert_close(result, (3 * x + np.arange(7) / 2)[::-1] ** 2)


def test_an_sdk_stage(on_device):
    x, i = noise(15, np.float64), np.arange(15)
    stage = {"gain": 2, "shift": 3, "window": "hamming", "taps": [1, -2], "extra": "_**2 + 1", "in": ["x", "x"]}
    rows = [
        3 * x + 7 + i,
        x + 5 + i / 4,
        x**2 + 1,
        np.round(10 * x),
        x.reshape(3, 5).T.ravel(),
        x.reshape(3, 5).max(1).repeat(5),
        np.roll(np.pad(x[1:9:2], (1, 2)), 3),
        [x[start : start + 4].sum() for start in range(0, 12, 3)],
        30 * x,
        [x.max()],
        signal.lfilter([1], [1, -0.5], x),
        [x[::2].sum(), x[1::2].sum()],
        np.convolve(x, [1, -2]),
        [1, 1],
        x * signal.get_window("hamming", 15),
        20 * np.log10(abs(x)),
    ]
    result = on_device.apply([{"v1_tour": stage}], {"file": on_device.save(x), "rate": 4}, *SDK)
    assert_close(result, np.concatenate(rows))


def test_an_sdk_stage_warns_and_refuses(wavefuse):
    def said(x, status):
        config = {"inputs": {"x": x}, "stages": [{"v1_tour": {"shift": 0, "loud": True}}], "outputs": {"y": {}}}
        return wavefuse.run(config, *SDK, status=status).stderr

    assert "as asked" in said(noise(15), 0)
    message = said(noise((2, 15)), 2)
    assert "it needs one axis, but 'x' is float32[2, 15]" in message and "slice it first" in message


@pytest.mark.parametrize("chunks", [[], ["--chunk", 17]], ids=["whole", "chunked"])
def test_a_custom_kernel(on_device, chunks):
    x = noise(101)
    assert_same(on_device.apply(["v1_delay"], x, *SDK, *chunks), np.pad(x[:-1], (1, 0)))


@pytest.mark.parametrize("chunks", [[], ["--chunk", 17]], ids=["whole", "chunked"])
def test_a_format(wavefuse, tmp_path, chunks):
    counts = np.arange(-50, 51, dtype=np.int16)
    (tmp_path / "in.v1").write_bytes(np.float64(250).tobytes() + counts.tobytes())
    stages = [{"expr": "2 * _"}, {"slice": {"step": 2}}]
    wavefuse.run(
        {"inputs": {"x": {"file": "in.v1"}}, "stages": stages, "outputs": {"y": {"file": "out.v1"}}}, *SDK, *chunks
    )
    assert (tmp_path / "out.v1").read_bytes() == np.float64(125).tobytes() + (2 * counts[::2]).tobytes()
    assert "51" in wavefuse("info", "out.v1", *SDK).stdout


def test_a_program(tmp_path, device):
    run_released_program(BUILD / "lib", tmp_path, device)


def test_the_library_has_a_version_and_every_released_symbol():
    def output(*command):
        return subprocess.run([*command, BUILD / "lib/libwavefuse.so"], capture_output=True, text=True).stdout

    assert set((HERE / "symbols.txt").read_text().split()) <= set(output("nm", "-D", "--defined-only").split())
    assert "[libwavefuse.so.0]" in output("readelf", "--dynamic")
