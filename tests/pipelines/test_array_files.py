"""NumPy, MATLAB and HDF5 files, against the libraries that people use for them."""

import io
import struct
import zipfile

import numpy as np
import pytest
import scipy.io
from support import DTYPES, assert_same, needs_format, noise


def npy_with_header(dictionary, payload=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(dictionary)) + dictionary.encode() + payload


def npy_claiming(shape):
    return npy_with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}", bytes(16))


def test_npy_in_every_type_and_order(wavefuse):
    arrays = [noise((), np.float32), np.zeros((2, 0, 3))]
    for dtype in DTYPES:
        x = noise((2, 3, 5), dtype)
        arrays += [
            x,
            np.asfortranarray(x),
            np.asfortranarray(x.astype(x.dtype.newbyteorder(">"))),
        ]
    for actual, expected in zip(wavefuse.read(*map(wavefuse.save, arrays)), arrays):
        assert_same(actual, expected)


def test_npy_versions_and_types_that_widen(wavefuse):
    halves = np.array([0, -1.5, 6e-8, 65504, np.inf, np.nan], ">f2")
    with open(wavefuse.folder / "V3.NPY", "wb") as file:
        np.lib.format.write_array(file, halves, (3, 0))
    sources = [
        "V3.NPY",
        wavefuse.save(np.array([True, False])),
        wavefuse.save(np.array([1, 2**62 + 1], np.uint64)),
    ]
    expected = [
        halves.astype(np.float32),
        np.array([1, 0], np.uint8),
        np.array([1, 2**62 + 1]),
    ]
    for actual, wanted in zip(wavefuse.read(*sources), expected):
        assert_same(actual, wanted)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a NumPy .npy file"),
        (npy_claiming((3,)), "claims 24 bytes of data, but it holds 16"),
        (npy_claiming((10**6, 10**6)), "cut short"),
        (npy_claiming((2**62, 2**62)), "impossible shape"),
        (npy_claiming((-2,)), "impossible shape"),
        (npy_claiming((1,) * 17), "17 axes"),
        (npy_claiming("(2"), "damaged"),
        (
            npy_with_header("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}"),
            "NumPy type 'O'",
        ),
        (
            npy_with_header("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,)}"),
            "records",
        ),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy(wavefuse, content, cause):
    (wavefuse.folder / "bad.npy").write_bytes(content)
    assert cause in wavefuse.complaint("bad.npy")


def test_recorded_npy_files(wavefuse, data):
    paths = sorted(data.glob("*/*.npy"))
    for actual, path in zip(wavefuse.read(*paths), paths):
        assert_same(actual, np.load(path))


@needs_format("npz")
def test_npz(wavefuse):
    first, second = np.asfortranarray(noise((3, 4), np.complex64)), noise(5, np.int16)
    np.savez_compressed(wavefuse.folder / "two.npz", first=first, second=second)
    np.savez(wavefuse.folder / "one.npz", second)
    for actual, expected in zip(
        wavefuse.read({"file": "two.npz", "select": "first"}, "one.npz"),
        [first, second],
    ):
        assert_same(actual, expected)
    assert "several arrays: first, second" in wavefuse.complaint("two.npz")
    assert "named 'third'" in wavefuse.complaint("one.npz", select="third")
    assert "second" in wavefuse("info", "two.npz").stdout


@needs_format("npz")
def test_bad_npz(wavefuse):
    with zipfile.ZipFile(wavefuse.folder / "big.npz", "w") as archive:
        archive.writestr("x.npy", npy_claiming((10**12,)))
    assert "cut short" in wavefuse.complaint("big.npz")
    whole = io.BytesIO()
    np.savez(whole, x=np.full(4, 1.0))
    (wavefuse.folder / "flipped.npz").write_bytes(whole.getvalue().replace(struct.pack("d", 1), struct.pack("d", 2), 1))
    assert "CRC" in wavefuse.complaint("flipped.npz")


@needs_format("mat")
def test_mat_files_from_scipy(wavefuse):
    arrays = {f"v{i}": noise((2, 3, 4), dtype) for i, dtype in enumerate(DTYPES)}
    inner, plane = noise((3, 2)), noise((2, 5), np.complex128)
    nested = {
        "s": {"t": {"u": inner}, "note": "text"},
        "c": np.array(["text", inner], object),
    }
    scipy.io.savemat(wavefuse.folder / "v5.mat", {**arrays, **nested}, do_compression=True)
    scipy.io.savemat(wavefuse.folder / "v4.mat", {"plane": plane}, format="4")
    wanted = {**arrays, "s.t.u": inner, "c{2}": inner}
    sources = [{"file": "v5.mat", "select": name} for name in wanted]
    for actual, expected in zip(wavefuse.read(*sources, "v4.mat"), [*wanted.values(), plane]):
        assert_same(actual, expected)
    assert "s.t.u" in wavefuse.complaint("v5.mat")


@needs_format("mat")
@pytest.mark.parametrize("how", [{}, {"do_compression": True}, {"format": "4"}], ids=str)
def test_a_mat_file_that_is_cut_short(wavefuse, how):
    whole = io.BytesIO()
    scipy.io.savemat(whole, {"x": noise((100, 100))}, **how)
    (wavefuse.folder / "cut.mat").write_bytes(whole.getvalue()[:30000])
    assert "cut.mat" in wavefuse.complaint("cut.mat")


@needs_format("mat")
def test_mat_files_from_matlab(wavefuse, data):
    angles = np.arange(9)[None] * np.pi / 4
    cube = np.arange(1.0, 25).reshape(2, 3, 4, order="F")
    room = scipy.io.loadmat(data / "matlab/room_sweep_struct.mat")["data"][0, 0]
    wanted = {
        **{(f"testcomplex_{kind}", None): np.exp(1j * angles) for kind in ["4.2c_SOL2", "6.1_SOL2", "7.4_GLNX86"]},
        **{(f"test3dmatrix_{kind}", None): cube for kind in ["6.1_SOL2", "7.4_GLNX86"]},
        ("testdouble_6.5.1_GLNX86", None): angles,
        ("testhdf5_7.4_GLNX86", None): angles,
        ("testmulti_7.4_GLNX86", "theta"): angles,
        ("v73_array", "a2x2"): np.array([[1.0, 3], [4, 2]]),
        ("v73_complex", None): np.array([[1, -1, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j, 1j]]),
        ("room_sweep_struct", "data.ir"): room["ir"],
        ("room_sweep_struct", "data.fs"): np.array([[44100.0]]),
    }
    sources = [{"file": f"{data}/matlab/{name}.mat", **({"select": key} if key else {})} for name, key in wanted]
    *results, partial = wavefuse.read(*sources, {"file": f"{data}/matlab/v73_partial.mat", "select": "var2"})
    for actual, expected in zip(results, wanted.values()):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        np.testing.assert_allclose(actual, expected, atol=1e-15)
    assert partial.sum() == pytest.approx(8232.016257)


@needs_format("mat")
def test_written_mat_files_open_in_scipy(wavefuse):
    for x in [
        noise((2, 3, 4), np.complex64),
        noise(5, np.int16),
        noise((3, 2), np.float64),
    ]:
        wavefuse.write(x, "out.mat", select="result")
        assert_same(scipy.io.loadmat(wavefuse.folder / "out.mat")["result"], np.atleast_2d(x))
    assert "MATLAB variable" in wavefuse.write(x, "out.mat", status=2, select="2nd try")


@needs_format("hdf5")
def test_hdf5_both_ways(wavefuse):
    h5py = pytest.importorskip("h5py")
    arrays = {f"group/v{i}": noise((3, 2, 4), dtype) for i, dtype in enumerate(DTYPES)}
    arrays.update(swapped=noise(5).astype(">f4"), scalar=noise((), np.float64))
    with h5py.File(wavefuse.folder / "in.h5", "w") as file:
        for name, x in arrays.items():
            file.create_dataset(name, data=x, compression="gzip" if x.ndim == 3 else None)
        file["note"] = "text"
    for actual, expected in zip(
        wavefuse.read(*({"file": "in.h5", "select": name} for name in arrays)),
        arrays.values(),
    ):
        assert_same(actual, expected)
    assert "group/v0" in wavefuse.complaint("in.h5")

    x = noise((2, 7), np.complex64)
    wavefuse.write(x, "out.HDF5", rate=250, select="run/iq")
    with h5py.File(wavefuse.folder / "out.HDF5") as file:
        assert_same(file["run/iq"][...], x)
    assert wavefuse.rate("out.HDF5") == pytest.approx(250)

    (wavefuse.folder / "cut.h5").write_bytes((wavefuse.folder / "out.HDF5").read_bytes()[:-8])
    assert "truncated" in wavefuse.complaint("cut.h5")


@needs_format("hdf5")
def test_recorded_strain(wavefuse, data):
    source = {"file": f"{data}/series/gw150914_h1.hdf5", "select": "strain/Strain"}
    assert_same(wavefuse.read(source)[0], np.load(data / "series/gw150914_h1_l1.npy")[0])
    density = wavefuse.apply([{"welch": 16384}], source)
    assert density[200:280].argmax() + 200 == 60 * 4
    assert density[400] == pytest.approx(1.2144e-46, rel=1e-4, abs=0)
