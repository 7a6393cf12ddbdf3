"""The licences and notices of the files that a wheel has taken from Debian's packages."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import tomllib

TABLE = Path(__file__).with_name("licences.toml")
COMPILED_IN = {"MIT", "BSD-3-Clause", "BSL-1.0"}


def query(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout


def package_of(file: Path) -> str:
    # dpkg knows some of /usr/lib as /lib.
    return query("--search", str(file), str(file).removeprefix("/usr")).partition(":")[0]


def add_notices(root: Path, files: list[Path]) -> None:
    """Changes an unpacked wheel. It stops at a file whose licence is not in the table."""
    licence_of = {source: name for name, sources in tomllib.loads(TABLE.read_text()).items() for source in sources}
    (info,) = root.glob("*.dist-info")
    folder = info / "licenses/bundled"
    folder.mkdir(parents=True)
    rows = {}
    for file in files:
        package = package_of(file)
        source, _, version = query("--show", "-f", "${source:Package} ${source:Version}", package).partition(" ")
        if source not in licence_of:
            sys.exit(f"{file} has no known licence: read the copyright of '{package}', and add '{source}' to {TABLE}")
        notice = Path(shutil.copy(f"/usr/share/doc/{package}/copyright", folder / source))
        for name in re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text(errors="replace")):
            if (text := Path("/usr/share/common-licenses", name)).exists():
                shutil.copy(text, folder / name)
        rows[f"{source}={version}"] = licence_of[source]
    (folder / "README").write_text(
        "These libraries are the distribution's builds, changed only in their names and search paths.\n"
        "'apt-get source NAME=VERSION' gives the source of each.\n\n"
        + "".join(f"{name}  {licence}\n" for name, licence in sorted(rows.items()))
    )

    expression = " AND ".join(sorted(COMPILED_IN | set(rows.values()), key=lambda name: (name != "MIT", name)))
    lines = [
        f"License-Expression: {expression}",
        *(f"License-File: bundled/{x.name}" for x in sorted(folder.iterdir())),
    ]
    metadata = info / "METADATA"
    metadata.write_text(re.sub(r"^License-Expression: .*", "\n".join(lines), metadata.read_text(), count=1, flags=re.M))
