"""Each folder includes only what the architecture allows."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {".cpp", ".hpp", ".c", ".h", ".cu", ".cuh"}

# What each folder of core may include, besides itself and whatever those may include. A folder that has no row of its
# own is part of the one around it.
CORE = {
    "abi": [],
    "sdk": ["abi"],
    "encoding": ["abi"],
    "ir": ["encoding"],
    "frontend/config": ["ir"],
    "frontend/registry": ["frontend/config"],
    "frontend/entries": ["frontend/registry"],
    "plan": ["ir"],
    "passes": ["plan"],
    "passes/split": ["passes"],
    "target/cache": [],
    "target/serial": ["plan"],
    "target/cpu": ["target/serial", "target/cache"],
    "target/cuda/codegen": ["plan"],
    "target/cuda": ["target/cuda/codegen", "target/serial", "target/cache"],
    "cluster/mpi": ["plan"],
    "io": ["frontend/entries", "plan"],
    "exec": ["io", "passes", "target/cuda/codegen", "target/cache"],
    "cluster": ["exec", "passes/split"],
    "stream": ["cluster"],
    "report": ["stream"],
    "api": ["report"],
}
# Libraries that only some folders may use.
LIBRARIES = {
    r"cuda|cufft|nvrtc|nvtx": ["core/target/cuda", "tools/bench", "plugins/examples"],
    r"fftw": ["core/target/cpu", "tools/bench"],
    r"iconv": ["core/encoding"],
    r"yaml-cpp": ["core/frontend/config"],
    r"boost": ["core/frontend/registry"],
    r"mpi": ["core/cluster/mpi"],
}


def reachable(layer):
    return {layer}.union(*map(reachable, CORE[layer]))


def layer_holding(path):
    """The row of CORE for a path under core, or None."""
    return next((str(folder) for folder in Path(path).parents if str(folder) in CORE), None)


def allowed_layers(path):
    top = path.parts[0]
    if path.is_relative_to("tools/cli"):
        return {"api"}
    if top == "core":
        return reachable(layer_holding(path.relative_to("core")))
    if path.is_relative_to("plugins/formats"):
        return reachable("sdk") | reachable("encoding")
    return {"plugins": reachable("sdk"), "tools": reachable("api"), "bindings": {"api"}}[top]


def layer_of(header):
    """The folder of core that holds an included header, or None."""
    if header.startswith("wavefuse/"):
        return next(layer for layer in ("abi", "sdk", "api") if (ROOT / "core" / layer / header).exists())
    return layer_holding(header) if (ROOT / "core" / header).is_file() else None


def core_sources():
    return [path.relative_to(ROOT / "core") for path in (ROOT / "core").rglob("*") if path.suffix in SOURCES]


def includes():
    for top in "core", "plugins", "tools", "bindings":
        for path in (ROOT / top).rglob("*"):
            if path.suffix in SOURCES:
                for mark, header in re.findall(r'^#include ([<"])(.*?)[>"]', path.read_text(), re.MULTILINE):
                    yield path.relative_to(ROOT), mark, header


def test_every_folder_of_core_has_a_rule():
    assert not [path for path in core_sources() if layer_holding(path) is None]


def test_folders_include_only_the_layers_below():
    found = [(path, header, layer_of(header)) for path, _, header in includes()]
    assert sum(layer is not None for *_, layer in found) > 100
    assert not [
        f"{path}: {header}"
        for path, header, layer in found
        if ".." in header or (layer and layer not in allowed_layers(path))
    ]


def test_the_command_links_only_the_public_library():
    lists = (ROOT / "tools/cli/CMakeLists.txt").read_text()
    linked = " ".join(re.findall(r"target_link_libraries\(wavefuse_cli (.*?)\)", lists, re.DOTALL)).split()
    assert [name for name in linked if "wavefuse" in name] == ["wavefuse"]
    assert "PROJECT_SOURCE_DIR" not in lists


def test_libraries_stay_in_their_own_folders():
    assert not [
        f"{path}: {header}"
        for path, mark, header in includes()
        for pattern, folders in LIBRARIES.items()
        if mark == "<" and re.match(pattern, header) and not any(map(path.is_relative_to, folders))
    ]


def test_no_folder_of_core_is_crowded():
    folders = Counter(path.parent for path in core_sources())
    assert not {str(folder): count for folder, count in folders.items() if count > 32}


def test_each_operation_is_in_the_file_of_its_name():
    files = list((ROOT / "core/ir/ops").rglob("*.hpp"))
    assert len(files) > 20
    for path in files:
        assert re.findall(r'Traits traits\{"(\w+)"', path.read_text()) == [path.stem]


def test_no_pass_asks_whether_it_is_on_a_gpu():
    passes = (ROOT / "core/passes").rglob("*.[ch]pp")
    assert not [path.name for path in passes if re.search(r"\.(gpu|arch)\b", path.read_text())]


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
