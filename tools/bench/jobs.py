#!/usr/bin/env python3
"""Times the jobs in configs/, and a 257-tap filter, against the script that a CuPy user would write for each.

The scripts are fair: they use cupyx.scipy in the same precision, on resident data, with warm plans and precomputed
tables. Where the library offers several ways, the fastest counts. Each result is checked against the script's.
With --device cpu the same scripts run on NumPy and SciPy.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from array_library import Array, Library
from job_scripts import JOBS, Job, power

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 1e-4  # relative L2 error between two single-precision results


def relative_error(lib: Library, actual: Array, expected: Array) -> float:
    if actual.shape != expected.shape:
        return float("inf")
    return float(
        lib.xp.sqrt(power(lib.xp.asarray(actual) - expected).sum(dtype=float) / power(expected).sum(dtype=float))
    )


def measure(lib: Library, job: Job, options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    config = ROOT / "configs" / job.config if job.config.endswith(".yaml") else folder / "job.yaml"
    if config.parent == folder:
        config.write_text(job.config)
    arguments = [str(config), "--device", options.device, *job.options]
    for name, values in job.inputs.items():
        if name.endswith(".npy"):
            np.save(folder / name, lib.host(values))
        else:
            lib.host(values).tofile(folder / name)
        arguments += ["-i", f"{Path(name).stem}={name}"]

    def wavefuse(*words: str) -> str:
        done = subprocess.run(
            [options.command, *words, *arguments],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr.strip())
        return done.stdout

    answers = [script() for script in job.scripts]
    wavefuse("run", *[f"-o{name}={name}.out.npy" for name in answers[0]])
    results = {name: np.load(folder / f"{name}.out.npy") for name in answers[0]}
    errors = [relative_error(lib, results[name], answer[name]) for answer in answers for name in answer]
    theirs = min(lib.median_ms(script) for script in job.scripts)
    ours = json.loads(wavefuse("bench", "--json", "--runs", "100" if lib.gpu else "5"))
    return {
        "device": ours["device"],
        "script_ms": theirs,
        "wavefuse_ms": ours["median_ms"],
        "ratio": theirs / ours["median_ms"],
        "target": job.target if lib.gpu else None,
        "error": float(np.max(errors)),
        "bench": ours,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="any of: " + ", ".join(job.__name__ for job in JOBS))
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument(
        "--log2-samples",
        type=int,
        default=24,
        help="16 or more; fir_257 has four times as many",
    )
    parser.add_argument(
        "--command",
        type=lambda path: Path(path).resolve(),
        default=ROOT / "build/bin/wavefuse",
    )
    parser.add_argument("--json", type=Path, help="also save the results in this file")
    options = parser.parse_args()
    if unknown := set(options.jobs) - {job.__name__ for job in JOBS}:
        parser.error(f"there is no job {unknown.pop()}")
    lib = Library(options.device == "cuda")

    rows: dict[str, dict[str, Any]] = {}
    failed = False
    print(f"{'job':18}{lib.name + ' ms':>10}{'wavefuse ms':>13}{'ratio':>8}{'error':>9}")
    for make in [job for job in JOBS if job.__name__ in options.jobs or not options.jobs]:
        try:
            with tempfile.TemporaryDirectory() as folder:
                row = rows[make.__name__] = measure(lib, make(lib, 1 << options.log2_samples), options, Path(folder))
        except Exception as error:  # one job's fault does not hide the others' figures
            print(f"{make.__name__:18}failed: {error!r}", flush=True)
            failed = True
            continue
        right = row["error"] <= TOLERANCE
        failed = failed or not right
        note = (
            "  WRONG RESULT"
            if not right
            else f"  below {row['target']}x"
            if row["ratio"] < (row["target"] or 0)
            else ""
        )
        print(
            f"{make.__name__:18}{row['script_ms']:10.3f}{row['wavefuse_ms']:13.3f}{row['ratio']:8.2f}{row['error']:9.1e}{note}",
            flush=True,
        )
    print("on", ", ".join({row["device"] for row in rows.values()}))
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
