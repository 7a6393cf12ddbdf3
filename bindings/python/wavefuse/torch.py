"""Pipelines as PyTorch modules, with gradients. They are custom operators, so torch.compile keeps them in its graph."""

from __future__ import annotations

import uuid
import weakref
from typing import Any

import torch
from torch import Tensor

from . import _pipeline

__all__ = ["Pipeline"]

# An operator takes only tensors, numbers and text. It gets a pipeline by its key, and names joined by this.
_BETWEEN = "\x1f"
_pipelines: weakref.WeakValueDictionary[str, _pipeline.Pipeline] = weakref.WeakValueDictionary()


def _split(names: str) -> list[str]:
    return names.split(_BETWEEN) if names else []


def _by_name(names: str, tensors: list[Tensor]) -> dict[str, Tensor]:
    return {name: tensor.detach() for name, tensor in zip(_split(names), tensors, strict=True)}


def _is_unwatched(tensors: list[Tensor]) -> bool:
    """Whether nothing traces or wraps a call on them. It may then skip the dispatcher, which is most of its cost."""
    if torch.compiler.is_compiling() or torch.jit.is_tracing() or torch._C._len_torch_dispatch_stack():
        return False
    return all(type(x) in (Tensor, torch.nn.Parameter) and not x.is_meta for x in tensors)


def _forward(key: str, names: str, inputs: list[Tensor]) -> list[Tensor]:
    return list(_pipelines[key]._on_arrays(_by_name(names, inputs), None).values())


def _forward_types(key: str, names: str, inputs: list[Tensor]) -> list[Tensor]:
    types = {name: (x.shape, str(x.dtype).removeprefix("torch.")) for name, x in zip(_split(names), inputs)}
    return [inputs[0].new_empty(shape, dtype=getattr(torch, dtype)) for shape, dtype in _pipelines[key]._types(types)]


def _backward(
    key: str, names: str, inputs: list[Tensor], outputs: str, gradients: list[Tensor], wanted: str
) -> list[Tensor]:
    return _pipelines[key]._gradients(_by_name(names, inputs), _by_name(outputs, gradients), _split(wanted))


def _backward_types(
    key: str, names: str, inputs: list[Tensor], outputs: str, gradients: list[Tensor], wanted: str
) -> list[Tensor]:
    by_name = dict(zip(_split(names), inputs))
    return [by_name[name].new_empty(by_name[name].shape) for name in _split(wanted)]


def _remember(ctx: Any, inputs: tuple[str, str, list[Tensor]], output: list[Tensor]) -> None:
    ctx.key, ctx.names, tensors = inputs
    ctx.pipeline = _pipelines[ctx.key]  # the graph may outlive the module
    ctx.wanted = [name for name, x in zip(_split(ctx.names), tensors) if x.requires_grad]
    ctx.save_for_backward(*tensors)
    ctx.set_materialize_grads(False)


def _pull_back(ctx: Any, gradients: list[Tensor | None]) -> tuple[None, None, list[Tensor | None]]:
    given = {name: x for name, x in zip(ctx.pipeline.outputs, gradients) if x is not None}
    inputs, weights = list(ctx.saved_tensors), list(given.values())
    run = _backward if _is_unwatched(inputs + weights) and not torch.is_grad_enabled() else _run_backward
    results = run(ctx.key, ctx.names, inputs, _BETWEEN.join(given), weights, _BETWEEN.join(ctx.wanted))
    found = dict(zip(ctx.wanted, results))
    return None, None, [found.get(name) for name in _split(ctx.names)]


_run = torch.library.custom_op("wavefuse::run", _forward, mutates_args=())
_run.register_fake(_forward_types)
_run.register_autograd(_pull_back, setup_context=_remember)
_run_backward = torch.library.custom_op("wavefuse::run_backward", _backward, mutates_args=())
_run_backward.register_fake(_backward_types)


class _Eager(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """What the operator does, for a call that is not watched."""

    @staticmethod
    def forward(ctx: Any, key: str, names: str, *inputs: Tensor) -> tuple[Tensor, ...]:
        output = _forward(key, names, list(inputs))
        _remember(ctx, (key, names, list(inputs)), output)
        return tuple(output)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        return None, None, *_pull_back(ctx, list(gradients))[2]


class Pipeline(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Takes the arguments of wavefuse.Pipeline, and is called like one, on tensors. It has no parameters of its own."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__()
        self.pipeline = _pipeline.Pipeline(*args, **options)
        self._register()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._register()

    def _register(self) -> None:
        self._key = uuid.uuid4().hex
        _pipelines[self._key] = self.pipeline

    def forward(self, /, *in_order: Tensor, **tensors: Tensor) -> dict[str, Tensor]:
        tensors = self.pipeline._named(in_order, tensors)
        if not tensors:
            raise TypeError("give a tensor for at least one input")
        names, given = _BETWEEN.join(tensors), list(tensors.values())
        made = _Eager.apply(self._key, names, *given) if _is_unwatched(given) else _run(self._key, names, given)
        return dict(zip(self.pipeline.outputs, made))
