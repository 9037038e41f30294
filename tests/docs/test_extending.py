"""Each example of the contributors' guide works as one new file in its package."""

import importlib
import sys

import pandas as pd
import pytest

import linkwright
from linkwright.candidates import BLOCKERS
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.schema import COLUMN_TYPES
from tests.docs.manual import blocks
from tests.engine.schema.lists import between, invented
from tests.jobs.test_wizard import Wizard

COLUMN_TYPE, METRIC, BLOCKER, METHOD = blocks("contributing/extending.md", "python")
NAMES = pd.DataFrame({"name": ["Marta", "Martin", "Maria"], "town": ["Ely", "Ely", "Ely"]})


@pytest.fixture
def add_module(tmp_path, monkeypatch):
    """Return a function that adds a module to a registry's package, until the test ends."""
    added = []

    def add(registry, source):
        package = importlib.import_module(registry._package)
        (tmp_path / "example.py").write_text(source)
        list(registry)
        monkeypatch.delitem(vars(registry), "_by_name")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
        added.append(package)

    yield add
    for package in added:
        del sys.modules[f"{package.__name__}.example"], package.example


def linked(job):
    return job.table("linked")[["id_a", "id_b"]].values.tolist()


@pytest.mark.parametrize("header", ["plate", "column 3"])
def test_a_column_type_is_recognised_standardised_and_compared(add_module, header):
    add_module(COLUMN_TYPES, COLUMN_TYPE)
    drivers = [
        "Ann Cole",
        "Bob Reed",
        "Cy Young",
        "Di Marsh",
        "Ed Frost",
        "Flo Banks",
        "Gus Hale",
        "Hal Price",
    ]
    plates = ["AB12 CDO", "KL55 XYZ", "MN07 PQR", "ST61 UVW", "EF19 GHJ", "YA03 BCD", "RE68 FGH", "WJ22 KLM"]
    job = linkwright.link(pd.DataFrame({"name": [*drivers, "Ann Cole"], header: [*plates, "ab12-cd0"]}))
    assert linked(job) == [["1", "9"]]
    assert job.table("linked")[header].tolist() == ["same plate"]


def drivers(rows=60):
    """People whose plates have an O, and the first 20 again with nothing to go by but a retyped plate."""
    known = invented(
        rows,
        name=lambda fake: fake.name(),
        plate=lambda fake: fake.bothify("??%% ??O").upper(),
        fine=between(1, 9),
    )
    return known, known[:20].assign(name="", plate=known.plate[:20].map(retyped))


def retyped(plate):
    return plate.replace(" ", "-").replace("O", "0").lower()


def test_a_column_type_is_a_blocking_key(add_module):
    add_module(COLUMN_TYPES, COLUMN_TYPE)
    job = linkwright.link(pd.concat(drivers(3000)), columns=["name", "plate"], keep_from=0.1)
    counts, found = job.summary["counts"], job.links[job.links.name == "missing"]
    assert counts["comparisons"] < counts["possible_pairs"] / 10
    assert set(zip(found.id_a, found.id_b, strict=True)) == {(str(n), str(3000 + n)) for n in range(1, 21)}


def test_the_spellings_of_a_column_type_merge_into_one_value(add_module):
    add_module(COLUMN_TYPES, COLUMN_TYPE)
    known, again = drivers()
    rows = pd.concat([known, again.assign(name=known.name[:20])])
    merged = linkwright.link(rows, merge_rules={"plate": "keep-all"}).merged
    assert sorted(merged.plate.map(retyped)) == sorted(known.plate.map(retyped))


def test_a_column_type_is_kept_in_a_saved_model(add_module, tmp_path):
    add_module(COLUMN_TYPES, COLUMN_TYPE)
    known, again = drivers()
    linkwright.link(known, again).save_model(tmp_path / "model.json")
    job = linkwright.link(known, again[5:], model=tmp_path / "model.json")
    assert sorted((int(a), int(b)) for a, b in linked(job)) == [(row + 5, row) for row in range(1, 16)]
    assert set(job.table("linked").plate) == {"same plate"}


def test_a_list_finds_a_record_by_a_column_type(add_module, tmp_path):
    add_module(COLUMN_TYPES, COLUMN_TYPE)
    known, again = drivers(600)
    kept = linkwright.open_list(tmp_path / "drivers")
    kept.load("fleet", pd.concat([known, again], ignore_index=True).reset_index(), id="index")
    best = kept.match({"Registration": retyped(known.plate[33])})[0]
    assert best.record.id == "33"
    assert best.probability > 0.9


def test_the_wizard_offers_a_column_type(add_module, signed_in, user, dataset_of):
    add_module(COLUMN_TYPES, COLUMN_TYPE)
    dataset = dataset_of(pd.concat(drivers()).to_csv(index=False))
    wizard = Wizard(signed_in(user)).send(kind="dedupe").send(dataset=dataset.pk).send()
    assert '<option value="number_plate" selected>Vehicle registration</option>' in wizard.page.text
    assert wizard.send().slug == "review"


def test_a_metric_takes_its_parameter(add_module):
    add_module(METRICS, METRIC)
    assert linked(linkwright.link(NAMES, metric="prefix", letters=4, level=1)) == [["1", "2"]]


def test_a_blocker_chooses_the_pairs(add_module):
    add_module(BLOCKERS, BLOCKER)
    job = linkwright.link(NAMES, method="tolerance", blocking=["length"], level=0.5)
    assert linked(job) == [["1", "3"]]


def test_a_method_gets_the_other_stages(add_module):
    add_module(METHODS, METHOD)
    a = pd.DataFrame({"name": ["Marta", "Oscar"], "town": ["Ely", "Rye"]})
    b = pd.DataFrame({"name": ["Marta", "Quentin"], "town": ["Ely", "Ely"]})
    assert linked(linkwright.link(a, b, method="equal-cells")) == [["1", "1"], ["1", "2"]]
    assert linked(linkwright.link(a, b, method="equal-cells", partners="one-to-one")) == [["1", "1"]]
