"""wavefuse.torch and wavefuse.jax, against each library's own gradients and checks."""

import copy
import gc
import pickle
import subprocess
import sys

import numpy as np
import pytest
from support import BUILD, assert_close, noise
from test_gradients import random_case

FILTER = {
    "inputs": {"x": {}, "the response": {}},
    "stages": [
        {"fft": {"norm": "backward"}},
        {"multiply": {"in": ["_", "the response"]}, "as": "spectrum"},
        "ifft",
        {"magnitude": {}, "as": "y"},
        {"peak": {"axes": [-1]}, "as": "place"},
    ],
    "outputs": {"y": {}, "spectrum": {}, "place": {"from": "place"}},
}
WITHOUT_PLACE = {**FILTER, "outputs": {"y": {}, "spectrum": {}}}


def loss_by(fft):
    return lambda x, h: (abs(fft.ifft(fft.fft(x) * h)) ** 3).sum() + (fft.fft(x) * h).imag.sum()


def loss_of(layer):
    def loss(x, h):
        results = layer(x, h)
        return (results["y"] ** 3).sum() + results["spectrum"].imag.sum()

    return loss


@pytest.fixture
def torch():
    return pytest.importorskip("torch", "2.4")


@pytest.fixture
def tensors(torch, device):
    arrays = noise((3, 10), np.float64), noise(10, np.complex128)
    return [torch.tensor(array, device=device, requires_grad=True) for array in arrays]


@pytest.fixture
def jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax", "0.7")


def test_neither_library_is_imported_unasked(package):
    script = "import sys, wavefuse; assert not {'torch', 'jax'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", script], cwd=BUILD / "python", check=True)


@pytest.mark.parametrize("compiled", [False, True])
def test_pytorch_gets_its_own_gradients(package, torch, tensors, device, compiled):
    loss = loss_of(package.torch.Pipeline(FILTER, device=device))
    loss = torch.compile(loss, fullgraph=True) if compiled else loss
    for given in tensors, [tensors[0][:2, ::2], tensors[1][5:].conj()]:
        expected = torch.autograd.grad(loss_by(torch.fft)(*given), tensors)
        torch.testing.assert_close(torch.autograd.grad(loss(*given), tensors), expected)


def test_steps_in_a_row_get_their_own_gradients(package, torch, tensors, device):
    loss = loss_of(package.torch.Pipeline(FILTER, device=device))
    for step, wanted in enumerate([[0, 1], [0, 1], [0], [1], [1]]):
        given = [(x.detach() + step).requires_grad_(i in wanted) for i, x in enumerate(tensors)]
        learned = [given[i] for i in wanted]
        expected = torch.autograd.grad(loss_by(torch.fft)(*given), learned)
        torch.testing.assert_close(torch.autograd.grad(loss(*given), learned), expected)


def test_a_tracer_sees_the_operator(package, torch, tensors, device):
    from torch.fx.experimental.proxy_tensor import make_fx

    loss = loss_of(package.torch.Pipeline(FILTER, device=device))
    traced = make_fx(lambda *given: torch.autograd.grad(loss(*given), given))(*tensors)
    assert "wavefuse.run." in traced.code and "wavefuse.run_backward." in traced.code
    other = [(2 * x).detach().requires_grad_() for x in tensors]
    with torch.no_grad():
        found = traced(*other)
    torch.testing.assert_close(found, torch.autograd.grad(loss_by(torch.fft)(*other), other))


def test_the_operator_passes_pytorchs_checks(package, torch, tensors, device):
    layer = package.torch.Pipeline(WITHOUT_PLACE, device=device)
    assert torch.autograd.gradcheck(lambda *given: tuple(layer(*given).values()), tensors)
    names = package.torch._BETWEEN.join(layer.pipeline.inputs)
    assert set(torch.library.opcheck(package.torch._run, (layer._key, names, tensors)).values()) == {"SUCCESS"}


@pytest.mark.filterwarnings("ignore")
def test_gradcheck_on_random_pipelines(package, torch, device):
    checked = 0
    for seed in range(60):
        config, arrays = random_case(seed)
        layer = package.torch.Pipeline(config, device=device)
        given = [torch.tensor(x, device=device, requires_grad=x.dtype.kind in "fc") for x in arrays.values()]
        if sum(x.numel() for x in [*given, *layer(*given).values()]) > 2000:
            continue
        try:
            assert torch.autograd.gradcheck(lambda *x, run=layer: tuple(run(*x).values()), given, fast_mode=True), seed
            checked += 1
        except package.ConfigError as error:
            assert "has no gradient" in str(error)
    assert checked >= 15


def test_a_module_may_be_copied_and_dropped(package, torch, tensors, device):
    layer = package.torch.Pipeline(FILTER, device=device)
    losses = [loss_of(each)(*tensors) for each in (copy.deepcopy(layer), pickle.loads(pickle.dumps(layer)))]
    del layer
    gc.collect()
    expected = torch.autograd.grad(loss_by(torch.fft)(*tensors), tensors)
    for loss in losses:
        torch.testing.assert_close(torch.autograd.grad(loss, tensors), expected)


def test_a_second_derivative_is_an_error(package, torch, tensors, device):
    loss = loss_of(package.torch.Pipeline(FILTER, device=device))(*tensors)
    first, _ = torch.autograd.grad(loss, tensors, create_graph=True)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        first.sum().backward()


def test_jax_gets_its_own_gradients(package, jax, device):
    x, h = jax.device_put((noise((3, 10)), noise(10, np.complex64)), jax.devices(device)[0])
    loss, own = loss_of(package.jax.Pipeline(WITHOUT_PLACE, device=device)), loss_by(jax.numpy.fft)
    for change in (
        lambda f: f,
        jax.jit,
        lambda f: jax.grad(f, 1),
        lambda f: jax.jit(jax.grad(f, (0, 1))),
        lambda f: jax.vmap(jax.grad(f), (0, None)),
    ):
        for result, expected in zip(*(jax.tree.leaves(change(f)(x, h)) for f in (loss, own)), strict=True):
            assert_close(np.asarray(result), np.asarray(expected))


def test_what_jax_cannot_do_is_explained(package, jax):
    x = noise((3, 10))
    with pytest.raises(package.ConfigError, match="use wavefuse.jax"):
        jax.jit(lambda x: package.Pipeline(FILTER)(x, x)["y"])(x)
    with pytest.raises(package.ConfigError, match="'place' is int64: set jax_enable_x64"):
        package.jax.Pipeline(FILTER)(x, x)
    config = {"inputs": {"x": {}}, "stages": ["sort"], "outputs": {"y": {}}}
    with pytest.raises(Exception, match="'sort' has no gradient"):
        jax.grad(lambda x: package.jax.Pipeline(config)(x)["y"][0, 0])(x).block_until_ready()
    with pytest.raises(package.ConfigError, match="depends on the data"):
        package.jax.Pipeline({**config, "stages": ["nonzero"]})(x)
