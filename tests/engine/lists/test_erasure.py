import io
import signal
import subprocess
import sys

import pandas as pd
import pytest

import linkwright
from linkwright.lists import NotInList, WasErased
from tests.engine.lists.conftest import ANN, a_pair, crm, crosswalk
from tests.engine.people import people

OLD_ID = "annabel.q@example.org"
DISTINCTIVE = ["quistorp", "weirmouth", "555-0142", "5550142", "19610423", "1961-04-23", OLD_ID, "zanzibar"]


def with_ann(kept):
    """Put her into every table of the list, and return the file that she was loaded in."""
    rows = pd.concat([crm(), pd.DataFrame([ANN | {"id": "ann"}, ANN | {"id": OLD_ID, "city": "Zanzibar"}])])
    kept.load("crm", rows)
    ann = kept.put("web", "1", ANN)
    kept.edit(ann, "city", "Zanzibar East")
    kept.decide(("crm", OLD_ID), a_pair(kept)[0], "different", note="Mrs Quistorp rang")
    kept.refit()
    kept.load("crm", rows[:-1])
    return rows


def test_all_that_is_held_of_a_person_is_found(kept):
    with_ann(kept)
    found = kept.search("QUISTORP annabel")
    assert [record.id for record in found] == ["ann", "1", OLD_ID]
    held = kept.held(found[0].entity_id)
    assert [len(held[name]) for name in ("records", "earlier_records", "edits", "decisions")] == [2, 1, 1, 1]


def test_an_erased_person_stays_out_and_everyone_else_stays_as_they_were(kept):
    others = crosswalk(kept)
    rows, cursor = with_ann(kept), kept.info().cursor
    receipt = kept.erase("crm", OLD_ID)
    assert (receipt.records, receipt.decisions, receipt.edits) == ({"crm": 1, "web": 1}, 1, 1)
    assert [(each.kind, each.previous_entity_id) for each in kept.changes(cursor).changes] == [
        ("erased", receipt.entity_id)
    ]
    kept.undo()
    assert kept.load("crm", rows).erased == 2
    for source, own_id, record in (("web", "1", {"surname": "Lee"}), ("shop", "2", ANN)):
        with pytest.raises(WasErased):
            kept.put(source, own_id, record)
    with pytest.raises(NotInList):
        kept.record("crm", "ann")
    assert (crosswalk(kept), kept.search("quistorp"), kept.resolve(receipt.entity_id)) == (others, [], None)


def test_an_erased_person_is_known_by_other_values_and_their_family_is_let_in(kept):
    kept.put("web", "1", ANN | {"given_name": "Elizabeth"})
    kept.erase("web", "1")
    moved, undated = {"address": "2 Quay Street", "postcode": "10112", "phone": ""}, {"date_of_birth": ""}
    herself = [
        moved,
        moved | {"given_name": "Liz"},
        {"given_name": "Elisabeth", "address": "7 WEIRMOUTH LN", "phone": ""},
        {"surname": "Lindqvist"},
        {"date_of_birth": "1961-04-28"},
        moved | undated | {"surname": "Quistorpe", "phone": "(617) 555 0142"},
    ]
    others = [
        {"given_name": "Harriet"},
        {"date_of_birth": "1990-11-02"},
        undated | {"given_name": "Peter"},
        undated | moved,
    ]
    rows = [
        ANN | {"given_name": "Elizabeth", "id": f"n{at}"} | each for at, each in enumerate(herself + others)
    ]
    strangers = people(1500, 4)[0]
    report = kept.load("shop", pd.concat([pd.DataFrame(rows), strangers]), id="id")
    let_in = sorted(own for source, own in crosswalk(kept) if source == "shop" and own.startswith("n"))
    assert (report.erased, let_in) == (6, ["n6", "n7", "n8", "n9"])
    with pytest.raises(WasErased):
        kept.put("web", "2", ANN | moved | {"given_name": "Liz"})


def found_in(folder):
    stored = b"".join(path.read_bytes() for path in folder.iterdir()).lower()
    return [value for value in DISTINCTIVE if value.encode() in stored]


KILLED = """
import os, sys
import linkwright
from linkwright.lists import database, writing

setattr({owner}, "{step}", lambda self: os.kill(os.getpid(), 9))
linkwright.open_list(sys.argv[1]).erase("web", "1")
"""


@pytest.mark.full
@pytest.mark.parametrize(
    ("owner", "step", "left"), [("writing.Writer", "finish", 3), ("database.SqliteFile", "scrub", 0)]
)
def test_an_erasure_that_is_killed_is_whole_or_absent_and_is_finished_by_another(
    tmp_path, loaded, owner, step, left
):
    with linkwright.open_list(tmp_path) as kept:
        kept.restore(io.BytesIO(loaded))
        with_ann(kept)
        killed = subprocess.run(
            [sys.executable, "-c", KILLED.format(owner=owner, step=step), tmp_path], check=False
        )
        assert (killed.returncode, len(kept.search("quistorp"))) == (-signal.SIGKILL, left)
        kept.erase("web", "1")
        assert found_in(tmp_path) == []


def test_no_file_holds_an_erased_persons_values(tmp_path, loaded):
    with linkwright.open_list(tmp_path) as kept, linkwright.open_list(tmp_path) as reader:
        kept.restore(io.BytesIO(loaded))
        with_ann(kept)
        assert reader.match(ANN)
        assert found_in(tmp_path) == DISTINCTIVE
        kept.erase("web", "1")
        assert found_in(tmp_path) == []
        assert not reader.match(ANN)


def test_restoring_an_earlier_dump_does_not_bring_them_back(kept):
    with_ann(kept)
    kept.dump(earlier := io.BytesIO())
    kept.erase("web", "1")
    others = crosswalk(kept)
    kept.restore(earlier)
    assert (crosswalk(kept), kept.search("quistorp")) == (others, [])
    with pytest.raises(WasErased):
        kept.put("web", "9", ANN)
