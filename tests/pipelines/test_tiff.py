"""TIFF files, against tifffile and Pillow."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from support import DTYPES, assert_close, assert_same, needs_format, noise
from test_streams import on_pipe

pytestmark = needs_format("tiff")
GREY = {"photometric": "minisblack"}
STACK = noise((5, 37, 53), np.uint16)
HYPERSTACK = noise((2, 3, 2, 19, 23), np.uint16)
COLOURS = noise((37, 53, 3), np.uint8)
FILES = [
    *((noise((37, 53), dtype), {}) for dtype in DTYPES),
    *(
        (noise((2, 37, 53), dtype), {"byteorder": ">"})
        for dtype in (np.int16, np.uint32, np.float32, np.float64, np.complex64)
    ),
    (STACK, {"tile": (16, 32)}),
    (STACK, {"compression": "zlib", "rowsperstrip": 5}),
    (STACK, {"compression": "zlib", "predictor": True, "tile": (32, 16), "byteorder": ">", "bigtiff": True}),
    (STACK, {"compression": "lzma"}),
    (STACK, {"bigtiff": True, "metadata": None}),
    (STACK, {"imagej": True}),
    (STACK, {"truncate": True}),
    (HYPERSTACK, {}),
    (HYPERSTACK, {"imagej": True, "metadata": {"axes": "TZCYX"}}),
    (HYPERSTACK, {"imagej": True, "truncate": True, "byteorder": ">"}),
    (HYPERSTACK, {"ome": True, "metadata": {"axes": "CTZYX"}}),
    (COLOURS, {"photometric": "rgb", "tile": (16, 16)}),
    (COLOURS.transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate", "rowsperstrip": 7}),
    (np.stack([COLOURS] * 2), {"imagej": True, "photometric": "rgb"}),
    (noise((37, 53)) > 0, {}),
    (noise((1, 9, 1, 7)), {}),
]


def test_files_from_tifffile_give_its_values(wavefuse):
    paths = [wavefuse.folder / f"{number}.tif" for number in range(len(FILES))]
    for path, (array, options) in zip(paths, FILES):
        tifffile.imwrite(path, array, **{**GREY, **options})
    config = {
        "inputs": {f"x{path.stem}": {"file": path.name} for path in paths},
        "outputs": {f"x{path.stem}": {} for path in paths},
    }
    for split in ([], ["--chunk", 17]):
        for path, result in zip(paths, wavefuse.results(config, config["outputs"], *split)):
            expected = tifffile.imread(path)
            assert_same(result, expected.astype(np.uint8) if expected.dtype == bool else expected)


def test_files_from_pillow_give_its_values(wavefuse):
    kinds = ["tiff_lzw", "packbits", "jpeg"]
    for kind in kinds:
        Image.fromarray(COLOURS).save(wavefuse.folder / f"{kind}.tiff", compression=kind)
    for kind, result in zip(kinds, wavefuse.read(*(f"{kind}.tiff" for kind in kinds))):
        with Image.open(wavefuse.folder / f"{kind}.tiff") as image:
            assert_same(result, np.asarray(image))


def steps_of(command, file, rank):
    stages = [{"expr": f"coord({axis})", "in": "wide", "as": f"a{axis}"} for axis in range(rank)]
    config = {
        "inputs": {"wide": {"file": file, "dtype": "float64"}},
        "stages": stages,
        "outputs": {f"a{axis}": {} for axis in range(rank)},
    }
    return np.array(
        [np.moveaxis(each, axis, 0)[1].flat[0] for axis, each in enumerate(command.results(config, config["outputs"]))]
    )


@pytest.mark.parametrize(
    ("options", "steps", "unit"),
    [
        ({"resolution": (4, 8), "resolutionunit": "CENTIMETER"}, [1, 0.125, 0.25], "cm"),
        (
            {"imagej": True, "resolution": (4, 8), "metadata": {"axes": "ZYX", "spacing": 3, "unit": "micron"}},
            [3, 0.125, 0.25],
            "um",
        ),
        (
            {"ome": True, "metadata": {"axes": "ZYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.2, "PhysicalSizeZ": 2}},
            [2, 0.2, 0.1],
            "um",
        ),
    ],
    ids=["tags", "imagej", "ome"],
)
def test_spacing_reaches_the_axes_and_is_written(wavefuse, options, steps, unit):
    tifffile.imwrite(wavefuse.folder / "a.tif", STACK, **options)
    wavefuse.run({"inputs": {"x": {"file": "a.tif"}}, "outputs": {"x": {"file": "b.tif"}}})
    for name in ("a.tif", "b.tif"):
        assert_close(steps_of(wavefuse, name, 3), np.array(steps))
        assert f'"unit": "{unit}"' in wavefuse("info", name, "--json").stdout
    with tifffile.TiffFile(wavefuse.folder / "b.tif") as written:
        pixels, centimetres = written.pages[0].tags["XResolution"].value
    assert centimetres / pixels == pytest.approx(steps[2] * {"cm": 1, "um": 1e-4}[unit])


def test_a_file_of_several_series_needs_a_selection(wavefuse):
    with tifffile.TiffWriter(wavefuse.folder / "a.tif") as writer:
        writer.write(STACK)
        writer.write(STACK[0, ::4, ::4], subfiletype=1, metadata=None)
        writer.write(COLOURS)
    assert "several arrays: 0, 1" in wavefuse.complaint("a.tif")
    first, second = wavefuse.read({"file": "a.tif", "select": "0"}, {"file": "a.tif", "select": "1"})
    assert_same(first, STACK)
    assert_same(second, COLOURS)


def test_tifffile_reads_what_is_written(wavefuse):
    arrays = [noise((3, 301, 257), dtype) for dtype in DTYPES] + [
        COLOURS,
        HYPERSTACK,
        noise((2, 5, 7, 4), np.uint16),
        noise((1, 1)),
    ]
    config = {
        "inputs": {f"x{i}": x for i, x in enumerate(arrays)},
        "outputs": {f"x{i}": {"file": f"{i}.tif"} for i in range(len(arrays))},
    }
    for split in ([], ["--chunk", 100]):
        wavefuse.run(config, *split)
        for i, x in enumerate(arrays):
            assert_same(tifffile.imread(wavefuse.folder / f"{i}.tif"), x)


@pytest.mark.parametrize("shape", [(-1, 100), (-1, 5, 20)], ids=str)
def test_a_file_grows_with_a_pipe(wavefuse, shape):
    x = noise(30000, np.float64)
    wavefuse.run(on_pipe([{"frame": 100}, {"reshape": list(shape)}], rate=1e5, file="y.tif"), stdin=x.tobytes())
    assert_same(tifffile.imread(wavefuse.folder / "y.tif"), x.reshape(shape))


def test_a_format_rounds_and_clips_pixels(wavefuse):
    assert "2 samples of 'y' clipped" in wavefuse.write(
        np.array([[-3, 0.5, 1.5], [254.6, 300, 7]]), "y.tif", format="ru8"
    )
    assert_same(tifffile.imread(wavefuse.folder / "y.tif"), np.array([[0, 0, 2], [255, 255, 7]], np.uint8))
    assert "at least 2 axes" in wavefuse.write(noise(5), "y.tif", status=2)
    assert "cannot hold the complex64" in wavefuse.write(noise((5, 5), np.complex64), "y.tif", status=2, format="ru8")


def test_damage_is_reported(wavefuse):
    def damaged(change, **options):
        tifffile.imwrite(wavefuse.folder / "a.tif", STACK, **options)
        (wavefuse.folder / "a.tif").write_bytes(change((wavefuse.folder / "a.tif").read_bytes()))
        message = wavefuse.complaint("a.tif")
        assert "a.tif' cannot be read as TIFF" in message or "a.tif' is cut short" in message

    for options in (
        {},
        {"compression": "zlib"},
        {"tile": (16, 16)},
        {"imagej": True, "truncate": True},
        {"metadata": None},
    ):
        for share in (0, 0.01, 0.5, 0.99):
            damaged(lambda data, share=share: data[: int(len(data) * share)], **options)
    damaged(lambda data: data[:1000] + bytes(300) + data[1300:], compression="zlib")
    damaged(lambda data: data.replace(b"[5, 37", b"[9, 37"))
    damaged(lambda data: data[:18] + b"\xff\xff\xff\x7f" + data[22:])
