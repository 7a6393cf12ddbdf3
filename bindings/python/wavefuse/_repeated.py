"""A call on arrays that are laid out as the last were needs only their addresses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import _core
from ._libraries import Library
from ._results import Results


class Repeated:
    __slots__ = ("_call", "_gpu", "_layouts", "_library", "_names", "_outputs", "inputs")

    def __init__(self, call: _core.Call, arrays: dict[str, Any], library: Library, gpu: int) -> None:
        self.inputs = tuple(arrays)
        self._layouts = [library.locate(array)[0] for array in arrays.values()]
        self._call = call.on(self.inputs)
        self._outputs = call.outputs()
        self._names = [output[0] for output in self._outputs]
        self._library = library
        self._gpu = gpu

    def run(self, arrays: Sequence[Any]) -> Results | None:
        """Takes an array for each of `inputs`. None unless they are laid out as the first were."""
        addresses = []
        for array, expected in zip(arrays, self._layouts):
            layout, address = self._library.locate(array)
            if layout != expected:
                return None
            addresses.append(address)
        made = self._library.run(self._call, addresses, self._outputs, arrays[0], self._gpu)
        results = Results(zip(self._names, made))
        results._outputs = self._outputs
        return results
