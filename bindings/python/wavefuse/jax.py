"""Pipelines as JAX functions, with gradients. XLA calls them through its FFI, on its own buffers and stream."""

from __future__ import annotations

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.buffer_callback import buffer_callback

from . import _core, _pipeline
from ._errors import ConfigError
from ._libraries import HOST, Library

__all__ = ["Pipeline"]


def _is_inexact(array: Any) -> bool:
    return bool(jnp.issubdtype(array.dtype, jnp.inexact))


class Pipeline:
    """Takes the arguments of wavefuse.Pipeline, and is called like one. It works under jit, grad and vmap."""

    def __init__(self, *args: Any, **options: Any) -> None:
        self.pipeline = _pipeline.Pipeline(*args, **options)
        self._function = jax.custom_vjp(self._forward)
        self._function.defvjp(self._remember, self._backward, symbolic_zeros=True)
        self._function = jax.jit(self._function)

    def __call__(self, /, *in_order: Any, **arrays: Any) -> dict[str, Any]:
        arrays = {name: jnp.asarray(x) for name, x in self.pipeline._named(in_order, arrays).items()}
        if not arrays:
            raise TypeError("give an array for at least one input")
        return dict(zip(self.pipeline.outputs, self._function(arrays)))

    def _forward(self, arrays: dict[str, Any]) -> list[Any]:
        types = self.pipeline._types({name: (x.shape, x.dtype.name) for name, x in arrays.items()})
        for name, (_, dtype) in zip(self.pipeline.outputs, types):
            if jax.dtypes.canonicalize_dtype(dtype) != dtype:
                raise ConfigError(f"'{name}' is {dtype}: set jax_enable_x64, or convert it in the config")
        return self._launch([jax.ShapeDtypeStruct(shape, dtype) for shape, dtype in types], arrays, {}, [])

    def _remember(self, primals: dict[str, Any]) -> tuple[list[Any], Any]:
        arrays = {name: x.value for name, x in primals.items()}
        return self._forward(arrays), (arrays, {name: None for name, x in primals.items() if x.perturbed})

    def _backward(self, kept: Any, cotangents: list[Any]) -> tuple[dict[str, Any]]:
        arrays, wanted = kept
        # JAX's gradient of a complex value is the conjugate of ours.
        gradients = {
            name: jnp.conj(x)
            for name, x in zip(self.pipeline.outputs, cotangents)
            if not isinstance(x, jax.custom_derivatives.SymbolicZero) and _is_inexact(x)
        }
        types = [jax.ShapeDtypeStruct(arrays[name].shape, arrays[name].dtype) for name in wanted]
        found = dict(zip(wanted, map(jnp.conj, self._launch(types, arrays, gradients, list(wanted)))))
        return ({name: found.get(name) for name in arrays},)

    def _launch(
        self, types: list[Any], arrays: dict[str, Any], gradients: dict[str, Any], wanted: list[str]
    ) -> list[Any]:
        run = functools.partial(self._run, wanted)
        return list(buffer_callback(run, types, vmap_method="sequential")(arrays, gradients))

    def _run(
        self, wanted: list[str], context: Any, results: list[Any], arrays: dict[str, Any], gradients: dict[str, Any]
    ) -> None:
        gpu = Library().gpu(results[0])
        loaded = self.pipeline._on(gpu)
        lent, lent_gradients = ({name: x.__dlpack__() for name, x in each.items()} for each in (arrays, gradients))
        with self.pipeline._source:
            call = _core.Call(loaded, lent, lent_gradients, wanted) if wanted else _core.Call(loaded, lent)
            call.run_into([x.__dlpack__() for x in results], gpu, 0 if gpu == HOST else context.stream)
