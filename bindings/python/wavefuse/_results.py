"""What a run gives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core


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

    def coords(self) -> np.ndarray[Any, np.dtype[np.float64]]:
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
