"""The stages' own declarations as Python signatures, docstrings and stubs.

The build runs this file by itself, to write the stubs to the path that it is given.
"""

from __future__ import annotations

import importlib
import json
import keyword
import re
import sys
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

Declaration = dict[str, Any]  # as `wavefuse stages --json` gives it


class _Text(str):
    """Shown in a signature without quotes."""

    __repr__ = str.__str__


_TYPES = {
    "true or false": "bool",
    "a whole number": "SupportsIndex | str",
    "a real number": "SupportsFloat | str",
    "a word": "str | DTypeLike",
    "a formula": "str",
}


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _arrays(count: int, needed: int, mark: str = "") -> list[Parameter]:
    names = ["x", "y", "z"][:count] if count <= 3 else [f"x{number}" for number in range(count)]
    return [
        Parameter(name + mark, Parameter.POSITIONAL_ONLY, default=Parameter.empty if number < needed else _Text("..."))
        for number, name in enumerate(names)
    ]


def function_signature(arity: int) -> Signature:
    return Signature(_arrays(arity, arity))


def stage_signature(stage: Declaration) -> Signature:
    """Arrays come first. The main parameter may follow them, where their number is fixed."""
    least, most = stage["min_inputs"], stage["max_inputs"]
    mark = "_array" if any(re.fullmatch(r"x\d*|y|z|arrays", param["name"]) for param in stage["params"]) else ""
    parameters = [Parameter(f"arrays{mark}", Parameter.VAR_POSITIONAL)] if most is None else _arrays(most, least, mark)
    for param in sorted(stage["params"], key=lambda param: not param["primary"]):
        if not python_name(param["name"]).isidentifier():
            continue
        follows = param["primary"] and least == most
        # With any number of arrays, the main parameter may be among them.
        required = param["required"] and (follows or not param["primary"])
        parameters.append(
            Parameter(
                python_name(param["name"]),
                Parameter.POSITIONAL_OR_KEYWORD if follows else Parameter.KEYWORD_ONLY,
                default=Parameter.empty if required else _Text("..."),
                annotation=_Text(_TYPES.get(param["type"], "Any")),
            )
        )
    if all(parameter.name != "results" for parameter in parameters):
        parameters.append(Parameter("results", Parameter.KEYWORD_ONLY, default=1, annotation=_Text("int")))
    return Signature(parameters)


def stage_doc(stage: Declaration) -> str:
    lines = []
    for param in stage["params"]:
        takes = ", ".join(param["choices"]) or param["type"]
        default = f" The default is {param['default']}." if param["default"] else ""
        lines.append(f"{python_name(param['name'])} ({takes}): {param['doc']}{default}")
    return "\n\n".join(filter(None, [stage["doc"], "\n".join(lines)]))


def function_doc(name: str) -> str:
    return f"The formula function `{name}`, for each element."


_STUB_HEAD = """\
from collections.abc import Callable
from typing import Any, SupportsFloat, SupportsIndex

from numpy.typing import DTypeLike

def __getattr__(name: str) -> Callable[..., Any]: ...
def repeat(step: Callable[..., Any], /, *first: Any, times: int, until: Callable[..., Any] | None = None) -> Any: ...
"""


def stubs(stages: list[Declaration], functions: dict[str, int]) -> str:
    entries = {name: (function_signature(arity), function_doc(name)) for name, arity in functions.items()}
    entries |= {stage["name"]: (stage_signature(stage), stage_doc(stage)) for stage in stages}
    text = _STUB_HEAD
    for name, (signature, doc) in entries.items():
        typed = [
            each.replace(annotation=_Text("Any")) if each.annotation is each.empty else each
            for each in signature.parameters.values()
        ]
        if name != "repeat":
            text += f"def {name}{signature.replace(parameters=typed)} -> Any:\n    {doc!r}\n"
    return text


if __name__ == "__main__":
    core = importlib.import_module("_core")
    Path(sys.argv[1]).write_text(stubs(json.loads(core.stages(())), json.loads(core.functions())), encoding="utf-8")
