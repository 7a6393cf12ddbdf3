"""The wavefuse command, which a wheel carries inside the package."""

import os
import sys
from pathlib import Path

from . import _nvidia


def main() -> None:
    command = Path(__file__).parent / "bin" / "wavefuse"
    if runtime := _nvidia.runtime():
        folders = os.environ.get("LD_LIBRARY_PATH"), str(runtime.parent)
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    os.execv(command, ["wavefuse", *sys.argv[1:]])


if __name__ == "__main__":
    main()
