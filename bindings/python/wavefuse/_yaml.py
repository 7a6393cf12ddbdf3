"""Python's values as a config's text."""

from __future__ import annotations

import cmath
import json
import os
import re
from collections.abc import Mapping

import numpy as np

_PLAIN_WORD = re.compile(r"(?!(null|Null|NULL)$)[A-Za-z_]\w*", re.ASCII)


def number_text(number: complex) -> str:
    """A formula for the number."""
    if not isinstance(number, complex):
        return repr(int(number) if isinstance(number, int) else float(number))
    if cmath.isfinite(number):
        return f"{number.real!r}{number.imag:+}j"
    return f"complex({number.real!r}, {number.imag!r})"


def _native(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def one_line(value: object) -> str:
    value = _native(value)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int | float):
        return number_text(value)
    if isinstance(value, complex):
        return one_line(number_text(value))
    if isinstance(value, str | os.PathLike):
        text = os.fsdecode(value)
        return text if _PLAIN_WORD.fullmatch(text) else json.dumps(text, ensure_ascii=False)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{one_line(key)}: {one_line(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(one_line, value)) + "]"
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.number)):
        return np.dtype(value).name
    raise TypeError(f"a config holds numbers, text, lists and mappings, not {type(value).__name__}")


def config_lines(config: Mapping[str, object]) -> list[tuple[str, str]]:
    """Each entry on a line of its own, with the Python expression that reaches it."""
    lines = []
    for key, section in config.items():
        place = f"config[{key!r}]"
        if isinstance(section, Mapping):
            entries = [(f"{one_line(name)}: {one_line(item)}", repr(name)) for name, item in section.items()]
        elif isinstance(section, list | tuple):
            entries = [(f"- {one_line(item)}", str(index)) for index, item in enumerate(section)]
        else:
            entries = []
        lines.append((f"{one_line(key)}: {'' if entries else one_line(section)}", place))
        lines += [(f"  {text}", f"{place}[{index}]") for text, index in entries]
    return lines


def setting(value: object, nested: bool = False) -> str:
    """A parameter's value, as --set takes it."""
    value = _native(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(setting(item, nested=True) for item in value)}]"
    text = "" if value is None else str(value)
    return json.dumps(text, ensure_ascii=False) if nested else text


def settings(params: Mapping[str, object] | None) -> dict[str, str]:
    return {name: setting(value) for name, value in (params or {}).items()}
