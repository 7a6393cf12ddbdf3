"""`define` and `include`."""

import numpy as np
import pytest
import scipy.signal
from support import TEST_PLUGINS, assert_close, noise, wide

TUNE = """
define:
  tune:
    doc: Bring a station to 0 Hz.
    params: {to: 0, down: 10, width: 100e3 / 2}
    stages: [mix: -$to, fir: {numtaps: 129, lowpass: $width, down: $down}]
"""


def run(command, text, *outputs):
    np.save(command.folder / "x.npy", x := noise(1000, np.complex64))
    return wide(x), *command.results("inputs: {x: {file: x.npy, rate: 1e6}}\n" + text, outputs or ["y"])


def refusal(command, text):
    return command.run("inputs: {x: {values: [1, 2, 3]}}\noutputs: {y: {}}\n" + text, status=2).stderr


@pytest.mark.parametrize("use", ["{to: 2 * $to + 50e3}", "250e3", "{to: 'size(x, -1) * 250', down: $ten}"])
def test_a_defined_stage(backend, use):
    x, y = run(backend, TUNE + f"params: {{to: $ten * 1e4, ten: 10}}\nstages: [tune: {use}]\noutputs: {{y: {{}}}}")
    mixed = x * np.exp(-2j * np.pi * 0.25 * np.arange(1000))
    assert_close(y, scipy.signal.lfilter(scipy.signal.firwin(129, 50e3, fs=1e6), 1, mixed)[::10])


def test_inputs_outputs_and_names_of_its_own(wavefuse):
    text = """
define:
  butterfly:
    inputs: [a, b]
    outputs: [total, x]
    params: {gain: null}
    stages: [{expr: $gain * (a + b), as: total}, {expr: a - b, as: x}]
  twice:
    params: {gain: 1}
    stages: [{butterfly: {in: [_, _], gain: $gain + 1}}]
stages:
  - {twice: 2, as: a}
  - {butterfly: 0.5, in: [a, x], as: [y, z]}
  - repeat: {times: 6, stages: [twice: -0.25], as: w}
outputs: {y: {}, z: {}, w: {}}
"""
    x, y, z, w = run(wavefuse, text, "y", "z", "w")
    assert_close(y, 3.5 * x)
    assert_close(z, 5 * x)
    assert_close(w, 3.5 * 1.5**6 * x)


def test_it_fuses_like_any_other(wavefuse):
    text = "define: {sharpen: {stages: [fft, expr: _ * abs(coord(-1)), ifft]}}\n"
    text += "stages: [sharpen, sharpen]\noutputs: {y: {}}\n"
    assert wavefuse.explain("inputs: {x: {generate: 1j, shape: [99, 1024]}}\n" + text)["kernels"] == 1


def test_it_comes_before_a_built_in_stage_which_it_can_wrap(wavefuse):
    text = "define: {fft: {stages: [fft: {norm: ortho}]}, repeat: {stages: [expr: 2 * _]}}\n"
    x, y = run(wavefuse, text + "stages: [fft, repeat]\noutputs: {y: {}}")
    assert_close(y, 2 * np.fft.fft(x, norm="ortho"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_included_files_are_relative_to_the_one_that_names_them(wavefuse, encoding):
    parts = wavefuse.folder / "parts"
    parts.mkdir()
    (parts / "libsdk.so").symlink_to(TEST_PLUGINS / "libfeedback_sdk.so")
    (parts / "a.yaml").write_text("include: base.yaml\r\ndefine: {a: {stages: [base, base]}}\r\n", encoding)
    (parts / "base.yaml").write_text("plugins: [libsdk.so]\ndefine: {base: {stages: [forgiven]}}\n")
    x, y = run(wavefuse, "include: [parts/a.yaml, ./parts/base.yaml]\nstages: [a]\noutputs: {y: {}}")
    assert_close(y, (x * (2 + 4j) / 16 + 64) * (2 + 4j) / 16 + 64)


def test_it_is_listed(wavefuse):
    (wavefuse.folder / "parts.yaml").write_text(TUNE)
    assert "Bring a station to 0 Hz." in wavefuse("stages", "parts.yaml").stdout
    assert "default 100e3 / 2" in wavefuse("stages", "tune", "--plugins", "parts.yaml").stdout


def test_a_fault_shows_both_places(wavefuse):
    (wavefuse.folder / "parts.yaml").write_text("define:\n  inner:\n    stages: [frame: 0]\n")
    message = refusal(wavefuse, "include: parts.yaml\ndefine: {outer: {stages: [inner]}}\nstages: [outer]\n")
    places = ["parts.yaml:3:21: error", "pipeline.yaml:4:27: note: in 'inner'", "pipeline.yaml:5:10: note: in 'outer'"]
    assert [message.index(place) for place in places] == sorted(message.index(place) for place in places)


def test_files_that_include_each_other(wavefuse):
    (wavefuse.folder / "a.yaml").write_text("include: b.yaml\n")
    (wavefuse.folder / "b.yaml").write_text("include: ./a.yaml\n")
    message = refusal(wavefuse, "include: a.yaml\n")
    assert "b.yaml:1:10: error" in message
    assert "a.yaml' includes itself" in message


DOUBLING = ", ".join(f"s{i}: {{stages: [s{i + 1}, s{i + 1}]}}" for i in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("define: {a: {stages: [b]}, b: {stages: [a]}}\nstages: [a]", "a -> b -> a"),
        ("define: {a: {stages: [a]}}\nstages: [a]", "a -> a"),
        ("define: {a: {params: {k: null}, stages: []}}\nstages: [a]", "'a' needs 'k'"),
        ("define: {a: {params: {gain: 1}, stages: []}}\nstages: [a: {gian: 2}]", "did you mean 'gain'"),
        ("define: {a: {stages: [expr: x]}}\nstages: [a]", "unknown value 'x'"),
        ("define: {a: {stages: [frame: $k]}}\nstages: [a]", "unknown parameter 'k'"),
        ("define: {a: {inputs: [p, q], stages: []}}\nstages: [a]", "takes 2 inputs, not 1"),
        ("define: {a: {stages: []}}\nstages: [a: {as: [p, q]}]", "gives 1 result, not 2"),
        ("define: {a: {stage: []}}", "did you mean 'stages'"),
        ("define: {smooth: {stages: []}}\nstages: [smoth]", "did you mean 'smooth'"),
        ("include: nowhere.yaml", "nowhere.yaml': No such file"),
        ("include: pipeline.yaml", "includes itself"),
        pytest.param(
            f"define: {{{DOUBLING}, s40: {{stages: []}}}}\nstages: [s0]", "over the limit of 100000", id="doubling"
        ),
    ],
)
def test_faults(wavefuse, text, words):
    assert words in refusal(wavefuse, text)
