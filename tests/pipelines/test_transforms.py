"""The transform stages against scipy.fft."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from support import COMPLEX, FLOATING, REAL, Case, noise, wide

# Shapes and axes: length 1, odd, prime, smooth, a power of two, leading and middle axes, and more than three axes.
SHAPES = [
    ((1,), [0]),
    ((3, 15), [-1]),
    ((2, 97), [-1]),
    ((2, 1023), [-1]),
    ((3, 8209), [0, 1]),
    ((3, 256), [-1]),
    ((360,), [0]),
    ((12, 7), [0]),
    ((3, 16, 5), [1]),
    ((9, 14), [0, 1]),
    ((2, 8, 32), [-1, -2]),
    ((4, 1, 6), [0, 1, 2]),
    ((2, 3, 4, 5), [0, 1, 2, 3]),
]
COORD = {"expr": "coord(-1)"}


@pytest.mark.parametrize("dtype", FLOATING)
def test_fft_and_ifft(backend, dtype):
    def cases():
        for shape, axes in SHAPES:
            x = noise(shape, dtype)
            yield Case({"fft": {"axes": axes}}, x, scipy.fft.fftn(wide(x), axes=axes))
            yield Case(
                {"ifft": {"axes": axes}},
                x,
                scipy.fft.ifftn(wide(x), axes=axes, norm="forward"),
            )

    backend.check(cases())


@pytest.mark.parametrize("precision", [0, 1], ids=["single", "double"])
def test_rfft_and_irfft(backend, precision):
    def cases():
        for shape, axes in SHAPES:
            x, z = noise(shape, REAL[precision]), noise(shape, COMPLEX[precision])
            yield Case({"rfft": {"axes": axes}}, x, scipy.fft.rfftn(wide(x), axes=axes))
            yield Case([{"rfft": {"axes": axes}}, "normalize", "irfft"], x, x)
            if shape[axes[-1]] > 1:
                yield Case(
                    {"irfft": {"axes": axes}},
                    z,
                    scipy.fft.irfftn(wide(z), axes=axes, norm="forward"),
                )

    backend.check(cases())


@pytest.mark.parametrize(
    "shape",
    [(8192,), (2, 16384), (70000,), (10007,), (64, 128), (130, 200), (16, 24, 40)],
)
def test_large_transforms(backend, shape):
    x, z = noise(shape), noise(shape, np.complex64)
    axes = list(range(len(shape)))
    backend.check(
        [
            Case({"fft": axes}, z, scipy.fft.fftn(wide(z))),
            Case({"rfft": axes}, x, scipy.fft.rfftn(wide(x))),
            Case([{"fft": axes}, "normalize", "ifft"], z, z),
            Case([{"rfft": axes}, "normalize", "irfft"], x, x),
        ]
    )


@pytest.mark.parametrize("precision", [0, 1], ids=["single", "double"])
def test_real_images_in_the_cpus_own_loops(wavefuse, precision):
    def cases():
        for shape, axes in [
            ((7, 8, 128), [1, 2]),
            ((32, 256), [0, 1]),
            ((16, 3, 128), [0, 2]),
            ((8, 16, 128), [1, 0, 2]),
            ((3, 4, 128), [1, 2]),
        ]:
            x, z = noise(shape, REAL[precision]), noise((*shape[:-1], shape[-1] // 2 + 1), COMPLEX[precision])
            yield Case({"rfft": {"axes": axes}}, x, scipy.fft.rfftn(wide(x), axes=axes))
            yield Case({"irfft": {"axes": axes}}, z, scipy.fft.irfftn(wide(z), axes=axes, norm="forward"))
            yield Case([{"rfft": {"axes": axes}}, "normalize", "irfft"], x, x)

    wavefuse.check(cases())


def test_norms_and_lengths(backend):
    x, z = noise((5, 12)), noise((5, 12), np.complex128)

    def cases():
        for norm in ["backward", "ortho", "forward"]:
            for name, source in [("fft", z), ("ifft", z), ("rfft", x), ("irfft", z)]:
                expected = getattr(scipy.fft, name + "n")(wide(source), (8, 9), (0, 1), norm)
                yield Case(
                    {name: {"axes": [0, 1], "n": [8, 9], "norm": norm}},
                    source,
                    expected,
                )
            yield Case([{"fft": {"axes": [0, 1], "norm": norm}}, "ifft"], z, z)
            yield Case(
                [{"rfft": {"n": 15, "norm": norm}}, "irfft"],
                x,
                np.pad(x, [(0, 0), (0, 3)]),
            )
        yield Case([{"rfft": {"axes": [1, 0], "norm": "ortho"}}, {"irfft": [0, 1]}], x, x)
        yield Case(
            [
                {"fft": {"axes": [0], "norm": "ortho"}},
                {"fft": {"norm": "backward"}},
                "ifft",
            ],
            z,
            z,
        )

    backend.check(cases())


def test_integers_compute_in_their_precision(backend):
    sources = [
        noise((2, 10), dtype)
        for dtype in [
            np.int8,
            np.uint8,
            np.int16,
            np.uint16,
            np.int32,
            np.uint32,
            np.int64,
        ]
    ]
    backend.check(Case(name, x, getattr(scipy.fft, name)(wide(x))) for x in sources for name in ["fft", "rfft"])


@pytest.mark.parametrize("dtype", FLOATING)
def test_normalize(backend, dtype):
    x = noise((3, 7), dtype)
    spectrum = scipy.fft.fft(wide(x), 10)
    padded = {"fft": {"n": 10}}
    backend.check(
        [
            Case([padded, "normalize"], x, spectrum / 10),
            Case(
                [padded, {"slice": {"stop": 4}}, {"normalize": "sqrt_n"}],
                x,
                spectrum[:, :4] / np.sqrt(10),
            ),
            Case([{"fft": [0, 1]}, "ifft", "normalize"], x, x + 0j),
            Case({"normalize": "peak"}, x, wide(x) / abs(wide(x)).max()),
            Case({"normalize": "rms"}, x, wide(x) / np.sqrt(np.mean(abs(wide(x)) ** 2))),
            Case({"normalize": -2.5}, x, wide(x) / -2.5),
            Case({"normalize": "peak"}, np.zeros_like(x), np.zeros_like(x)),
        ]
    )


def test_shifts(backend):
    def cases():
        for shape, dtype in [
            ((1, 6), np.float32),
            ((5, 8), np.complex128),
            ((7, 3), np.complex64),
        ]:
            x = noise(shape, dtype)
            for name in ["fftshift", "ifftshift"]:
                shift = getattr(np.fft, name)
                yield Case({name: [0, 1]}, x, shift(x))
                yield Case([{"fft": [0]}, name], x, shift(scipy.fft.fft(wide(x), axis=0), 0))
        x = noise((5, 8))
        yield Case(
            [{"rfft": [0, 1]}, "fftshift"],
            x,
            np.fft.fftshift(scipy.fft.rfft2(wide(x)), 0),
        )

    backend.check(cases())


def test_coordinates_follow_the_stages(backend):
    def cases():
        for n in [8, 9]:
            x, hertz, seconds = (
                noise(n, np.float64),
                np.fft.fftfreq(n, 0.01),
                np.arange(n) / 100,
            )
            for stages, expected in [
                (["fft"], hertz),
                (["rfft"], np.fft.rfftfreq(n, 0.01)),
                (["fft", "fftshift"], np.fft.fftshift(hertz)),
                (["fft", "fftshift", "ifftshift"], hertz),
                (["fft", {"slice": {"start": 1, "step": 2}}], hertz[1::2]),
                (["rfft", "irfft"], seconds),
                (["fftshift"], seconds - seconds[n // 2]),
                (["fftshift", "ifftshift"], seconds),
            ]:
                yield Case([*stages, COORD], x, expected, rate=100)
            yield Case(["ifft", COORD], x, np.arange(n))

    backend.check(cases())


def test_hilbert(backend):
    shapes = [((1,), -1), ((2, 16), -1), ((15, 2), 0), ((31,), 0)]
    sources = [(noise(shape, dtype), axis) for shape, axis in shapes for dtype in REAL]
    backend.check(Case({"hilbert": {"axis": axis}}, x, scipy.signal.hilbert(wide(x), axis=axis)) for x, axis in sources)


def test_a_non_finite_sample_stays_in_its_row(backend):
    x = noise((6, 64))
    x[2, 5] = np.nan
    x[5, 0] = np.inf
    result = backend.apply(["rfft", "normalize", "irfft"], x)
    assert not np.isfinite(result[[2, 5]]).all(axis=1).any()
    np.testing.assert_allclose(result[[0, 1, 3, 4]], x[[0, 1, 3, 4]], atol=1e-5)


def test_cropping_warns(wavefuse):
    config = {
        "inputs": {"x": noise(10)},
        "stages": [{"fft": {"n": 8}}],
        "outputs": {"y": {}},
    }
    assert "crops axis 0 from 10 to 8" in wavefuse.run(config).stderr
