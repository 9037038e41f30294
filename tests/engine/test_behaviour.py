import json
import math
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linkwright
from linkwright import pipeline
from linkwright.compare import shards
from linkwright.errors import InputError
from linkwright.models.mixture.explain import explain
from linkwright.spec import Spec
from linkwright.synth.mutation import mutated
from linkwright.synth.people import generate, generate_two
from linkwright.tables.read import from_frame, read_table
from tests.engine.planted import crowd, entities, frame


@pytest.fixture(scope="module")
def people():
    return generate(4000, seed=3)


def as_frame(labelled):
    return labelled.table.cells.to_pandas()


def f1(found, true):
    def pairs(*labels):
        sizes = pd.DataFrame(dict(enumerate(labels))).value_counts()
        return (sizes * (sizes - 1)).sum()

    return 2 * pairs(found, true) / (pairs(found) + pairs(true))


def test_generated_households_are_resolved(people):
    assert f1(entities(as_frame(people), id="id"), people.entities) > 0.99


@pytest.mark.parametrize("mark", ["NULL", "nan", r"\N"])
@pytest.mark.full
def test_an_exports_mark_for_an_empty_cell_is_an_empty_cell(people, mark):
    rows = as_frame(people)
    clean, marked = (linkwright.link(each, id="id").links for each in (rows, rows.replace("", mark)))
    assert marked.equals(clean)


def test_headers_that_mean_nothing_cost_little(people):
    rows = as_frame(people).drop(columns="id").set_axis([f"field {n}" for n in range(8)], axis=1)
    assert f1(entities(rows), people.entities) > 0.99


@pytest.mark.parametrize("with_address", [True, False])
def test_full_names_may_have_the_surname_first(people, with_address):
    rows = as_frame(people)
    kept = rows[["date_of_birth", "postcode", "address" if with_address else "phone"]]
    result = linkwright.link(kept.assign(name=rows.surname + " " + rows.given_name))
    assert result.summary["spec"]["columns"][-1]["name_order"] == "surname-first"
    assert f1(result.entities["entity_id"], people.entities) > 0.99


def test_name_columns_under_each_others_headers_join_no_households(people):
    rows = as_frame(people).rename(columns={"given_name": "surname", "surname": "given_name"})
    assert f1(entities(rows, id="id"), people.entities) > 0.99


@pytest.mark.parametrize(
    "repeats",
    [
        {"preferred_name": "{given_name}", "maiden_name": "{surname}", "household": "The {surname} family"},
        {"email": "{given_name}.{surname}@example.org"},
        {"registered": "{date_of_birth}"},
    ],
)
@pytest.mark.full
def test_columns_that_spell_others_out_again_count_once(people, repeats):
    rows = as_frame(people)
    added = {name: [form.format(**row) for row in rows.to_dict("records")] for name, form in repeats.items()}
    result = linkwright.link(rows.assign(**added), id="id")
    assert set(repeats) == {field["name"] for field in result.summary["model"]["fields"] if field["echo"]}
    assert f1(result.entities["entity_id"], people.entities) > 0.985


def test_columns_that_go_together_do_not_pass_for_a_match(people):
    once = as_frame(people)[~pd.Series(people.entities).duplicated()]
    tied = {f"code {n}": [f"{hash_of(name, n)}" for name in once.given_name] for n in range(2)}
    assert len(set(entities(once.assign(**tied), id="id"))) >= len(once) - 2


def hash_of(text, salt):
    return zlib.crc32(text.encode(), salt)


def test_a_row_is_linked_to_every_duplicate_of_its_partner():
    files = mutated(generate(2000, seed=0), ["1000:3:1"])
    found, true = np.array(entities(as_frame(files.a), as_frame(files.b), id="id")), files.pairs()
    assert np.mean(found[true.left] == found[true.right]) > 0.975


def test_a_list_with_no_duplicates_gets_no_links(people):
    once = as_frame(people)[~pd.Series(people.entities).duplicated()]
    assert len(set(entities(once, id="id"))) == len(once)


@pytest.mark.parametrize("overlap", [0, 0.98])
def test_two_files_may_share_nothing_or_nearly_everything(overlap):
    files = generate_two(1000, 1000, seed=5, overlap=overlap)
    found = np.array(entities(as_frame(files.a), as_frame(files.b), id="id"))
    true = files.pairs()
    assert np.sum(found[true.left] == found[true.right]) >= 0.99 * len(true)
    assert 2000 - len(set(found)) <= len(true) + 1


def test_one_row_is_linked_to_its_copy():
    row = crowd()[0][:1]
    assert len(set(entities(row, row))) == 1


def test_columns_that_cannot_tell_rows_apart_link_nothing_and_say_so(people):
    result = linkwright.link(as_frame(people)[["sex", "city"]])
    assert result.entities["entity_id"].is_unique
    assert any("can't tell rows apart" in warning for warning in result.summary["warnings"])


@pytest.mark.full
def test_row_order_threads_and_shards_change_nothing(people, monkeypatch):
    def scored(rows):
        links = linkwright.link(rows, id="id").links
        return {frozenset(ids): rest for *ids, rest in zip(links.id_a, links.id_b, links.score, strict=True)}

    monkeypatch.setenv("LINKWRIGHT_THREADS", "3")
    expected = scored(as_frame(people))
    monkeypatch.setenv("LINKWRIGHT_THREADS", "1")
    monkeypatch.setattr(shards, "MAX_SHARD_PAIRS", 30_000)
    assert scored(as_frame(people).sample(frac=1, random_state=1)) == expected


def test_thousands_of_identical_rows_are_one_entity_with_few_pairs():
    same = frame(["Ivor|Pellow|M|1950-02-11|14 Quarry Lane|Oakhaven|40512|502-555-0141"] * 20_000)
    result = linkwright.link(pd.concat([same, *crowd()]))
    found = result.entities["entity_id"]
    assert (found[:20_000].nunique(), found.nunique()) == (1, 46)
    assert len(result.links) < 600_000


def test_one_very_common_value_keeps_the_comparisons_in_step_with_the_rows():
    rows = as_frame(generate(30_000, seed=2)).assign(surname="Smith", city="Oakhaven", postcode="40512")
    inputs = pipeline.load(Spec(id_a="id"), from_frame(rows, "rows"))
    assert pipeline.plan(inputs, pipeline.resolve_spec(inputs, Spec(id_a="id"))).comparisons < 60 * len(rows)


@pytest.mark.parametrize(
    ("partners", "most"), [("auto", 3), ("one-to-many", 3), ("many-to-one", 2), ("one-to-one", 2)]
)
def test_a_row_takes_as_many_partners_as_the_data_or_the_user_says(partners, most):
    people, copies = crowd()
    sizes = pd.Series(entities(people, pd.concat([people[:14], copies]), partners=partners)).value_counts()
    assert sizes.max() == most
    assert (sizes == most).sum() >= 12


def test_probabilities_are_calibrated():
    people = generate(12_000, seed=4)
    spec = Spec(id_a="id", columns=("given_name", "surname", "city"))
    scores = pipeline.run(pipeline.load(spec, people.table), spec).scores
    true = people.pairs().contains(scores.left, scores.right)
    band = np.searchsorted([0.1, 0.5, 0.9, 0.99], scores.score)
    surplus = np.bincount(band, true - scores.score)
    assert np.abs(surplus).sum() / len(band) < 0.06
    # Doubtful pairs are right somewhat more often than stated, and never much less often.
    assert (surplus / np.bincount(band)).min() > -0.02


def test_truth_never_changes_the_links(people):
    rows = as_frame(people)
    with_truth = linkwright.link(rows, id="id", truth=people.truth().to_pandas()[:50])
    assert with_truth.links.equals(linkwright.link(rows, id="id").links)


@pytest.mark.parametrize("case", ["couples-share-contact", "company-names", "excel-dates"])
@pytest.mark.full
def test_an_explanation_made_from_two_rows_alone_gives_the_models_own_odds(case):
    files = sorted(Path(__file__).with_name("cases").joinpath(case).glob("[ab].*"))
    spec = Spec.parse({"id_a": "id", "method": {"name": "auto", "parameters": {"partners": "many-to-many"}}})
    result = pipeline.run(pipeline.load(spec, *map(read_table, files)), spec)
    scores, columns = result.scores, result.spec.columns
    lone = [
        n for n in range(len(scores.left)) if result.decided.sizes[result.decided.entity[scores.left[n]]] == 2
    ]
    assert len(lone) > 10
    for n in (n for n in lone if scores.score[n] > 0.5):
        rows = [scores.left[n], scores.right[n]]
        cells = [tuple(result.inputs.cells(column).take(rows).to_pylist()) for column in columns]
        told = explain(
            json.loads(json.dumps(scores.model)), columns, cells, (False, True), scores.prepared.take(rows)
        )
        assert told.probability == pytest.approx(scores.score[n], abs=0.01)
        odds = told.prior + sum(step.weight for step in told.steps)
        assert 1 / (1 + math.pow(10, -odds)) == pytest.approx(told.probability)


def test_a_saved_model_keeps_what_it_learned_on_a_new_file(people):
    saved, new = linkwright.link(as_frame(people), id="id").model, generate(300, seed=8)
    result = linkwright.link(as_frame(new), id="id", model=saved)
    assert np.allclose(result.model["learned"]["m"][0], saved["learned"]["m"][0])
    assert f1(result.entities["entity_id"], new.entities) > 0.985
    saved["learned"]["m"][0].pop()
    with pytest.raises(InputError, match="damaged"):
        linkwright.link(as_frame(new), id="id", model=saved)


def test_learning_from_decisions_carries_them_over_to_like_pairs():
    people = crowd(40, 0)[0]
    renamed = people.assign(first=crowd(40, 0, seed=2)[0]["first"])
    result = linkwright.link(pd.concat([people, renamed[:20], *crowd(seed=3)]))
    assert result.entities["entity_id"][:60].is_unique
    for row in range(1, 15):
        result = result.decide(row, row + 40, "same")
    found = result.change(learn=True).entities["entity_id"].tolist()
    assert found[14:20] == found[54:60]
