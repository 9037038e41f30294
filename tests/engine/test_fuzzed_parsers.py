"""Whatever is typed, the project's own parsers give an answer or an `InputError`."""

import random
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest

from linkwright import pipeline
from linkwright.candidates.key_values import read_keys
from linkwright.core.pairs import Pairs
from linkwright.declarations import choice_from
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.options import with_settings
from linkwright.rules.conditions import Rules
from linkwright.spec import Spec
from linkwright.tables.cells import TEXT
from linkwright.tables.limits import MAX_CELL_CHARACTERS
from linkwright.tables.table import Table
from linkwright.text import dates
from linkwright.transform.formats import SPELLINGS
from linkwright.transform.steps import Flag, Split, Standardise, reshape

ODD = [" ", " ", "\t", "\n", "\0", "²", "٣", "İ", "ß", "王", "\u0301", "\u00a0", "9" * 30, "0", "1", "-", "."]
SETTING_PIECES = [
    *ODD,
    *("name", "born", "id", "edit", "jaro", "soundex", "date", "number", "qgram") * 2,
    *(":", ":", "=", "+", ",", ";", " similar", " differs", ":threshold=", ":q=", ":kind=", ":date_order="),
    *("by-length", "nan", "1e999", "4"),
]
CELL_PIECES = [
    *ODD,
    *("/", "/", ",", ":", "T", "&", "#", "'", "(", "+", "e", "$", "12", "31", "00", "1990", "99999", "&#1;"),
    *("May", "Mr", "and", "Jr", "MD", "van", "Bill", "St", "Road", "Flat", "NY", "SW1A 2AA", "Box"),
]
TABLE = Table(
    "list.csv",
    pa.table({"name": pa.array(["Ann", "Anne", ""], TEXT), "born": pa.array(["1990-01-02", "", "3"], TEXT)}),
)
SPEC = Spec(method="tolerance")


def column_item(written):
    spec = with_settings(SPEC, TABLE, {"columns": [written]})
    pipeline.resolve_spec(pipeline.load(spec, TABLE), spec)


def choice(written):
    chosen = choice_from(written)
    METRICS[chosen.name].settings(chosen)


def rules(written):
    Rules.read(pipeline.load(SPEC, TABLE), SPEC, written).met(Pairs.of(np.array([0]), np.array([1])))


def blocking_keys(written):
    read_keys(pipeline.load(SPEC, TABLE), (), written)


def date(written):
    for order in ("day-first", "month-first"):
        digits = dates.parse(written, order)
        assert digits == "" or digits.isdigit()
    dates.tell_order([written])


STEPS = [
    *(Standardise(column="x", spelling=spelling) for spelling in SPELLINGS),
    *(Split(column="x", action=action) for action in ("split-name", "split-address")),
    *(
        Flag(column="x", holds=holds, lowest="1900-01-01" if holds == "date" else "0")
        for holds in ("date", "number")
    ),
]


def cell_to_prepare(written):
    table = Table("list.csv", pa.table({"x": pa.array([written], TEXT)}))
    for step in STEPS:
        with suppress(InputError):
            assert len(reshape(table, [step])) == 1


PARSERS = {
    column_item: SETTING_PIECES,
    choice: SETTING_PIECES,
    rules: SETTING_PIECES,
    blocking_keys: SETTING_PIECES,
    date: CELL_PIECES,
    cell_to_prepare: CELL_PIECES,
}


def typed(pieces, seed, count):
    """Short jumbles of the pieces. Half begin with a piece that is a word, to get past the first check."""
    rng, words = random.Random(seed), [piece for piece in pieces if piece.isalpha() and piece.isascii()]
    for _ in range(count):
        start = rng.choice(words) if rng.random() < 0.5 else ""
        yield start + "".join(rng.choices(pieces, k=rng.randint(0, 7)))


@pytest.mark.parametrize("parse", PARSERS, ids=lambda parse: parse.__name__)
def test_a_parser_answers_or_names_the_fault(parse):
    for written in typed(PARSERS[parse], seed=1, count=100):
        try:
            parse(written)
        except InputError as error:
            assert str(error).strip(), written  # noqa: PT017


@pytest.mark.parametrize("repeated", [" ", "1", ","])
def test_the_longest_cell_is_read(repeated):
    written = f"1/{repeated * (MAX_CELL_CHARACTERS // len(repeated) - 5)}/1x"
    date(written)
    cell_to_prepare(written)
