"""Running the command on arrays, and comparing its results."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WAVEFUSE_BUILD_DIR", ROOT / "build")).resolve()
COMMAND = BUILD / "bin" / "wavefuse"
CONFIGS = ROOT / "configs"
EXAMPLE_PLUGINS = BUILD / "examples"
TEST_PLUGINS = BUILD / "tests" / "plugins"
RELEASED = BUILD / "tests" / "release"
SANITIZED = bool(os.environ.get("WAVEFUSE_SANITIZED"))

REAL = [np.float32, np.float64]
COMPLEX = [np.complex64, np.complex128]
FLOATING = REAL + COMPLEX
DTYPES = [
    np.int8,
    np.int16,
    np.int32,
    np.int64,
    np.uint8,
    np.uint16,
    np.uint32,
    *FLOATING,
]


def noise(shape, dtype=np.float32, seed=0):
    rng = np.random.default_rng(seed)
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values = rng.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * rng.standard_normal(shape)
    return np.asarray(values, dtype)


def wide(x):
    """The same values in double precision, for a reference."""
    return np.asarray(x, np.complex128 if np.iscomplexobj(x) else np.float64)


def is_single(dtype):
    """Whether a dtype computes in single precision."""
    return np.result_type(dtype, np.float32) in (np.float32, np.complex64)


def relative_error(actual, expected):
    """The L2 error as a share of the expected norm, or as it is where zeros are expected."""
    assert np.shape(actual) == np.shape(expected)
    scale = np.abs(wide(expected)).max(initial=0) or 1
    return np.linalg.norm((wide(actual) - expected) / scale) / (np.linalg.norm(wide(expected) / scale) or 1)


def assert_close(actual, expected, tolerance=None):
    if tolerance is None:
        tolerance = 1e-6 if is_single(actual.dtype) else 1e-13
    assert relative_error(actual, expected) <= tolerance


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (
        expected.dtype.newbyteorder("="),
        expected.shape,
    )
    np.testing.assert_array_equal(actual, expected)


def needs_format(name):
    """Skips where a format's plugin was left out of the build, for want of its library."""
    built = (BUILD / "lib/wavefuse/plugins" / f"libwavefuse_format_{name}.so").exists()
    return pytest.mark.skipif(not built, reason=f"the {name} format was not built")


@dataclass
class Case:
    """Stages on some inputs, and the right answer.

    The first stage reads all the inputs, each an array or a config's entry. The result must have `dtype`, or by
    default the first input's precision. `slack` widens the tolerance, for a badly conditioned result.
    """

    stages: object
    inputs: object
    expected: object
    dtype: object = None
    rate: object = None
    slack: float = 1

    def __post_init__(self):
        self.stages = self.stages if isinstance(self.stages, list) else [self.stages]
        self.inputs = self.inputs if isinstance(self.inputs, tuple) else (self.inputs,)
        if self.dtype is None:
            single = not isinstance(self.inputs[0], np.ndarray) or is_single(self.inputs[0].dtype)
            self.dtype = (COMPLEX if np.iscomplexobj(self.expected) else REAL)[0 if single else 1]

    def fault(self, result):
        if result.shape != np.shape(self.expected) or result.dtype != self.dtype:
            return f"got {result.dtype}{result.shape}, not {np.dtype(self.dtype)}{np.shape(self.expected)}"
        error = relative_error(result, self.expected)
        tolerance = 0 if result.dtype.kind in "iu" else 1e-6 if is_single(result.dtype) else 1e-13
        return None if error <= tolerance * self.slack else f"relative error {error:.2e}"

    def __str__(self):
        inputs = [f"{x.dtype}{x.shape}" if isinstance(x, np.ndarray) else x for x in self.inputs]
        return f"{self.stages} on {inputs}"


class Command:
    """The command in a working folder. `options` go to each run."""

    def __init__(self, folder, options=()):
        self.folder = folder
        self.options = list(options)
        self.saved = 0

    def __call__(self, *arguments, status=0, stdin=None, binary=False):
        """Runs it with exactly these arguments, and checks its exit status unless that is None."""
        done = subprocess.run(
            [COMMAND, *map(str, arguments)],
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            timeout=600,
            check=False,
        )
        done.stderr = done.stderr.decode(errors="replace")
        if not binary:
            done.stdout = done.stdout.decode(errors="replace")
        assert status in (None, done.returncode), done.stderr
        return done

    def save(self, array):
        """Writes an array to a new .npy file, and gives its name."""
        self.saved += 1
        np.save(self.folder / f"in{self.saved}.npy", array)
        return f"in{self.saved}.npy"

    def config(self, config):
        """The path of a config, given as a path, as text, or as a dict whose inputs may be arrays."""
        if isinstance(config, Path):
            return config
        if isinstance(config, dict):
            inputs = {name: self.entry(source) for name, source in config["inputs"].items()}
            config = json.dumps({**config, "inputs": inputs}, indent=1, ensure_ascii=False)
        (self.folder / "pipeline.yaml").write_text(config, encoding="utf-8")
        return self.folder / "pipeline.yaml"

    def entry(self, source):
        return {"file": self.save(source)} if isinstance(source, np.ndarray) else source

    def run(self, config, *arguments, **keywords):
        return self("run", self.config(config), *self.options, *arguments, **keywords)

    def results(self, config, names, *arguments):
        """Runs a config, and gives the named outputs as arrays."""
        self.run(
            config,
            *arguments,
            *[word for name in names for word in ("-o", f"{name}={name}.npy")],
        )
        return [np.load(self.folder / f"{name}.npy") for name in names]

    def apply(self, stages, source, *arguments):
        """The result of a chain of stages on one input."""
        config = {
            "inputs": {"x": source},
            "stages": stages,
            "outputs": {"y": {} if stages else {"from": "x"}},
        }
        return self.results(config, ["y"], *arguments)[0]

    def read(self, *sources):
        """Reads files, each a path or a config's entry, in one run."""
        inputs = {f"x{i}": x if isinstance(x, dict) else {"file": str(x)} for i, x in enumerate(sources)}
        return self.results({"inputs": inputs, "outputs": {name: {} for name in inputs}}, list(inputs))

    def write(self, array, file, rate=None, status=0, **keys):
        """Writes an array as the output y, with `keys` in its entry, and gives the messages."""
        source = {**self.entry(array), **({"rate": rate} if rate else {})}
        return self.run(
            {"inputs": {"y": source}, "outputs": {"y": {"file": file, **keys}}},
            status=status,
        ).stderr

    def complaint(self, file, status=2, **keys):
        """The messages from reading a file, with `keys` in its entry."""
        return self.run(
            {"inputs": {"x": {"file": str(file), **keys}}, "outputs": {"x": {}}},
            status=status,
        ).stderr

    def rate(self, file):
        """The rate that a file's last axis gets."""
        times = self.apply([{"convert": "complex128"}, {"expr": "coord(-1)"}], {"file": str(file)})
        return 1 / times.ravel()[1].real

    def refusal(self, stages, *sources):
        """The message with which a chain of stages is refused."""
        inputs = {name: source for name, source in zip("xyz", sources)}
        return self.run({"inputs": inputs, "stages": stages, "outputs": {"out": {}}}, status=2).stderr

    def explain(self, config, *arguments):
        """The plan for a GPU, which needs none."""
        return json.loads(self("explain", self.config(config), "--device", "cuda", "--json", *arguments).stdout)

    def check(self, cases, *arguments):
        """Runs many cases as branches of one pipeline, and reports all that fail."""
        cases = list(cases)
        assert cases
        inputs, stages, names = {}, [], {}
        for number, case in enumerate(cases):
            for source in case.inputs:
                if (id(source), case.rate) not in names:
                    name = names[id(source), case.rate] = f"x{len(names)}"
                    inputs[name] = {
                        **self.entry(source),
                        **({"rate": case.rate} if case.rate else {}),
                    }
            chain = [{stage: {}} if isinstance(stage, str) else dict(stage) for stage in case.stages]
            chain[0]["in"] = [names[id(source), case.rate] for source in case.inputs]
            chain[-1]["as"] = f"y{number}"
            stages += chain
        outputs = {f"y{number}": {} for number in range(len(cases))}
        results = self.results(
            {"inputs": inputs, "stages": stages, "outputs": outputs},
            list(outputs),
            *arguments,
        )
        faults = [f"{case}: {fault}" for case, result in zip(cases, results) if (fault := case.fault(result))]
        assert not faults, f"{len(faults)} of {len(cases)} cases failed:\n" + "\n".join(faults[:30])


def peak_resident_bytes(*command, cwd):
    """Runs a command, and gives the largest resident size among its processes."""
    # A child starts with its parent's peak, so a small interpreter stands in between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [sys.executable, "-S", "-c", measure, *map(str, command)]
    return int(subprocess.run(words, cwd=cwd, stdout=subprocess.PIPE, timeout=600, check=True).stdout) * 1024


def run_released_program(libraries, folder, device="cpu"):
    """Runs the program that was linked to version 0.1.0, with the libwavefuse.so in the folder `libraries`."""
    paths = filter(None, [str(libraries), os.environ.get("LD_LIBRARY_PATH")])
    command = [RELEASED / "released_program", device, RELEASED / "libreleased_sdk.so"]
    subprocess.run(command, cwd=folder, env={**os.environ, "LD_LIBRARY_PATH": ":".join(paths)}, check=True)
