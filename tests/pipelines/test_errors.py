"""A mistake gives exit status 2 and a message that a newcomer can act on, before any work starts."""

import resource
import shutil
import subprocess

import pytest
from support import BUILD, COMMAND, CONFIGS, SANITIZED

SIGNAL = "{generate: random, shape: [4, 6]}"


def config_with(stage="fft", source=SIGNAL, output="{file: out.npy}"):
    return f"params: {{n: 4}}\ninputs:\n  x: {source}\nstages:\n  - {stage}\noutputs:\n  y: {output}\n"


MISTAKES = {
    "stage name": (config_with("ftt"), "5:5", "unknown stage 'ftt'", "did you mean 'fft'?"),
    "letter case": (config_with("FFT"), "5:5", "did you mean 'fft'? Letter case matters"),
    "parameter name": (config_with("fft: {axis: 0}"), "5:11", "no parameter 'axis'", "did you mean 'axes'?"),
    "missing parameter": (config_with("frame"), "5:5", "needs the parameter 'size'"),
    "word for a number": (config_with("frame: abc"), "5:12", "'abc' is not a number"),
    "fraction": (config_with("frame: $n / 3"), "5:12", "'size' must be a whole number, not 1.33"),
    "range": (config_with("frame: 0"), "5:12", "'size' must be at least 1"),
    "list for a number": (config_with("frame: [1, 2]"), "5:12", "a whole number, not [1, 2]"),
    "choice": (config_with("fft: {norm: orthoo}"), "5:17", "did you mean 'ortho'?"),
    "truth": (config_with("reduce: {op: sum, keepdims: maybe}"), "5:33", "true or false"),
    "no shorthand": (config_with("power: 2"), "5:12", "takes no value by itself"),
    "forgotten dollar": (config_with("frame: n"), "5:12", "written $n"),
    "unknown parameter": (config_with("frame: 2 * $m"), "5:16", "unknown parameter '$m'"),
    "value name": (config_with("fft: {in: xx}"), "5:15", "unknown value 'xx'"),
    "name in a formula": (config_with("expr: 1 + nothing"), "5:15", "unknown value 'nothing'"),
    "formula syntax": (config_with("expr: _ ^ 2"), "5:13", "a power is written **"),
    "name taken": (config_with("fft: {as: x}"), "5:15", "'x' is already taken"),
    "input count": (config_with("multiply"), "5:5", "takes 2 inputs, not 1", "in: [_, other]"),
    "type": (config_with("rfft", "{values: [1j]}"), "5:5", "'rfft' needs real input", "use 'fft'"),
    "axis": (config_with("fft: [2]"), "5:", "no axis 2: 'x' is float32[4, 6]"),
    "shape": (config_with("reshape: [5, 5]"), "5:", "cannot be reshaped"),
    "ragged": (config_with(source="{values: [[1, 2], [3]]}"), "3:24", "ragged"),
    "negative length": (config_with(source="{generate: 1, shape: [-2]}"), "3:28", "cannot be -2"),
    "overflowing shape": (config_with(source="{generate: 1, shape: [2**40, 2**40]}"), "3:27", "too large"),
    "rank": (config_with(source=f"{{generate: 1, shape: {[1] * 17}}}"), "3:27", "16 axes"),
    "rate": (config_with(source="{values: [1], rate: 0}"), "3:26", "above 0"),
    "misspelt random": (config_with(source="{generate: randn, shape: 2}"), "3:17", "'random', 'normal', or a formula"),
    "no source": (config_with(source="{}"), "3:3", "-i x=FILE"),
    "missing file": (config_with(source="{file: absent.npy}"), "3:13", "absent.npy': No such file"),
    "unknown extension": (config_with(source="{file: pipeline.yaml}"), "3:13", "cannot tell the format", ".npy"),
    "output folder": (config_with(output="{file: no/y.npy}"), "7:13", "create the folder"),
    "output type": (config_with(output="{file: y.wav}"), "7:13", "complex"),
    "output source": (config_with(output="{from: z}"), "7:13", "unknown value 'z'"),
    "unnamed output": (config_with() + "  z:\n", "7:3", "put 'as: y' on a stage"),
    "shared file": (config_with(output="{from: x, file: a.npy}") + "  x: {file: ./a.npy}\n", "8:13", "both go to"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_a_config(wavefuse, tmp_path, mistake):
    config, position, *phrases = MISTAKES[mistake]
    done = wavefuse.run(config, status=2)
    for phrase in [f"pipeline.yaml:{position}", *phrases]:
        assert phrase in done.stderr
    assert done.stdout == ""
    assert [path.name for path in tmp_path.iterdir()] == ["pipeline.yaml"]


def test_a_fault_shows_its_line(wavefuse):
    wavefuse.config("inputs: {x: {values: [1]}}\nstages: [expr: größe + π]\noutputs: {y: }".replace("x:", "größe:", 1))
    assert wavefuse("check", "pipeline.yaml", status=2).stderr.splitlines()[1:3] == [
        "    2 | stages: [expr: größe + π]",
        "      |                        ^",
    ]


def test_check_reports_every_fault_at_once(wavefuse):
    config = config_with("ftt\n  - frame: {sise: 2}\n  - frame: size(0)\n  - fft: {in: w}", "{file: absent.npy}")
    message = wavefuse("check", wavefuse.config(config), "--device", "cuda:7", status=2).stderr
    assert message.count("error:") == 4
    assert all(word in message for word in ["absent.npy", "'ftt'", "'sise'", "'w'"])


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--set", "row=3"], "did you mean 'rows'?"),
        (["--set", "rows"], "NAME=VALUE"),
        (["--set", "rows=many"], "'many' is not a number"),
        (["-i", "signl=a.npy"], "did you mean 'signal'?"),
        (["-i", "signal=."], "Is a directory"),
        (["-o", "result=a.npy", "-o", "result=b.npy"], "given twice"),
        (["--device", "gpu"], "choose from: auto, cpu, cuda"),
        (["--device", "cuda:"], "unknown device"),
        (["--threads", "0"], "--threads"),
        (["--memory", "lots"], "--memory"),
        (["--tolerance", "1"], "--verify"),
        (["--json", "-o", "result=-"], "share standard output"),
        (["--frobnicate"], "wavefuse run --help"),
    ],
)
def test_a_mistake_on_the_command_line(wavefuse, arguments, phrase):
    assert phrase in wavefuse("run", CONFIGS / "roundtrip.yaml", *arguments, status=2).stderr


def test_a_wrong_command(wavefuse):
    assert "did you mean 'explain'?" in wavefuse("explian", status=2).stderr
    assert "absent.yaml': No such file" in wavefuse("run", "absent.yaml", status=2).stderr
    assert "new-plugin" in wavefuse(status=2).stderr


def test_a_named_device_never_falls_back(wavefuse):
    done = wavefuse("run", CONFIGS / "roundtrip.yaml", "--device", "cuda:99", status=None)
    assert done.returncode in (1, 2)
    assert "result" not in done.stdout
    assert any(word in done.stderr.lower() for word in ["cuda", "driver", "gpu"])


def test_too_little_memory_gives_the_size_needed(on_device):
    message = on_device.run(config_with("fft", "{generate: 1, shape: [2**40]}", "{}"), status=None).stderr
    assert "memory" in message and "TiB" in message


def test_a_format_that_was_left_out_names_its_package(wavefuse, tmp_path):
    (tmp_path / "lib/wavefuse/plugins").mkdir(parents=True)
    for plugin in (BUILD / "lib/wavefuse/plugins").glob("*npy*"):
        (tmp_path / "lib/wavefuse/plugins" / plugin.name).symlink_to(plugin)
    (tmp_path / "bin").mkdir()
    shutil.copy(COMMAND, tmp_path / "bin")
    shutil.copy(BUILD / "lib/libwavefuse.so.0", tmp_path / "lib")
    for name, package in {"a.WAV": "sndfile", "a.mat": "matio", "a.h5": "hdf5", "a.npz": "zip", "a.png": "png"}.items():
        (tmp_path / name).touch()
        done = subprocess.run([tmp_path / "bin/wavefuse", "info", tmp_path / name], capture_output=True, text=True)
        assert done.returncode == 2
        assert f"install lib{package}" in done.stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers use memory of their own")
@pytest.mark.parametrize(
    "text",
    [
        "#" * 2**24,
        "a: " + "[" * 500_000,
        "a: [" + "1," * 250_000 + "]",
        "a:\n" + "- " * 250_000,
        "a: " + "{a: " * 100_000,
    ],
    ids=["size", "brackets", "values", "dashes", "braces"],
)
def test_a_config_past_a_limit_is_refused_within_100_mb(wavefuse, text):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))

    done = subprocess.run([COMMAND, "check", wavefuse.config(text)], capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 2
    assert "over the limit" in done.stderr
