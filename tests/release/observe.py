"""What the tests of the release look at, in any build.

Run as a program, with WAVEFUSE_BUILD_DIR at a build of version 0.1.0 and PYTHONPATH at tests/pipelines, it wrote files/
and recorded/. Never run it with a later build: that would make the tests agree with whatever changed.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
from support import Command

HERE = Path(__file__).resolve().parent
CONFIGS = sorted(path.stem for path in (HERE / "configs").glob("*.yaml"))
SMALLER = {"large_volume": ["--set", "planes=12", "--set", "rows=10", "--set", "cols=14"]}

# A name, its format's plugin, the array that was written at 8 kHz, and the other keys of its entry.
STEREO = (np.arange(14, dtype=np.float32).reshape(2, 7) - 5) / 16
IQ = (STEREO[0] + 1j * STEREO[1]).astype(np.complex64)
FILES = {
    "cube.npy": ("npy", np.arange(30, dtype=np.int16).reshape(2, 3, 5), {}),
    "float.wav": ("audio", STEREO, {}),
    "short.wav": ("audio", STEREO, {"format": "ri16_le"}),
    "long.rf64": ("audio", STEREO, {"format": "ri24_le"}),
    "packed.flac": ("audio", STEREO, {}),
    "float.sigmf-meta": ("sigmf", IQ, {}),
    "short.sigmf-meta": ("sigmf", STEREO, {"format": "ri16_be"}),
    "bytes.cu8": ("raw", IQ, {}),
    "bytes.cs8": ("raw", IQ, {}),
    "short.cs16": ("raw", IQ, {}),
    "float.cf32": ("raw", IQ, {}),
    "double.bin": ("raw", STEREO[0], {"format": "rf64_be"}),
    "matrix.mat": ("mat", STEREO * (1 + 2j), {"select": "matrix"}),
    "matrix.h5": ("hdf5", STEREO * (1 + 2j), {"select": "group/matrix"}),
    "table.csv": ("text", STEREO, {}),
    "table.tsv": ("text", STEREO * (1 + 2j), {}),
    "column.txt": ("text", STEREO[0], {}),
    "plot.png": ("png", np.zeros(2), {}),
}

# A command line, in a folder that holds the configs and the files.
CALLS = [
    "run eight_points.yaml --device cpu --json",
    "run roundtrip.yaml --device cpu --set rows=3 --set cols=5 --verify --tolerance 1e-3 --threads 1 --no-fuse --json",
    "run roundtrip.yaml --device cpu --input signal=table.csv#0,1 --output result=out.npy --tune --json",
    "run fm.yaml --device cpu -i bytes.cu8 -o out.bin --chunk 4 --memory 64M --json",
    "check psd.yaml --json",
    "explain roundtrip.yaml --device cuda --arch sm_80 --emit kernels --json",
    "bench eight_points.yaml --device cpu --runs 2 --json",
    "info float.sigmf-meta --json",
    "info double.bin --format rf64_be --json",
    "stages fft --plugins . --json",
    "stages --markdown",
    "devices --json",
    "schema",
    "new-plugin mine",
    "--version",
    "--help",
    "run absent.yaml",
    "run roundtrip.yaml --unknown",
    "run roundtrip.yaml --device cuda:99",
    "run roundtrip.yaml --device cpu --verify --tolerance 0",
]


def digest(array: np.ndarray) -> dict:
    """An array's type, its RMS, and a few of its values from all over it."""
    flat = array.ravel().astype(np.complex128)
    picked = flat[np.unique(np.linspace(0, flat.size - 1, 23).astype(int))]
    parts = [picked.real, picked.imag] if np.iscomplexobj(array) else [picked.real]
    return {
        "type": f"{array.dtype}{list(array.shape)}",
        "rms": float(f"{np.sqrt(np.mean(abs(flat) ** 2)):.8g}"),
        "values": [float(f"{value:.8g}") for value in np.concatenate(parts)],
    }


def results_of(command: Command, config: str) -> dict:
    path, smaller = HERE / "configs" / f"{config}.yaml", SMALLER.get(config, [])
    values = json.loads(command("check", path, "--json", *smaller).stdout)["values"]
    names = [value["name"] for value in values if value["kind"] == "output"]
    return dict(zip(names, map(digest, command.results(path, names, *smaller))))


def contents_of(command: Command, file: str) -> tuple[np.ndarray, float]:
    """A stored file's values, and the step of its last axis."""
    entry = {"file": str(HERE / "files" / file), **(FILES[file][2] if file.endswith(".bin") else {})}
    stages = [{"convert": "float64", "in": "zero"}, {"expr": "_ + coord(x, -1)", "as": "times"}]
    config = {"inputs": {"x": entry, "zero": {"values": 0}}, "stages": stages, "outputs": {"x": {}, "times": {}}}
    values, times = command.results(config, ["x", "times"])
    return values, float(times.ravel()[1])


def keys_of(document: object, path: str = "") -> set[str]:
    """The path of every key in a JSON document."""
    if isinstance(document, list):
        return set().union(*(keys_of(item, f"{path}[]") for item in document))
    if isinstance(document, dict):
        return set().union(*({f"{path}.{key}"} | keys_of(item, f"{path}.{key}") for key, item in document.items()))
    return set()


def answer_to(command: Command, call: str) -> dict:
    for folder in "configs", "files":
        shutil.copytree(HERE / folder, command.folder, dirs_exist_ok=True)
    done = command(*call.split(), status=None)
    keys = keys_of(json.loads(done.stdout)) if "--json" in call else set()
    return {"status": done.returncode, "keys": sorted(key for key in keys if not key.startswith(".unavailable"))}


def parameters_of(command: Command) -> dict:
    """Each stage's inputs and parameters, without their descriptions."""
    stages = {}
    for stage in json.loads(command("stages", "--json").stdout):
        stages[stage["name"]] = {key: stage[key] for key in ("min_inputs", "max_inputs")}
        for param in stage["params"]:
            stages[f"{stage['name']}.{param['name']}"] = {key: param[key] for key in ("required", "primary", "choices")}
    return stages


def record() -> None:
    def fresh() -> Command:
        return Command(Path(tempfile.mkdtemp(dir=scratch)), ["--device", "cpu"])

    def save(name: str, table: dict) -> None:
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
        (HERE / "recorded" / f"{name}.json").write_text(f"{{\n{lines}\n}}\n")

    with tempfile.TemporaryDirectory() as scratch:
        for file, (_, array, keys) in FILES.items():
            fresh().write(array, str(HERE / "files" / file), rate=8000, **keys)
        contents = {file: contents_of(fresh(), file) for file in FILES}
        save("files", {file: {**digest(values), "step": step} for file, (values, step) in contents.items()})
        results = {config: results_of(fresh(), config) for config in CONFIGS}
        save("results", {f"{config}.{name}": value for config in CONFIGS for name, value in results[config].items()})
        save("calls", {call: answer_to(fresh(), call) for call in CALLS})
        save("parameters", parameters_of(fresh()))


if __name__ == "__main__":
    record()
