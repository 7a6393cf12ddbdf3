"""What the stages mean, in NumPy and SciPy, where no single call says it."""

import itertools

import numpy as np
from scipy import signal


def frames_of(x, size, hop, axis):
    axis %= x.ndim
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis)
    return np.moveaxis(np.take(windows, range(0, windows.shape[axis], hop), axis), -1, axis + 1)


def overlap_add(x, hop):
    count, size = x.shape[-2:]
    total = np.zeros(x.shape[:-2] + ((count - 1) * hop + size,), x.dtype)
    for i in range(count):
        total[..., i * hop : i * hop + size] += x[..., i, :]
    return total


def fir(taps, x, down=1, axis=-1):
    return np.take(signal.lfilter(taps, 1, x, axis), range(0, x.shape[axis], down), axis)


def fm_demod(x, axis):
    steps = np.angle(x * np.roll(x, 1, axis).conj())
    np.moveaxis(steps, axis, 0)[0] = 0
    return steps


def channelize(x, channels, taps):
    weighted = frames_of(x, channels * taps, channels, -1) * signal.firwin(channels * taps, 1 / channels)
    return np.fft.fft(weighted.reshape(*weighted.shape[:-1], taps, channels).sum(-2))


def peak_places(level, axes):
    moved = np.moveaxis(level, axes, range(-len(axes), 0))
    batch, searched = moved.shape[: -len(axes)], moved.shape[-len(axes) :]
    return np.stack(np.unravel_index(moved.reshape(*batch, -1).argmax(-1), searched), -1)


def binned(values, bins, count):
    inside = (bins >= 0) & (bins < count)
    sums = np.zeros(count, values.dtype)
    np.add.at(sums, bins[inside].astype(int), values[inside])
    return sums


def cfar(x, train, guard, axes):
    reaches = [range(-t - g, t + g + 1) for t, g in zip(train, guard)]
    ring = [shift for shift in itertools.product(*reaches) if any(abs(d) > g for d, g in zip(shift, guard))]
    return x / np.mean([np.roll(x, shift, axes) for shift in ring], 0)
