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
