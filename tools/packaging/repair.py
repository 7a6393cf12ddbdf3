"""repair.py WHEEL FOLDER bundles a wheel's libraries, a font and their notices, and puts the result in FOLDER."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from notices import add_notices

# NVIDIA's come from its own wheels. The other two load modules that only the system's own copy can use.
NOT_BUNDLED = ["libcudart.so.*", "libmpi.so.*", "libmpich.so.*", "libSoapySDR.so.*"]
# Cairo needs these. auditwheel takes them for a part of every system, but a server or a container has none.
X_LIBRARIES = ["libX11.so.6", "libXext.so.6", "libXrender.so.1"]
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")


def call(*command: object, **variables: str) -> str:
    return subprocess.check_output([*map(str, command)], text=True, env=os.environ | variables)


def system_libraries() -> dict[str, Path]:
    lines = re.findall(r"^\s(\S+) .* => (.*)$", call("/sbin/ldconfig", "-p"), re.MULTILINE)
    return {name: Path(path).resolve() for name, path in reversed(lines)}


def disguise_x_libraries(folder: Path, system: dict[str, Path]) -> dict[str, Path]:
    """Copies them and Cairo to `folder`, under names that auditwheel will bundle. Gives each copy's original."""
    names = {name: name.replace(".so", "_own.so") for name in X_LIBRARIES}
    originals = {}
    for name in [*X_LIBRARIES, "libcairo.so.2"]:
        copy = Path(shutil.copy(system[name], folder / names.get(name, name)))
        renames = [word for pair in names.items() for word in ("--replace-needed", *pair)]
        call("patchelf", *renames, copy)
        call("patchelf", "--set-soname", copy.name, copy)
        originals[copy.name] = system[name]
    return originals


def repair(wheel: Path, destination: Path, work: Path) -> None:
    system = system_libraries()
    system |= disguise_x_libraries(work, system)
    exclusions = [f"--exclude={name}" for name in NOT_BUNDLED]
    call("auditwheel", "repair", *exclusions, "--wheel-dir", work, wheel, LD_LIBRARY_PATH=str(work))
    call(sys.executable, "-m", "wheel", "unpack", "--dest", work / "unpacked", *work.glob("*.whl"))
    (root,) = (work / "unpacked").iterdir()

    shutil.copy(FONT, root / "wavefuse/lib/wavefuse/plugins/plots.ttf")
    # auditwheel names a copy after the real file, with a hash before the first dot.
    by_file = {path.name: path for path in system.values()} | system
    bundled = [by_file[re.sub(r"-[0-9a-f]{8}(?=\.)", "", copy.name)] for copy in (root / "wavefuse.libs").iterdir()]
    add_notices(root, [FONT, *bundled])
    destination.mkdir(exist_ok=True)
    print(call(sys.executable, "-m", "wheel", "pack", "--dest-dir", destination, root), end="")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        repair(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
