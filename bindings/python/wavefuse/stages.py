"""Every stage and formula function, for a function under `wavefuse.fuse`. Outside one, each runs at once.

A stage takes its arrays, then its main parameter, and the others by name. `results=2` asks for its second result too.
"""

from __future__ import annotations

import typing as _typing

from . import _calls

repeat = _calls.repeat


def __getattr__(name: str) -> _typing.Any:
    return _calls.named(name)


def __dir__() -> list[str]:
    return _calls.names()
