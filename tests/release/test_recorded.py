"""The configs, files and command lines of version 0.1.0 still give what they gave."""

import json

import numpy as np
import observe
import pytest
from support import assert_close, needs_format


def recorded(name):
    return json.loads((observe.HERE / "recorded" / f"{name}.json").read_text())


def assert_as_recorded(found, expected, name):
    assert found["type"] == expected["type"], name
    assert found["rms"] == pytest.approx(expected["rms"], rel=1e-4), name
    np.testing.assert_allclose(found["values"], expected["values"], 1e-4, 1e-4 * expected["rms"], err_msg=name)


@pytest.mark.parametrize("config", observe.CONFIGS)
def test_a_config_gives_its_results(on_device, config):
    found = {f"{config}.{name}": value for name, value in observe.results_of(on_device, config).items()}
    expected = {name: value for name, value in recorded("results").items() if name.startswith(f"{config}.")}
    assert list(found) == list(expected)
    for name in expected:
        assert_as_recorded(found[name], expected[name], name)


@pytest.mark.parametrize(
    "file", [pytest.param(file, marks=needs_format(plugin)) for file, (plugin, *_) in observe.FILES.items()]
)
def test_a_stored_file_opens_whole(wavefuse, file):
    values, step = observe.contents_of(wavefuse, file)
    expected = recorded("files")[file]
    assert_as_recorded(observe.digest(values), expected, file)
    assert step == pytest.approx(expected["step"], rel=1e-12)
    if not file.endswith(".png"):
        assert_close(values, observe.FILES[file][1], 0)


@pytest.mark.parametrize("call", observe.CALLS)
def test_a_command_line_keeps_its_status_and_its_keys(wavefuse, call, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # they were recorded with no GPU
    found, expected = observe.answer_to(wavefuse, call), recorded("calls")[call]
    assert found["status"] == expected["status"]
    assert set(found["keys"]) >= set(expected["keys"])


def test_standard_input_and_output(wavefuse):
    config = {"inputs": {"x": {"format": "ri16_le"}}, "stages": ["cumsum"], "outputs": {"y": {"format": "rf32_le"}}}
    done = wavefuse.run(config, "-i", "-", "-o", "y=-", stdin=np.int16([4096, 8192, -4096]).tobytes(), binary=True)
    assert np.frombuffer(done.stdout, "<f4").tolist() == [0.125, 0.375, 0.25]


def test_every_stage_keeps_its_inputs_and_parameters(wavefuse):
    found, expected = observe.parameters_of(wavefuse), recorded("parameters")
    for name, then in expected.items():
        now = found[name]
        if "." in name:
            assert now["required"] <= then["required"] and now["primary"] >= then["primary"], name
            assert set(now["choices"]) >= set(then["choices"]), name
        else:
            assert now["min_inputs"] <= then["min_inputs"], name
            assert (now["max_inputs"] or np.inf) >= (then["max_inputs"] or np.inf), name
    added = [name for name in found if name not in expected and name.split(".")[0] in expected]
    assert not [name for name in added if found[name]["required"]]
