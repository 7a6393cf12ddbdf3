"""What a config's inputs, parameters and outputs mean."""

import json

import numpy as np
import pytest
from scipy.io import wavfile
from support import CONFIGS, assert_close, noise


def outputs_of(command, inputs, *arguments):
    """Each input, as the pipeline sees it."""
    config = {"inputs": inputs, "outputs": {name: {} for name in inputs}}
    return dict(zip(inputs, command.results(config, list(inputs), *arguments)))


def test_listed_values(on_device):
    got = outputs_of(
        on_device,
        {
            "real": {"values": [[1, "2**-1"], ["-1e3", "1_000"]]},
            "complex": {"values": ["2+1j", 3]},
            "scalar": {"values": "pi", "dtype": "float64"},
            "exact": {"values": ["2**62 + 1"], "dtype": "int64"},
            "saturated": {"values": [-1, 2.5, 300], "dtype": "uint8"},
            "empty": {"values": [[], []]},
        },
    )
    expected = {
        "real": np.array([[1, 0.5], [-1000, 1000]], np.float32),
        "complex": np.array([2 + 1j, 3], np.complex64),
        "scalar": np.array(np.pi),
        "exact": np.array([2**62 + 1]),
        "saturated": np.array([0, 2, 255], np.uint8),
        "empty": np.zeros((2, 0), np.float32),
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(got[name], values, strict=True)


def test_generated_formulas(on_device):
    tone = "exp(2j * pi * 1000 * coord(-1))"
    got = outputs_of(
        on_device,
        {
            "tone": {"generate": tone, "shape": [2, 100_003], "rate": "4.8e4"},
            "grid": {"generate": "coord(0) + index(1)", "shape": [3, 5], "spacing": [0.5, 7], "dtype": "float64"},
            "sized": {"generate": "size(grid, 0)", "shape": ["size(grid, -1) + 2"]},
            "stored": {"generate": tone, "shape": [11], "rate": 48000, "format": "cu8"},
            "shifted": {"generate": 0, "shape": [2], "format": "ru8", "offset": 127.5},
        },
    )
    exact = np.exp(2j * np.pi * np.arange(100_003) / 48)
    assert got["tone"].dtype == np.complex64
    assert_close(got["tone"], np.stack([exact, exact]), 1e-7)
    np.testing.assert_array_equal(got["grid"], np.add.outer(np.arange(3) / 2, np.arange(5)), strict=True)
    np.testing.assert_array_equal(got["sized"], np.full(7, 3, np.float32), strict=True)
    quantised = np.clip(np.round(exact[:11].view(float) * 128), -128, 127) / 128
    np.testing.assert_array_equal(got["stored"], quantised.view(complex))
    np.testing.assert_array_equal(got["shifted"], [0.5 / 128] * 2)


def test_random_inputs_are_uniform_and_the_same_on_every_device(on_device, wavefuse):
    random = {"generate": "random", "shape": [20_000]}
    inputs = {
        "first": random,
        "second": random,
        "seeded": {**random, "seed": 1},
        "complex": {**random, "dtype": "complex128"},
        "bytes": {**random, "dtype": "int8"},
        "iq": {**random, "format": "ci16_le"},
    }
    got = outputs_of(on_device, inputs)
    for part in got["first"], got["complex"].real, got["complex"].imag, (got["iq"].imag + 1) / 2:
        assert 0 <= part.min() and part.max() < 1
        assert np.abs(np.histogram(part, 10, (0, 1))[0] - 2000).max() < 200
    assert len(np.unique(got["bytes"])) == 256
    assert abs(np.corrcoef(got["first"], got["second"])[0, 1]) < 0.03
    np.testing.assert_array_equal(got["second"], got["seeded"])
    for name, values in outputs_of(wavefuse, inputs).items():
        np.testing.assert_array_equal(got[name], values)


def test_parameters_take_any_type_and_can_be_overridden(wavefuse):
    config = """
params: {n: 4, half: $n / 2, axes: [0], op: sum, law: _ ** 2}
inputs: {x: {generate: index(0) + index(1), shape: [$half, "3"]}}
stages: [expr: $law, reduce: {op: $op, axes: $axes}]
outputs: {y: }
"""
    x = np.add.outer(np.arange(5), np.arange(3))
    assert_close(wavefuse.results(config, ["y"])[0], (x[:2] ** 2).sum(0))
    settings = ["--set", "n=1e1", "--set", "axes=[1]", "--set", "op=max", "--set", "law=min(_, $n - 5)"]
    assert_close(wavefuse.results(config, ["y"], *settings)[0], np.minimum(x, 5).max(1))


def test_a_replacement_brings_its_own_shape_dtype_and_rate(wavefuse, tmp_path):
    config = {
        "inputs": {"x": {"file": "absent.bin", "format": "cu8", "offset": 127.5, "rate": 10, "dtype": "complex128"}},
        "stages": [{"expr": "_ + coord(-1)"}],
        "outputs": {"y": {}},
    }
    samples = noise(5)
    wavfile.write(tmp_path / "a.wav", 8000, samples)
    (tmp_path / "a.bin").write_bytes(bytes([0, 255, 0, 255]))
    np.array([-32768, 16384], "<i2").tofile(tmp_path / "a.cs16")
    for file, expected in {
        wavefuse.save(samples): samples + np.arange(5) / 10,
        "a.wav": samples + np.arange(5) / 8000,
        "a.bin": (-1 + 1j) * 127.5 / 128 + np.arange(2) / 10,
        "a.cs16": np.array([-1 + 0.5j]),
    }.items():
        (result,) = wavefuse.results(config, ["y"], "-i", f"x={file}")
        assert result.real.dtype == np.float32
        assert_close(result, expected)


def test_paths_in_a_config_are_relative_to_it(wavefuse, tmp_path):
    folder = tmp_path / "Messungen März"
    folder.mkdir()
    np.save(folder / "信号#1.npy", np.arange(3.0))
    text = "inputs: {größe: {file: '信号#1.npy'}}\r\nstages: [expr: 2 * größe]\r\noutputs: {résultat: {file: é.NPY}}"
    (folder / "job.yaml").write_bytes(text.encode("utf-16"))
    wavefuse.run(folder / "job.yaml")
    np.testing.assert_array_equal(np.load(folder / "é.NPY"), [0, 2, 4])
    wavefuse.run(folder / "job.yaml", "-i", f"größe={folder.name}/信号#1.npy", "-o", "résultat=here.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "here.npy"), [0, 2, 4])


def test_anchors_and_merge_keys(wavefuse):
    config = """
inputs:
  a: &ramp {generate: index(0), shape: [010]}
  b: {<<: *ramp, dtype: int16}
stages:
  - slice: &cut {in: a, start: 08}
  - slice: {<<: *cut, in: b}
outputs: {y: }
"""
    np.testing.assert_array_equal(wavefuse.results(config, ["y"])[0], np.array([8, 9], np.int16), strict=True)


def test_a_formula_of_indices_takes_its_inputs_shape_and_precision(on_device):
    result = on_device.apply([{"expr": "index(0) / 3"}], noise((2, 3)))
    np.testing.assert_array_equal(result, np.array([[0] * 3, [1 / 3] * 3], np.float32), strict=True)


def test_names_never_reach_generated_source_as_code(wavefuse, tmp_path):
    name = "*/\n#error injected\n/*\\"
    config = {"inputs": {name: {"generate": 1, "shape": [2], "format": "ci8"}}, "outputs": {name + "!": {}}}
    wavefuse("explain", wavefuse.config({**config, "stages": ["power"]}), "--device", "cuda", "--emit", "source")
    (source,) = (tmp_path / "source").iterdir()
    lines = [line.strip() for line in source.read_text().splitlines() if "injected" in line]
    assert all("//" in line.split("injected")[0] and not line.endswith("\\") for line in lines)
    assert "__global__" in source.read_text()


def test_the_schema_accepts_every_example_and_refuses_mistakes(wavefuse):
    jsonschema = pytest.importorskip("jsonschema")
    yaml = pytest.importorskip("yaml")
    schema = json.loads(wavefuse("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in CONFIGS.glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))

    good = {"inputs": {"x": {"values": 1}}, "outputs": {"y": None}}
    assert validator.is_valid(good)
    for stage in "ftt", {"fft": {"axis": 0}}, {"fft": {"norm": "wrong"}}, {"frame": {"size": 0}}, {"power": 2}:
        assert not validator.is_valid({**good, "stages": [stage]}), stage
    assert not validator.is_valid({**good, "inputs": {"x": {"dtype": "float"}}})

    # The schema and the parser know the same keys.
    for section in "inputs", "outputs":
        listed = wavefuse.run({**good, section: {"x": {"unheard_of_key": 1}}}, status=2).stderr.split("choose from: ")[
            1
        ]
        assert listed.strip().split(", ") == list(schema["properties"][section]["additionalProperties"]["properties"])
