"""The graph can be printed, at the start and after each pass."""

import json

CONFIG = {
    "inputs": {"x": {"generate": "random", "shape": [3, 50_021]}},
    "stages": [{"fir": {"numtaps": 1001, "lowpass": 0.1}}],
    "outputs": {"y": {"file": "y.npy"}},
}


def test_each_pass_prints_and_a_long_filter_becomes_transforms(wavefuse):
    config = wavefuse.config(CONFIG)
    explain = ["explain", config, "--device", "cuda"]
    first = wavefuse(*explain, "--graph").stdout
    assert "float32[3, 50021]" in first
    assert "convolve" in first and "fft" not in first
    assert wavefuse("explain", "--device", "cpu", "--graph", config).stdout == first
    assert json.loads(wavefuse(*explain, "--graph", "--json").stdout) == {"graph": first}

    passes = wavefuse(*explain, "--graph", "nothing", status=2).stderr.split("the passes are ")[1].strip().split(", ")
    last = [wavefuse(*explain, "--graph", name).stdout for name in passes][-1]
    assert "fft" in last and "convolve" not in last
    assert not (wavefuse.folder / "y.npy").exists()
