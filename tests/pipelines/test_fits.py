"""FITS files, against Astropy."""

import numpy as np
import pytest
from astropy.io import fits
from support import DTYPES, assert_close, assert_same, needs_format, noise
from test_streams import on_pipe

pytestmark = needs_format("fits")
REAL_TYPES = DTYPES[:-2]
CUBE = noise((3, 37, 53), np.int16)


def with_keys(array, **keys):
    image = fits.ImageHDU(array)
    image.header.update(keys)
    return image


def test_files_from_astropy_give_its_values(wavefuse):
    odd = np.array([[np.nan, np.inf, -np.inf, 1e-42]], np.float32)
    images = [fits.ImageHDU(noise((3, 37, 53), dtype)) for dtype in REAL_TYPES] + [
        fits.ImageHDU(noise(101)),
        fits.ImageHDU(odd),
        with_keys(CUBE, BSCALE=0.25, BZERO=-7),
        with_keys(CUBE.astype(np.int32), BSCALE=0.5, BZERO=100),
        with_keys(CUBE, BLANK=int(CUBE[1, 2, 3])),
        fits.CompImageHDU(CUBE),
        fits.CompImageHDU(noise((37, 53), np.uint16), compression_type="GZIP_1"),
        fits.CompImageHDU(noise((37, 53))),
    ]
    table = fits.BinTableHDU.from_columns([fits.Column("a", "E", array=noise(3))])
    fits.HDUList([fits.PrimaryHDU(), table, *images]).writeto(wavefuse.folder / "a.fits")
    inputs = {f"x{i}": {"file": "a.fits", "select": str(i)} for i in range(2, len(images) + 2)}
    for split in ([], ["--chunk", 17]):
        results = wavefuse.results({"inputs": inputs, "outputs": {name: {} for name in inputs}}, inputs, *split)
        for unit, result in enumerate(results, 2):
            assert_same(result, fits.getdata(wavefuse.folder / "a.fits", unit))


def test_an_extension_is_selected_by_name(wavefuse):
    fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU(CUBE, name="SCI")]).writeto(wavefuse.folder / "one[1].fits")
    fits.HDUList([fits.PrimaryHDU(CUBE), fits.ImageHDU(CUBE[0], name="ERR")]).writeto(wavefuse.folder / "two.fits")
    only, named = wavefuse.read("one[1].fits", {"file": "two.fits", "select": "err"})
    assert_same(only, CUBE)
    assert_same(named, CUBE[0])
    assert "several arrays: 0, ERR" in wavefuse.complaint("two.fits")
    assert "ERR" in wavefuse("info", "two.fits").stdout


def test_coordinates_reach_the_axes_and_are_written(wavefuse):
    keys = {"CRPIX1": 3, "CRVAL1": 10, "CDELT1": -0.5, "CUNIT1": "deg", "CD2_2": 2, "CRPIX2": 1, "CRVAL2": 7}
    fits.PrimaryHDU(noise((4, 5), np.float64), fits.Header(keys)).writeto(wavefuse.folder / "a.fits")
    config = {
        "inputs": {"x": {"file": "a.fits"}},
        "stages": [{"expr": "coord(0) + 1000 * coord(1)"}],
        "outputs": {"y": {"file": "b.fits"}},
    }
    wavefuse.run(config)
    values, header = fits.getdata(wavefuse.folder / "b.fits", header=True)
    assert_close(values, 7 + 2 * np.arange(4)[:, None] + 1000 * (10 - 0.5 * (np.arange(5) - 2)))
    assert [header[key] for key in ("CRPIX1", "CRVAL1", "CDELT1", "CUNIT1", "CDELT2")] == [1, 11, -0.5, "deg", 2]


def test_astropy_reads_what_is_written(wavefuse):
    arrays = [noise((3, 101, 57), dtype) for dtype in REAL_TYPES] + [noise(7)]
    config = {
        "inputs": {f"x{i}": x for i, x in enumerate(arrays)},
        "outputs": {f"x{i}": {"file": f"{i}.fits"} for i in range(len(arrays))},
    }
    for split in ([], ["--chunk", 2]):
        wavefuse.run(config, *split)
        for i, x in enumerate(arrays):
            assert_same(x, fits.getdata(wavefuse.folder / f"{i}.fits"))
    assert "holds real values" in wavefuse.write(noise(4, np.complex64), "y.fits", status=2)


@pytest.mark.parametrize("output_format", [None, "ru16"])
def test_a_file_grows_with_a_pipe(wavefuse, output_format):
    x = noise(30000, np.uint16)
    keys = {"format": output_format} if output_format else {}
    wavefuse.run(on_pipe([{"frame": 100}], rate=1e5, file="y.fits", **keys), stdin=x.astype(float).tobytes())
    assert_same(
        x.reshape(-1, 100).astype(np.uint16 if output_format else float), fits.getdata(wavefuse.folder / "y.fits")
    )


def test_damage_is_reported(wavefuse):
    fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU(CUBE)]).writeto(wavefuse.folder / "a.fits")
    data = (wavefuse.folder / "a.fits").read_bytes()
    for broken in (
        b"",
        data[:100],
        data[:3000],
        data[:9000],
        b"x" * 5760,
        data.replace(b"        53", b"9999999953"),
        data.replace(b"  16 /", b"  17 /"),
    ):
        (wavefuse.folder / "b.fits").write_bytes(broken)
        message = wavefuse.complaint("b.fits")
        assert "b.fits' cannot be read as FITS" in message or "b.fits' is cut short" in message
