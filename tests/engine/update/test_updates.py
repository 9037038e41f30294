import numpy as np
import pytest

import linkwright
from linkwright.synth.people import generate
from tests.engine.scored import answers, concluded, decided, groups, lines, named, table

MASTER = table("id,name,phone\nM1,Al Poe,5550101\nM2,Bo Day,5550102\nM3,Cy Orr,5550103")
NEW = table("id,name,phone\nx,Al Pow,5550199\ny,Di Fox,5550104\nz,Di Fox,")
MATCHES = {("M1", "x"): 0.99, ("y", "z"): 0.99}
BRIDGE = {("M1", "x"): 0.9, ("M2", "x"): 0.8}


def updated(pairs, **settings):
    return concluded(MASTER, NEW, pairs=pairs, kind="update", **settings)


def changes(result):
    return [
        tuple(filter(None, (row[key] for key in row if key != "entity_id")))
        for row in lines(result, "changes")
    ]


def test_master_ids_are_kept_and_new_rows_that_match_each_other_share_a_new_one():
    merged = lines(updated(MATCHES), "merged")
    assert [row["entity_id"] for row in merged[:3]] == ["M1", "M2", "M3"]
    assert [row["name"] for row in merged] == ["Al Poe", "Bo Day", "Cy Orr", "Di Fox"]
    assert merged[0]["phone"] == "5550199"


@pytest.mark.parametrize("first", ["merge", "update"])
@pytest.mark.parametrize("next_is_whole", [True, False])
@pytest.mark.full
def test_rows_that_came_with_a_whole_name_are_still_known_by_it_next_month(first, next_is_whole):
    parts = generate(400, seed=1, duplicates=0).table.cells.to_pandas()
    names = (parts.given_name + " " + parts.surname).str.strip()
    whole = parts.drop(columns=["given_name", "surname"]).assign(full_name=names)
    if first == "merge":
        job = linkwright.link(parts[:200], whole[200:300], id="id")
    else:
        job = linkwright.link(parts[:200], id="id").update(whole[200:300])
    assert job.merged.full_name.tolist() == names[:300].tolist()

    later = job.update((whole if next_is_whole else parts)[150:])
    assert ["full_name"] in [column["a"] for column in later.summary["spec"]["columns"]]
    assert later.merged.full_name.tolist() == names.tolist()
    assert later.merged.surname[300:].tolist() == (
        [""] * 100 if next_is_whole else parts.surname[300:].tolist()
    )


@pytest.mark.parametrize("new", ["id,name,city\nx,Al,Elly", "id,name,street,city\nx,Al,,Elly"])
def test_a_town_alone_does_not_wipe_out_the_masters_street(new):
    result = concluded(
        table("id,name,street,city\nM,Al,1 Oak St,Ely"), table(new), pairs={"Mx": 1}, kind="update"
    )
    assert lines(result, "merged")[0].items() >= {"street": "1 Oak St", "city": "Ely"}.items()
    assert changes(result)[1:] == [("differs", "x", "city", "Ely", "Elly", "Ely")]


def test_a_part_of_the_old_address_that_a_move_empties_is_reported():
    master, new = table("id,name,street,zip\nM,Al,1 Oak St,03959"), table("id,name,street\nx,Al,2 Elm Rd")
    result = concluded(master, new, pairs={"Mx": 1}, kind="update")
    assert lines(result, "merged")[0]["zip"] == ""
    assert ("changed", "x", "zip", "03959") in changes(result)


def test_a_lists_own_entity_id_column_stays_one_column_through_updates():
    rows = generate(90, seed=1, duplicates=0).table.cells.to_pandas().rename(columns={"id": "entity_id"})
    job = linkwright.link(rows[:30], id="entity_id").update(rows[30:60]).update(rows[60:])
    assert list(job.merged) == ["entity_id", "entity_id_a", *rows.columns[1:]]
    assert job.merged.entity_id_a.tolist() == rows.entity_id.tolist()


def test_a_file_that_lacks_a_column_keeps_the_choice_of_the_others_and_a_renamed_one_is_found():
    rows = generate(200, seed=1).table.cells.to_pandas()
    job = linkwright.link(rows[:150], id="id", columns=["given_name", "surname", "address", "phone"])

    def compared(new):
        return [column["b"] or column["a"] for column in job.update(new).summary["spec"]["columns"]]

    assert compared(rows[150:].drop(columns="phone")) == [["given_name"], ["surname"], ["address"]]
    assert ["Telephone"] in compared(rows[150:].rename(columns={"phone": "Telephone"}))


def test_the_change_report_lists_what_was_added_matched_changed_and_unseen():
    assert changes(updated(MATCHES)) == [
        ("added", "y"),
        ("added", "z"),
        ("matched", "x"),
        ("changed", "x", "phone", "5550101", "5550199", "5550199"),
        ("differs", "x", "name", "Al Poe", "Al Pow", "Al Poe"),
        ("unseen", "M2"),
        ("unseen", "M3"),
    ]


@pytest.mark.parametrize(
    ("column", "old", "new", "is_news"),
    [
        ("phone", "348-651-0063", "3486510063", False),
        ("phone", "348-651-0063 x12", "348-651-0063 x14", True),
        ("joined", "1970-04-29", "04/29/1970", False),
        ("updated", "2020-01-01 10:00", "2020-01-01 11:00", True),
        ("street", "1 Oak Street", "1 OAK ST.", False),
        ("street", "1 Oak Street", "2 Oak Street", True),
        ("zip", "03959", "3959", False),
        ("status", "Lapsed", "LAPSED", False),
        ("blood", "A+", "A-", True),
        ("amount", "1.50", "150", True),
    ],
)
def test_another_spelling_changes_neither_the_master_nor_the_report(column, old, new, is_news):
    master, rows = table(f"id,name,{column}\nM,Al,{old}"), table(f"id,name,{column}\nx,Al,{new}")
    result = concluded(master, rows, pairs={"Mx": 1}, kind="update")
    assert lines(result, "merged")[0][column] == (new if is_news else old)
    assert result.summary["changes"]["changed"] == is_news
    asked = concluded(master, rows, pairs={"Mx": 1}, kind="update", merge_rules={column: "prefer-b"})
    assert (
        asked.summary["changes"]["changed"] == (lines(asked, "merged")[0][column] == new) == (column != "zip")
    )


@pytest.mark.parametrize("pairs", [BRIDGE, {("M1", "x"): 0.6, ("M2", "x"): 0.4}])
def test_a_new_row_that_bridges_two_master_rows_goes_to_review(pairs):
    result = updated(pairs)
    assert (groups(result), set(decided(result).values())) == ([], {"review"})
    assert ("review", "x") in changes(result)


@pytest.mark.parametrize("verdict", [("M2", "x", "same"), ("M1", "x", "different")])
def test_one_answer_settles_a_bridge(verdict):
    result = updated(BRIDGE, decisions=answers(updated(BRIDGE), verdict))
    assert (groups(result), result.summary["counts"]["review"]) == (["M2 x"], 0)


@pytest.mark.parametrize(
    ("verdict", "expected"), [(("y", "z", "different"), ["M1 y"]), (("M2", "y", "same"), ["M1 z", "M2 y"])]
)
def test_a_decision_about_new_rows_is_not_one_about_the_master_row_that_they_joined(verdict, expected):
    pairs = {("M1", "y"): 0.99, ("M1", "z"): 0.9}
    result = updated(pairs, decisions=answers(updated(pairs), verdict))
    assert groups(result) == expected
    assert groups(updated(pairs, decisions=result.decisions)) == expected


def test_new_rows_never_chain_two_master_rows():
    result = updated({("M1", "y"): 0.99, ("M2", "z"): 0.99, ("y", "z"): 0.99}, level=0.2)
    assert [row["entity_id"] for row in lines(result, "merged")][:3] == ["M1", "M2", "M3"]


def test_master_rows_are_merged_when_asked_and_the_retired_id_is_reported():
    result = updated({("M2", "M3"): 0.99}, merge_master=True)
    retired = [(row["id"], row["entity_id"]) for row in lines(result, "changes") if row["change"] == "merged"]
    assert retired == [("M3", "M2")]


def test_an_id_is_not_used_again_after_its_entity_has_left_the_master():
    used, master = {"M1"}, named("M1")
    for month in range(4):
        # The same person arrives each month, and each month the user has taken them off the list again.
        merged = lines(concluded(master, named("x", f"new{month}"), pairs={}, kind="update"), "merged")
        fresh = [row["entity_id"] for row in merged[len(master) :]]
        assert len(fresh) == 2
        assert used.isdisjoint(fresh)
        used.update(fresh)
        master = named(*master.cells["id"].to_pylist(), fresh[1])


def test_decisions_carry_over_to_rows_that_come_again_in_later_updates():
    columns = ["id", "first_name", "surname", "city", "phone"]
    rows = table(
        ",".join(columns) + "\n1,Jan,Poe,Ely,5550101\n2,Jon,Poe,Ely,5550101\n3,Zed,Quist,Bath,7778888"
    )
    frame = rows.cells.to_pandas()
    job = linkwright.link(frame, id="id", method="tolerance", level=0.75)
    job = job.decide(1, 2, "different", by="ana").decide(2, 3, "same", by="ana")
    ids = job.entities.entity_id.tolist()
    assert ids[0] != ids[1] == ids[2]
    for _ in range(2):
        job = job.update(frame)
        assert job.entities.query("source == 'b'").entity_id.tolist() == ids
        assert job.merged.reviewed_by.tolist() == ["ana", "ana"]


@pytest.mark.parametrize("method", ["auto", "tolerance"])
def test_rows_that_are_sent_again_join_their_own_master_rows_however_little_they_hold(method):
    rows = generate(400, seed=2, duplicates=0).table.cells.to_pandas()
    rows.loc[:99, ["date_of_birth", "phone", "sex"]] = ""
    master = rows.assign(entity_id="M" + rows.id)
    job = linkwright.link(master, rows[:100], kind="update", id_b="id", method=method, level=0.75)
    assert job.entities.entity_id[400:].tolist() == master.entity_id[:100].tolist()
    assert job.decide("MP001", "P001", "different").entities.entity_id[400] != "MP001"


def f1(entity, true_entity):
    def pairs(*labels):
        counts = np.unique(np.column_stack(labels), axis=0, return_counts=True)[1]
        return np.sum(counts * (counts - 1) // 2)

    entity = np.unique(entity, return_inverse=True)[1]
    return 2 * pairs(entity, true_entity) / (pairs(entity) + pairs(true_entity))


@pytest.mark.full
def test_dedupe_then_update_is_nearly_as_good_as_deduping_all_at_once():
    people = generate(20_000, seed=4)
    rows = people.table.cells.to_pandas()
    at_once = f1(linkwright.link(rows, id="id").entities.entity_id, people.entities)
    first = linkwright.link(rows[:16_000], id="id")
    second = first.update(rows[16_000:]).entities
    assert set(first.merged.entity_id) <= set(second.entity_id)
    in_turn = f1([*first.entities.entity_id, *second.query("source == 'b'").entity_id], people.entities)
    assert at_once > 0.99
    assert in_turn >= at_once - 0.02
