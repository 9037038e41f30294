import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import linkwright
from linkwright.lists import ListBusy
from linkwright.progress import Progress
from tests.engine.lists.conftest import ANN, crm, crosswalk


@pytest.mark.parametrize("is_new", [False, pytest.param(True, marks=pytest.mark.full)], ids=["loaded", "new"])
def test_twenty_writers_putting_one_new_person_make_one_entity(place, loaded, is_new):
    if not is_new:
        with linkwright.open_list(**place) as kept:
            kept.restore(io.BytesIO(loaded))
    start = Barrier(20)

    def put(number):
        start.wait()
        with linkwright.open_list(**place) as own:
            return own.put("web", number, ANN)

    with ThreadPoolExecutor(20) as pool:
        [entity_id] = set(pool.map(put, range(20)))
    with linkwright.open_list(**place) as kept:
        assert len(kept.entity(entity_id).records) == 20


def test_during_a_load_readers_see_the_list_as_it_was_and_writers_wait(kept, place):
    before, seen = crosswalk(kept), []

    class Looking(Progress):
        def advance(self, done, doing):
            if doing == "Storing the list":
                with linkwright.open_list(**place, wait=0.05) as other:
                    seen.append((crosswalk(other), other.match(crm().iloc[-1])[0].decision))
                    with pytest.raises(ListBusy):
                        other.put("crm", "ann", ANN)

    kept.load("crm", crm()[:300], confirm=True, progress=Looking())
    assert seen == [(before, "link")]


KILLED_BEFORE_COMMIT = """
import os, sys, linkwright
from linkwright.lists.writing import Writer
from linkwright.synth.people import generate

finish = Writer.finish
Writer.finish = lambda writer: (finish(writer), os.kill(os.getpid(), 9))
linkwright.open_list(sys.argv[1], schema=sys.argv[2]).load("crm", generate(3000).table, confirm=True)
"""


@pytest.mark.full
def test_a_load_that_is_killed_changes_nothing(kept, place):
    before = crosswalk(kept), kept.info()
    command = [
        sys.executable,
        "-c",
        KILLED_BEFORE_COMMIT,
        os.fspath(place["location"]),
        place.get("schema", ""),
    ]
    assert subprocess.run(command, check=False).returncode == -9
    assert (crosswalk(kept), kept.info()) == before
    assert kept.put("crm", "again", crm().iloc[0].drop("id")) == kept.record("crm", crm().id[0]).entity_id
