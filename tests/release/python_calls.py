"""Every call of the Python package of version 0.1.0. The arguments are a device, and the plugin with v1_delay."""

import sys
import warnings
from pathlib import Path

import numpy as np
import wavefuse

device, plugin = sys.argv[1:]
image = np.random.default_rng(0).random((5, 7), np.float32)
pipeline = wavefuse.Pipeline(Path(__file__).parent / "configs/roundtrip.yaml", {"rows": 3}, device)
assert (pipeline.inputs, pipeline.outputs) == (("signal",), ("result",))
assert pipeline()["result"].shape == (3, 64)
for results in pipeline(image), pipeline(signal=image), pipeline(image.T.copy().T), pipeline(image.tolist()):
    assert isinstance(results, wavefuse.Results) and isinstance(results, dict)
    np.testing.assert_allclose(results["result"], image, atol=1e-6)

# Any name can be an input's, and so a keyword.
text = "{params: {n: 1}, inputs: {out: {rate: 8}, params: }, stages: [v1_delay, fft: {n: $n}], outputs: {y: }}"
options = {"plugins": [plugin], "threads": 1, "no_fuse": True, "tune": False, "text": True}
results = wavefuse.Pipeline(config=text, params={"n": [4]}, device=device, **options)(out=image[0], params=[1])
np.testing.assert_allclose(results["y"], np.fft.fft([0, *image[0, :3]]), atol=1e-6)
(axis,) = results.axes["y"]
assert axis == wavefuse.Axis(4, 2.0, 0.0, "Hz", True, 2, 8.0)
assert (axis.length, axis.step, axis.origin, axis.unit) == (4, 2, 0, "Hz")
assert (axis.frequency, axis.wrap, axis.period) == (True, 2, 8)
assert axis.coords().tolist() == [0, 2, -4, -2]

with warnings.catch_warnings(record=True) as said:
    warnings.simplefilter("always")
    text = "{inputs: {a: {rate: 1}, b: {rate: 2}}, stages: [expr: a + b], outputs: {y: }}"
    assert wavefuse.Pipeline(text, text=True, device=device)([1, 2], b=[3, 4])["y"].tolist() == [4, 6]
assert said

for config, where, kind, builtin in [
    ("{", "cpu", wavefuse.ConfigError, ValueError),
    # With no GPU at all it is the machine's fault, and else the caller's.
    (text, "cuda:99", *((wavefuse.RunError, RuntimeError) if device == "cpu" else (wavefuse.ConfigError, ValueError))),
]:
    with np.testing.assert_raises(kind):
        wavefuse.Pipeline(config, device=where, text=True)([1], [2])
    assert issubclass(kind, wavefuse.Error) and issubclass(kind, builtin)
assert isinstance(wavefuse.__version__, str)
