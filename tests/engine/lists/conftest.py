import io
import secrets
from functools import cache

import pytest

import linkwright
from tests.engine.people import people

ANN = {
    "given_name": "Annabel",
    "surname": "Quistorp",
    "sex": "F",
    "date_of_birth": "1961-04-23",
    "address": "7 Weirmouth Lane",
    "city": "Ottershaw",
    "postcode": "90517",
    "phone": "617-555-0142",
}


def crm():
    return people(600, 3)[0].copy()


def crosswalk(kept):
    return {(row["source"], row["id"]): row["entity_id"] for row in kept.table("entities").to_pylist()}


def a_pair(kept):
    """The names of the two records of some entity."""
    records = next(records for records in kept.entities(limit=600) if len(records) == 2)
    return [(record.source, record.id) for record in records]


def two_singles(kept):
    return [records[0] for records in kept.entities(limit=600) if len(records) == 1][:2]


@cache
def _loaded(folder):
    with linkwright.open_list(folder / "loaded-list") as kept:
        kept.load("crm", crm(), id="id")
        kept.dump(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture(scope="session")
def loaded(tmp_path_factory):
    """The backup of a list of `crm()`."""
    return _loaded(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def place(request, tmp_path):
    """The arguments of `open_list` for a new list."""
    if request.param == "sqlite":
        return {"location": tmp_path / "list"}
    return {"location": request.getfixturevalue("postgres_url"), "schema": f"list_{secrets.token_hex(4)}"}


@pytest.fixture
def empty(place):
    with linkwright.open_list(**place) as kept:
        yield kept


@pytest.fixture
def kept(empty, loaded):
    empty.restore(io.BytesIO(loaded))
    return empty
