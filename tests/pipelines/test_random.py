"""Random pipelines against their float64 references. WAVEFUSE_RANDOM_SEEDS=FIRST:END chooses others."""

import os

import pytest
from random_pipelines import Draw, as_yaml, config_of

SEEDS = range(*map(int, os.environ.get("WAVEFUSE_RANDOM_SEEDS", "0:200").split(":")))
GROUP = 20  # pipelines to a process, which takes a second to start on a GPU


def faults_of(command, draws, *options):
    """Runs pipelines together. If that fails, it runs each alone, to give the configs that show the faults."""
    config = config_of(draws)
    try:
        results = command.results(as_yaml(config), list(config["outputs"]), *options)
        values = [value for draw in draws for value in draw.outputs]
        faults = [fault for value, result in zip(values, results) if (fault := value.fault(result))]
    except AssertionError as error:
        faults = [str(error)]
    if not faults:
        return []
    alone = [report for draw in draws for report in faults_of(command, [draw], *options)] if len(draws) > 1 else []
    how = " ".join([*command.options, *options])
    return alone or [
        "\n".join([f"# seed {draws[0].seed}, run with {how}", *(f"# {fault}" for fault in faults), as_yaml(config)])
    ]


@pytest.mark.parametrize("first", SEEDS[::GROUP])
def test_random_pipelines(on_device, first):
    draws = [Draw(seed) for seed in range(first, min(first + GROUP, SEEDS.stop))]
    modes = [[], ["--no-fuse"], ["--chunk", str(draws[0].choice([61, 256, 1000, 4099]))]]
    if reports := [report for options in modes for report in faults_of(on_device, draws, *options)]:
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.mark.parametrize("first", SEEDS[::GROUP])
def test_random_pipelines_plan_for_a_gpu(wavefuse, first):
    draws = [Draw(seed) for seed in range(first, min(first + GROUP, SEEDS.stop))]
    assert wavefuse.explain(as_yaml(config_of(draws)), "--emit", "kernels")["kernels"] >= len(draws) / 2
