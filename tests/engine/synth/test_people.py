from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from linkwright.errors import InputError
from linkwright.synth import slips
from linkwright.synth.people import generate, generate_two
from linkwright.tables.cells import TEXT, from_values


@pytest.fixture(scope="module")
def people():
    return generate(20_000, 1)


def test_the_seed_decides_the_list():
    assert generate(300, 5).table.cells.equals(generate(300, 5).table.cells)
    assert not generate(300, 5).table.cells.equals(generate(300, 6).table.cells)


@pytest.mark.parametrize("rows", [1, 2, 7, 60])
def test_any_number_of_rows_can_be_made(rows):
    cells = generate(rows).table.cells
    assert cells.shape == (rows, 9)
    assert set(cells.schema.types) == {TEXT}
    assert not any(column.null_count for column in cells.columns)


def test_the_truth_lists_every_pair_with_one_entity():
    made = generate(300, 2)
    rows = list(zip(made.ids.to_pylist(), made.entities, strict=True))
    expected = [{"id_a": a, "id_b": b} for (a, one), (b, other) in combinations(rows, 2) if one == other]
    assert made.truth().to_pylist() == expected
    assert len(set(made.entities)) == 225
    assert not len(generate(300, duplicates=0).truth())


def test_ids_and_order_say_nothing_of_the_truth(people):
    pairs = people.pairs()
    assert np.mean(pairs.right - pairs.left) == pytest.approx(20_000 / 3, rel=0.05)
    assert people.ids.to_pylist() == [f"P{number:05}" for number in range(1, 20_001)]


def test_surnames_are_skewed_with_a_tail_that_keeps_growing(people):
    counts = Counter(people.table.cells["surname"].to_pylist())
    assert counts["Smith"] > 100
    assert sum(count == 1 for count in counts.values()) > len(counts) / 3
    assert 4 < len(counts) / len(set(generate(2_000, 1).table.cells["surname"].to_pylist())) < 9


def test_there_are_relatives_twins_namesakes_and_moves(people):
    frame = people.table.cells.to_pandas().assign(entity=people.entities)
    frame = frame[(frame != "").all(axis=1)]

    def shared_by_several(*columns):
        return (frame.groupby(["surname", "address", *columns]).entity.nunique() > 1).sum()

    assert shared_by_several() > 2_000
    assert 10 < shared_by_several("date_of_birth") < 100
    assert 10 < shared_by_several("given_name") < 100
    assert (frame.groupby("entity").postcode.nunique() > 1).sum() > 200


@pytest.mark.parametrize(("overlap", "shared"), [(0, 0), (0.5, 100), (1, 200)])
def test_two_files_share_the_stated_people_and_repeat_none(overlap, shared):
    files = generate_two(300, 200, overlap=overlap)
    assert (len(set(files.a.entities)), len(set(files.b.entities)), len(files.truth())) == (300, 200, shared)


def test_a_split_keeps_the_pairs_across_it(people):
    files = people.split(16_000)
    assert len(files.truth()) + len(files.a.truth()) + len(files.b.truth()) == len(people.truth())
    assert set(files.truth()["id_b"].to_pylist()) <= set(files.b.ids.to_pylist())


def test_a_typo_is_one_edit_within_its_own_cell():
    words = ["Margaret", "Al", "", "Joy"] * 200
    typed = slips.mistype(np.random.default_rng(0), from_values(words)).to_pylist()
    assert [OSA.distance(*pair) for pair in zip(words, typed, strict=True)] == [1, 0, 0, 1] * 200


@pytest.mark.parametrize(
    "options", [{"rows": 0}, {"rows": 10**9}, {"rows": 9, "seed": -1}, {"rows": 9, "duplicates": 1}]
)
def test_impossible_requests_are_refused(options):
    with pytest.raises(InputError, match="must be"):
        generate(**options)
