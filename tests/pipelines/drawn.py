"""Random signals and parameters for comparing stages with SciPy and NumPy."""

import itertools
import os
import random

import numpy as np
from support import FLOATING, REAL, noise

ROUNDS = int(os.environ.get("WAVEFUSE_STAGE_ROUNDS", "1"))
SEED = os.environ.get("WAVEFUSE_STAGE_SEED", "0")
ANY = [*FLOATING, np.int16, np.int32]
ANY_REAL = [*REAL, np.uint8, np.int32]


class Draw(random.Random):
    def __init__(self):
        super().__init__(SEED)

    def array(self, shape, dtype):
        return noise(shape, dtype, self.randrange(1 << 30))

    def signals(self, lengths, dtypes=ANY):
        """Pairs of an array and its axis of that length: each dtype, length and place of the axis at least once."""
        lengths, dtypes = self.sample(lengths, len(lengths)), self.sample(dtypes, len(dtypes))
        places = itertools.cycle([(1, 0), (2, 0), (3, 1), (2, 1), (3, 0), (3, 2)])
        for i in range(ROUNDS * max(len(lengths), len(dtypes))):
            rank, axis = next(places)
            shape = [self.choice([2, 3, 5]) for _ in range(rank)]
            shape[axis] = lengths[i % len(lengths)]
            yield (
                self.array(shape, self.choice(dtypes) if i >= len(dtypes) else dtypes[i]),
                axis - self.choice([0, rank]),
            )

    def some(self, **choices):
        """Values for about two thirds of these parameters, so that the defaults are compared too."""
        return {name: self.choice(values) for name, values in choices.items() if self.random() < 0.67}


def whole_and_in_chunks(command, cases):
    """Planning passes is slow, so few cases share a chunked run, and with one round only every fifth case has one."""
    cases = list(cases)
    for first in range(0, len(cases), 100):
        command.check(cases[first : first + 100])
    chunked = cases if ROUNDS > 1 else cases[2::5]
    for first in range(0, len(chunked), 3):
        command.check(chunked[first : first + 3], "--chunk", 37)
