"""Files past the sizes at which 32-bit fields run out. Each is written, opened with other code, and read back."""

import shutil
import struct

import h5py
import numpy as np
import pytest
from support import needs_format

pytestmark = pytest.mark.slow
BLOCK = 1 << 24


@pytest.fixture
def roomy(wavefuse):
    """The command, in a folder that has room for one such file and is emptied afterwards."""
    if shutil.disk_usage(wavefuse.folder).free < 6 * 2**30:
        pytest.skip("this needs 6 GiB of disk space")
    yield wavefuse
    shutil.rmtree(wavefuse.folder)


def write_ramp(command, file, shape, formula="index(-1)", dtype="float64"):
    source = {"generate": formula, "shape": shape, "dtype": dtype, "rate": 48000}
    command.run({"inputs": {"y": source}, "outputs": {"y": {"file": file}}})
    return command.folder / file


def assert_is_ramp(values):
    for first in range(0, len(values), BLOCK):
        block = values[first : first + BLOCK]
        assert np.array_equal(block, np.arange(first, first + len(block)))


def worst_difference(command, file, formula, axes):
    stages = [{"expr": f"abs(_ - ({formula}))"}, {"reduce": {"op": "max", "axes": axes}}]
    return command.apply(stages, {"file": file}).item()


def map_rf64(path):
    """The samples of a mono file of doubles. Their size is in the ds64 chunk, which comes first."""
    with path.open("rb") as file:
        head = file.read(512)
    magic, _, wave, ds64, _, riff_bytes, data_bytes = struct.unpack_from("<4sI4s4sIQQ", head)
    assert (magic, wave, ds64, riff_bytes) == (b"RF64", b"WAVE", b"ds64", path.stat().st_size - 8)
    return np.memmap(path, "<f8", "r", head.index(b"data") + 8, data_bytes // 8)


@pytest.mark.parametrize(
    ("file", "opened"),
    [
        ("y.npy", lambda path: np.load(path, mmap_mode="r")),
        ("y.sigmf-data", lambda path: np.memmap(path, "<f8", "r")),
        pytest.param("y.wav", map_rf64, marks=needs_format("audio")),
        pytest.param("y.h5", lambda path: h5py.File(path)["y"], marks=needs_format("hdf5")),
    ],
    ids=["npy", "sigmf", "wav", "hdf5"],
)
def test_a_signal_of_over_4_gib(roomy, file, opened):
    length = 2**29 + 12345
    values = opened(write_ramp(roomy, file, [length]))
    assert len(values) == length
    assert_is_ramp(values)
    assert worst_difference(roomy, file, "index(-1)", [0]) == 0


@needs_format("mat")
def test_a_matlab_array_of_over_2_gib_is_version_7_3(roomy):
    columns = 2**27 // 3 + 1001
    formula = "index(1) + 1j * index(0)"
    path = write_ramp(roomy, "y.mat", [3, columns], formula, "complex128")
    with h5py.File(path) as file:
        stored = file["y"]
        assert (stored.shape, stored.attrs["MATLAB_class"]) == ((columns, 3), b"double")
        values = stored[:]
    for row in range(3):
        assert_is_ramp(values["real"][:, row])
        assert (values["imag"][:, row] == row).all()
    assert worst_difference(roomy, "y.mat", formula, [0, 1]) == 0
