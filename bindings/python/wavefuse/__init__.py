"""Signal-processing pipelines, fused into few GPU kernels or run on the CPU.

>>> pipeline = wavefuse.Pipeline("roundtrip.yaml")
>>> result = pipeline(signal=array)["result"]

>>> @wavefuse.fuse
... def spectrum(x):
...     return wavefuse.stages.db(wavefuse.stages.welch(x, 1024))
"""

import typing as _typing
from importlib import import_module as _import_module

from . import _core, _nvidia
from ._errors import ConfigError, Error, RunError
from ._pipeline import Pipeline, Stream
from ._results import Axis, Results

if _typing.TYPE_CHECKING:
    from . import stages
    from ._array import Array
    from ._fuse import Fused, fuse

__all__ = [
    "Array",
    "Axis",
    "ConfigError",
    "Error",
    "Fused",
    "Pipeline",
    "Results",
    "RunError",
    "Stream",
    "fuse",
    "stages",
]
__version__ = _core.version

_nvidia.load_runtime()


def __getattr__(name: str) -> _typing.Any:
    """Tracing, PyTorch and JAX are slow to import, so each waits until it is used."""
    if name in ("jax", "stages", "torch"):
        return _import_module(f"{__name__}.{name}")
    if name in ("Array", "Fused", "fuse"):
        return getattr(_import_module(f"{__name__}._fuse"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
