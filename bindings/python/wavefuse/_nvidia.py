"""NVIDIA's wheels, which may be in another folder of sys.path than this package, where the loader does not look."""

import ctypes
import sys
from pathlib import Path


def runtime() -> Path | None:
    paths = (Path(folder, "nvidia/cu13/lib/libcudart.so.13") for folder in sys.path if folder)
    return next((path for path in paths if path.is_file()), None)


def load_runtime() -> None:
    """It is small, and the GPU back end finds the other libraries beside it."""
    if path := runtime():
        ctypes.CDLL(str(path))
