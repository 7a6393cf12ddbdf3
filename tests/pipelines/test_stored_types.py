"""Booleans, uint64, compression and objects in HDF5, MAT and NumPy files."""

import numpy as np
import pytest
import scipy.io
from mat_files import add_73, mark, version_73
from support import assert_same, needs_format, noise

hdf5, mat = needs_format("hdf5"), needs_format("mat")
MASK = noise((3, 5)) > 0
COUNTS = np.array([[0, 7, 2**62 + 1]], np.uint64)


@pytest.fixture
def h5py():
    return pytest.importorskip("h5py")


def check(wavefuse, file, wanted):
    for actual, expected in zip(wavefuse.read(*({"file": file, "select": name} for name in wanted)), wanted.values()):
        assert_same(actual, expected)


@hdf5
def test_hdf5_booleans_enumerations_and_uint64(wavefuse, h5py):
    states = np.array([300, -1, 300], np.int16)
    with h5py.File(wavefuse.folder / "a.h5", "w") as file:
        file["mask"], file["small"], file["large"] = MASK, COUNTS[:, :2], COUNTS
        file.create_dataset("states", data=states, dtype=h5py.enum_dtype({"on": 300, "off": -1}, np.int16))
        space = h5py.h5s.create_simple(MASK.shape)
        bits = h5py.h5d.create(file.id, b"bits", h5py.h5t.STD_B8LE, space)
        bits.write(space, space, MASK.view(np.uint8), h5py.h5t.STD_B8LE)
    mask = MASK.astype(np.uint8)
    check(wavefuse, "a.h5", {"mask": mask, "bits": mask, "states": states, "large": COUNTS.astype(np.float64)})
    assert "rounded to float64" in wavefuse.complaint("a.h5", status=0, select="large")
    assert "warning" not in wavefuse.complaint("a.h5", status=0, select="small")


@hdf5
def test_a_mask_beside_a_signal_needs_a_select(wavefuse, h5py):
    with h5py.File(wavefuse.folder / "a.h5", "w") as file:
        file["mask"], file["signal"] = MASK, noise(7)
    assert_same(wavefuse.read("a.h5")[0], noise(7))
    assert "several arrays: mask, signal" in wavefuse.complaint("a.h5", status=0)


@hdf5
@pytest.mark.parametrize("compression", ["gzip", "lzf", None])
def test_chunked_hdf5_whole_and_in_pieces(wavefuse, h5py, compression):
    x = noise((5, 3001), np.int16) // 4096
    x[0] = noise(3001, np.int16)
    with h5py.File(wavefuse.folder / "a.h5", "w") as file, h5py.File(wavefuse.folder / "link.h5", "w") as link:
        file.create_dataset("group/x", data=x, chunks=(1, 700), compression=compression, shuffle=bool(compression))
        link["x"] = h5py.ExternalLink("a.h5", "/group/x")
    check(wavefuse, "link.h5", {"x": x})
    assert_same(wavefuse.apply([], {"file": "a.h5"}, "--chunk", 97), x)


@hdf5
def test_a_missing_filter_is_named_and_a_damaged_chunk_refused(wavefuse, h5py):
    with h5py.File(wavefuse.folder / "a.h5", "w") as file:
        for name, compression in [("unknown", 32999), ("damaged", "lzf")]:
            dataset = file.create_dataset(
                name, (9,), "f4", chunks=(9,), compression=compression, allow_unknown_filter=True
            )
            dataset.id.write_direct_chunk((0,), b"\xff" * 9)
    assert "filter 32999" in wavefuse.complaint("a.h5", select="unknown")
    assert "cannot read" in wavefuse.complaint("a.h5", select="damaged")


@mat
def test_mat_5_logicals_and_uint64(wavefuse):
    scipy.io.savemat(wavefuse.folder / "a.mat", {"mask": MASK, "counts": COUNTS, "huge": COUNTS * np.uint64(2)})
    check(wavefuse, "a.mat", {"mask": MASK.astype(np.uint8), "counts": COUNTS.astype(np.int64)})
    assert "too large for int64" in wavefuse.complaint("a.mat", select="huge")


@needs_format("npz")
def test_npz_booleans_and_uint64(wavefuse):
    np.savez(wavefuse.folder / "a.npz", mask=MASK, counts=COUNTS)
    check(wavefuse, "a.npz", {"mask": MASK.astype(np.uint8), "counts": COUNTS.astype(np.int64)})


@mat
def test_mat_73_arrays_beside_and_behind_objects(wavefuse, h5py):
    x, y = noise((3, 211), np.float64), noise((2, 3, 5), np.int16)
    with version_73(h5py, wavefuse.folder / "a.mat") as file:
        add_73(file, "z", x, compression="gzip"), add_73(file, "counts", COUNTS, "uint64")
        add_73(file, "mask", MASK.astype(np.uint8), "logical"), add_73(file, "word", np.uint16([[104, 105]]), "char")
        struct = mark(file.create_group("s"), "struct")
        file.copy("b_text", struct), add_73(struct, "y", y, "int16")
        held = [file["b_text"].ref, add_73(file, "#refs#/a", x).ref, struct.ref]
        add_73(file, "c", np.array([held], h5py.ref_dtype), "cell")
        mark(file.create_group("runs"), "struct")["ir"] = np.array([held[:2]], h5py.ref_dtype)
    wanted = {"z": x, "counts": COUNTS.astype(np.int64), "mask": MASK.astype(np.uint8), "s.y": y}
    wanted |= {"c{2}": x, "c{3}.y": y, "runs(2).ir": x}
    check(wavefuse, "a.mat", wanted)
    assert set(wavefuse.complaint("a.mat").split("arrays: ")[1].splitlines()[0].split(", ")) == set(wanted)
    assert_same(wavefuse.apply([], {"file": "a.mat", "select": "z"}, "--chunk", 50), x)


@mat
def test_mat_73_cells_that_hold_themselves(wavefuse, h5py):
    with version_73(h5py, wavefuse.folder / "a.mat") as file:
        cell = mark(file.create_dataset("c", (1, 2), h5py.ref_dtype), "cell")
        cell[0, 0] = cell[0, 1] = cell.ref
    assert "cannot be read as a MAT file" in wavefuse.complaint("a.mat")
