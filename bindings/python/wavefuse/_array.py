"""What stands for an array while a function is traced."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import numpy.typing as npt

from . import _core
from ._libraries import NumPy, library_of
from ._trace import Block, Trace, active
from ._yaml import number_text

Axes = int | tuple[int, ...] | list[int] | None


def is_array(value: object) -> bool:
    return hasattr(type(value), "__dlpack__") or isinstance(value, Array)


def is_number(value: object) -> bool:
    return isinstance(value, int | float | complex | np.number | np.bool_)


def current_trace() -> Trace:
    trace = active.get()
    if trace is None:
        raise TypeError("this array was made by a fused function's trace, and means nothing outside it")
    return trace


def name_of(value: object) -> str:
    """The name of a traced array, or of a new input that holds a constant one."""
    trace = current_trace()
    if isinstance(value, Array):
        if value._block not in trace.blocks:
            raise TypeError("this array was made by another trace, or in a loop that has ended: return it from there")
        return value._name
    if not isinstance(library_of(value), NumPy):
        raise TypeError("a fused function can hold NumPy's arrays as constants: pass any other as an argument")
    return trace.add_constant(value)


def operand(value: Any) -> str:
    if not is_number(value):
        return name_of(value)
    text = number_text(value.item() if isinstance(value, np.generic) else value)
    return text if text.replace(".", "").isdigit() else f"({text})"


def stage(name: str, inputs: list[object], params: Mapping[str, object], results: int = 1) -> tuple[Array, ...]:
    trace = current_trace()
    names = [name_of(value) for value in inputs]
    made = [trace.new_name() for _ in range(results)]
    trace.add_stage(name, params, names, made)
    return tuple(Array(each, trace.blocks[-1]) for each in made)


def formula(pattern: str, *values: Any) -> Array:
    """`pattern` has a {} for each value."""
    if all(map(is_number, values)):
        values = (np.asarray(values[0], np.result_type(values[0], float)), *values[1:])
    return stage("expr", [], {"formula": pattern.format(*map(operand, values))})[0]


def _binary(symbol: str, reflected: bool = False) -> Callable[[Array, Any], Array]:
    def apply(self: Array, other: Any) -> Array:
        return formula(f"{{}} {symbol} {{}}", *((other, self) if reflected else (self, other)))

    return apply


def _comparison(symbol: str) -> Callable[[Array, Any], Array]:
    return lambda self, other: _truth(_binary(symbol)(self, other))


def _logic(pattern: str) -> Callable[..., Array]:
    def apply(*values: Any) -> Array:
        if not all(x._is_truth if isinstance(x, Array) else np.asarray(x).dtype == bool for x in values):
            raise TypeError("&, | and ~ take the results of comparisons, and do not work on bits")
        return _truth(formula(pattern, *values))

    return apply


def _truth(array: Array) -> Array:
    array._is_truth = True
    return array


class Array:
    """An array in a fused function. It has NumPy's operators and basic indexing, a shape and a dtype, but no values."""

    __array_ufunc__ = None  # NumPy's operators then leave the work to ours

    def __init__(self, name: str, block: Block) -> None:
        self._name = name
        self._block = block
        self._is_truth = False

    @cached_property
    def _type(self) -> _core.Output:
        return current_trace().type_of(name_of(self))

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of an event axis is -1."""
        return tuple(self._type[1])

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("float32" if self._type[2].endswith("float16") else self._type[2])

    __add__, __radd__ = _binary("+"), _binary("+", reflected=True)
    __sub__, __rsub__ = _binary("-"), _binary("-", reflected=True)
    __mul__, __rmul__ = _binary("*"), _binary("*", reflected=True)
    __truediv__, __rtruediv__ = _binary("/"), _binary("/", reflected=True)
    __floordiv__, __rfloordiv__ = _binary("//"), _binary("//", reflected=True)
    __mod__, __rmod__ = _binary("%"), _binary("%", reflected=True)
    __pow__, __rpow__ = _binary("**"), _binary("**", reflected=True)
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")
    __eq__, __ne__ = _comparison("=="), _comparison("!=")  # type: ignore[assignment]
    __and__ = __rand__ = _logic("{} and {}")
    __or__ = __ror__ = _logic("{} or {}")
    __invert__ = _logic("not {}")

    def __neg__(self) -> Array:
        return formula("-{}", self)

    def __pos__(self) -> Array:
        return self

    def __abs__(self) -> Array:
        return formula("abs({})", self)

    def __matmul__(self, other: Any) -> Array:
        return stage("matmul", [self, other], {})[0]

    def __rmatmul__(self, other: Any) -> Array:
        return stage("matmul", [other, self], {})[0]

    @property
    def real(self) -> Array:
        return formula("real({})", self)

    @property
    def imag(self) -> Array:
        return formula("imag({})", self)

    def conj(self) -> Array:
        return formula("conj({})", self)

    @property
    def T(self) -> Array:
        return self._then("transpose")

    def reshape(self, *shape: Any) -> Array:
        return self._then("reshape", shape=shape[0] if len(shape) == 1 else shape)

    def sum(self, axis: Axes = None, keepdims: bool = False) -> Array:
        return self._reduced("sum", axis, keepdims)

    def mean(self, axis: Axes = None, keepdims: bool = False) -> Array:
        return self._reduced("mean", axis, keepdims)

    def min(self, axis: Axes = None, keepdims: bool = False) -> Array:
        return self._reduced("min", axis, keepdims)

    def max(self, axis: Axes = None, keepdims: bool = False) -> Array:
        return self._reduced("max", axis, keepdims)

    def __getitem__(self, index: Any) -> Array:
        items = index if isinstance(index, tuple) else (index,)
        gaps = [position for position, item in enumerate(items) if item is Ellipsis]
        if len(gaps) > 1:
            raise IndexError("an index can hold only one ellipsis")
        if sum(item is not None and item is not Ellipsis for item in items) > self.ndim:
            raise IndexError(f"too many indices for an array of shape {self.shape}")
        gap = gaps[0] if gaps else len(items)
        result = self
        for side, axis, step in (items[:gap], 0, 1), (items[:gap:-1], -1, -1):
            for item in side:
                result = result._indexed(item, axis)
                axis += step if item is None or isinstance(item, slice) else 0
        return result

    def _indexed(self, item: Any, axis: int) -> Array:
        if item is None:
            return self._then("stack", axis=axis)
        if isinstance(item, slice):
            given = {key: getattr(item, key) for key in ("start", "stop", "step") if getattr(item, key) is not None}
            return self._then("slice", **given, axis=axis) if given else self
        if isinstance(item, bool) or not isinstance(item, int | np.integer):
            raise IndexError("an index holds integers, slices, None and ...: for arrays, use the stage take or where")
        return self._then("slice", at=operator.index(item), axis=axis)

    def __len__(self) -> int:
        if not self.shape or self.shape[0] < 0:
            raise TypeError(f"an array of shape {self.shape} has no known length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> NoReturn:
        raise TypeError("a traced array has no values to branch on: use wavefuse.stages.where")

    def __array__(self, dtype: npt.DTypeLike = None, copy: bool | None = None) -> NoReturn:
        raise TypeError("a traced array has no values for NumPy to work on: use wavefuse.stages")

    def __repr__(self) -> str:
        return f"<traced array {self._name}>"

    def _then(self, name: str, **params: object) -> Array:
        return stage(name, [self], params)[0]

    def _reduced(self, op: str, axis: Axes, keepdims: bool) -> Array:
        return self._then("reduce", op=op, axes=range(self.ndim) if axis is None else axis, keepdims=keepdims)
