"""A column type is one declaration in one file."""

import sys

import pytest

import linkwright
from linkwright.schema import COLUMN_TYPES, types
from tests.engine.schema.lists import invented

DECLARATION = r"""
import pyarrow.compute as pc

from linkwright.levels.standard import CODES
from linkwright.schema.column_type import ColumnType, Recogniser

RING = ColumnType(
    name="ring",
    title="Bird ring",
    role="personal",
    rank=5,
    recognisers=(Recogniser(5, lambda sample: sample.matching(r"(left|right) leg \d{7}") > 0.9),),
    standardise=lambda cells: pc.replace_substring_regex(cells, r"\D", ""),
    identifying=2,
    comparison=CODES,
)
"""


@pytest.fixture
def declared(tmp_path, monkeypatch):
    (tmp_path / "ring.py").write_text(DECLARATION)
    monkeypatch.setattr(types, "__path__", [*types.__path__, str(tmp_path)])
    vars(COLUMN_TYPES).pop("_by_name", None)
    yield
    vars(COLUMN_TYPES).pop("_by_name", None)
    sys.modules.pop(f"{types.__name__}.ring", None)


def test_a_type_declared_in_one_file_is_recognised_and_compared(declared):
    birds = invented(60, mark=lambda fake: fake.numerify("left leg %######"), site=lambda fake: fake.word())
    found = linkwright.link(birds, birds[:20].replace("left", "right", regex=True))
    assert found.summary["spec"]["columns"][0]["kind"] == "ring"
    entities = found.entities["entity_id"].tolist()
    assert entities[60:] == entities[:20]
    assert len(set(entities)) == 60
