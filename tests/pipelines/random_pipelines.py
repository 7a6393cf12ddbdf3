"""Seeded random pipelines, with their results in float64 and bounds on their errors.

Beside each exact value go a few copies that were shaken by the working precision before and after every step. How far
they drift measures the graph's conditioning, and so how far a right result may be from the exact one.
"""

import json
import random
import warnings
from dataclasses import dataclass

import numpy as np
from random_steps import STEPS
from support import FLOATING, is_single, wide

COPIES = 3
MARGIN = 16  # an error may be this many times the drift
MOST_ELEMENTS = 150_000


def epsilon(dtype):
    return 2.0**-23 if is_single(dtype) else 2.0**-52


def generated(shape, dtype, seed):
    """What `generate: random` gives: SplitMix64 of each part's position."""
    dtype = np.dtype(dtype)
    counter = np.arange(1, np.prod(shape) * (2 if dtype.kind == "c" else 1) + 1, dtype=np.uint64)
    bits = counter * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed * 0xD1B54A32D192ED03 % 2**64)
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)]:
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    unit = (bits >> np.uint64(11)) * 2.0**-53
    if dtype.kind in "iu":
        return (np.floor(unit * 256**dtype.itemsize) + np.iinfo(dtype).min).reshape(shape)
    unit = np.floor(unit * 2**24) / 2**24 if is_single(dtype) else unit
    return (unit.view(complex) if dtype.kind == "c" else unit).reshape(shape)


@dataclass
class Value:
    name: str
    dtype: np.dtype
    exact: np.ndarray
    shaken: list
    plain: bool = False  # its axes have their default steps

    @property
    def shape(self):
        return self.exact.shape

    @property
    def is_complex(self):
        return self.dtype.kind == "c"

    def drift(self):
        return max(np.linalg.norm(copy - self.exact) for copy in self.shaken)

    def slop(self):
        """Far more than any element of a right result is off by."""
        return 100 * max(
            epsilon(self.dtype) * abs(self.exact).max(), *(abs(copy - self.exact).max() for copy in self.shaken)
        )

    def fault(self, result):
        if (result.dtype, result.shape) != (self.dtype, self.shape):
            return f"{self.name} is {result.dtype}{result.shape}, not {self.dtype}{self.shape}"
        error = np.linalg.norm(wide(result) - self.exact)
        rounding = 0 if self.dtype.kind in "iu" else epsilon(self.dtype) * np.linalg.norm(self.exact)
        bound = MARGIN * max(self.drift(), rounding)
        return None if error <= bound else f"{self.name} is off by {error:.3g}, and the bound is {bound:.3g}"


class Draw:
    """One random pipeline. Its names start with its seed, so that several can share a config."""

    def __init__(self, seed):
        self.seed, self.random, self.noise = seed, random.Random(seed), np.random.default_rng(seed)
        self.inputs, self.definitions, self.stages, self.values = {}, {}, [], []
        rank = self.choice([1, 1, 2, 2, 2, 3, 4])
        room, shape = self.choice([300, 5000, 5000, 70000]), []
        for _ in range(rank):
            shape.insert(0, self.length(room if len(shape) in (0, rank - 1) else round(room**0.6)))
            room = max(room // shape[0], 1)
        results = [self.input(shape)]
        wanted = self.between(1, 7)
        while len(results) <= wanted:
            usable = [value for value in results if value.shape]
            results += self.attempt(usable[-1] if self.chance(0.85) else self.choice(usable))
        self.outputs = [value for value in results[1:-1] if self.chance(0.25)] + results[-1:]

    def choice(self, options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, least, most):
        return self.random.randint(least, most)

    def axis(self, x):
        return -1 if self.chance(0.5) else self.between(-len(x.shape), len(x.shape) - 1)

    def axes(self, x):
        rank = len(x.shape)
        return [self.axis(x)] if self.chance(0.6) else self.random.sample(range(rank), self.between(1, rank))

    def length(self, most):
        """Up to `most`: a power of two, a smooth number, or any."""
        n = max(round(most ** (self.random.random() ** 0.4)), 1)
        unit = self.choice([1, 1, 3, 5, 15, 21, n, n, n])
        return unit << ((n // unit).bit_length() - 1) if unit <= n else n

    def like(self, x):
        return self.choice([value for value in self.values if value.shape == x.shape])

    def new_name(self):
        return f"p{self.seed}_{len(self.inputs) + len(self.stages)}"

    def input(self, shape, dtype=None, centred=True):
        dtype = np.dtype(dtype or self.choice([*FLOATING, np.float32, np.complex64, np.int16, np.uint8, np.int32]))
        name, seed = self.new_name(), self.between(0, 10**6)
        self.inputs[name] = {"generate": "random", "shape": list(shape), "dtype": dtype.name, "seed": seed}
        exact = generated(shape, dtype, seed)
        if centred:
            offset, scale = (0.5, 1) if dtype.kind in "fc" else (128 * (dtype.kind == "u"), 256.0**-dtype.itemsize)
            self.stages.append({"convert": {"in": name, "offset": offset, "scale": scale}, "as": name + "c"})
            name, dtype, exact = name + "c", np.result_type(dtype, np.float32), (exact - offset) * scale
        self.values.append(Value(name, dtype, exact, [exact] * COPIES, plain=True))
        return self.values[-1]

    def shake(self, x, dtype):
        parts = self.noise.standard_normal((2, *x.shape))
        noise = parts[0] + 1j * parts[1] if np.iscomplexobj(x) else parts[0]
        return x + noise * epsilon(dtype) * (abs(x) + np.sqrt(np.mean(abs(x) ** 2))) / 2

    def attempt(self, x):
        """Adds a step, unless its result is too large, or too badly conditioned to show a fault."""
        before = dict(self.inputs), list(self.stages), list(self.values)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            step = self.choice(STEPS)(self, x)
            result = step and self.evaluate(step, [x, *step.others])
        if not result:
            self.inputs, self.stages, self.values = before
            return []
        chain = [{stage: {}} if isinstance(stage, str) else dict(stage) for stage in step.stages]
        chain[0]["in"] = [value.name for value in [x, *step.others]]
        chain[-1]["as"] = result.name
        self.stages += chain
        self.values.append(result)
        return [result]

    def evaluate(self, step, arguments):
        exact = wide(step.reference(*(value.exact for value in arguments)))
        if not 0 < exact.size <= MOST_ELEMENTS or exact.ndim > 6 or not 1e-8 < abs(exact).max() < 1e8:
            return None
        real = np.result_type(np.float32, *(value.dtype for value in arguments)).type(0).real.dtype
        dtype = np.dtype(step.dtype or (np.result_type(real, np.complex64) if np.iscomplexobj(exact) else real))
        shaken = [wide(step.reference(*(self.shake(x.shaken[i], real) for x in arguments))) for i in range(COPIES)]
        if dtype.kind in "fc":
            shaken = [self.shake(copy, dtype) for copy in shaken]
        result = Value(self.new_name(), dtype, exact, shaken)
        return result if result.drift() <= 2e-5 * np.linalg.norm(exact) else None


def config_of(draws):
    return {
        "inputs": {name: entry for draw in draws for name, entry in draw.inputs.items()},
        "define": {name: entry for draw in draws for name, entry in draw.definitions.items()},
        "stages": [stage for draw in draws for stage in draw.stages],
        "outputs": {value.name: {} for draw in draws for value in draw.outputs},
    }


def as_yaml(config):
    lines = ["inputs:", *(f"  {name}: {json.dumps(entry)}" for name, entry in config["inputs"].items())]
    lines += [
        f"define: {json.dumps(config['define'])}",
        "stages:",
        *(f"  - {json.dumps(stage)}" for stage in config["stages"]),
    ]
    return "\n".join([*lines, f"outputs: {json.dumps(config['outputs'])}", ""])
