"""Turning a Python function into a pipeline."""

from __future__ import annotations

import functools
import inspect
import itertools
import threading
import types
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from ._array import Array, is_array, name_of
from ._libraries import HOST
from ._pipeline import Pipeline
from ._source import Path, Source, paths_of
from ._trace import Trace, active

_MOST_TRACES = 64


def _key(value: Any, arrays: list[Any]) -> object:
    """What a trace may depend on. It collects the arrays, in the order in which _mapped meets them."""
    kind = type(value)
    if hasattr(kind, "__dlpack__"):
        arrays.append(value)
        return value.shape, value.dtype
    if isinstance(value, tuple | list):
        return kind, *[_key(item, arrays) for item in value]
    if isinstance(value, dict):
        return kind, *[(name, _key(item, arrays)) for name, item in value.items()]
    return kind, repr(value) if isinstance(value, float | complex | np.inexact | slice) else value  # 0.0 == -0.0


def _mapped(value: Any, name: str, change: Callable[[str, Any], Any]) -> Any:
    """Copies nested tuples, lists and dicts. `change` gets each other value, with a name for it."""
    if isinstance(value, dict):
        return {key: _mapped(item, f"{name}_{key}" if name else str(key), change) for key, item in value.items()}
    if not isinstance(value, tuple | list):
        return change(name, value)
    items = [_mapped(item, f"{name or 'result'}{index}", change) for index, item in enumerate(value)]
    return getattr(type(value), "_make", type(value))(items)


@dataclass(frozen=True)
class _Traced:
    pipeline: Pipeline
    inputs: tuple[str, ...]  # of the arrays among the arguments
    form: Any  # what the function returned, with an output's name for each array


class Fused:
    """What `fuse` makes of a function."""

    def __init__(self, function: Callable[..., Any], options: Source) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._options = options
        self._traces: dict[object, _Traced] = {}
        self._lock = threading.Lock()

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if active.get() is not None:
            return self._function(*args, **keywords)
        traced, arrays = self._prepared(args, keywords)
        results = traced.pipeline._on_arrays(arrays, None)
        if isinstance(traced.form, str):
            return results[traced.form]
        return _mapped(traced.form, "", lambda _, output: results[output])

    def to_yaml(self, /, *args: Any, **keywords: Any) -> str:
        """The config for these arguments, which the command runs. Its inputs have the parameters' names."""
        return self._prepared(args, keywords)[0].pipeline._source.config

    def explain(self, /, *args: Any, **keywords: Any) -> str:
        """The plan for these arguments, as `wavefuse explain` prints it."""
        traced, arrays = self._prepared(args, keywords)
        return traced.pipeline.explain(**arrays)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str:
        return self._function.__qualname__  # it is pickled as a function is

    def _prepared(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[_Traced, dict[str, Any]]:
        arrays: list[Any] = []
        key = _key(args, arrays), _key(keywords, arrays) if keywords else None
        traced = self._traces.get(key)
        if traced is None:
            traced = self._trace(args, keywords)
            with self._lock:
                if len(self._traces) >= _MOST_TRACES:
                    del self._traces[next(iter(self._traces))]
                self._traces[key] = traced
        return traced, dict(zip(traced.inputs, arrays, strict=True))

    def _positional_names(self) -> Iterator[str]:
        for parameter in inspect.signature(self._function).parameters.values():
            if parameter.kind is parameter.VAR_POSITIONAL:
                yield from (f"{parameter.name}{index}" for index in itertools.count())
            yield parameter.name
        yield from itertools.repeat("")

    def _trace(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> _Traced:
        trace = Trace(self._options)
        outputs: dict[str, str] = {}

        def stand_in(name: str, value: Any) -> Any:
            if not is_array(value):
                return value
            array = Array(trace.add_argument(name, value), trace.blocks[0])
            array._is_truth = str(value.dtype).endswith("bool")
            return array

        def output(name: str, value: Any) -> str:
            if not is_array(value):
                raise TypeError(f"a fused function returns arrays, or tuples, lists or dicts of them, not {value!r}")
            name = name or "result"
            if not (name.isascii() and name.isidentifier()) or name in outputs:
                name = trace.new_name()
            outputs[name] = name_of(value)
            return name

        token = active.set(trace)
        try:
            given = [_mapped(value, name, stand_in) for value, name in zip(args, self._positional_names())]
            form = _mapped(self._function(*given, **_mapped(keywords, "", stand_in)), "", output)
        finally:
            active.reset(token)
        source = trace.source(outputs)
        pipeline = Pipeline._of(source)
        source.describe(pipeline._on(HOST), trace.lent())
        return _Traced(pipeline, tuple(trace.arrays), form)


@overload
def fuse(function: Callable[..., Any], /) -> Fused: ...


@overload
def fuse(
    *,
    device: str = ...,
    plugins: Iterable[Path] | Path = ...,
    threads: int = ...,
    no_fuse: bool = ...,
    tune: bool = ...,
) -> Callable[[Callable[..., Any]], Fused]: ...


def fuse(
    function: Callable[..., Any] | None = None,
    /,
    *,
    device: str = "auto",
    plugins: Iterable[Path] | Path = (),
    threads: int = 0,
    no_fuse: bool = False,
    tune: bool = False,
) -> Fused | Callable[[Callable[..., Any]], Fused]:
    """Makes one pipeline of a function that is written with `wavefuse.stages` and operators.

    The function is traced once for each set of shapes, dtypes and other arguments. The options are those of `Pipeline`.
    """
    options = Source("", device=str(device), plugins=paths_of(plugins), threads=threads, no_fuse=no_fuse, tune=tune)
    return functools.partial(Fused, options=options) if function is None else Fused(function, options)
