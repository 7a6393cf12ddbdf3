"""MAT files with variables that SciPy cannot write."""

import contextlib
import struct

import numpy as np


def mark(node, kind, **attributes):
    node.attrs.update(MATLAB_class=np.bytes_(kind), **attributes)
    return node


@contextlib.contextmanager
def version_73(h5py, path):
    """A new file that holds a string object `b_text`, a sparse matrix and a function handle."""
    with h5py.File(path, "w", userblock_size=512) as file:
        file["#subsystem#/MCOS"] = np.arange(5, dtype=np.uint8)
        text = file.create_dataset("b_text", data=np.array([[0xDD000000, 2, 1, 1, 1, 1]], np.uint32))
        mark(text, "string", MATLAB_object_decode=np.int32(3))
        mark(file.create_group("b_sparse"), "double", MATLAB_sparse=np.uint64(2))["jc"] = np.zeros(3, np.uint64)
        mark(file.create_group("b_handle"), "function_handle", MATLAB_object_decode=np.int32(1))["n"] = [[1.0]]
        yield file
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")


def add_73(group, name, array, kind="double", **keywords):
    return mark(group.create_dataset(name, data=np.asarray(array).T, **keywords), kind)


def element(kind, body):
    return struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)


def matrix_5(kind, *parts):
    return element(14, element(6, struct.pack("<II", kind, 0)) + b"".join(parts))


def integers_5(name, kind, stored, values):
    return matrix_5(
        kind, element(5, struct.pack("<ii", 1, len(values))), element(1, name), element(stored, values.tobytes())
    )


def object_5(name):
    """A string object, whose contents are in the file's subsystem."""
    handle = integers_5(b"", 13, 6, np.array([0xDD000000, 2, 1, 1, 1, 1], np.uint32))
    return matrix_5(17, element(1, name), element(1, b"MCOS"), element(1, b"string"), handle)


SUBSYSTEM_5 = integers_5(b"", 9, 2, np.arange(24, dtype=np.uint8))
