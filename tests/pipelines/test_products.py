"""matmul and einsum, against NumPy."""

import numpy as np
import pytest
from support import Case, assert_close, noise, wide


def test_matmul(backend):
    shapes = [
        ((7,), (7,)),
        ((7,), (3, 7, 5)),
        ((2, 5, 7), (7,)),
        ((1, 1), (1, 4)),
        ((5, 0), (0, 3)),
        ((131, 67), (67, 41)),
        ((2, 1, 37, 101), (3, 101, 29)),
        ((9, 5003), (5003, 17)),
    ]
    dtypes = [(np.float32, np.float32), (np.complex64, np.float32), (np.float64, np.complex128)]
    cases = []
    for a_shape, b_shape in shapes:
        for a_type, b_type in dtypes:
            a, b = noise(a_shape, a_type) + 1, noise(b_shape, b_type, seed=1) + 1
            cases.append(Case("matmul", (a, b), wide(a) @ wide(b)))
    backend.check(cases)


EINSUMS = [
    ("bij,bjk->bik", (3, 50, 67), (3, 67, 41)),
    ("bji,kj->kbi", (3, 67, 50), (41, 67)),
    ("ij,jk", (5, 7), (7, 3)),
    ("kA,Ab", (5, 7), (7, 3)),
    ("ii", (5, 5)),
    ("iji->ji", (5, 3, 5)),
    ("iii->i", (4, 4, 4)),
    ("ij->", (5, 3)),
    ("i,j->ji", (5,), (3,)),
    ("...ij, ...j -> ...i", (2, 1, 5, 3), (4, 3)),
    ("i...,i...", (5, 2, 3), (5, 3)),
    ("ijk,jl->il", (5, 3, 2), (1, 4)),
    (",i->i", (), (4,)),
    ("ab,bc,cd,d->a", (31, 37), (37, 41), (41, 43), (43,)),
    ("aft,bft->abf", (9, 33, 101), (7, 33, 101)),
]


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_einsum(backend, dtype):
    cases = []
    for subscripts, *shapes in EINSUMS:
        arrays = tuple(np.asarray(noise(shape, dtype, seed) + dtype(1)) for seed, shape in enumerate(shapes))
        cases.append(Case({"einsum": subscripts}, arrays, np.einsum(subscripts, *map(wide, arrays))))
    backend.check(cases)


@pytest.mark.parametrize("seed", range(4))
def test_the_cpus_tiles_in_every_layout(wavefuse, seed):
    """Sides are shorter and longer than a tile, and some stand for two axes."""
    draw = np.random.default_rng(seed)
    cases = []
    for _ in range(25):
        i, j, k = draw.permutation([draw.choice(each) for each in ([2, 5, 17], [3, 29, 199], [131, 263, 1031])])
        sizes = {"i": i, "j": j, "k": k, "b": draw.choice([1, 3, 7]), "c": draw.choice([2, 5])}
        form = draw.choice(["bik,bkj,bij", "ik,bkj,bij", "cik,jk,cij", "ick,jck,ij"])
        terms = ["".join(draw.permutation(list(term))) for term in form.split(",")]
        family = [(np.float32, np.complex64), (np.float64, np.complex128)][draw.integers(2)]
        arrays = tuple(noise([sizes[x] for x in terms[n]], family[draw.integers(2)], n) for n in (0, 1))
        subscripts = "{},{}->{}".format(*terms)
        cases.append(Case({"einsum": subscripts}, arrays, np.einsum(subscripts, *map(wide, arrays))))
    wavefuse.check(cases)


def test_the_cpus_product_takes_in_the_maps_and_views_around_it(wavefuse):
    a, b = noise((211, 301), np.complex64), noise((301, 277), seed=1)
    stages = [
        {"expr": "conj(a) * index(-1)"},
        {"matmul": {"in": ["_", "b"]}},
        {"slice": {"start": 3, "stop": -7}},
        "power",
    ]
    config = {"inputs": {"a": a, "b": b}, "stages": stages, "outputs": {"y": {}}}
    expected = abs((wide(a).conj() * np.arange(301)) @ wide(b))[:, 3:-7] ** 2
    assert_close(wavefuse.results(config, ["y"])[0], expected)
    plan = wavefuse("explain", wavefuse.config(config), "--device", "cpu").stdout
    assert "tiled loop: matrix product" in plan and "kernels: 1," in plan, plan


def test_a_product_of_integers_streams_along_its_columns(on_device):
    weights, x = noise((24, 16), np.complex64), noise((16, 9001), np.int16)
    config = {"inputs": {"w": weights, "x": x}, "stages": [{"matmul": {"in": ["w", "x"]}}], "outputs": {"y": {}}}
    for options in [], ["--chunk", 2000]:
        assert_close(on_device.results(config, ["y"], *options)[0], wide(weights) @ x)


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ({"matmul": {}}, "as many columns"),
        ({"einsum": {"subscripts": "ij->i"}}, "for 1 inputs, but there are 2"),
        ({"einsum": {"subscripts": "ijk,ij"}}, "'ijk' does not fit"),
        ({"einsum": {"subscripts": "ij,ij->k"}}, "'k' is in no input"),
        ({"einsum": {"subscripts": "ij,ij->ii"}}, "has 'i' twice"),
        ({"einsum": {"subscripts": "i1,ij"}}, "subscripts hold letters"),
        ({"einsum": {"subscripts": "ii,ij"}}, "unequal lengths"),
        ({"einsum": {"subscripts": "...j,ij->j"}}, "needs a '...'"),
        ({"einsum": {"subscripts": "ij,jk"}}, "do not broadcast"),
    ],
)
def test_wrong_products_are_refused(wavefuse, stage, message):
    assert message in wavefuse.refusal([{**stage, "in": ["x", "y"]}], noise((3, 5)), noise((3, 5)))
