"""Processes that a launcher starts together share one run only if they were given the same one."""

import shlex
import subprocess

import numpy as np
import pytest
from support import COMMAND, assert_same
from test_spread import MPIRUN, needs_mpi

CONFIG = """
params: {gain: 1}
inputs: {x: {file: in0.npy}}
stages: [expr: _ * $gain + 1]
outputs: {y: {file: out0.npy}}
"""
RUN = f"{shlex.quote(str(COMMAND))} run --device cpu"
SIGNAL = np.arange(300_001.0)


@pytest.fixture
def folder(wavefuse):
    wavefuse.config(CONFIG)
    np.save(wavefuse.folder / "in0.npy", SIGNAL)
    return wavefuse.folder


def in_two_processes(folder, script):
    """$R is the rank."""
    words = [*MPIRUN, "-n", "2", "sh", "-c", f"R=$OMPI_COMM_WORLD_RANK; {script}"]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=120, check=False)


def assert_refused(folder, script, *phrases):
    done = in_two_processes(folder, script)
    assert (done.returncode, done.stderr.count("error:")) == (2, 1), done.stderr
    assert all(phrase in done.stderr for phrase in [*phrases, "--independent"]), done.stderr
    assert not list(folder.rglob("out*"))


@needs_mpi
@pytest.mark.parametrize(
    ("arguments", "phrases"),
    [
        ("pipeline.yaml -i in$R.npy", ["the input 'x'", "'in0.npy'", "'in1.npy'"]),
        ("pipeline.yaml -i short$R.npy", ["the input 'x'", "float64[5]", "float64[6]"]),
        ("pipeline.yaml --set gain=$R", ["the parameter 'gain': process 0 has 0, and process 1 has 1"]),
        ("pipeline.yaml -o out$R.npy", ["the output 'y'", "'out1.npy'"]),
        ("pipeline.yaml --chunk 1$R", ["--chunk", "11"]),
        ("config$R.yaml", ["the config", "'config1.yaml'"]),
    ],
)
def test_a_difference_is_refused_by_name(folder, arguments, phrases):
    np.save(folder / "in1.npy", np.where(SIGNAL == 12_345, 0, SIGNAL))
    for rank in 0, 1:
        np.save(folder / f"short{rank}.npy", np.ones(5 + rank))
        (folder / f"config{rank}.yaml").write_text(CONFIG.replace("+ 1", f"+ {rank}"))
    assert_refused(folder, f"exec {RUN} {arguments}", *phrases)


@needs_mpi
def test_one_name_for_two_files_is_refused(folder):
    for rank in 0, 1:
        (folder / f"{rank}").mkdir()
        np.save(folder / f"{rank}/in.npy", SIGNAL + rank)
    assert_refused(folder, f"cd $R; exec {RUN} ../pipeline.yaml -i in.npy", "process 1 has a different 'in.npy'")


@needs_mpi
def test_copies_of_one_file_are_one_input(folder):
    np.save(folder / "in1.npy", SIGNAL)
    done = in_two_processes(folder, f"exec {RUN} pipeline.yaml -i in$R.npy")
    assert (done.returncode, done.stdout.count("y: ")) == (0, 1), done.stderr
    assert_same(np.load(folder / "out0.npy"), SIGNAL + 1)


@needs_mpi
def test_independent_processes_each_do_their_own_run(folder):
    np.save(folder / "in1.npy", -SIGNAL)
    done = in_two_processes(folder, f"exec {RUN} pipeline.yaml --independent -i in$R.npy -o out$R.npy --set gain=1$R")
    assert (done.returncode, done.stderr) == (0, "")
    assert_same(np.load(folder / "out0.npy"), 10 * SIGNAL + 1)
    assert_same(np.load(folder / "out1.npy"), -11 * SIGNAL + 1)


@needs_mpi
def test_a_process_that_no_other_joins_gives_up(folder):
    done = in_two_processes(folder, f"[ $R = 1 ] && exec sleep 100; WAVEFUSE_JOIN_SECONDS=1 exec {RUN} pipeline.yaml")
    assert done.returncode == 1
    assert all(phrase in done.stderr for phrase in ["not all of them have joined", "--independent"]), done.stderr


@pytest.mark.parametrize(
    ("variable", "launcher"), [("SLURM_STEP_NUM_TASKS", "srun"), pytest.param("PMI_SIZE", "MPICH", marks=needs_mpi)]
)
def test_processes_that_cannot_be_joined_are_told(wavefuse, folder, monkeypatch, variable, launcher):
    monkeypatch.setenv(variable, "4")
    message = wavefuse.run(folder / "pipeline.yaml").stderr
    assert all(phrase in message for phrase in [launcher, "4 processes", "cannot be joined"]), message
    assert_same(np.load(folder / "out0.npy"), SIGNAL + 1)
    assert not wavefuse.run(folder / "pipeline.yaml", "--independent").stderr


def test_a_slurm_batch_script_is_one_process(wavefuse, folder, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    assert not wavefuse.run(folder / "pipeline.yaml").stderr


@needs_mpi
def test_processes_of_srun_with_pmix_are_joined(folder):
    # Open MPI's launcher stands in: it serves PMIx as srun does.
    done = in_two_processes(folder, f"unset OMPI_COMM_WORLD_SIZE; SLURM_STEP_NUM_TASKS=2 exec {RUN} pipeline.yaml")
    assert (done.returncode, done.stdout.count("y: ")) == (0, 1), done.stderr
    assert_same(np.load(folder / "out0.npy"), SIGNAL + 1)
