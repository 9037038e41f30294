"""Says why this Python can't install Linkwright, before pip spends minutes trying to build a library.

`make` runs it with whatever Python it was given, so it uses nothing that an old one lacks.
"""

import importlib.util
import platform
import sys

# The versions and machines that numba, llvmlite and pyarrow all publish wheels for.
MIN_VERSION, MAX_VERSION = (3, 11), (3, 14)
MACHINES = [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64")]
DOCKER = "Docker (see docs/operating/deployment.md)"


def problem(version, system, machine, has_ensurepip):
    """What to change, or None if nothing stands in the way."""
    dotted = ".".join(map(str, version))
    if system in ("win32", "cygwin", "msys"):
        return "On Windows, run Linkwright in WSL or with " + DOCKER + "."
    if (system, machine) == ("darwin", "x86_64"):
        return (
            "This Python is for Intel Macs, which Linkwright's libraries are no longer built for. "
            "On Apple silicon, install an arm64 Python. On an Intel Mac, use " + DOCKER + "."
        )
    if (system, machine) not in MACHINES:
        return "Linkwright runs on Linux (x86-64 or ARM64) and on Apple silicon. Here, use " + DOCKER + "."
    if not MIN_VERSION <= version <= MAX_VERSION:
        return (
            "Linkwright needs Python 3.11 to 3.14, and this is " + dotted + ". "
            "Install one of those and name it, as in: make run PYTHON=python3.13"
        )
    if not has_ensurepip:
        return (
            "This Python can't make a virtual environment. On Debian or Ubuntu, run "
            "`sudo apt install python" + dotted + "-venv`, and then make again."
        )
    return None


if __name__ == "__main__":
    has_ensurepip = importlib.util.find_spec("ensurepip") is not None
    sys.exit(problem(sys.version_info[:2], sys.platform, platform.machine(), has_ensurepip))
