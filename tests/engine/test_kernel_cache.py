"""Compiled kernels follow a change in another file, as after `git pull`."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.full

PARTS = """
from typing import NamedTuple
import numpy as np
from numba import njit

BY_NAME = 1
BY_MODULE = 10
TABLE = np.array([100])
INDIRECT = 1000
UNUSED = 5

class Pair(NamedTuple):
    first: int
    second: int

@njit(cache=True)
def called():
    return 10000 + INDIRECT
"""
KERNELS = """
from numba import njit
from linkwright import parts
from linkwright.parts import BY_NAME, TABLE, Pair, called

@njit(cache=True)
def by_name():
    return BY_NAME

@njit(cache=True)
def by_module():
    return parts.BY_MODULE

@njit(cache=True)
def by_table():
    return TABLE[0]

@njit(cache=True)
def by_call():
    return defined_later()

@njit(cache=True)
def defined_later():
    return called()

@njit(cache=True)
def by_field(pair: Pair):
    return pair.first
"""
PROGRAM = """
import sys, {first_import}, linkwright
linkwright.__path__.append(sys.argv[1])
from linkwright.kernels import *
kernels = [by_name, by_module, by_table, by_call]
print(*(kernel() for kernel in kernels), by_field(Pair(first=1, second=2)), end=" compiled: ")
print(sum(len(kernel.stats.cache_misses) for kernel in [*kernels, by_field]))
"""


def test_a_kernel_is_compiled_again_exactly_when_something_that_it_uses_has_changed(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}

    def run(parts, first_import="os"):
        (tmp_path / "parts.py").write_text(parts)
        command = [sys.executable, "-B", "-c", PROGRAM.format(first_import=first_import), tmp_path]
        return subprocess.check_output(command, env=environment, text=True).strip()

    assert run(PARTS) == "1 10 100 11000 1 compiled: 5"
    assert run(PARTS.replace("UNUSED = 5", "UNUSED = 6"), "numba") == "1 10 100 11000 1 compiled: 0"
    changed = PARTS.replace("= 1", "= 2").replace("[100]", "[200]")
    changed = changed.replace("first: int\n    second: int", "second: int\n    first: int")
    assert run(changed) == "2 20 200 12000 1 compiled: 5"
    assert run(changed.replace("return 10000", "return 20000")) == "2 20 200 22000 1 compiled: 1"
