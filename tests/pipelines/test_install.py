"""The main job runs from each kind of installed copy, outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import BUILD, CONFIGS, ROOT, SANITIZED, run_released_program

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not for installing")


def call(*command, cwd):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_main_job(command, folder):
    shutil.copy(CONFIGS / "roundtrip.yaml", folder)
    assert "verify result: relative error" in call(
        command, "run", "roundtrip.yaml", "--verify", "-o", "r.npy", cwd=folder
    )
    assert str(folder) in call(command, "stages", "fft", cwd=folder)


def test_no_library_is_looked_for_in_the_current_folder(tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("This came with someone's data.")
    assert "cpu" in call(BUILD / "bin/wavefuse", "devices", cwd=tmp_path)
    for library in (BUILD / "lib").rglob("*.so"):
        for path in re.findall(r"path: \[(.*)\]", call("readelf", "--dynamic", library, cwd=tmp_path)):
            assert all(folder.startswith(("/", "$ORIGIN")) for folder in path.split(":")), library


def test_an_installed_copy_can_be_moved_and_built_against(tmp_path):
    call("cmake", "--install", BUILD, "--prefix", tmp_path / "first", cwd=tmp_path)
    moved = (tmp_path / "first").rename(tmp_path / "moved here")
    check_main_job(moved / "bin/wavefuse", tmp_path)
    run_released_program(moved / "lib", tmp_path)

    call(moved / "bin/wavefuse", "new-plugin", "outside", cwd=tmp_path)
    project = tmp_path / "outside"
    call("cmake", "-B", "build", cwd=project)
    assert str(moved) in (project / "build/CMakeCache.txt").read_text()
    call("cmake", "--build", "build", cwd=project)
    call("ctest", "--test-dir", "build", "--no-tests=error", cwd=project)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="it needs the package dpkg-dev")
def test_the_debian_package(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-D", "CPACK_COMPONENTS_ALL=main", cwd=tmp_path)
    (package,) = tmp_path.glob("wavefuse_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends", cwd=tmp_path)
    assert "fftw" in needs and "yaml-cpp" in needs and "cufft" not in needs
    call("dpkg-deb", "--extract", package, "root", cwd=tmp_path)
    check_main_job(tmp_path / "root/usr/bin/wavefuse", tmp_path)
    run_released_program(tmp_path / "root/usr/lib", tmp_path)
    documents = tmp_path / "root/usr/share/doc/wavefuse"
    assert "License: MIT and GPL-2+" in (documents / "copyright").read_text()
    assert "Matteo Frigo" in (documents / "notices/libfftw3-dev").read_text()


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="it needs dpkg")
@pytest.mark.skipif(not (BUILD / "lib/wavefuse/libwavefuse_cuda.so").exists(), reason="this build has no CUDA")
def test_the_debian_package_for_gpus_depends_on_what_it_opens(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-D", "CPACK_COMPONENTS_ALL=cuda", cwd=tmp_path)
    (package,) = tmp_path.glob("wavefuse-cuda_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends", cwd=tmp_path)
    assert all(name in needs for name in ["wavefuse (=", "cudart", "nvrtc", "cufft"])
    assert "doc/wavefuse-cuda/copyright" in call("dpkg-deb", "--contents", package, cwd=tmp_path)


@pytest.mark.parametrize(
    ("driver", "toolkit", "wanted"),
    [
        ("580.65.06", None, "nvidia-cuda-nvrtc==13"),
        ("535.104.05", "11.8", "nvidia-cuda-nvrtc-cu12"),
        ("580.65.06", "12.4", None),
        ("470.82.01", None, None),
        (None, None, None),
    ],
)
def test_nvidias_wheels_are_taken_for_a_driver_with_no_toolkit(tmp_path, monkeypatch, driver, toolkit, wanted):
    programs = tmp_path / "build/venv/bin"
    programs.mkdir(parents=True)
    scripts = {
        "nvidia-smi": f"echo {driver}; echo {driver}" if driver else "echo NVIDIA-SMI has failed; exit 9",
        "nvcc": f"echo 'Cuda compilation tools, release {toolkit}, V1'" if toolkit else "exit 127",
        "pip": 'mkdir build/cuda; echo "$@" >>asked',
        "apt-get": "true",
        "sudo": "true",
    }
    for name, script in scripts.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    (tmp_path / "tools").mkdir()
    shutil.copy(ROOT / "tools/install-packages", tmp_path / "tools")
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("CUDAToolkit_ROOT", str(tmp_path))
    (tmp_path / "asked").touch()
    for _ in range(2):
        call("tools/install-packages", "build", cwd=tmp_path)
    assert [wanted in line for line in (tmp_path / "asked").read_text().splitlines()] == ([True] if wanted else [])


@pytest.mark.slow
def test_pip_builds_and_installs_the_last_commit(tmp_path):
    call(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    call("venv/bin/pip", "wheel", "--no-deps", f"git+file://{ROOT}", cwd=tmp_path)
    call("venv/bin/pip", "install", *tmp_path.glob("wavefuse-*.whl"), cwd=tmp_path)
    check_main_job(tmp_path / "venv/bin/wavefuse", tmp_path)
    script = (
        "import wavefuse; assert abs(wavefuse.Pipeline('roundtrip.yaml')([[1.0, 2.0]])['result'][0, 1] - 2) < 1e-12"
    )
    call("venv/bin/python", "-c", script, cwd=tmp_path)
    run_released_program(*tmp_path.glob("venv/lib/*/site-packages/wavefuse/lib"), tmp_path)
    assert list(tmp_path.glob("venv/lib/*/site-packages/wavefuse/py.typed"))
    assert list(tmp_path.glob("venv/lib/*/site-packages/wavefuse/stages.pyi"))


@pytest.mark.slow
def test_the_repaired_wheel_needs_nothing_but_python(tmp_path):
    call("git", "clone", "-q", ROOT, "clone", cwd=tmp_path)
    call("clone/tools/wheel", cwd=tmp_path)
    (wheel,) = tmp_path.glob("clone/dist/wavefuse-*-manylinux*.whl")
    call("/usr/bin/python3", "-m", "venv", "venv", cwd=tmp_path)
    call("venv/bin/pip", "install", f"{wheel}[cuda]", cwd=tmp_path)
    check_main_job(tmp_path / "venv/bin/wavefuse", tmp_path)
    files = json.loads(call("venv/bin/wavefuse", "devices", "--json", cwd=tmp_path))["files"]
    assert len(files) == 3 and all(Path(path).is_relative_to(tmp_path) for path in files.values())

    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    modules = [path for path in site.glob("wavefuse/**/*.so") if not re.search("mpi|soapy", path.name)]
    found = re.findall(r"\t(\S+?)\.so\S* => (\S+)", call("ldd", *modules, cwd=tmp_path))
    with_python = {"c", "m", "mvec", "dl", "pthread", "rt", "resolv", "gcc_s", "stdc++", "z", "expat"}
    assert {name.removeprefix("lib") for name, path in found if not path.startswith(str(site))} <= with_python

    (info,) = site.glob("wavefuse-*.dist-info")
    metadata = (info / "METADATA").read_text()
    assert re.search(r"^License-Expression: MIT AND .*GPL-2.0-or-later AND .*LGPL", metadata, re.MULTILINE)
    notices = re.findall(r"^License-File: (.*)", metadata, re.MULTILINE)
    assert {"bundled/fftw3", "bundled/GPL-2"} < set(notices)
    assert all((info / "licenses" / name).is_file() for name in notices)
