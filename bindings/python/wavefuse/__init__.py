"""Signal-processing pipelines, fused into few GPU kernels or run on the CPU.

>>> pipeline = wavefuse.Pipeline("roundtrip.yaml")
>>> result = pipeline(signal=array)["result"]
"""

from . import _core
from ._pipeline import Axis, ConfigError, Error, Pipeline, Results, RunError

__all__ = ["Axis", "ConfigError", "Error", "Pipeline", "Results", "RunError"]
__version__ = _core.version
