"""How each array library lends its arrays, and makes new ones. None is imported until its arrays arrive."""

from __future__ import annotations

import importlib
import warnings
from typing import Any

import numpy as np

from . import _core
from ._errors import ConfigError

HOST = -1  # in place of a GPU's number
_DLPACK_GPUS = (2, 13)  # CUDA memory, and managed memory
_DLPACK_HOSTS = (1, 3, 11)  # plain memory, and what CUDA or ROCm has pinned
_DEFAULT_STREAM = 1  # DLPack's number for CUDA's stream 0
_NO_GRADIENTS = "a tensor asks for gradients, but these results carry none: use wavefuse.torch.Pipeline, or detach it"
_NO_BFLOAT16 = "NumPy has no bfloat16 for this result: convert it to float32"


class Library:
    """Any library that follows DLPack and the array API, such as JAX. Its results are finished on return."""

    def gpu(self, array: Any) -> int:
        kind, number = array.__dlpack_device__()
        if kind not in _DLPACK_HOSTS + _DLPACK_GPUS:
            raise ValueError(f"an array must be on the CPU or on a CUDA device, not on DLPack's device type {kind:d}")
        return int(number) if kind in _DLPACK_GPUS else HOST

    def stream(self, gpu: int) -> int:
        """The stream on which this library's work is queued."""
        return 0

    def lend(self, array: Any, gpu: int, stream: int | None) -> object:
        """The array, ready for work on `stream`. None means this library's own stream."""
        return array.__dlpack__() if gpu == HOST else array.__dlpack__(stream=stream or _DEFAULT_STREAM)

    def locate(self, array: Any) -> tuple[object, int]:
        """All that `lend` and a plan depend on, and the address. The first is None if it cannot be told quickly."""
        return None, 0

    def dense(self, array: Any) -> Any:
        """The array in C order, where the library has any other."""
        return array

    def adopt(self, piece: object, like: Any, gpu: int) -> Any:
        """A finished result of ours, as an array of this library."""
        piece = piece if isinstance(piece, np.ndarray) else _Finished(piece, gpu)
        return like.__array_namespace__().from_dlpack(piece) if hasattr(like, "__array_namespace__") else piece

    def run(self, call: _core.Call, given: list[int], outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        return [self.adopt(piece, like, gpu) for _, piece in call.collect(gpu, 0)]

    def empty(self, output: _core.Output, like: Any) -> Any:
        raise NotImplementedError  # by each library that has writable arrays

    def is_writable(self, array: Any) -> bool:
        """Whether `lend` gives the array's own memory, and nothing forbids a change to it."""
        return False

    def run_into(
        self, call: _core.Call, outputs: list[_core.Output], out: dict[str, Any], like: Any, gpu: int
    ) -> list[Any]:
        for name, array in out.items():
            if type(library_of(array)) is not type(self) or not self.is_writable(array) or self.gpu(array) != gpu:
                raise ConfigError(
                    f"out['{name}'] must be a writable array of NumPy, PyTorch or CuPy, "
                    "of the same library and on the same device as the first input"
                )
        results = [out[output[0]] if output[0] in out else self.empty(output, like) for output in outputs]
        lent = [self.lend(result, gpu, None) for result in results]
        call.run_into(lent, gpu, 0 if gpu == HOST else self.stream(gpu))
        return results


class _Finished:
    """A result, for one consumer of DLPack."""

    def __init__(self, capsule: object, gpu: int) -> None:
        self._capsule = capsule
        self._gpu = gpu

    def __dlpack__(self, **_options: object) -> object:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_HOSTS[0], 0) if self._gpu == HOST else (_DLPACK_GPUS[0], self._gpu)


class NumPy(Library):
    """NumPy's arrays, and whatever converts to them."""

    def gpu(self, array: Any) -> int:
        return HOST

    def lend(self, array: Any, gpu: int, stream: int | None) -> object:
        array = np.asarray(array)
        if array.dtype.kind not in "biufc":
            if array.dtype.name == "bfloat16":
                return _core.as_bfloat16(self.lend(array.view(np.uint16), gpu, stream))
            raise TypeError(f"an input must hold numbers, not {array.dtype}")
        return array if self._is_plain(array) else array.astype(array.dtype.newbyteorder("="))

    @staticmethod
    def _is_plain(array: Any) -> bool:
        size = array.itemsize
        return array.dtype.isnative and not any(offset % size for offset in (array.ctypes.data, *array.strides))

    def locate(self, array: Any) -> tuple[object, int]:
        if type(array) is not np.ndarray or not array.itemsize:
            return None, 0
        address = array.ctypes.data
        return (array.shape, array.strides, array.dtype, address % array.itemsize), address

    def dense(self, array: Any) -> Any:
        return np.asarray(array, order="C")

    def adopt(self, piece: object, like: Any, gpu: int) -> Any:
        if not isinstance(piece, np.ndarray):
            raise ConfigError(_NO_BFLOAT16)
        return piece

    def empty(self, output: _core.Output, like: Any) -> Any:
        try:
            return np.empty(output[1], output[2])
        except TypeError:
            raise ConfigError(f"{_NO_BFLOAT16}, or import ml_dtypes") from None

    def is_writable(self, array: Any) -> bool:
        return isinstance(array, np.ndarray) and array.flags.writeable and self._is_plain(array)

    def run(self, call: _core.Call, given: list[int], outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        results = [self.empty(output, like) for output in outputs]
        call.run_on_host(given, [result.ctypes.data for result in results])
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
        if self._torch.jit.is_tracing():
            raise ConfigError("torch.jit.trace would record a constant for this call: use wavefuse.torch.Pipeline")
        if array.requires_grad:
            if self._torch.is_grad_enabled():
                warnings.warn(_NO_GRADIENTS, stacklevel=5)
            array = array.detach()
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return self._to_dlpack(array) if stream is None else super().lend(array, gpu, stream)

    def locate(self, array: Any) -> tuple[object, int]:
        if type(array) is not self._torch.Tensor or self._torch.jit.is_tracing() or not self.is_writable(array):
            return None, 0
        return (array.shape, array.stride(), array.dtype, array.device), array.data_ptr()

    def dense(self, array: Any) -> Any:
        return array.contiguous()

    def adopt(self, piece: object, like: Any, gpu: int) -> Any:
        if isinstance(piece, np.ndarray):
            return self._torch.from_numpy(piece)
        return self._torch.from_dlpack(_Finished(piece, gpu))

    def empty(self, output: _core.Output, like: Any) -> Any:
        return like.new_empty(output[1], dtype=getattr(self._torch, output[2]))

    def is_writable(self, array: Any) -> bool:
        return not (array.requires_grad or array.is_conj() or array.is_neg())

    def run(self, call: _core.Call, given: list[int], outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        results = [self.empty(output, like) for output in outputs]
        addresses = [result.data_ptr() for result in results]
        if gpu == HOST:
            call.run_on_host(given, addresses)
        else:
            call.run_on_device(given, addresses, self._stream(gpu))
        return results


class CuPy(Library):
    """Work goes on the current stream, and results come from CuPy's own pool."""

    def __init__(self) -> None:
        cupy = self._cupy = importlib.import_module("cupy")
        self._array, self._stream = cupy.ndarray, cupy.cuda.get_current_stream
        self._current_gpu = cupy.cuda.runtime.getDevice

    def gpu(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, gpu: int) -> int:
        return int(self._stream(gpu).ptr)

    def lend(self, array: Any, gpu: int, stream: int | None) -> object:
        return super().lend(array, gpu, -1 if stream is None else stream)  # -1 asks for no waiting

    def locate(self, array: Any) -> tuple[object, int]:
        if type(array) is not self._array:
            return None, 0
        data = array.data
        return (array.shape, array.strides, array.dtype, data.device_id), data.ptr

    def dense(self, array: Any) -> Any:
        return self._cupy.ascontiguousarray(array)

    def adopt(self, piece: object, like: Any, gpu: int) -> Any:
        return self._cupy.from_dlpack(_Finished(piece, gpu))

    def empty(self, output: _core.Output, like: Any) -> Any:
        with like.device:
            return self._array(output[1], output[2])

    def is_writable(self, array: Any) -> bool:
        return True

    def run(self, call: _core.Call, given: list[int], outputs: list[_core.Output], like: Any, gpu: int) -> list[Any]:
        if gpu != self._current_gpu():
            with like.device:
                return self.run(call, given, outputs, like, gpu)
        results = [self._array(output[1], output[2]) for output in outputs]
        call.run_on_device(given, [result.data.ptr for result in results], self._stream(gpu).ptr)
        return results


_BY_PACKAGE = {"numpy": NumPy, "torch": PyTorch, "cupy": CuPy}
_known: dict[type, Library] = {}


def library_of(array: object) -> Library:
    kind = type(array)
    return _known.get(kind) or _known.setdefault(kind, _new_library(kind))


def _new_library(kind: type) -> Library:
    for base in kind.__mro__:
        if base.__name__ == "Tracer" and base.__module__.startswith("jax."):
            raise ConfigError("JAX cannot trace this call: use wavefuse.jax.Pipeline")
        if known := _BY_PACKAGE.get(base.__module__.partition(".")[0]):
            return known()
    return Library() if hasattr(kind, "__dlpack__") else NumPy()
