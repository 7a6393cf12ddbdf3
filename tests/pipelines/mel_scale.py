"""The mel bank and cepstrum that librosa's documentation defines, in double precision."""

import numpy as np
from scipy import fft, signal


def mel_bank(rate, n_fft, n_mels=128, fmin=0, fmax=None, htk=False, norm="slaney"):
    def mels(hz):
        return (
            2595 * np.log10(1 + hz / 700) if htk else min(hz, 1000) * 0.015 + 27 * np.emath.logn(6.4, max(hz / 1000, 1))
        )

    even = np.linspace(mels(fmin), mels(fmax or rate / 2), n_mels + 2)
    corners = (
        700 * (10 ** (even / 2595) - 1)
        if htk
        else np.minimum(even, 15) / 0.015 * 6.4 ** (np.maximum(even - 15, 0) / 27)
    )
    rows = [np.interp(fft.rfftfreq(n_fft, 1 / rate), corners[i : i + 3], [0, 1, 0]) for i in range(n_mels)]
    return np.array(rows) * (2 / (corners[2:] - corners[:-2])[:, None] if norm == "slaney" else 1)


def mfcc(x, rate, n_mfcc=20, dct_type=2, norm="ortho", lifter=0, top_db=80, n_fft=2048, hop_length=512, **bank):
    """As (..., time, coefficient)."""
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2, n_fft // 2)])
    frames = np.lib.stride_tricks.sliding_window_view(padded, n_fft, -1)[..., ::hop_length, :]
    powers = abs(fft.rfft(frames * signal.get_window("hann", n_fft))) ** 2
    levels = 10 * np.log10(np.maximum(powers @ mel_bank(rate, n_fft, **bank).T, 1e-10))
    levels = np.maximum(levels, levels.max() - top_db)
    cepstrum = fft.dct(levels, dct_type, norm=None if norm == "none" else norm)[..., :n_mfcc]
    return cepstrum * (1 + lifter / 2 * np.sin(np.pi * np.arange(1, cepstrum.shape[-1] + 1) / (lifter or 1)))
