"""tidy.py [PATTERN] runs clang-tidy on the files of build/compile_commands.json whose paths match.

Most of clang-tidy's time goes on the standard library's headers, so a folder's files are read as one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
Flags = tuple[str, ...]


def batches(pattern: str) -> list[tuple[Flags, list[str]]]:
    """Each folder's files, by the flags that change their meaning."""
    found: dict[tuple[Flags, Path], dict[str, None]] = defaultdict(dict)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags = tuple(word for word in words if re.match(r"-(D(?!\w+_EXPORTS$)|I|isystem|std)", word))
        path = Path(entry["file"])
        members = re.findall(r'#include "(.*)"', path.read_text()) if path.parent.name == "Unity" else [str(path)]
        for file in map(Path, members):
            language = {".c": "-xc", ".cpp": "-xc++"}.get(file.suffix)
            ours = file.is_relative_to(ROOT) and not file.is_relative_to(BUILD)
            if language and ours and re.search(pattern, str(file.relative_to(ROOT))):
                found[(*flags, language), file.parent][str(file)] = None
    return [(flags, list(files)) for (flags, _), files in found.items()]


def findings(flags: Flags, files: list[str]) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as batch:
        batch.write("".join(f'#include "{file}"\n' for file in files))
        batch.flush()
        command = ["clang-tidy", "--quiet", batch.name, "--", "-w", "-ferror-limit=0", *flags]
        done = subprocess.run(command, cwd=BUILD, capture_output=True, text=True)
    if done.returncode == 0:
        return ""
    errors = re.findall(r"^(.*?):\d+:\d+: error: .*\[clang-diagnostic-error\]", done.stdout, re.MULTILINE)
    if not errors or len(files) == 1:
        return done.stdout or done.stderr
    # Two of the files have a private name in common.
    apart = [file for file in files[1:] if file in errors] or files[len(files) // 2 :]
    return findings(flags, [file for file in files if file not in apart]) + findings(flags, apart)


if __name__ == "__main__":
    pattern = sys.argv[1] if len(sys.argv) > 1 else ""
    work = batches(pattern)
    if not work:
        sys.exit(f"clang-tidy has nothing to read: no C or C++ file in the build matches '{pattern}'")
    clean = True
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for text in pool.map(lambda batch: findings(*batch), work):
            print(text, end="", flush=True)
            clean = clean and not text
    sys.exit(0 if clean else 1)
