"""The functions of wavefuse.stages."""

from __future__ import annotations

import difflib
import functools
import json
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._array import Array, current_trace, formula, is_array, is_number, operand, stage
from ._declarations import Declaration, function_doc, function_signature, python_name, stage_doc, stage_signature
from ._fuse import fuse
from ._trace import active


@functools.cache
def _stages(plugins: tuple[str, ...]) -> dict[str, Declaration]:
    return {each["name"]: each for each in json.loads(_core.stages(plugins))}


@functools.cache
def _functions() -> dict[str, int]:
    return dict(json.loads(_core.functions()))


def _plugins() -> tuple[str, ...]:
    trace = active.get()
    return trace.options.plugins if trace else ()


def names() -> list[str]:
    return sorted({*_stages(_plugins()), *_functions()})


def named(name: str) -> Callable[..., Any]:
    if name.startswith("__"):
        raise AttributeError(name)
    if name not in names():
        near = difflib.get_close_matches(name, names(), 1)
        raise AttributeError(
            f"there is no stage or function named '{name}'"
            + "".join(f": did you mean '{other}'?" for other in near)
            + "\n  a plugin's stage needs fuse(plugins=...) or WAVEFUSE_PLUGIN_PATH"
        )
    return _callable(name, _plugins())


@functools.cache
def _callable(name: str, plugins: tuple[str, ...]) -> Callable[..., Any]:
    declaration = _stages(plugins).get(name)
    build = functools.partial(_add_stage, declaration) if declaration else functools.partial(_add_function, name)
    at_once = fuse(plugins=plugins)(build)

    def call(*args: Any, **params: Any) -> Any:
        return at_once(*args, **{key: _listed(value) for key, value in params.items()})

    call.__name__ = call.__qualname__ = name
    call.__module__ = "wavefuse.stages"
    call.__doc__ = stage_doc(declaration) if declaration else function_doc(name)
    vars(call)["__signature__"] = (
        stage_signature(declaration) if declaration else function_signature(_functions()[name])
    )
    return call


def _listed(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _add_function(name: str, /, *args: Any) -> Array:
    if len(args) != _functions()[name]:
        raise TypeError(f"{name} takes {_functions()[name]} arguments, not {len(args)}")
    result = formula(f"{name}({', '.join('{}' for _ in args)})", *args)
    result._is_truth = name in ("isnan", "isfinite")
    return result


def _add_stage(declaration: Declaration, /, *args: Any, **keywords: Any) -> Array | tuple[Array, ...]:
    name, most = declaration["name"], declaration["max_inputs"]
    declared = {python_name(param["name"]): param for param in declaration["params"]}
    results = 1 if "results" in declared else keywords.pop("results", 1)
    inputs: list[Any] = []
    for value in args:
        if most is None and isinstance(value, list | tuple) and any(map(is_array, value)):
            inputs += value
        elif (is_array(value) and len(inputs) != most) or (
            len(inputs) < declaration["min_inputs"] and not isinstance(value, str)
        ):
            inputs.append(value)
        else:
            main = next((key for key, param in declared.items() if param["primary"]), None)
            if main is None or main in keywords:
                raise TypeError(f"{name} got more positional arguments than it takes: name its parameters")
            keywords[main] = value
    if len(inputs) < declaration["min_inputs"]:
        raise TypeError(f"{name} needs {declaration['min_inputs']} arrays, and got {len(inputs)}")
    for key, value in keywords.items():
        if isinstance(value, Array):
            raise TypeError(f"'{key}' of {name} is fixed when the function is traced, so it cannot be a traced array")
    params = {declared[key]["name"] if key in declared else key: x for key, x in keywords.items() if x is not None}
    made = stage(name, inputs, params, results)
    return made[0] if results == 1 else made


def repeat(step: Callable[..., Any], /, *first: Any, times: int, until: Callable[..., Any] | None = None) -> Any:
    """A loop that is traced once, whatever `times` is.

    `step` takes the carried values, which start as `first`, and returns their next ones. `until` takes those, and gives
    one number: the loop ends after a round in which it is not 0. The result is the last values.
    """
    if active.get() is None:
        return fuse(lambda *values: repeat(step, *values, times=times, until=until))(*first)
    trace = current_trace()
    carry = {trace.new_name(): operand(value) for value in first}
    with trace.round(carry) as body:
        returned = step(*(Array(name, body) for name in carry))
        following = returned if isinstance(returned, tuple | list) else [returned]
        if len(following) != len(first):
            raise TypeError(f"the loop carries {len(first)} values, but its step returned {len(following)}")
        ending = {"until": operand(until(*following))} if until else {}
        # By way of copies, since one carried value may follow another.
        copies = [formula("{}", value) if len(first) > 1 or is_number(value) else value for value in following]
        for name, value in zip(carry, copies):
            trace.add_stage("expr", {"formula": operand(value)}, [], [name])
    trace.blocks[-1].lines += body.as_loop(times=times, carry=carry, **ending)
    last = tuple(Array(name, trace.blocks[-1]) for name in carry)
    return last[0] if len(last) == 1 else last
