import pandas as pd

import linkwright
from linkwright.sources.edits import Edit
from linkwright.synth.people import generate
from tests.engine.outputs.jobs import job
from tests.engine.scored import lines

ROWS = "id,name,town,opt out\n1a,Ann Cole,Leeds,Y\n1b,Ann Cole,Leeds,N\n2,Bob Shaw,York,N"


def test_the_latest_edit_of_a_cell_holds_and_is_shown_as_its_source():
    earlier = Edit(id="1a", column="town", value="Bath", at="2020-01-01")
    result = job(ROWS, edits=[Edit(id="1b", column="Town", value="Hull"), earlier])
    assert [row["town"] for row in lines(result, "merged")] == ["Hull", "York"]
    assert [row["town"] for row in lines(result, "sources")] == ["edited by hand", "a:2"]
    assert ("Hull", "Leeds") in [(line["kept"], line["lost"]) for line in lines(result, "lost")]


def test_an_edit_can_add_an_opt_out_but_never_lift_one():
    edits = [Edit(id="1a", column="opt out", value="N"), Edit(id="2", column="opt out", value="Y")]
    result = job(ROWS, edits=[*edits, Edit(id="9", column="town", value="Hull")])
    assert [row["opt out"] for row in lines(result, "merged")] == ["Y", "Y"]
    assert result.summary["warnings"] == [
        "Hand edits of rows or columns that are not in these files: 1.",
        "Hand edits set aside because they would lift an opt-out: 1.",
    ]


def test_an_edit_outlasts_new_settings_an_update_and_a_run_on_shuffled_rows():
    people = generate(200, seed=3).table.cells.to_pandas()
    linkage = linkwright.link(people, id="id")
    entity, row = linkage.entities.loc[0, ["entity_id", "id"]]

    def surname(linkage):
        return linkage.merged.set_index("entity_id").loc[entity, "surname"]

    edited = linkage.edit(entity, "surname", "Zebedee", by="ana").change(merge_rules={"surname": "longest"})
    assert surname(edited) == "Zebedee"
    assert surname(edited.update(people[people.id == row].assign(id="new"))) == "Zebedee"
    shuffled = linkwright.link(
        people.sample(frac=1, random_state=1), id="id", hand_edits=edited.table("edits")
    )
    assert surname(shuffled) == "Zebedee"
    by_hand = pd.DataFrame({"entity_id": [entity], "column": ["surname"], "value": [""]})
    assert surname(linkwright.link(people, id="id", hand_edits=by_hand)) == ""
    assert surname(edited.edit(entity, "surname", None)) not in ("Zebedee", "")
