"""Python and MEX calls that were written for version 0.1.0."""

import os
import shutil
import subprocess
import sys

import pytest
from observe import HERE
from support import BUILD, RELEASED

PLUGIN = RELEASED / "libreleased_sdk.so"


@pytest.mark.skipif(not list(BUILD.glob("python/wavefuse/_core*.so")), reason="the Python package was not built")
def test_python_calls(device):
    environment = {**os.environ, "PYTHONPATH": BUILD / "python"}
    if device == "cpu":
        environment["CUDA_VISIBLE_DEVICES"] = ""
    subprocess.run([sys.executable, HERE / "python_calls.py", device, PLUGIN], env=environment, check=True)


@pytest.mark.skipif(
    not shutil.which("octave-cli") or not (BUILD / "mex/wavefuse.mex").exists(),
    reason="it needs the packages octave and octave-dev",
)
def test_mex_calls(device):
    script = f"addpath('{BUILD / 'mex'}'); device = '{device}'; plugin = '{PLUGIN}'; mex_calls"
    done = subprocess.run(["octave-cli", "--norc", "--eval", script], cwd=HERE, capture_output=True, text=True)
    assert done.returncode == 0 and "finished" in done.stdout, done.stderr
