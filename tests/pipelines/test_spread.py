"""One run spread over several GPUs, or over MPI processes."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from support import BUILD, COMMAND, CONFIGS, Command, assert_close, is_single, noise, peak_resident_bytes

MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--mca",
    "btl",
    "self,vader",
    "--mca",
    "mpi_yield_when_idle",
    "1",
]
OUTPUTS = ["psd", "filtered", "summed", "rows", "solved", "place"]

needs_mpi = pytest.mark.skipif(
    not (shutil.which("mpirun") and (BUILD / "lib" / "wavefuse" / "libwavefuse_mpi.so").exists()),
    reason="MPI is not installed",
)


def mixed_work(command):
    """A stream, a recursive filter, a batch, and a Poisson solve whose slabs cannot be even."""
    inputs = {
        "stream": noise((2, 5003), np.float64),
        "series": noise(700, np.float64),
        "batch": noise((11, 60), np.complex128),
        "volume": noise((13, 11, 10), np.float64),
    }
    stages = [
        {"welch": 64, "in": "stream", "as": "psd"},
        {"fir": {"numtaps": 41, "lowpass": 0.1, "down": 3}, "in": "stream"},
        {"normalize": "peak", "as": "filtered"},
        {"peak": {}, "in": "stream", "as": "place"},
        {"cumsum": {}, "in": "series", "as": "summed"},
        {"fft": {}, "in": "batch", "as": "rows"},
        {"rfft": {"axes": [0, 1, 2], "norm": "backward"}, "in": "volume"},
        {"expr": "_ / (0.01 + coord(0)**2 + coord(1)**2 + coord(2)**2)"},
        {"irfft": {}, "as": "solved"},
    ]
    outputs = {name: {"file": f"{name}.npy"} for name in OUTPUTS}
    return command.config({"inputs": inputs, "stages": stages, "outputs": outputs})


def take_outputs(folder):
    arrays = [np.load(folder / f"{name}.npy") for name in OUTPUTS]
    for name in OUTPUTS:
        os.remove(folder / f"{name}.npy")
    return arrays


def mpirun(command, processes, *arguments, status=0):
    words = [*MPIRUN, "-n", processes, COMMAND, "run", *command.options, *arguments]
    done = subprocess.run(
        list(map(str, words)), cwd=command.folder, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(params=["cuda:0,0", "cuda:0,0,0,0"])
def gpus(request, tmp_path, gpu_fault):
    if gpu_fault:
        pytest.skip(f"no usable GPU: {gpu_fault}")
    return Command(tmp_path, ["--device", request.param])


def test_several_gpus_match_the_cpu(gpus):
    config = mixed_work(gpus)
    gpus("run", config, "--device", "cpu")
    expected = take_outputs(gpus.folder)
    gpus.run(config)
    for result, wanted in zip(take_outputs(gpus.folder), expected):
        assert_close(result, wanted, 1e-12)


SMALL_VOLUME = (45, 34, 50)


def check_volume(run, folder, shape):
    sizes = [word for name, size in zip(["planes", "rows", "cols"], shape) for word in ("--set", f"{name}={size}")]
    run(CONFIGS / "large_volume.yaml", *sizes, "-o", "result=r.npy")
    result = np.load(folder / "r.npy", mmap_mode="r")
    os.remove(folder / "r.npy")
    assert result.shape == shape
    j, k = np.indices(shape[1:])
    wave = np.sin(j + k)
    # Plane by plane, since the whole field in double precision takes 3 GiB.
    errors = [np.linalg.norm(plane - (np.cos(i) + wave)) for i, plane in enumerate(result)]
    norms = [np.linalg.norm(np.cos(i) + wave) for i in range(shape[0])]
    assert np.linalg.norm(errors) / np.linalg.norm(norms) <= 1e-6


VOLUMES = pytest.mark.parametrize(
    "shape", [SMALL_VOLUME, pytest.param((768, 512, 1024), marks=pytest.mark.slow)], ids=["small", "full"]
)


@VOLUMES
def test_the_large_volume_returns_its_input(on_device, shape):
    check_volume(on_device.run, on_device.folder, shape)


@VOLUMES
def test_the_large_volume_on_several_gpus(gpus, shape):
    check_volume(gpus.run, gpus.folder, shape)


WEIGHT = {"expr": "_ * (1j * coord(0) + 1 / (0.1 + coord(1)**2) + index(-1) / 9)"}  # not Hermitian


@pytest.mark.parametrize(
    ("shape", "dtype", "stages"),
    [
        ((45, 34, 50), np.float64, [{"rfft": {"axes": [0, 1, 2]}}, WEIGHT, "irfft"]),
        ((36, 42, 32), np.complex64, [{"fft": {"axes": [0, 1, 2]}}, WEIGHT, "ifft", {"expr": "_ * index(0)"}]),
        ((90, 70), np.complex128, [{"fft": {"axes": [0, 1]}}, WEIGHT, "ifft"]),
        ((48, 33, 40), np.float32, [{"rfft": {"axes": [0, 1, 2]}}, "power"]),
        ((45, 70), np.float64, [{"rfft": {"axes": [0, 1]}}, WEIGHT, "irfft"]),
        ((64, 96), np.float32, [{"rfft": {"axes": [0, 1]}}, WEIGHT, "irfft"]),
        ((36, 42, 32), np.complex64, [{"fft": {"axes": [0, 1, 2]}}, {"roll": {"shift": 5, "axis": 0}}, "ifft"]),
    ],
    ids=["real", "complex", "image", "forward", "real image", "uneven bins", "not in place"],
)
def test_a_transform_stays_on_several_gpus(gpus, shape, dtype, stages):
    config = {"inputs": {"x": noise(shape, dtype)}, "stages": stages, "outputs": {"y": {}}}
    done = gpus.run(config, "--verify", "--tolerance", 1e-6 if is_single(dtype) else 1e-13)
    assert "slabs" not in done.stderr
    explained = gpus("explain", gpus.config(config), *gpus.options, "--json").stdout
    assert json.loads(explained)["passes"] == [{"spread": list(shape)}]


def test_a_poisson_solve_on_several_gpus(gpus):
    source = gpus.save(noise((40, 35, 64), np.float64))
    assert "slabs" not in gpus.run(CONFIGS / "poisson.yaml", "-i", f"source={source}", "--verify").stderr


def test_a_shape_that_cufft_cannot_spread_gets_the_rule(gpus):
    config = {"inputs": {"x": noise((40, 31), np.complex64)}, "stages": [{"fft": [0, 1]}], "outputs": {"y": {}}}
    assert "at least 32" in gpus.run(config, "--verify").stderr


@needs_mpi
def test_the_large_volume_on_two_processes(on_device):
    check_volume(lambda *words: mpirun(on_device, 2, *words), on_device.folder, SMALL_VOLUME)


@needs_mpi
@pytest.mark.parametrize(("processes", "more"), [(2, []), (3, []), (4, []), (3, ["--chunk", 4])])
def test_processes_match_one(wavefuse, processes, more):
    config = mixed_work(wavefuse)
    wavefuse.run(config)
    expected = take_outputs(wavefuse.folder)
    assert mpirun(wavefuse, processes, config, *more).stdout.count("psd: ") == 1
    for result, wanted in zip(take_outputs(wavefuse.folder), expected):
        assert_close(result, wanted, 1e-12)


@needs_mpi
@pytest.mark.parametrize(
    ("file", "shape", "keys"),
    [
        ("y.npy", [3, 5003], {}),
        ("y.npy", [101, 7], {}),
        ("y.cs16", [5003], {}),
        ("y.sigmf-data", [2, 5003], {"format": "ri16_be"}),
    ],
)
def test_processes_that_share_a_file_write_and_report_what_one_does(wavefuse, file, shape, keys):
    config = {
        "inputs": {"x": {"generate": "random", "shape": shape}},
        "stages": [{"expr": "where(_ < 0.01, nan, 1.2 * _)"}],
        "outputs": {"y": {"file": file, **keys}},
    }

    def outcome(done):
        files = {path.name: path.read_bytes() for path in wavefuse.folder.glob("y.*")}
        for name in files:
            os.remove(wavefuse.folder / name)
        return files, done.stdout, [line for line in done.stderr.splitlines() if "clipped" in line]

    expected = outcome(wavefuse.run(config))
    assert "NaN" in expected[1]
    assert outcome(mpirun(wavefuse, 3, wavefuse.config(config), "--chunk", 17 if shape[0] > 3 else 400)) == expected


@needs_mpi
def test_a_process_that_cannot_write_its_part_leaves_the_earlier_file(wavefuse):
    config = wavefuse.config({"inputs": {"x": {"generate": "index(0)", "shape": [2**24]}}, "outputs": {"x": {}}})
    (wavefuse.folder / "x.npy").write_text("earlier")
    second = [":", "-n", 1, "prlimit", f"--fsize={2**24}", COMMAND, "run", config, "--device", "cpu", "-o", "x.npy"]
    stderr = mpirun(wavefuse, 1, config, "-o", "x.npy", *second, status=1).stderr
    assert stderr.count("error:") == 1
    assert "x.npy" in stderr
    assert sorted(os.listdir(wavefuse.folder)) == ["pipeline.yaml", "x.npy"]
    assert (wavefuse.folder / "x.npy").read_text() == "earlier"


@needs_mpi
def test_each_process_needs_less_memory_as_more_are_added(wavefuse):
    # Large enough that a process's share outweighs its chunk buffers, whose size is fixed.
    shape = ["--set", "planes=192", "--set", "cols=512"]
    words = [COMMAND, "run", CONFIGS / "large_volume.yaml", "--device", "cpu", *shape]
    peaks = [peak_resident_bytes(*MPIRUN, "-n", processes, *words, cwd=wavefuse.folder) for processes in (2, 3, 4)]
    assert peaks[0] > peaks[1] > peaks[2]


@needs_mpi
def test_a_fault_in_all_processes_is_reported_once(wavefuse):
    config = wavefuse.config({"inputs": {"x": noise(100)}, "stages": ["ffft"], "outputs": {"y": {}}})
    assert mpirun(wavefuse, 3, config, status=2).stderr.count("error:") == 1


@needs_mpi
def test_a_fault_in_one_process_ends_all_with_one_message(wavefuse):
    config = wavefuse.config({"inputs": {"x": noise(100)}, "stages": ["power"], "outputs": {"y": {"file": "y.npy"}}})
    second = [":", "-n", 1, COMMAND, "run", config, "--device", "cpu", "-i", "x=missing.npy"]
    stderr = mpirun(wavefuse, 2, config, *second, status=2).stderr
    assert stderr.count("error:") == 1
    assert "missing.npy" in stderr
    assert not (wavefuse.folder / "y.npy").exists()
