"""Running a config on arrays, whole or block by block."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._errors import ConfigError, Error
from ._errors import RunError as RunError  # pickles of version 0.1.0 look for it here
from ._libraries import HOST, Library, library_of
from ._repeated import Repeated, addresses_of, plain_layouts
from ._results import Axis as Axis  # and for this
from ._results import Results
from ._source import Path, Source, paths_of
from ._yaml import config_lines, settings


def _lend(arrays: dict[str, Any], library: Library, gpu: int) -> tuple[dict[str, object], bool]:
    """The arrays, ready for work on the library's stream, and whether any is another library's on a GPU."""
    lent: dict[str, object] = {}
    mixed = False
    for name, array in arrays.items():
        own = library_of(array)
        if lent and own.gpu(array) != gpu:
            raise ConfigError(f"'{name}' is not on the same device as the first array")
        foreign = gpu != HOST and type(own) is not type(library)
        lent[name] = own.lend(array, gpu, library.stream(gpu) if foreign else None)
        mixed |= foreign
    return lent, mixed


def _adopted(pieces: list[tuple[_core.Output, object]], like: Any, gpu: int) -> Results:
    library = library_of(like)
    results = Results()
    results._outputs = []
    for output, array in pieces:
        results[output[0]] = library.adopt(array, like, gpu)
        results._outputs.append(output)
    return results


def _blank(shape: Iterable[int], dtype: str) -> object:
    if dtype == "bfloat16":
        return _core.as_bfloat16(_blank(shape, "uint16"))
    return np.broadcast_to(np.zeros((), dtype), [int(length) for length in shape])


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


class Pipeline:
    """A config, loaded once and called on arrays. It may be called from several threads, and pickled.

    `config` is a path, a dict, or with `text=True` the YAML itself. The other arguments mean what the command's options
    do.
    """

    def __init__(
        self,
        config: Path | Mapping[str, object],
        params: Mapping[str, object] | None = None,
        device: str = "auto",
        *,
        plugins: Iterable[Path] | Path = (),
        threads: int = 0,
        no_fuse: bool = False,
        tune: bool = False,
        text: bool = False,
    ) -> None:
        places: tuple[str, ...] = ()
        if isinstance(config, Mapping):
            lines = config_lines(config)
            config, text, places = "\n".join(line for line, _ in lines), True, tuple(place for _, place in lines)
        name = os.fspath(config) if text else os.path.abspath(config)
        source = Source(name, text, settings(params), str(device), paths_of(plugins), threads, no_fuse, tune, places)
        self._adopt(source, source.load())

    @classmethod
    def _of(cls, source: Source, loaded: _core.Pipeline | None = None) -> Pipeline:
        pipeline = cls.__new__(cls)
        pipeline._adopt(source, loaded or source.load())
        return pipeline

    def _adopt(self, source: Source, loaded: _core.Pipeline) -> None:
        self._source = source
        self._by_gpu = {HOST: loaded}
        self._latest_change: tuple[dict[str, str], Pipeline] | None = None
        self._latest_call: Repeated | None = None
        self._latest_backward: tuple[list[str], Repeated | None] = [], None
        self.inputs: tuple[str, ...] = tuple(loaded.input_names())
        self.outputs: tuple[str, ...] = tuple(loaded.output_names())

    def __getstate__(self) -> dict[str, object]:
        loaded = "_by_gpu", "_latest_change", "_latest_call", "_latest_backward"
        return {name: value for name, value in vars(self).items() if name not in loaded}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(self._source, self._source.load())

    def __call__(self, /, *in_order: Any, **arrays: Any) -> Results:
        """Runs it. Each array replaces an input's own source, and is never modified.

        The results are new arrays of the same library, and on the same device, as the first array.
        """
        latest = self._latest_call
        is_whole = not arrays and len(in_order) == len(self.inputs)
        if latest and is_whole and latest.inputs == self.inputs and (results := latest.run(in_order)):
            return results
        return self._on_arrays(self._named(in_order, arrays), None)

    def run(
        self,
        inputs: Mapping[str, Any] | None = None,
        params: Mapping[str, object] | None = None,
        out: Mapping[str, Any] | None = None,
    ) -> Results:
        """A call with other parameters, with arrays to fill, or on files.

        `inputs` and `out` hold either arrays or paths. Files stream, as they do for the command, and the results are
        then NumPy's arrays of the outputs that `out` does not name.
        """
        pipeline = self._with(settings(params)) if params else self
        inputs, out = dict(inputs or {}), dict(out or {})
        if unknown := out.keys() - self.outputs:
            raise ConfigError(f"the config has no output named '{min(unknown)}': choose from {', '.join(self.outputs)}")
        given = [*inputs.values(), *out.values()]
        if not any(map(_is_path, given)):
            return pipeline._on_arrays(inputs, out)
        if not all(map(_is_path, given)):
            raise TypeError("one run takes either arrays or paths: for blocks from memory, use stream()")
        kept = [name for name in self.outputs if name not in out]
        with self._source:
            return _adopted(_core.run_files(pipeline._source, inputs, out, kept), None, HOST)

    def explain(self, /, *in_order: Any, **arrays: Any) -> str:
        """The plan for a call on these arrays, as `wavefuse explain` prints it. Nothing is compiled or run."""
        arrays = self._named(in_order, arrays)
        first = next(iter(arrays.values()), None)
        library = library_of(first)
        gpu = library.gpu(first)
        with self._source:
            return self._on(gpu).explain(_lend(arrays, library, gpu)[0])

    def _on_arrays(self, arrays: dict[str, Any], out: dict[str, Any] | None) -> Results:
        latest = self._latest_call
        if latest and not out and latest.inputs == tuple(arrays) and (results := latest.run(list(arrays.values()))):
            return results
        first = next(iter((arrays or out or {}).values()), None)
        library = library_of(first)
        gpu = library.gpu(first)
        lent, mixed = _lend(arrays, library, gpu)
        try:
            call = _core.Call(self._on(gpu), lent)
        except Error:
            with self._source:
                raise
        if call.finds_events():
            if out:
                raise ConfigError("a pipeline that finds events makes its own results: leave 'out' empty")
            return _adopted(call.collect(gpu, 0 if gpu == HOST else library.stream(gpu)), first, gpu)
        outputs = call.outputs()
        made = library.run_into(call, outputs, out, first, gpu) if out else library.run(call, [], outputs, first, gpu)
        results = Results(zip(self.outputs, made))
        results._outputs = outputs
        if not out and plain_layouts(arrays, library):
            self._latest_call = Repeated(call, arrays, library, gpu)
        if mixed:
            # Another library knows nothing of this stream, and would reuse its array as soon as that is freed.
            call.synchronize(library.stream(gpu))
        return results

    def _gradients(self, arrays: dict[str, Any], gradients: dict[str, Any], wanted: list[str]) -> list[Any]:
        """Those of the wanted inputs, from those of some outputs. All the arrays are of one library."""
        both = arrays | {f"{name}.grad": x for name, x in gradients.items()}
        last_wanted, latest = self._latest_backward
        if latest and (last_wanted, latest.inputs) == (wanted, tuple(both)) and (made := latest.run([*both.values()])):
            return list(made.values())
        first = next(iter(arrays.values()))
        library = library_of(first)
        gpu = library.gpu(first)
        with self._source:
            call = _core.Call(self._on(gpu), _lend(arrays, library, gpu)[0], _lend(gradients, library, gpu)[0], wanted)
        if call.finds_events():
            return list(_adopted(call.collect(gpu, 0 if gpu == HOST else library.stream(gpu)), first, gpu).values())
        if plain_layouts(both, library):
            self._latest_backward = wanted, Repeated(call, both, library, gpu)
        return library.run(call, [], call.outputs(), first, gpu)

    def _types(self, types: Mapping[str, tuple[Iterable[int], str]]) -> list[tuple[list[int], str]]:
        """The outputs' shapes and dtypes, from the inputs', for a library that must know them before a run."""
        blanks = {name: _blank(shape, dtype) for name, (shape, dtype) in types.items()}
        outputs = self._source.describe(self._by_gpu[HOST], blanks)
        for name, shape, _, _ in outputs:
            if -1 in shape:
                raise ConfigError(f"the length of '{name}' depends on the data: call a plain wavefuse.Pipeline for it")
        return [(shape, dtype) for _, shape, dtype, _ in outputs]

    def _with(self, changes: dict[str, str]) -> Pipeline:
        latest = self._latest_change
        if latest is None or latest[0] != changes:
            source = dataclasses.replace(self._source, params=self._source.params | changes)
            with source:
                latest = self._latest_change = changes, Pipeline._of(source, self._by_gpu[HOST].with_params(changes))
        return latest[1]

    def stream(self) -> Stream:
        """Starts a run that takes its inputs block by block."""
        return Stream(self)

    def _named(self, in_order: tuple[Any, ...], arrays: dict[str, Any]) -> dict[str, Any]:
        if not in_order:
            return arrays
        if len(in_order) > len(self.inputs) or (
            arrays and any(name in arrays for name in self.inputs[: len(in_order)])
        ):
            raise TypeError(f"give each of the inputs {', '.join(self.inputs)} at most once")
        return dict(zip(self.inputs, in_order, strict=False), **arrays)

    def _on(self, gpu: int) -> _core.Pipeline:
        if gpu in self._by_gpu:
            return self._by_gpu[gpu]
        device = f"cuda:{gpu}"
        if self._source.device not in ("auto", "cuda", device):
            raise ConfigError(f"the arrays are on {device}, but the pipeline was made for {self._source.device}")
        return self._by_gpu.setdefault(gpu, self._by_gpu[HOST].on(device))


class Stream:
    """One run of a pipeline on blocks, whose pieces join to the result of a whole run.

    The first push fixes which inputs take blocks, and their library, device, dtypes and other lengths.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._blocks: _core.Blocks | None = None
        self._early: dict[str, str] = {}  # what was set before the first push
        self._like: Any = None
        self._gpu = HOST
        self._names: tuple[str, ...] = ()  # of the last blocks
        self._layouts: list[object] = []

    def push(self, /, *in_order: Any, **blocks: Any) -> Results:
        """Takes blocks of any one length along their last axis. Gives what they complete of each output that grows."""
        blocks = self._pipeline._named(in_order, blocks)
        if self._blocks and self._names == tuple(blocks):
            library = library_of(self._like)
            if addresses := addresses_of(blocks.values(), self._layouts, library):
                places = {name: (address, x.nbytes) for (name, x), address in zip(blocks.items(), addresses)}
                stream = 0 if self._gpu == HOST else library.stream(self._gpu)
                return self._results(self._blocks.push_at(places, stream))
        blocks = {name: library_of(x).dense(x) for name, x in blocks.items()}
        first = next(iter(blocks.values()), None)
        library = library_of(first)
        gpu = library.gpu(first)
        if self._blocks is None:
            with self._pipeline._source:
                started = _core.Blocks(self._pipeline._on(gpu), _lend(blocks, library, gpu)[0], gpu)
            early, self._early = self._early, {}
            if early:
                started.set(early)
            self._blocks, self._like, self._gpu = started, first, gpu
        if gpu != self._gpu:
            raise ConfigError("these blocks are not on the same device as the first was")
        stream = 0 if gpu == HOST else library.stream(gpu)
        pieces = self._blocks.push(_lend(blocks, library, gpu)[0], stream)
        self._names, self._layouts = tuple(blocks), plain_layouts(blocks, library_of(self._like))
        return self._results(pieces)

    def set(self, /, **params: object) -> None:
        """Changes parameters that the config lists as `live`, from the next sample pushed.

        Before the first push, they are checked by that push.
        """
        if self._blocks is None:
            self._early.update(settings(params))
        else:
            self._blocks.set(settings(params))

    def finish(self) -> Results:
        """Ends the inputs. Gives the tail of each output that grows, and all of each other one."""
        if self._blocks is None:
            raise ConfigError("nothing was pushed: push a block first, which may be empty")
        return self._results(self._blocks.finish())

    def _results(self, pieces: list[tuple[_core.Output, object]]) -> Results:
        if len(pieces) > 1:
            pieces.sort(key=lambda piece: self._pipeline.outputs.index(piece[0][0]))
        return _adopted(pieces, self._like, self._gpu)
