"""A saved model scores as it was fitted, and an update starts from what the earlier job learned."""

import shutil

import pandas as pd
import pytest

import linkwright
from linkwright.synth.people import generate

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def rows():
    return generate(6000, seed=3).table.cells.to_pandas()


@pytest.fixture(scope="module")
def job(rows):
    return linkwright.link(rows, id="id")


@pytest.fixture(scope="module")
def returning(job):
    """Known people, each with an initial, a slip in the surname and no phone."""
    merged = job.merged
    whole = merged[(merged != "").all(axis=1) & (merged.surname.str.len() > 5)].iloc[::40][:6]
    slipped = whole.surname.str[:3] + whole.surname.str[4:]
    return whole.assign(given_name=whole.given_name.str[0], surname=slipped, phone="", id="new")


def found_alone(returning, update):
    people = [returning[at : at + 1].drop(columns="entity_id") for at in range(len(returning))]
    return [update(person).entities.entity_id.iloc[-1] for person in people]


def test_an_update_finds_a_single_known_person(job, returning):
    assert found_alone(returning, job.update) == returning.entity_id.tolist()


@pytest.mark.parametrize("summary_is_beside", [True, False])
def test_an_update_of_a_merged_file_finds_a_single_known_person(job, returning, tmp_path, summary_is_beside):
    job.save(tmp_path / "out")
    master = tmp_path / "out" / "merged.csv"
    master = master if summary_is_beside else shutil.copy(master, tmp_path)

    def update(person):
        result = linkwright.link(master, person, kind="update", id_b="id")
        assert bool(result.summary["spec"]["earlier_model"]) == summary_is_beside
        return result

    assert found_alone(returning, update) == returning.entity_id.tolist()


def test_an_update_keeps_a_single_relative_apart(job, returning):
    relatives = job.merged.loc[returning.index].assign(
        id="new", given_name="Quirinus", date_of_birth="2011-03-17"
    )
    assert set(found_alone(relatives, job.update)).isdisjoint(job.merged.entity_id)


def test_a_saved_model_scores_a_pair_alone_much_as_in_its_batch(rows, job):
    entities = job.entities.set_index("id").entity_id
    sizes = entities.value_counts()
    links = job.links.query("decision == 'link' and score > 0.97")
    links = links[sizes[entities[links.id_a]].to_numpy() == 2].nsmallest(8, "score")
    for link in links.itertuples():
        alone = linkwright.link(rows[rows.id.isin([link.id_a, link.id_b])], id="id", model=job.model)
        assert alone.links.score.tolist() == [pytest.approx(link.score, abs=0.06)]


def test_a_saved_model_learns_nothing(rows, job):
    learned = linkwright.link(rows[:50], id="id", model=job.model).model["learned"]
    for name in ("m", "u", "prior"):
        flat = [
            pd.Series(each[name]).explode().explode().tolist() for each in (learned, job.model["learned"])
        ]
        assert flat[0] == pytest.approx(flat[1], rel=1e-3, abs=1e-8)


@pytest.mark.parametrize("method", ["auto", "fellegi-sunter"])
def test_a_saved_model_brings_its_rules_and_blocking_keys(rows, method):
    settings = {"never_link": "phone differs", "blocking": "keys:keys=date_of_birth"}
    first = linkwright.link(rows[:1500], id="id", method=method, **settings)
    again = linkwright.link(rows[:1500], id="id", model=first.model)
    for name in settings:
        assert again.summary["spec"][name] == first.summary["spec"][name]
    assert not linkwright.link(rows[:1500], id="id", model=first.model, never_link="").summary["spec"][
        "never_link"
    ]
