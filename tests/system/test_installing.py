"""What `make run` does before it installs anything."""

import runpy
import shutil
import subprocess
import sys

import pytest

from tests.paths import ROOT
from tests.servers import program

problem = runpy.run_path(str(ROOT / "scripts/check_python.py"))["problem"]


@pytest.mark.parametrize(
    ("python", "advice"),
    [
        (((3, 10), "linux", "x86_64", True), "Python 3.11 to 3.14, and this is 3.10"),
        (((3, 15), "darwin", "arm64", True), "Python 3.11 to 3.14, and this is 3.15"),
        (((3, 12), "darwin", "x86_64", True), "On an Intel Mac, use Docker"),
        (((3, 12), "win32", "AMD64", True), "in WSL or with Docker"),
        (((3, 12), "linux", "armv7l", True), "x86-64 or ARM64"),
        (((3, 12), "linux", "aarch64", False), "apt install python3.12-venv"),
    ],
)
def test_a_python_that_cannot_install_it_is_told_what_to_change(python, advice):
    assert advice in problem(*python)


def test_pythons_with_wheels_pass():
    assert problem((3, 11), "linux", "x86_64", True) is problem((3, 14), "darwin", "arm64", True) is None


def test_an_environment_that_a_failure_left_without_pip_is_made_anew(tmp_path):
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    steps = subprocess.check_output([program("make"), "--dry-run", "run"], cwd=tmp_path, text=True)
    assert steps.index("check_python.py") < steps.index("-m venv --clear") < steps.index("-m pip install")
