"""Each folder includes only what the architecture allows."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {".cpp", ".hpp", ".c", ".h", ".cu", ".cuh"}

# What each folder of core may include, besides itself and whatever those may include.
CORE = {
    "abi": [],
    "cache": [],
    "sdk": ["abi"],
    "graph": ["abi"],
    "config": ["graph"],
    "registry": ["config"],
    "plan": ["graph"],
    "passes": ["plan"],
    "cpu": ["plan", "cache"],
    "codegen": ["plan"],
    "cuda": ["codegen", "cache"],
    "split": ["passes"],
    "mpi": ["plan"],
    "runtime": ["registry", "split", "codegen", "cache"],
    "api": ["runtime"],
}
# Libraries that only some folders may use.
LIBRARIES = {
    r"cuda|cufft|nvrtc|nvtx": {"core/cuda", "tools/bench", "plugins/examples"},
    r"fftw": {"core/cpu", "tools/bench"},
    r"yaml-cpp": {"core/config"},
    r"boost": {"core/registry"},
    r"mpi": {"core/mpi"},
}


def reachable(layer):
    return {layer}.union(*map(reachable, CORE[layer]))


def allowed_layers(top, folder):
    if top == "core":
        return reachable(folder)
    return {"plugins": reachable("sdk"), "tools": reachable("api"), "bindings": {"api"}}[top]


def layer_of(header):
    """The folder of core that holds an included header, or None."""
    if header.startswith("wavefuse/"):
        return next(layer for layer in ("abi", "sdk", "api") if (ROOT / "core" / layer / header).exists())
    return header.split("/")[0] if (ROOT / "core" / header).is_file() else None


def includes():
    for top in "core", "plugins", "tools", "bindings":
        for path in (ROOT / top).rglob("*"):
            if path.suffix in SOURCES:
                for mark, header in re.findall(r'^#include ([<"])(.*?)[>"]', path.read_text(), re.MULTILINE):
                    yield path.relative_to(ROOT), mark, header


def test_every_folder_of_core_has_a_rule():
    assert {path.name for path in (ROOT / "core").iterdir()} <= set(CORE)


def test_folders_include_only_the_layers_below():
    found = [(path, header, layer_of(header)) for path, _, header in includes()]
    assert sum(layer is not None for *_, layer in found) > 100
    assert not [
        f"{path}: {header}"
        for path, header, layer in found
        if ".." in header or (layer and layer not in allowed_layers(*path.parts[:2]))
    ]


def test_libraries_stay_in_their_own_folders():
    assert not [
        f"{path}: {header}"
        for path, mark, header in includes()
        for pattern, folders in LIBRARIES.items()
        if mark == "<" and re.match(pattern, header) and "/".join(path.parts[:2]) not in folders
    ]


def test_no_two_types_of_the_core_share_a_name():
    """The linker would silently merge their inline functions."""
    names = []
    for path in (ROOT / "core").rglob("*.[ch]pp"):
        text = path.read_text()
        if "namespace wavefuse::core {" in text:
            text = re.sub(r"^namespace (\w+ )?\{.*?^\}  // namespace\b", "", text, flags=re.MULTILINE | re.DOTALL)
            names += re.findall(r"^(?:class|struct) (\w+) [:{]", text, re.MULTILINE)
    assert len(names) > 50
    assert not {name for name in names if names.count(name) > 1}
