"""Prints the median milliseconds of the filter workload in SciPy. Arguments: threads, batch, then the shape."""

import statistics
import sys
import timeit

import numpy as np
import scipy.fft


def main() -> None:
    workers, batch, *shape = map(int, sys.argv[1:])
    axes = tuple(range(1, len(shape) + 1))
    random = np.random.default_rng(0)
    signal = random.random((batch, *shape), np.float32)
    response = random.random((*shape, 2), np.float32).view(np.complex64)[..., 0]

    def chain() -> None:
        spectrum = scipy.fft.fftn(signal, axes=axes, workers=workers)
        spectrum *= response
        scipy.fft.ifftn(spectrum, axes=axes, workers=workers, overwrite_x=True)

    print(1000 * statistics.median(timeit.repeat(chain, number=1, repeat=5)))


if __name__ == "__main__":
    main()
