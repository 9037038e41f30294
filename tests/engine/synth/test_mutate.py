from collections import Counter

import pyarrow as pa
import pytest

from linkwright.errors import InputError
from linkwright.synth.labelled_tables import labelled
from linkwright.synth.mutation import mutated
from linkwright.tables.cells import from_values
from linkwright.tables.table import Table


def table(rows=300, **cells):
    columns = {name: from_values([cell] * rows) for name, cell in cells.items()}
    return Table("a.csv", pa.table({"id": from_values(f"m{n}" for n in range(rows)), **columns}))


def spoiled(cell, group, **options):
    return mutated(labelled(table(name=cell), "id"), [group], **options).b.table.cells["name"].to_pylist()


def test_groups_pick_different_rows_and_copies_get_fresh_ids():
    files = mutated(labelled(table(name="Ann Lee"), "id"), ["100:3:2", "200:5:3"])
    assert len(set(files.b.ids.to_pylist()) - set(files.a.ids.to_pylist())) == len(files.b.table) == 800
    assert Counter(map(len, files.oracle().values())) == {2: 100, 3: 200}
    assert (files.b.entities[1:] == files.b.entities[:-1]).sum() < 20


def test_the_seed_decides_the_copies():
    assert (
        spoiled("Ann", "9:2:1", seed=1) == spoiled("Ann", "9:2:1", seed=1) != spoiled("Ann", "9:2:1", seed=2)
    )


def test_one_mutation_changes_one_cell_that_is_not_excluded():
    files = mutated(labelled(table(a="abc", b="def", c="ghi"), "ID"), ["300:1:1"], exclude=["C"])
    for row in files.b.table.cells.to_pylist():
        assert (row["a"] != "abc") + (row["b"] != "def") == 1
        assert row["c"] == "ghi"


def test_kinds_of_mutation_come_at_their_stated_odds():
    cell = " ".join(f"{letter}{letter.upper()}" for letter in "abcdefghijklmnopqrstuvwxyz")

    def kind(copy):
        if len(copy) != len(cell):
            return "drop" if not copy else "insert" if len(copy) > len(cell) else "delete"
        if sorted(copy) != sorted(cell):
            return "replace"
        return "word" if sorted(copy.split(" ")) == sorted(cell.split(" ")) else "move"

    found = {name: count / 400 for name, count in Counter(map(kind, spoiled(cell, "300:1:20"))).items()}
    assert found == pytest.approx(
        {"insert": 3, "delete": 3, "replace": 3, "move": 3, "word": 2, "drop": 1}, abs=0.25
    )


def test_a_row_with_nothing_left_ends_its_mutations():
    assert spoiled("x", "3:100000:1") == spoiled("", "3:5:1") == [""] * 3


def test_letters_only_adds_nothing_else():
    assert "".join(spoiled("Ann", "300:3:1", letters_only=True)).isalpha()
    assert not "".join(spoiled("Ann", "300:3:1")).isalpha()


def test_nicknames_are_an_option():
    assert "Bill Lee" in spoiled("William Lee", "300:1:1", nicknames=True)
    assert "Bill Lee" not in spoiled("William Lee", "300:1:1")


@pytest.mark.parametrize(
    ("groups", "exclude", "message"),
    [
        (["200:1:1", "101:1:1"], [], "pick 301 rows, but a.csv has only 300"),
        (["1:2"], [], "not a group"),
        (["0:1:1"], [], "not a group"),
        (["1:1:999999999"], [], "the limit is"),
        (["1:999999999:1"], [], "the limit is"),
        (["1:1:1"], ["age"], "no column 'age'"),
        (["1:1:1"], ["name"], "no column left"),
    ],
)
def test_impossible_requests_are_refused(groups, exclude, message):
    with pytest.raises(InputError, match=message):
        mutated(labelled(table(name="Ann"), "id"), groups, exclude=exclude)
