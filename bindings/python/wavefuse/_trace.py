"""The config that a traced function writes, stage by stage."""

from __future__ import annotations

import inspect
import itertools
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import _core
from ._errors import ConfigError
from ._libraries import library_of
from ._source import Source
from ._yaml import one_line

# These mean something of their own in a formula.
_READ_AS = {"bool": "uint8", "float16": "float32", "bfloat16": "float32", "uint64": "float64"}
_RESERVED = {"_", "inf", "nan", "iteration"}

Line = tuple[str, str]  # of the config, and the place in the user's program that it stands for

active: ContextVar[Trace | None] = ContextVar("trace", default=None)


def user_place() -> str:
    """The innermost line of the present call that is not this package's."""
    frame = inspect.currentframe()
    while frame and frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else "<python>"


@dataclass(eq=False)
class Block:
    """The stages of the function, or of one round of a loop in it."""

    place: str
    carry: dict[str, str] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)

    def as_loop(self, **keys: object) -> list[Line]:
        head = ["- repeat:", *(f"    {key}: {one_line(value)}" for key, value in keys.items()), "    stages:"]
        return [(text, self.place) for text in head] + [(f"      {text}", place) for text, place in self.lines]


class Trace:
    def __init__(self, options: Source) -> None:
        self.options = options
        self.blocks = [Block(user_place())]
        self.arrays: dict[str, Any] = {}  # the function's arguments
        self._inputs: list[Line] = []
        self._taken = set(_RESERVED)
        self._numbers = itertools.count(1)

    def new_name(self, wish: str = "") -> str:
        name = wish if wish.isascii() and wish.isidentifier() else "_"
        while name in self._taken:
            name = f"v{next(self._numbers)}"
        self._taken.add(name)
        return name

    def add_argument(self, wish: str, array: Any) -> str:
        name = self._add_input(wish, {})
        self.arrays[name] = array
        return name

    def add_constant(self, array: Any) -> str:
        array = np.asarray(array)
        array = array.astype(_READ_AS.get(array.dtype.name, array.dtype), copy=False)
        if array.dtype.kind not in "iufc":
            raise TypeError(f"an array must hold numbers, not {array.dtype}")
        return self._add_input("", {"values": array, "dtype": array.dtype})

    def _add_input(self, wish: str, entry: Mapping[str, object]) -> str:
        name = self.new_name(wish)
        self._inputs.append((f"  {one_line(name)}: {one_line(entry)}", user_place()))
        return name

    def add_stage(self, stage: str, params: Mapping[str, object], inputs: list[str], results: list[str]) -> None:
        names = {
            key: values[0] if len(values) == 1 else values
            for key, values in (("in", inputs), ("as", results))
            if values
        }
        self.blocks[-1].lines.append((f"- {one_line(stage)}: {one_line({**params, **names})}", user_place()))

    @contextmanager
    def round(self, carry: dict[str, str]) -> Iterator[Block]:
        self.blocks.append(Block(user_place(), carry))
        try:
            yield self.blocks[-1]
        finally:
            self.blocks.pop()

    def source(self, outputs: Mapping[str, str], stages: list[Line] | None = None) -> Source:
        """The config so far, with these values for its outputs."""
        place = self.blocks[0].place
        if not self._inputs:
            raise ConfigError(f"{place}: error: a fused function needs an array to work on")
        stages = self.blocks[0].lines if stages is None else stages
        lines = [("inputs:", place), *self._inputs]
        lines += [("stages:", place), *((f"  {text}", own) for text, own in stages)] if stages else []
        lines += [("outputs:", place)]
        lines += [(f"  {one_line(name)}: {one_line({'from': value})}", place) for name, value in outputs.items()]
        return replace(
            self.options, config="".join(f"{text}\n" for text, _ in lines), places=tuple(own for _, own in lines)
        )

    def lent(self) -> dict[str, object]:
        libraries = {name: library_of(array) for name, array in self.arrays.items()}
        return {name: own.lend(self.arrays[name], own.gpu(self.arrays[name]), None) for name, own in libraries.items()}

    def type_of(self, name: str) -> _core.Output:
        """Builds the stages so far. A value in a loop is kept for one round, so that it can be an output."""
        inner: list[Line] = []
        for block in reversed(self.blocks[1:]):
            rounds, kept = self.new_name(), self.new_name()
            counting = (f"- expr: {one_line({'formula': f'{rounds} + 1', 'as': rounds})}", block.place)
            whole = replace(block, lines=[*block.lines, *inner, counting])
            inner, name = whole.as_loop(times=1, carry={**block.carry, rounds: 0}, keep={kept: name}), kept
        source = self.source({"value": name}, self.blocks[0].lines + inner)
        loaded = source.load()
        with source:
            ((name, shape, dtype, axes),), _ = loaded.outputs(self.lent())
        loops = len(self.blocks) - 1
        return name, shape[loops:], dtype, axes[loops:]
