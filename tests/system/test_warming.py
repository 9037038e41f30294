import gc

from numba.core.dispatcher import Dispatcher

import linkwright
from linkwright.synth.people import generate, generate_two
from recordlinkage_site.server.warm_up import warm_up
from tests.paths import ROOT
from tests.stack import Stack

FIRMS = ROOT / "tests/engine/cases/company-names"


def loaded_loops():
    gc.unfreeze()  # What Django imported is frozen, which would hide it.
    loops = [each for each in gc.get_objects() if isinstance(each, Dispatcher)]
    return {(loop.py_func.__qualname__, str(types)) for loop in loops for types in loop.signatures}


def loops_that_first_jobs_add():
    warm_up()
    warm, two = loaded_loops(), generate_two(900, 700, seed=1)
    assert warm
    linkwright.link(generate(1500, seed=1).table.cells.to_pandas())
    linkwright.link(two.a.table.cells.to_pandas(), two.b.table.cells.to_pandas(), id="id")
    linkwright.link(two.a.table.cells.to_pandas(), metric="jaro")
    linkwright.link(FIRMS / "a.csv", FIRMS / "b.csv", id="id")
    return loaded_loops() - warm


def test_after_warming_up_a_first_job_compiles_nothing(tmp_path):
    with Stack(tmp_path) as fresh:
        assert fresh.call(loops_that_first_jobs_add) == set()
