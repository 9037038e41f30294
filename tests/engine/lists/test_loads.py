import pandas as pd
import pytest

import linkwright
from linkwright import InputError
from linkwright.lists import LoadHeld, NotInList
from tests.engine.lists.conftest import ANN, crm, crosswalk
from tests.engine.people import people


def partition(entity_of):
    return set(map(frozenset, pd.Series(entity_of.keys()).groupby(list(entity_of.values())).agg(list)))


def second_month():
    rows = crm()[20:].copy()
    rows.loc[rows.index[:10], "phone"] = "212-555-0100"
    return pd.concat([rows, pd.DataFrame([ANN | {"id": "new"}])])


def test_a_first_load_finds_the_entities_of_a_job(empty):
    report = empty.load("crm", crm(), id="id")
    job = linkwright.link(crm(), id="id").entities
    assert partition(crosswalk(empty)) == partition(
        {("crm", row.id): row.entity_id for row in job.itertuples()}
    )
    assert (report.added, report.revision.refitted) == (600, True)
    assert (empty.info().records, empty.info().entities) == (600, job.entity_id.nunique())


def test_the_same_rows_in_another_order_and_spelling_change_nothing(kept):
    rows = crm().iloc[::-1, ::-1].rename(columns={"given_name": "Given Name", "id": "ID"})
    report = kept.load("crm", rows.assign(city=rows.city + " "))
    assert (report.unchanged, report.revision, kept.info().revision) == (600, None, 1)


def test_a_second_load_adds_changes_and_deletes_as_its_preview_says_and_keeps_ids(kept):
    before, preview = crosswalk(kept), kept.preview("crm", second_month())
    assert crosswalk(kept) == before
    report = kept.load("crm", second_month())
    for each in (preview, report):
        assert (each.added, each.changed, each.deleted, each.unchanged, each.hold) == (1, 10, 20, 570, "")
    assert {example.after["phone"] for example in preview.examples if example.kind == "changed"} == {
        "212-555-0100"
    }
    assert not report.revision.refitted
    after = crosswalk(kept)
    assert after.pop(("crm", "new")) not in before.values()
    assert after == {name: before[name] for name in after}
    assert len(after) == 580


def test_appending_deletes_nothing(kept):
    report = kept.load("crm", second_month().tail(3), append=True)
    assert (report.added, report.deleted, kept.info().records) == (1, 0, 601)


@pytest.mark.full
@pytest.mark.parametrize(
    ("rows", "words"),
    [(crm()[:400], "delete 200"), (crm()[:0], "delete 600"), (crm().drop(columns="postcode"), "change 5")],
    ids=["cut short", "header alone", "column lost"],
)
def test_an_unusual_load_is_held_until_it_is_confirmed_and_can_be_undone(kept, rows, words):
    before, merged = crosswalk(kept), kept.table("merged")
    with pytest.raises(LoadHeld, match=words):
        kept.load("crm", rows)
    assert kept.info().revision == 1
    kept.load("crm", rows, confirm=True)
    assert kept.info().records == len(rows)
    kept.undo()
    assert (crosswalk(kept), kept.table("merged")) == (before, merged)
    assert all(kept.resolve(entity_id) == entity_id for entity_id in set(before.values()))


def test_undo_restores_cells_and_ids_and_leaves_later_puts(kept):
    before, first = crosswalk(kept), crm().iloc[20]
    kept.load("crm", second_month())
    twin = kept.put("web", "1", ANN)
    kept.undo()
    assert crosswalk(kept) == before | {("web", "1"): twin}
    assert kept.record("crm", first.id).cells == first.to_dict()
    with pytest.raises(InputError, match="no load to undo"):
        kept.undo()


def test_undoing_the_first_load_of_a_source_removes_the_source(kept):
    before = crosswalk(kept)
    kept.load("events", crm()[:50][["surname", "given_name", "phone"]].assign(event="Gala"))
    assert [source.records for source in kept.info().sources] == [600, 50]
    kept.undo()
    assert (crosswalk(kept), [source.name for source in kept.info().sources]) == (before, ["crm"])


def test_rows_with_no_id_are_known_by_content_and_keep_their_id_through_an_edit(empty):
    rows = pd.concat([crm(), crm()[:1]], ignore_index=True).drop(columns="id")
    empty.load("sheet", rows)
    before = crosswalk(empty)
    assert empty.load("sheet", rows[::-1]).revision is None
    rows.loc[7, "phone"] = "212-555-0100"
    report = empty.load("sheet", rows[:-1])
    assert (report.added, report.changed, report.deleted) == (0, 1, 1)
    assert empty.record("sheet", "8").cells["phone"] == "212-555-0100"
    assert crosswalk(empty) == {name: entity for name, entity in before.items() if name != ("sheet", "601")}


def test_a_mapping_of_columns_is_remembered(kept):
    names = {"id": "k", "surname": "x1", "phone": "x2"}
    rows, mapping = crm()[:5].rename(columns=names), {theirs: ours for ours, theirs in names.items()}
    assert kept.load("web", rows, id="k", columns=mapping).columns["x1"] == "surname"
    assert all(kept.record("web", each).entity_id == kept.record("crm", each).entity_id for each in rows.k)
    assert kept.load("web", rows).revision is None


def test_a_unique_source_gives_an_entity_at_most_one_record(kept):
    kept.load("crm", crm(), unique=True)
    assert kept.info().entities == 600
    one = kept.put("crm", "one", ANN)
    assert kept.put("crm", "other", ANN) != one


def test_any_cell_is_stored_as_it_is(kept):
    note = 'a\x1fb\x1b1"c",\\N\r\n\\.\n%_'
    kept.load("crm", pd.DataFrame([ANN | {"id": "x", "note": note}]), append=True)
    assert kept.record("crm", "x").cells["note"] == note
    assert [record.id for record in kept.search("%_")] == ["x"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (crm().assign(id="1"), "repeated"),
        (crm().drop(columns="id"), "no column 'id'"),
        (crm().assign(id=crm().id * 200), "too long"),
    ],
    ids=["repeated", "absent", "long"],
)
def test_bad_ids_are_refused(kept, rows, words):
    with pytest.raises(InputError, match=words):
        kept.load("crm", rows)
    assert kept.info().revision == 1


def test_the_model_is_fitted_again_once_the_list_has_grown(empty):
    refitted = [
        empty.load("crm", crm()[start:end], id="id", append=True).revision.refitted
        for start, end in ((0, 450), (450, 500), (500, 600))
    ]
    assert refitted == [True, False, True]


@pytest.mark.parametrize("method", ["auto", "tolerance"])
def test_a_job_is_kept_with_its_ids_and_decisions(empty, method):
    one, other = people(600, 3)[1].iloc[0][["id_a", "id_b"]]
    job = linkwright.link(crm(), id="id", method=method).decide(one, other, "different", by="Mia")
    empty.keep(job, ["crm"])
    assert crosswalk(empty) == {("crm", row.id): row.entity_id for row in job.entities.itertuples()}
    empty.refit()
    assert empty.record("crm", one).entity_id != empty.record("crm", other).entity_id
    assert empty.explain(("crm", one), ("crm", other)).decided_by == "Mia"
    with pytest.raises(InputError, match="already"):
        empty.keep(job)


@pytest.mark.full
def test_a_merge_and_an_update_are_kept_and_take_a_later_load(tmp_path):
    old, new = crm()[:400], crm()[400:].drop(columns="id")
    jobs = {
        "merge": linkwright.link(old, new, id="id", id_b=""),
        "update": linkwright.link(old, id="id").update(new, id=""),
    }
    for name, job in jobs.items():
        with linkwright.open_list(tmp_path / name) as kept:
            kept.keep(job, ["old", "new"])
            assert list(crosswalk(kept).values()) == job.entities.entity_id.tolist()
            assert kept.load("new", new[::-1]).revision is None
            assert kept.put("new", "x", new.iloc[0]) == kept.record("new", "1").entity_id


def test_a_missing_or_damaged_list_is_refused(tmp_path):
    with pytest.raises(NotInList):
        linkwright.open_list(tmp_path / "none", create=False)
    assert not (tmp_path / "none").exists()
    (tmp_path / "list.sqlite3").write_text("id,name\n" * 100)
    with pytest.raises(InputError, match="not a list"):
        linkwright.open_list(tmp_path)
