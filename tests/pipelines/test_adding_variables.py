"""Writing one array to an HDF5 or MAT file keeps all else that it holds."""

import io
import resource
import struct
import subprocess
import time

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from mat_files import SUBSYSTEM_5, add_73, object_5, version_73
from support import COMMAND, DTYPES, assert_same, needs_format, noise

hdf5, mat = needs_format("hdf5"), needs_format("mat")
X = noise((3, 5), np.complex64)


@pytest.fixture
def h5py():
    return pytest.importorskip("h5py")


def refusal(wavefuse, name, **keys):
    """The message with which a write is refused. The file must be as it was."""
    before = (wavefuse.folder / name).read_bytes()
    said = wavefuse.write(X, name, status=1, **keys)
    assert (wavefuse.folder / name).read_bytes() == before
    assert not list(wavefuse.folder.glob(".*"))
    return said


@hdf5
def test_hdf5_keeps_datasets_attributes_and_links(wavefuse, h5py):
    path = wavefuse.folder / "lab.h5"
    with h5py.File(path, "w") as file:
        file.create_dataset("run/raw", data=np.arange(7.0), compression="gzip").attrs["unit"] = "V"
        file.attrs["operator"], file["run"].attrs["gain"] = "nobody", 3
        file["note"], file["latest"] = "text", h5py.SoftLink("/run/raw")
    outputs = {"y": {"file": "lab.h5", "select": "/run/summed"}}
    wavefuse.run({"inputs": {"x": {"file": "lab.h5", "select": "run/raw"}}, "stages": ["cumsum"], "outputs": outputs})
    with h5py.File(path) as file:
        assert_same(file["run/summed"][...], np.arange(7.0).cumsum())
        assert_same(file["latest"][...], np.arange(7.0))
        assert (file.attrs["operator"], file["run"].attrs["gain"], file["run/raw"].attrs["unit"]) == ("nobody", 3, "V")
        assert file["note"][()] == b"text"
    assert "loses its attributes unit" in wavefuse.write(X, "lab.h5", select="run/raw")


@hdf5
def test_the_same_dataset_again_takes_the_same_room(wavefuse, h5py):
    path = wavefuse.folder / "lab.h5"
    wavefuse.write(X, "lab.h5", select="first")
    for seed in range(4):
        y = noise(50021 + seed, seed=seed)
        assert "warning" not in wavefuse.write(y, "lab.h5", rate=None if seed == 3 else 10)
    with h5py.File(path) as file:
        assert_same(file["first"][...], X)
        assert_same(file["y"][...], y)
        assert not file["y"].attrs
    assert path.stat().st_size < 2.5 * y.nbytes


@hdf5
def test_what_hdf5_cannot_take_leaves_it_as_it_was(wavefuse, h5py):
    path, other = wavefuse.folder / "lab.h5", wavefuse.folder / "other.h5"
    with h5py.File(path, "w") as file, h5py.File(other, "w") as linked:
        file["run/raw"], linked["kept"], file["away"] = np.arange(999.0), [1], h5py.ExternalLink("other.h5", "/")
    before = other.read_bytes()
    assert "is a group" in refusal(wavefuse, "lab.h5", select="run")
    for select in ["run/raw/inner", "away/kept", "away/new"]:
        assert "cannot write" in refusal(wavefuse, "lab.h5", select=select)
    assert other.read_bytes() == before
    with h5py.File(path, "a"):
        assert "cannot add" in refusal(wavefuse, "lab.h5")
    path.write_bytes(path.read_bytes()[:-9])
    assert "truncated" in refusal(wavefuse, "lab.h5")


@hdf5
def test_a_change_during_the_run_is_not_undone(wavefuse, h5py):
    wavefuse.write(X, "lab.h5", select="first")
    config = {"inputs": {"x": {"file": "-", "format": "rf32_le"}}, "outputs": {"x": {"file": "lab.h5"}}}
    command = [COMMAND, "run", wavefuse.config(config), "--device", "cpu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(bytes(1 << 22))
        while not any(part.stat().st_size for part in wavefuse.folder.glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.01)
        wavefuse.write(X, "lab.h5", select="second")
        assert b"another program changed it" in process.communicate()[1]
    with h5py.File(wavefuse.folder / "lab.h5") as file:
        assert list(file) == ["first", "second"]


@pytest.mark.parametrize("name", [pytest.param("a.h5", marks=hdf5), pytest.param("a.mat", marks=mat)])
def test_a_file_of_another_format_is_kept_unless_it_is_empty(wavefuse, name):
    (wavefuse.folder / name).write_text("# name: fs\n# type: scalar\n8000\n")
    assert "it is not a" in refusal(wavefuse, name)
    (wavefuse.folder / name).write_text("")
    wavefuse.write(X, name)
    assert_same(wavefuse.read(name)[0], X)


@pytest.mark.parametrize("room", [3000, 4000, 60000], ids=["a new file", "while copying", "while adding"])
@pytest.mark.parametrize("name", [pytest.param("a.h5", marks=hdf5), pytest.param("a.mat", marks=mat)])
def test_a_full_disk_leaves_every_variable(wavefuse, name, room):
    (wavefuse.folder / name).touch()
    if room > 3000:
        wavefuse.write(noise(10007), name, select="first")
    before = (wavefuse.folder / name).read_bytes()
    done = subprocess.run(
        [
            COMMAND,
            "run",
            wavefuse.config({"inputs": {"y": noise(10007)}, "outputs": {"y": {"file": name}}}),
            "--device",
            "cpu",
        ],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1 and "too large" in done.stderr, done.stderr
    assert (wavefuse.folder / name).read_bytes() == before


@mat
@pytest.mark.parametrize("compressed", [False, True])
def test_mat_5_keeps_variables_of_every_kind(wavefuse, compressed):
    path = wavefuse.folder / "lab.mat"
    others = {"yy": noise((2, 3, 5)), "s": {"note": "text"}, "sparse": scipy.sparse.eye(3, format="csc")}
    scipy.io.savemat(path, {"y": noise((70, 70)), **others, "a_longer_name": 1}, do_compression=compressed)
    for name in ["y", "a_longer_name", "new", "y"]:
        wavefuse.write(X, "lab.mat", select=name)
    assert sorted(name for name, *_ in scipy.io.whosmat(path)) == sorted([*others, "y", "a_longer_name", "new"])
    found = scipy.io.loadmat(path)
    for name in ["y", "a_longer_name", "new"]:
        assert_same(found[name], X)
    assert_same(found["yy"], others["yy"])
    assert found["s"][0, 0]["note"] == "text" and found["sparse"].nnz == 3


@mat
def test_mat_5_keeps_objects_and_their_subsystem(wavefuse):
    path, plain = wavefuse.folder / "lab.mat", io.BytesIO()
    scipy.io.savemat(plain, {"raw": X})
    header, raw = plain.getvalue()[:128], plain.getvalue()[128:]
    body = object_5(b"label") + object_5(b"y") + raw
    path.write_bytes(header[:116] + struct.pack("<q", 128 + len(body)) + header[124:] + body + SUBSYSTEM_5)
    wavefuse.write(2 * X, "lab.mat")
    written = path.read_bytes()
    assert object_5(b"label") + raw in written and object_5(b"y") not in written
    assert written[struct.unpack_from("<q", written, 116)[0] :] == SUBSYSTEM_5
    for actual, expected in zip(
        wavefuse.read(*({"file": "lab.mat", "select": name} for name in ("raw", "y"))), [X, 2 * X]
    ):
        assert_same(actual, expected)


@mat
def test_mat_files_that_cannot_be_added_to(wavefuse):
    path = wavefuse.folder / "lab.mat"
    scipy.io.savemat(path, {"raw": noise((9, 9))}, format="4")
    assert "version 5 to 7.3" in refusal(wavefuse, "lab.mat")
    scipy.io.savemat(path, {"raw": noise((9, 9))})
    path.write_bytes(path.read_bytes()[:-9])
    assert "damaged" in refusal(wavefuse, "lab.mat")
    path.write_bytes(bytes(124) + b"\1\0MI")
    assert "big-endian" in refusal(wavefuse, "lab.mat")


@mat
def test_mat_73_keeps_its_variables_and_its_version(wavefuse, h5py):
    path = wavefuse.folder / "lab.mat"
    with version_73(h5py, path) as file:
        add_73(file, "raw", [[1.0, 2]]), add_73(file, "v0", [[3.0]])
    header = path.read_bytes()[:512]
    arrays = {f"v{i}": noise((2, 3), dtype) for i, dtype in enumerate(DTYPES)} | {"none": np.zeros((0, 3))}
    for name, x in arrays.items():
        wavefuse.write(x, "lab.mat", select=name)
    assert path.read_bytes()[:512] == header
    with h5py.File(path) as file:
        assert set(file) == {"#subsystem#", "b_text", "b_sparse", "b_handle", "raw", *arrays}
        assert file["b_text"].attrs["MATLAB_object_decode"] == 3
        assert_same(file["v0"][...].T, arrays["v0"])
        assert_same(file["v9"]["imag"].T, arrays["v9"].imag)
        assert [file[name].attrs["MATLAB_class"] for name in ("v0", "v9", "none")] == [b"int8", b"single", b"double"]
    for actual, x in zip(wavefuse.read(*({"file": "lab.mat", "select": name} for name in arrays)), arrays.values()):
        assert_same(actual, x)
