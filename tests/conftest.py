"""Fixtures for the end-to-end tests, which drive the built command."""

import importlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# The references are small, and idle BLAS threads would take the cores from the command.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("WAVEFUSE_VERIFY_GRAPHS", "1")


from support import BUILD, COMMAND, ROOT, Command


@pytest.fixture(scope="session")
def gpu_fault(tmp_path_factory):
    """Why there is no GPU to test on, or None. With WAVEFUSE_REQUIRE_GPU set, the GPU tests never skip."""
    if os.environ.get("WAVEFUSE_REQUIRE_GPU"):
        return None
    config = tmp_path_factory.mktemp("probe") / "probe.yaml"
    config.write_text("inputs: {x: {values: [1]}}\noutputs: {x: {}}\n")
    probe = subprocess.run(
        [COMMAND, "run", config, "--device", "cuda"],
        capture_output=True,
        text=True,
        check=False,
    )
    return probe.stderr.strip().splitlines()[0] if probe.returncode else None


@pytest.fixture
def gpu(gpu_fault):
    if gpu_fault:
        pytest.skip(f"no usable GPU: {gpu_fault}")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and (fault := request.getfixturevalue("gpu_fault")):
        pytest.skip(f"no usable GPU: {fault}")
    return request.param


@pytest.fixture
def default_signals():
    """The command starts with no signal ignored, as some are under nohup. A handler, unlike that, is not inherited."""
    ignored = [
        each for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_IGN
    ]
    for each in ignored:
        signal.signal(each, lambda *_: None)
    yield
    for each in ignored:
        signal.signal(each, signal.SIG_IGN)


@pytest.fixture
def wavefuse(tmp_path):
    """The command, working in an empty folder, on the CPU."""
    return Command(tmp_path, ["--device", "cpu"])


@pytest.fixture
def on_device(tmp_path, device):
    """The command on each back end."""
    return Command(tmp_path, ["--device", device])


@pytest.fixture(params=["fused", "unfused"])
def backend(request, tmp_path, device):
    """The command on each back end, fused and unfused."""
    return Command(
        tmp_path,
        ["--device", device] + (["--no-fuse"] if request.param == "unfused" else []),
    )


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    folder = Path(os.environ.get("WAVEFUSE_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no recordings in {folder}: set WAVEFUSE_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def package():
    if not list((BUILD / "python/wavefuse").glob("_core*.so")):
        pytest.skip("the Python package was not built: configure with -DWAVEFUSE_PYTHON=ON")
    sys.path.insert(0, str(BUILD / "python"))
    return importlib.import_module("wavefuse")
