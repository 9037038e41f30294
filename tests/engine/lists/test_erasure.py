import io

import pandas as pd
import pytest

import linkwright
from linkwright.lists import NotInList, WasErased
from tests.engine.lists.conftest import ANN, a_pair, crm, crosswalk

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


def test_no_file_holds_an_erased_persons_values(tmp_path, loaded):
    def found():
        stored = b"".join(path.read_bytes() for path in tmp_path.iterdir()).lower()
        return [value for value in DISTINCTIVE if value.encode() in stored]

    with linkwright.open_list(tmp_path) as kept, linkwright.open_list(tmp_path) as reader:
        kept.restore(io.BytesIO(loaded))
        with_ann(kept)
        assert reader.match(ANN)
        assert found() == DISTINCTIVE
        kept.erase("web", "1")
        assert found() == []
        assert not reader.match(ANN)
