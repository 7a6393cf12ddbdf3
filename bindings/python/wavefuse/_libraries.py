"""How each array library lends its arrays, and makes new ones. None is imported until its arrays arrive."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from . import _core

HOST = -1  # in place of a GPU's number
_DLPACK_GPUS = (2, 13)  # CUDA memory, and managed memory
_DEFAULT_STREAM = 1  # DLPack's number for CUDA's stream 0


class Library:
    """Any library that follows DLPack and the array API, such as JAX. Its results are finished on return."""

    def gpu(self, array: Any) -> int:
        kind, number = array.__dlpack_device__()
        return int(number) if kind in _DLPACK_GPUS else HOST

    def stream(self, gpu: int) -> int:
        """The stream on which this library's work is queued."""
        return 0

    def lend(self, array: Any, gpu: int, stream: int | None) -> object:
        """The array, ready for work on `stream`. None means this library's own stream."""
        return array.__dlpack__() if gpu == HOST else array.__dlpack__(stream=stream or _DEFAULT_STREAM)

    def run(self, call: _core.Call, outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        results: list[Any]
        if gpu == HOST:
            results = NumPy().run(call, outputs, like, gpu)
        else:
            results = [_Finished(capsule, gpu) for capsule in call.run_into_new(gpu)]
        if not hasattr(like, "__array_namespace__"):
            return results
        return [like.__array_namespace__().from_dlpack(result) for result in results]


class _Finished:
    """A result on a GPU, for one consumer of DLPack."""

    def __init__(self, capsule: object, gpu: int) -> None:
        self._capsule = capsule
        self._gpu = gpu

    def __dlpack__(self, **_options: object) -> object:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_GPUS[0], self._gpu


class NumPy(Library):
    """NumPy's arrays, and whatever converts to them."""

    def gpu(self, array: Any) -> int:
        return HOST

    def lend(self, array: Any, gpu: int, stream: int | None) -> object:
        array = np.asarray(array)
        if array.dtype.kind not in "biufc":
            raise TypeError(f"an input must hold numbers, not {array.dtype}")
        size = array.itemsize
        if array.dtype.isnative and array.ctypes.data % size == 0 and all(step % size == 0 for step in array.strides):
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def run(self, call: _core.Call, outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        results = [np.empty(shape, dtype) for _, shape, dtype, _ in outputs]
        call.run_on_host([result.ctypes.data for result in results])
        return results


class PyTorch(Library):
    """Work goes on the current stream, and results come from PyTorch's own allocator."""

    def __init__(self) -> None:
        torch = self._torch = importlib.import_module("torch")
        self._to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
        # The public way builds a Stream object, which takes as long as a small pipeline.
        self._stream = getattr(
            torch._C, "_cuda_getCurrentRawStream", lambda gpu: torch.cuda.current_stream(gpu).cuda_stream
        )

    def gpu(self, array: Any) -> int:
        if not array.is_cuda and not array.is_cpu:
            raise ValueError(f"a tensor must be on the CPU or on a CUDA device, not on {array.device}")
        return int(array.get_device())

    def stream(self, gpu: int) -> int:
        return int(self._stream(gpu))

    def lend(self, array: Any, gpu: int, stream: int | None) -> object:
        if array.requires_grad:
            array = array.detach()
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return self._to_dlpack(array) if stream is None else super().lend(array, gpu, stream)

    def run(self, call: _core.Call, outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        results = [like.new_empty(shape, dtype=getattr(self._torch, dtype)) for _, shape, dtype, _ in outputs]
        addresses = [result.data_ptr() for result in results]
        if gpu == HOST:
            call.run_on_host(addresses)
        else:
            call.run_on_device(addresses, self._stream(gpu))
        return results


class CuPy(Library):
    """Work goes on the current stream, and results come from CuPy's own pool."""

    def __init__(self) -> None:
        self._cupy = importlib.import_module("cupy")

    def gpu(self, array: Any) -> int:
        return int(array.device.id)

    def stream(self, gpu: int) -> int:
        return int(self._cupy.cuda.get_current_stream(gpu).ptr)

    def lend(self, array: Any, gpu: int, stream: int | None) -> object:
        return super().lend(array, gpu, -1 if stream is None else stream)  # -1 asks for no waiting

    def run(self, call: _core.Call, outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        with like.device:
            results = [self._cupy.empty(shape, dtype) for _, shape, dtype, _ in outputs]
        call.run_on_device([result.data.ptr for result in results], self.stream(gpu))
        return results


_BY_PACKAGE = {"numpy": NumPy, "torch": PyTorch, "cupy": CuPy}
_known: dict[type, Library] = {}


def library_of(array: object) -> Library:
    kind = type(array)
    return _known.get(kind) or _known.setdefault(kind, _new_library(kind))


def _new_library(kind: type) -> Library:
    for base in kind.__mro__:
        if known := _BY_PACKAGE.get(base.__module__.partition(".")[0]):
            return known()
    return Library() if hasattr(kind, "__dlpack__") else NumPy()
