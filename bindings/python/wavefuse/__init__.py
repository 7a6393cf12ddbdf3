"""Signal-processing pipelines, fused into few GPU kernels or run on the CPU.

>>> pipeline = wavefuse.Pipeline("roundtrip.yaml")
>>> result = pipeline(signal=array)["result"]

>>> @wavefuse.fuse
... def spectrum(x):
...     return wavefuse.stages.db(wavefuse.stages.welch(x, 1024))
"""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from . import _core, _nvidia, stages
from ._array import Array
from ._errors import ConfigError, Error, RunError
from ._fuse import Fused, fuse
from ._pipeline import Pipeline, Stream
from ._results import Axis, Results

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


def __getattr__(name: str) -> _ModuleType:
    """wavefuse.torch and wavefuse.jax import their libraries, so each waits until it is used."""
    if name in ("jax", "torch"):
        return _import_module(f"{__name__}.{name}")
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
