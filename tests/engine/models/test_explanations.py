"""An explanation names no relation that the columns contradict."""

from functools import cache

import pandas as pd
import pytest

import linkwright
from tests.engine.planted import crowd

# What a relative has of their own. Each shares the rest with one person who was born on 1950-02-11.
RELATIVES = {
    "twin": {"first": "Greta", "sex": "F"},
    "later namesake": {"dob": "1952-09-23"},
    "namesake with a like birth date": {"dob": "1952-02-11"},
    "namesake born within a year": {"dob": "1951-01-23"},
    "sister born within a year": {"first": "Mona", "sex": "F", "dob": "1951-01-23"},
    "younger sister": {"first": "Edith", "sex": "F", "dob": "1954-06-30"},
}


@cache
def job():
    """In this list many people have a twin, so that is the usual way to share a home."""
    people, copies = crowd(200, 40)
    twins = people[:60].assign(first=crowd(60, 0, seed=2)[0]["first"])
    elders = crowd(len(RELATIVES), 0, seed=3)[0].assign(first="Ivor", sex="M", dob="1950-02-11")
    relatives = [elders[at : at + 1].assign(**own) for at, own in enumerate(RELATIVES.values())]
    rows = pd.concat([elders, *relatives, people, copies, twins])
    return linkwright.link(rows)


@pytest.mark.parametrize(("row", "relative"), list(enumerate(RELATIVES, start=1)))
def test_only_rows_with_one_birth_date_and_two_names_are_called_twins(row, relative):
    why = job().explain(row, row + len(RELATIVES))
    said = " ".join([why.sentence, *(step.words for step in why.evidence)])
    assert ("twins" in said) == (relative == "twin"), said
    assert "parent" not in said
    assert "strangers" not in said
