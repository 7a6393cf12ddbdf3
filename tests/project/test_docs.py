"""Each page of the manual works when it is followed from top to bottom."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WAVEFUSE_BUILD_DIR", ROOT / "build")).resolve()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STAND_INS = {"rtl_sdr": "head -c 480000 /dev/urandom", "aplay": 'test "$(wc -c)" = 9600'}
MPI_ANYWHERE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def command_for(language, text, folder):
    """What runs a block, or None. One whose first line is a comment with just a file's name is saved there."""
    named = re.match(r"(?:#|//) (\S+\.\w+)\n", text)
    path = folder / (named[1] if named and not named[1].startswith("configs/") else "block.yaml")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    if language == "yaml" and "inputs:" in text and "outputs:" in text:
        return ["wavefuse", "run", path]
    if language == "python" and not list(BUILD.glob("python/wavefuse/_core*.so")):
        pytest.skip("the Python package was not built")
    if language == "matlab" and not (BUILD / "mex/wavefuse.mex").exists():
        pytest.skip("the MEX file was not built")
    runners = {
        "sh": ["bash", "-eo", "pipefail", "-c"],
        "python": [sys.executable, "-c"],
        "matlab": ["octave-cli", "--eval"],
    }
    return [*runners[language], text] if language in runners else None


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def what_is_lacking(text):
    """What a block needs that this machine does not have, or None."""
    if "mpirun" in text and not (shutil.which("mpirun") and (BUILD / "lib/wavefuse/libwavefuse_mpi.so").exists()):
        return "MPI"
    if "cuda:0,1" in text and b"cuda:1" not in subprocess.check_output([BUILD / "bin/wavefuse", "devices"]):
        return "two GPUs"
    if "import torch" in text and not importlib.util.find_spec("torch"):
        return "PyTorch"
    return None


@each_page
def test_its_commands_and_configs_run(page, tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    (tmp_path / "build").symlink_to(BUILD)
    for name, script in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    path = f"{BUILD / 'bin'}:{tmp_path}:{os.environ['PATH']}"
    environment = {**os.environ, **MPI_ANYWHERE, "PATH": path, "PYTHONPATH": str(BUILD / "python")}
    lacking = []
    for language, text in blocks_of(page):
        if need := what_is_lacking(text):
            lacking.append(need)
        elif command := command_for(language, text, tmp_path):
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
            assert done.returncode == 0, f"{text}\n{done.stderr.decode(errors='replace')}"
    if lacking:
        pytest.skip(f"all of its blocks ran but those that need {' or '.join(lacking)}")


@pytest.mark.slow
def test_the_commands_that_build_and_measure_run_in_a_fresh_clone(tmp_path):
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path / "clone"], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", tmp_path / "venv"], check=True)
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("WAVEFUSE_BUILD", "PYTEST"))}
    environment["PATH"] = f"{tmp_path / 'venv/bin'}:{environment['PATH']}"
    for text in [text for page in PAGES for language, text in blocks_of(page) if language == "console"]:
        subprocess.run(["bash", "-eo", "pipefail", "-c", text], cwd=tmp_path / "clone", env=environment, check=True)


@each_page
def test_its_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL))
    assert not [target for target in targets if not (page.parent / target).exists()]
