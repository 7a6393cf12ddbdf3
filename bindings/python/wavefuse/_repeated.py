"""A call on arrays that are laid out as the last were needs only their addresses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from . import _core
from ._libraries import Library
from ._results import Results


def plain_layouts(arrays: dict[str, Any], library: Library) -> list[object]:
    """Empty unless the library lends each one's own memory."""
    layouts = [library.locate(array)[0] for array in arrays.values()]
    return layouts if None not in layouts and all(map(library.is_writable, arrays.values())) else []


def addresses_of(arrays: Iterable[Any], layouts: list[object], library: Library) -> list[int] | None:
    """None unless they have those layouts."""
    addresses = []
    for array, expected in zip(arrays, layouts):
        layout, address = library.locate(array)
        if layout != expected:
            return None
        addresses.append(address)
    return addresses


class Repeated:
    __slots__ = ("_call", "_gpu", "_layouts", "_library", "_names", "_outputs", "inputs")

    def __init__(self, call: _core.Call, arrays: dict[str, Any], library: Library, gpu: int) -> None:
        self.inputs = tuple(arrays)
        self._layouts = plain_layouts(arrays, library)
        self._call = call.on(self.inputs)
        self._outputs = call.outputs()
        self._names = [output[0] for output in self._outputs]
        self._library = library
        self._gpu = gpu

    def run(self, arrays: Sequence[Any]) -> Results | None:
        """Takes an array for each of `inputs`. None unless they are laid out as the first were."""
        addresses = addresses_of(arrays, self._layouts, self._library)
        if addresses is None:
            return None
        made = self._library.run(self._call, addresses, self._outputs, arrays[0], self._gpu)
        results = Results(zip(self._names, made))
        results._outputs = self._outputs
        return results
