"""seeds.py PARSER FOLDER writes valid inputs for the fuzzer to start from."""

import io
import json
import struct
import sys
from pathlib import Path

import numpy as np

CONFIG = """params: {n: 8, m: [$n, 2]}
inputs:
  a: &a {generate: "index(0) + 1j", shape: $m, format: ci16_le, offset: 1, spacing: [1, 2]}
  b: {<<: *a, generate: random, seed: 3, dtype: complex128}
  c: {values: [[1, 2e3]], rate: 10}
stages: [fft: {n: 4, norm: ortho}, pad: {before: 1}, roll: {shift: 1}, frame: 2, concat: {in: [a, b], as: d}]
outputs: {d: {print: yes, file: x_$n.npy}}
"""
FORMULAS = [
    "_ / (1 + (coord(-1) / 2.4e3)**2) % $n // 3",
    "where(1 < index(z, 0) <= 2 and not z, max(_, 1_0, .5), -abs2(z) + 2j)",
    "next_fast_len(size(z, -2) * 2**20) - ceil(pi) or .inf",
]
TEXT = '# title\n"time";"x"\r\n\n1,5;2+3i\n-1e3;nan\n'
SIGMF = {
    "global": {"core:datatype": "ci16_le", "core:sample_rate": 1e6, "core:num_channels": 2, "core:trailing_bytes": 2},
    "captures": [{"core:sample_start": 0, "core:frequency": 1e9, "core:header_bytes": 8}],
}


def npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


SEEDS = {
    "config": [CONFIG.encode(), CONFIG.encode("utf-16")]
    + [path.read_bytes() for path in (Path(__file__).parents[2] / "configs").glob("*.yaml")],
    "formula": [formula.encode() for formula in FORMULAS],
    "npy": [npy(np.ones((2, 3), dtype, order="F")) for dtype in (">c16", "<f4", "u1", "?", "f2")] + [npy(np.array(1))],
    "csv": [TEXT.encode(), TEXT.encode("utf-16"), b"1,2\n3,4\n", b"\xef\xbb\xbf1\t2\n", b"1 2+1j\n 3  4\n"],
    "sigmf": [json.dumps(SIGMF).encode()],
    "datagrams": [
        b"\0\4\0abcd\4\1abcd",
        b"\1" + b"".join(struct.pack("<BBQf", 12, 40, number, 1) for number in (1, 3, 2, 2, 900, 901, 2**63, 1, 2)),
        b"\2" + b"".join(struct.pack("<BBQH6xf", 20, 0, number, 20, 1) for number in (1, 4)),
    ],
    "tags": [struct.pack("<HBQQ", 0x5FF0, 1, 7, count) + bytes(24) for count in (0, 1)],
    "control": [b'{"name": "gain", "value": 1.5}', b"after=1&token=key", b"localhost:80", b"http://localhost"],
}

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[sys.argv[1]]):
        (folder / f"seed{number}").write_bytes(seed)
