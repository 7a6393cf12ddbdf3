from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._libraries import HOST, library_of

Path = str | os.PathLike[str]


class Error(Exception):
    """Its message is what the command would print."""


class ConfigError(Error, ValueError):
    """A wrong config, file or argument."""


class RunError(Error, RuntimeError):
    """A failure while running, such as a missing device."""


@dataclass(frozen=True)
class Axis:
    """What an axis's indices mean. An unshifted frequency axis drops by `period` at the index `wrap`."""

    length: int
    step: float
    origin: float
    unit: str
    frequency: bool
    wrap: int
    period: float

    def coords(self) -> npt.NDArray[np.float64]:
        """Each index's coordinate, such as its time or frequency."""
        values = self.origin + self.step * np.arange(self.length, dtype=np.float64)
        if self.wrap > 0:
            values[self.wrap :] -= self.period
        return values


class Results(dict[str, Any]):
    """The outputs by name, in the config's order."""

    __slots__ = ("_outputs",)
    _outputs: list[_core.Output]

    @property
    def axes(self) -> dict[str, tuple[Axis, ...]]:
        """Each output's axes."""
        return {
            name: tuple(Axis(length, *axis) for length, axis in zip(shape, axes, strict=True))
            for name, shape, _, axes in self._outputs
        }


def _as_yaml(value: object, nested: bool = False) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_yaml(item, nested=True) for item in value)}]"
    text = "" if value is None else str(value)
    return json.dumps(text, ensure_ascii=False) if nested else text


class Pipeline:
    """A config, loaded once and called on arrays. It may be called from several threads.

    `config` is a path, or with `text=True` the YAML itself. The other arguments mean what the command's options do.
    """

    def __init__(
        self,
        config: Path,
        params: Mapping[str, object] | None = None,
        device: str = "auto",
        *,
        plugins: Iterable[Path] | Path = (),
        threads: int = 0,
        no_fuse: bool = False,
        tune: bool = False,
        text: bool = False,
    ) -> None:
        settings = {name: _as_yaml(value) for name, value in (params or {}).items()}
        paths = [os.fspath(path) for path in ([plugins] if isinstance(plugins, str | os.PathLike) else plugins)]
        source = os.fspath(config) if text else os.path.abspath(config)
        self._device = str(device)
        loaded = _core.load(source, text, settings, self._device, paths, threads, no_fuse, tune)
        self._by_gpu = {HOST: loaded}
        self.inputs: tuple[str, ...] = tuple(loaded.input_names())
        self.outputs: tuple[str, ...] = tuple(loaded.output_names())

    def __call__(self, /, *in_order: Any, **arrays: Any) -> Results:
        """Runs it. Each array replaces an input's own source, and is never modified.

        The results are new arrays of the same library, and on the same device, as the first array.
        """
        if in_order:
            if len(in_order) > len(self.inputs) or not arrays.keys().isdisjoint(self.inputs[: len(in_order)]):
                raise TypeError(f"give each of the inputs {', '.join(self.inputs)} at most once")
            arrays = dict(zip(self.inputs, in_order, strict=False), **arrays)
        first = next(iter(arrays.values()), None)
        library = library_of(first)
        gpu = library.gpu(first)

        lent = {}
        for name, array in arrays.items():
            own = library_of(array)
            if array is not first and own.gpu(array) != gpu:
                raise ConfigError(f"'{name}' is not on the same device as the first array")
            lent[name] = own.lend(array, gpu, None if own is library or gpu == HOST else library.stream(gpu))
        call = _core.Call(self._by_gpu.get(gpu) or self._move_to(gpu), lent)
        outputs = call.outputs()
        results = Results(zip(self.outputs, library.run(call, outputs, first, gpu), strict=True))
        results._outputs = outputs
        return results

    def _move_to(self, gpu: int) -> _core.Pipeline:
        device = f"cuda:{gpu}"
        if self._device not in ("auto", "cuda", device):
            raise ConfigError(f"the arrays are on {device}, but the pipeline was made for {self._device}")
        return self._by_gpu.setdefault(gpu, self._by_gpu[HOST].on(device))
