"""A config with the options to load it by."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field

from . import _core
from ._errors import Error

Path = str | os.PathLike[str]

_TEXT_POSITION = re.compile(r"^<text>:(\d+):\d+: ", re.MULTILINE)


def paths_of(plugins: Iterable[Path] | Path) -> tuple[str, ...]:
    return tuple(map(os.path.abspath, [plugins] if isinstance(plugins, str | os.PathLike) else plugins))


@dataclass(frozen=True)
class Source:
    config: str
    is_text: bool = True
    params: dict[str, str] = field(default_factory=dict)
    device: str = "auto"
    plugins: tuple[str, ...] = ()
    threads: int = 0
    no_fuse: bool = False
    tune: bool = False
    places: tuple[str, ...] = ()  # of text that we wrote: what each line stands for in the user's program

    def load(self) -> _core.Pipeline:
        with self:
            return _core.load(self)

    def relocated(self, message: str) -> str:
        if not self.places:
            return message
        return _TEXT_POSITION.sub(lambda found: f"{self.places[int(found[1]) - 1]}: ", message)

    def describe(self, loaded: _core.Pipeline, arrays: dict[str, object]) -> list[_core.Output]:
        """The outputs' types. It gives the stages' warnings, which a later plan does not repeat."""
        with self:
            outputs, messages = loaded.outputs(arrays)
        for message in messages:
            warnings.warn(self.relocated(message), stacklevel=2)
        return outputs

    def __enter__(self) -> None:
        """Errors that leave the block name the user's own places."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Error):
            error.args = (self.relocated(str(error)),)
