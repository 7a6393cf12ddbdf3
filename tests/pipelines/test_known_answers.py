"""Small inputs on which other FFT and signal libraries have been wrong."""

import numpy as np
from support import Case, assert_close

BACKWARD = {"norm": "backward"}


def floats(values):
    return np.array(values, np.float32)


def test_transforms(backend):
    ramp, square = floats([1, 2, 3, 4, 5]), floats([[0, 1], [2, 3]])
    leaky = np.zeros(4097, np.complex64)
    leaky[0] = 8192 * (1 + 100j)
    lopsided = floats([[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 0, 1]])
    sixteen_times = [
        [58, 2, 10, 2],
        [-24, -8, 0, 8],
        [6, -10, -10, -10],
        [-24, 8, 0, -8],
    ]
    thirds = [-1.5 + 0.866025j, -1.5 - 0.866025j]
    direct = np.zeros((35, 35, 18), complex)
    direct[0, 0, 0] = 42875
    backend.check(
        [
            Case("rfft", ramp, [15, -2.5 + 3.440955j, -2.5 + 0.812299j]),
            Case([{"rfft": BACKWARD}, "irfft"], ramp, ramp),
            Case({"irfft": {"n": 8192, **BACKWARD}}, leaky, np.ones(8192)),
            Case(
                {"irfft": {"axes": [0, 1], **BACKWARD}},
                lopsided,
                np.divide(sixteen_times, 16),
            ),
            Case({"rfft": [0, 1]}, square, np.array([[6, -2], [-4, 0]], complex)),
            Case(
                "fft",
                np.asfortranarray(floats([[1, 2, 3], [4, 5, 6]])),
                [[6, *thirds], [15, *thirds]],
            ),
            Case(
                [{"slice": {"at": 1, "axis": 0}}, {"rfft": [0, 1, 2]}],
                np.ones((2, 35, 35, 35)),
                direct,
            ),
            Case("fft", np.ones(131, np.float32), np.eye(131, dtype=complex)[0] * 131),
            Case("rfft", floats([7]), [7 + 0j]),
            Case([{"rfft": BACKWARD}, "irfft"], floats([7]), [7.0]),
            Case("rfft", np.zeros((0, 2, 16), np.float32), np.zeros((0, 2, 9), complex)),
        ]
    )


def test_an_inverse_leaves_a_shared_input_alone(backend):
    stages = [
        {"rfft": {"axes": [0, 1], **BACKWARD}, "as": "spectrum"},
        {"irfft": {}, "as": "back"},
    ]
    config = {
        "inputs": {"x": floats([[0, 1], [2, 3]])},
        "stages": stages,
        "outputs": {"spectrum": {}, "back": {}},
    }
    spectrum, back = backend.results(config, ["spectrum", "back"])
    assert_close(spectrum, np.array([[6, -2], [-4, 0]]))
    assert_close(back, np.array([[0, 1], [2, 3]]))


def test_a_large_prime_factor_twice_and_in_two_dimensions(backend):
    impulse, plane = np.zeros(5999, np.float32), np.zeros((3, 5999), np.float32)
    impulse[1] = plane[0, 1] = 1
    expected = np.exp(-2j * np.pi * np.arange(5999) / 5999)
    assert abs(expected[1] - (0.99999945 - 0.00104737j)) < 1e-8
    twice = [Case("fft", impulse.copy(), expected) for _ in range(2)]
    backend.check([*twice, Case({"fft": [0, 1]}, plane, np.tile(expected, (3, 1)))])


def test_shifts_windows_and_filters(backend):
    five, ones, eight = (
        floats([0, 1, 2, 3, 4]),
        np.ones(5, np.float32),
        floats(range(1, 9)),
    )
    psd = {"welch": {"nperseg": 7, "window": "boxcar", "detrend": False}}
    backend.check(
        [
            Case("fftshift", five, [3.0, 4, 0, 1, 2]),
            Case("ifftshift", five, [2.0, 3, 4, 0, 1]),
            Case("window", ones, [0, 0.345492, 0.904508, 0.904508, 0.345492]),
            Case({"window": {"symmetric": True}}, ones, [0, 0.5, 1, 0.5, 0]),
            Case("window", floats([1]), [1.0]),
            Case(
                psd,
                floats([0, 1, 2, 3, 1, 2, 1]),
                [14.285714, 3.227399, 1.389410, 1.097476],
            ),
            Case({"fir": {"taps": [1, 1, 1]}}, eight, [1.0, 3, 6, 9, 12, 15, 18, 21]),
            Case({"fir": {"taps": [1, 1, 1], "down": 2}}, eight, [1.0, 6, 12, 18]),
        ]
    )


def test_iq_bytes(backend):
    (backend.folder / "unsigned.cu8").write_bytes(b"\x00\xff")
    (backend.folder / "signed.iq").write_bytes(b"\x00\x80\x00\x40")
    backend.check(
        [
            Case("real_to_complex", {"file": "unsigned.cu8"}, [-1 + 0.992188j]),
            Case(
                "real_to_complex",
                {"file": "unsigned.cu8", "offset": 127.5},
                [-0.996094 + 0.996094j],
            ),
            Case(
                "real_to_complex",
                {"file": "signed.iq", "format": "ci16_le"},
                [-1 + 0.5j],
            ),
        ]
    )


def test_clear_errors(wavefuse):
    assert "at least 1 point" in wavefuse.refusal(["rfft"], np.zeros((2, 0), np.float32))
    assert "'noverlap' is 4" in wavefuse.refusal([{"welch": {"nperseg": 4, "noverlap": 4}}], floats(range(16)))
