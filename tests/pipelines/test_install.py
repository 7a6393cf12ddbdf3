"""The main job runs from each kind of installed copy, outside the checkout."""

import shutil
import subprocess
import sys

import pytest
from support import BUILD, CONFIGS, ROOT, SANITIZED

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


def test_an_installed_copy_can_be_moved_and_built_against(tmp_path):
    call("cmake", "--install", BUILD, "--prefix", tmp_path / "first", cwd=tmp_path)
    moved = (tmp_path / "first").rename(tmp_path / "moved here")
    check_main_job(moved / "bin/wavefuse", tmp_path)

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
    assert list(tmp_path.glob("venv/lib/*/site-packages/wavefuse/py.typed"))
