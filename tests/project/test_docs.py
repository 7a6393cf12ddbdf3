"""Each page of the manual works when it is followed from top to bottom."""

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


@each_page
def test_its_commands_and_configs_run(page, tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    (tmp_path / "build").symlink_to(BUILD)
    environment = {**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "PYTHONPATH": str(BUILD / "python")}
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    for language, text in blocks:
        if command := command_for(language, text, tmp_path):
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
            assert done.returncode == 0, f"{text}\n{done.stderr.decode(errors='replace')}"


@each_page
def test_its_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL))
    assert not [target for target in targets if not (page.parent / target).exists()]
