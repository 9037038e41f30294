"""What holds for each classic method, whichever they are."""

import json
import re
from functools import cache

import pandas as pd
import pytest

import linkwright
from linkwright.methods import METHODS
from linkwright.spec import Spec
from linkwright.synth.people import generate
from tests.engine.people import f1, frame, groups, linked, people
from tests.paths import ROOT

pytestmark = pytest.mark.full

FEBRL = ROOT.parent / "shared/reference/febrl_a"
CLASSIC = [method.name for method in METHODS if method.advanced and method.uses_metrics]
SUPERVISED = [name for name in CLASSIC if METHODS[name].supervised(Spec(method=name))]
UNSUPERVISED = [name for name in CLASSIC if name not in SUPERVISED]
LEARNING = [name for name in CLASSIC if METHODS[name].reusable]


@cache
def trained(method, **settings):
    rows, truth = people(250, households=False)
    return linkwright.link(
        rows, id="id", method=method, truth=truth, blocking="sorted-neighbourhood", **settings
    )


@pytest.mark.skipif(not FEBRL.exists(), reason="Febrl's files are not beside the project.")
@pytest.mark.parametrize("method", UNSUPERVISED)
def test_it_reaches_f1_095_on_febrl_at_its_defaults_with_no_truth(method):
    job = linkwright.link(
        FEBRL / "originals_500.csv", FEBRL / "duplicates_500.csv", id="rec_id", method=method
    )
    assert f1(job, pd.read_csv(FEBRL / "truth_500.csv", dtype=str)) >= 0.95


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_a_list_with_no_duplicates_gets_no_links(method):
    assert not linked(linkwright.link(people(250, households=False, duplicates=0)[0], id="id", method=method))


@pytest.mark.parametrize("method", UNSUPERVISED)
def test_blocking_that_leaves_only_matches_still_links_them(method):
    rows, truth = people(250, households=False)
    job = linkwright.link(
        rows, id="id", method=method, truth=truth, blocking="keys:keys=surname + date_of_birth"
    )
    assert job.summary["accuracy"]["links"]["precision"] == 1
    assert job.summary["accuracy"]["links"]["recall"] > 0.57


@pytest.mark.parametrize("method", CLASSIC)
def test_the_order_of_rows_changes_nothing(method):
    rows, truth = people(250, households=False)
    shuffled = rows.sample(frac=1, random_state=0)
    one, other = trained(method), linkwright.link(shuffled, truth=truth, spec=trained(method).summary)
    assert groups(one) == groups(other) != []
    assert one.summary["model"] == other.summary["model"]


@pytest.mark.parametrize("method", CLASSIC)
@pytest.mark.parametrize(
    "text", ["id,x\n1,a", "id,x\n1,a\n2,a", "id,x,y\n1,a,\n2,,b\n3,,", "id,x\n1,a\n2,a\n3,zzzzz"]
)
def test_a_tiny_or_sparse_list_gives_a_result(method, text):
    assert len(linkwright.link(frame(text), id="id", method=method).entities) == text.count("\n")


@pytest.mark.parametrize("method", LEARNING)
def test_a_saved_model_scores_as_it_did_and_links_new_files(method, tmp_path):
    job = trained(method, metric="jaro")
    job.save_model(tmp_path / "model.json")
    again = linkwright.link(
        people(250, households=False)[0],
        id="id",
        model=tmp_path / "model.json",
        blocking="sorted-neighbourhood",
    )
    pd.testing.assert_frame_equal(again.links, job.links)

    rows, truth = people(200, 2, households=False)
    spec = {"model": json.loads((tmp_path / "model.json").read_text()), "id_a": "id"}
    scored = linkwright.link(rows, spec=spec)
    assert f1(scored, truth) > 0.87
    assert scored.model == job.model


@pytest.mark.parametrize("method", LEARNING)
def test_a_damaged_model_is_refused(method):
    model, (rows, _) = trained(method).model, people(250, households=False)
    for damaged in ({"columns": model["columns"][:1]}, {"learned": {}}):
        with pytest.raises(linkwright.InputError, match="saved model is damaged"):
            linkwright.link(rows, id="id", model=model | damaged)


def test_a_model_takes_columns_of_other_names_in_its_order():
    job, (rows, _) = trained("logistic"), people(250, households=False)
    renamed = rows.rename(columns={"surname": "family"})
    with pytest.raises(linkwright.InputError, match="compares surname, and A has no such column"):
        linkwright.link(renamed, id="id", model=job.model)
    with pytest.raises(linkwright.InputError, match="1 are chosen"):
        linkwright.link(renamed, id="id", model=job.model, columns="family")
    columns = list(renamed.columns.drop("id"))
    again = linkwright.link(
        renamed, id="id", model=job.model, columns=columns, blocking="sorted-neighbourhood"
    )
    assert groups(again) == groups(job)


def test_an_update_carries_over_a_model_that_needed_labels():
    rows, _ = people(250, households=False)
    updated = trained("logistic").update(rows.head(20).assign(id=range(20)))
    assert updated.summary["changes"]["added"] == 0


@pytest.mark.parametrize("method", list(METHODS), ids=lambda method: method.name)
def test_the_manual_has_each_method_and_each_parameter_with_its_default(method):
    manual = (ROOT / "docs/reference/models.md").read_text(encoding="utf-8")
    assert f"`{method.name}`" in (ROOT / "docs/guide/choosing-a-method.md").read_text(encoding="utf-8")
    if method.advanced:
        section = manual.split(f"\n## `{method.name}`\n")[1].split("\n## ")[0]
        table = "".join(section.split("| Parameter |")[1:])
        listed = dict(re.findall(r"^\| `(\w+)` \| (\S+) \|", table, re.MULTILINE))
        assert listed == {
            p.name: "none" if p.default is None else f"`{p.default}`" for p in method.parameters
        }
        assert all(f"`{choice}`" in section for each in method.parameters for choice in each.choices)


@pytest.mark.parametrize("method", ["kmeans", "farthest-first"])
def test_a_possible_match_does_not_hold_back_an_updates_sure_one(method):
    made = generate(600, seed=1, households=False)
    rows = made.table.cells.to_pandas().assign(person=made.entities)
    master = rows[:400].drop_duplicates("person")
    job = linkwright.link(master, rows[400:], id="id", kind="update", method=method, truth_column="person")
    assert job.summary["accuracy"]["entities"]["recall"] > 0.92


@pytest.mark.parametrize("blocking", ["auto", "sorted-neighbourhood"])
@pytest.mark.parametrize("method", ["tolerance", "rules", "fellegi-sunter"])
def test_many_copies_of_a_row_are_one_entity_though_blocking_compares_few_of_them(method, blocking):
    rows, _ = people(250, households=False)
    rows = pd.concat([rows, rows.loc[[0] * 130].assign(id=[f"c{n}" for n in range(130)])])
    job = linkwright.link(rows, id="id", method=method, blocking=blocking)
    assert job.entities.entity_id[250:].nunique() == 1
    assert job.decide("c0", "c1", "different").entities.entity_id[250:252].nunique() == 2
