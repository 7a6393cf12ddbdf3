"""Images in, and plots out."""

import numpy as np
import pytest
from support import assert_same, needs_format, noise
from test_recordings import write_sigmf

pytestmark = needs_format("png")
Image = pytest.importorskip("PIL.Image")


def plot(wavefuse, x, stages=(), *arguments):
    """The pixels inside the plot's frame."""
    config = {
        "inputs": {"x": x if isinstance(x, dict) else {**wavefuse.entry(x), "rate": 1000}},
        "stages": [{"expr": "_"}, *stages],
        "outputs": {"y": {"file": "y.png"}},
    }
    wavefuse.run(config, *arguments)
    pixels = np.asarray(Image.open(wavefuse.folder / "y.png").convert("RGB")).astype(int)
    ink = (abs(pixels - 38) < 3).all(-1)
    (top, *_, bottom), (left, right, *_) = (
        np.flatnonzero(ink.sum(1) > 300),
        np.flatnonzero(ink.sum(0) > 300),
    )
    return pixels[top + 1 : bottom, left + 1 : right]


def place_of(mask):
    """The middle of some pixels, as fractions of the height from the top and of the width."""
    assert mask.any()
    return np.argwhere(mask).mean(0) / mask.shape


def is_blue(pixels):
    return pixels[..., 2] - pixels[..., 0] > 60


def is_brightest(pixels):
    return (pixels == (252, 238, 96)).all(-1)


def test_images(wavefuse):
    arrays = [
        noise((5, 7), np.uint8),
        noise((5, 7), np.uint16),
        noise((5, 7, 3), np.uint8),
        noise((2, 3, 4), np.uint8),
    ]
    for i, x in enumerate(arrays):
        Image.fromarray(x).save(wavefuse.folder / f"{i}.png")
    indexed = Image.fromarray(arrays[2]).quantize(4)
    indexed.save(wavefuse.folder / "4.png")
    for actual, expected in zip(
        wavefuse.read(*(f"{i}.png" for i in range(5))),
        [*arrays, np.asarray(indexed.convert("RGB"))],
    ):
        assert_same(actual, expected)
    (wavefuse.folder / "cut.png").write_bytes((wavefuse.folder / "2.png").read_bytes()[:60])
    assert "cut short" in wavefuse.complaint("cut.png")


def test_a_long_line_keeps_a_one_sample_peak(wavefuse):
    x = np.zeros(1_000_003, np.float32)
    x[700_001] = 1
    line = is_blue(plot(wavefuse, x))
    assert place_of(line[: len(line) // 4])[1] == pytest.approx(0.7, abs=0.005)


def test_an_unshifted_spectrum_is_drawn_in_order(wavefuse):
    line = is_blue(plot(wavefuse, np.exp(2j * np.pi * -0.25 * np.arange(2000)), ["fft"]))
    assert place_of(line[: len(line) // 4])[1] == pytest.approx(0.25, abs=0.005)


def test_a_spectrum_stays_in_its_frame_about_a_centre_frequency(wavefuse):
    tone = np.exp(2j * np.pi * 0.25 * np.arange(2000))
    fields = {"core:datatype": "cf64_le", "core:sample_rate": 1e6}
    meta = write_sigmf(wavefuse.folder, "tone", tone, fields, {"core:frequency": 1e9})
    line = is_blue(plot(wavefuse, {"file": meta}, ["fft"]))
    assert place_of(line[: len(line) // 4])[1] == pytest.approx(0.75, abs=0.005)


def test_a_large_image_keeps_a_one_cell_peak(wavefuse):
    x = np.zeros((2500, 2100), np.float32)
    x[500, 1890] = 1
    assert place_of(is_brightest(plot(wavefuse, x))) == pytest.approx([0.2, 0.9], abs=0.005)


def test_a_spectrogram_has_time_across_and_frequency_up(wavefuse):
    time = np.arange(20000)
    burst = np.sin(2 * np.pi * 0.375 * time) * np.exp(-(((time - 4000) / 300) ** 2))
    assert place_of(is_brightest(plot(wavefuse, burst, ["spectrogram"]))) == pytest.approx([0.25, 0.2], abs=0.015)


@pytest.mark.parametrize("shape", [(50,), (20, 30)])
def test_nan_shows_in_pink(wavefuse, shape):
    x = noise(shape)
    x.flat[25] = np.nan
    pixels = plot(wavefuse, x)
    assert ((pixels[..., 0] == 255) & (pixels[..., 1] < 160)).any()


@pytest.mark.parametrize(
    "x",
    [
        np.zeros(0),
        np.ones(1),
        np.full(5, np.nan),
        np.array([-1e308, 1e308]),
        np.array([0, 5e-324]),
        np.zeros((9, 0)),
        np.zeros((9, 9)),
    ],
    ids=str,
)
def test_odd_values_still_give_a_frame(wavefuse, x):
    assert plot(wavefuse, x).shape[0] > 300


def test_a_plot_needs_one_or_two_axes(wavefuse):
    assert "1 or 2 axes" in wavefuse.write(noise((2, 3, 4)), "y.png", status=2)


def test_a_format_asks_for_pixels(wavefuse):
    for shape in [(5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4)]:
        x = noise(shape, np.uint8)
        wavefuse.write(x + 0.25, "y.png", format="ru8")
        assert_same(np.asarray(Image.open(wavefuse.folder / "y.png")), x)
    deep = noise((31, 17), np.uint16)
    wavefuse.write(deep, "y.png", format="ru16_le")
    np.testing.assert_array_equal(np.asarray(Image.open(wavefuse.folder / "y.png")), deep)
    assert "clipped" in wavefuse.write(deep, "y.png", format="ru8")
    assert "this is a plot" in wavefuse.write(deep, "y.png", format="rf32_le")
