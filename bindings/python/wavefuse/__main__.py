"""The wavefuse command, which a wheel carries inside the package."""

import os
import sys
from pathlib import Path


def main() -> None:
    command = Path(__file__).parent / "bin" / "wavefuse"
    os.execv(command, ["wavefuse", *sys.argv[1:]])


if __name__ == "__main__":
    main()
