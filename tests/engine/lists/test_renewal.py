"""A list that another release stored is renewed before it is used."""

from linkwright.lists import sql, state
from tests.engine.lists.conftest import ANN, crosswalk


def test_outdated_standard_forms_and_keys_are_renewed_and_nothing_else_changes(kept, monkeypatch):
    ann = kept.put("crm", "ann", ANN)
    before = crosswalk(kept), kept.info(), kept.changes()
    with kept._database.writing() as connection:
        connection.execute(sql.records.update().values(standard="as another release had it"))
        connection.execute(sql.buckets.delete())
    assert not kept.match(ANN)

    monkeypatch.setattr(state, "STANDARDISER", "a later one")
    best = kept.match(ANN)[0]
    assert (best.entity_id, best.decision) == (ann, "link")
    assert (crosswalk(kept), kept.info(), kept.changes()) == before
    kept.undo()
    assert crosswalk(kept) == {("crm", "ann"): ann}


def test_a_list_whose_records_have_all_gone_is_renewed(empty, monkeypatch):
    empty.put("web", "1", ANN)
    empty.delete("web", "1")
    monkeypatch.setattr(state, "STANDARDISER", "a later one")
    assert empty.match(ANN) == []
    assert empty.put("web", "1", ANN) == empty.put("web", "2", ANN)
