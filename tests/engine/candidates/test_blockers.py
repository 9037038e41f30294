"""Each blocker against a plain version of its definition."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.api import link
from linkwright.candidates import blocks
from linkwright.candidates.blocks import Block
from linkwright.candidates.preview import preview
from linkwright.candidates.union import candidate_pairs
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.errors import InputError
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Column, Spec
from linkwright.synth.people import generate
from linkwright.tables.cells import from_values
from linkwright.tables.ids import row_ids
from linkwright.tables.read import read_table
from linkwright.tables.table import Table
from tests.paths import SHARED

CLASSIC = ["full", "keys", "sorted-neighbourhood", "canopy", "qgram", "suffix-array"]
FEBRL = SHARED / "reference/febrl_a"
SEEDED = settings(derandomize=True, deadline=None, max_examples=60)


def dedupe(truth=None, **columns):
    table = Table("a.csv", pa.table({name: from_values(cells) for name, cells in columns.items()}))
    return Inputs((table,), Scope.all_pairs(len(table)), row_ids(table, None), truth)


@st.composite
def jobs(draw, cells):
    """One column of values as a dedupe, merge or update."""
    values = draw(st.lists(cells, min_size=2, max_size=14))
    whole, kind = dedupe(x=values), draw(st.sampled_from(["dedupe", "merge", "update"]))
    if kind == "dedupe":
        return values, whole
    cut = draw(st.integers(1, len(values) - 1))
    scope = Scope((cut, len(values) - cut), (False, kind == "update"))
    return values, Inputs(
        (Table("a", whole.tables[0].cells[:cut]), Table("b", whole.tables[0].cells[cut:])), scope, whole.ids
    )


WORDS = jobs(st.text("abж", max_size=7))


def spec_for(inputs, name, **parameters):
    return Spec(columns=inputs.tables[0].columns, blocking=[Choice(name=name, parameters=parameters)])


def listed(pairs):
    return list(zip(pairs.left.tolist(), pairs.right.tolist(), strict=True))


def found(inputs, name, **parameters):
    return listed(candidate_pairs(inputs, spec_for(inputs, name, **parameters)))


def within(groups, scope):
    pairs = {pair for group in groups for pair in combinations(sorted(group), 2)}
    return sorted(pair for pair in pairs if scope.contains(*pair))


def indexed(values, keys_of, scope, largest=math.inf):
    index = defaultdict(set)
    for row, value in enumerate(values):
        for key in keys_of(value) if value else ():
            index[key].add(row)
    return within((rows for rows in index.values() if len(rows) <= largest), scope)


@SEEDED
@given(WORDS)
def test_full_lists_every_pair_in_scope(job):
    values, inputs = job
    assert found(inputs, "full") == within([range(len(values))], inputs.scope)


@SEEDED
@given(WORDS)
def test_keys_pair_rows_with_the_same_prefix(job):
    values, inputs = job
    assert found(inputs, "keys", keys="x:2") == indexed(values, lambda value: [value[:2]], inputs.scope)


def test_keys_join_columns_code_sounds_and_pool():
    inputs = dedupe(
        surname=["Smith", "SMYTH", "Smith", "Jones", "", "", "12", "34"],
        born=["1980-01", "1980/02", "1975", "1980", "1980", "1980", "1980", "1980"],
        post_code=["", "", "AB1 2cd", "ab12CD", "", "", "", ""],
    )
    assert found(inputs, "keys", keys="Surname:Soundex + born:4, post code") == [(0, 1), (2, 3)]


def test_a_key_uses_the_column_that_b_has_for_it():
    a, b = dedupe(surname=["Lee", "Ray"]), dedupe(last=["Ray"])
    inputs = Inputs((a.tables[0], b.tables[0]), Scope((2, 1), (False, False)), a.ids)
    spec = spec_for(inputs, "keys", keys="surname").replace(columns=[Column(a="surname", b="last")])
    assert listed(candidate_pairs(inputs, spec)) == [(1, 2)]


@pytest.mark.parametrize(
    ("keys", "message"), [("y", "no column 'y'"), ("x:jaro", "one of: .*soundex"), ("x:0", "not a key")]
)
def test_a_wrong_key_is_explained(keys, message):
    with pytest.raises(InputError, match=message):
        found(dedupe(x=["a", "b"]), "keys", keys=keys)


@SEEDED
@given(WORDS, st.integers(2, 5))
def test_sorted_neighbourhood_slides_a_window(job, window):
    values, inputs = job
    order = sorted((row for row, value in enumerate(values) if value), key=values.__getitem__)
    expected = within((order[start : start + window] for start in range(len(order))), inputs.scope)
    assert found(inputs, "sorted-neighbourhood", window=window) == expected


@SEEDED
@given(WORDS, st.integers(1, 3), st.integers(2, 5))
def test_suffix_array_keeps_the_small_blocks_of_all_suffixes(job, shortest, largest):
    values, inputs = job

    def suffixes(value):
        return [value[start:] for start in range(max(len(value) - shortest, 0) + 1)]

    expected = indexed(values, suffixes, inputs.scope, largest)
    assert found(inputs, "suffix-array", shortest=shortest, largest=largest) == expected


@SEEDED
@given(WORDS, st.integers(1, 3), st.sampled_from([0.5, 0.75, 1]), st.integers(2, 9))
def test_qgram_index_pairs_values_that_share_a_sub_list(job, q, share, largest):
    values, inputs = job

    def sub_lists(value):
        grams = [value[start : start + q] for start in range(max(len(value) - q, 0) + 1)]
        sizes = range(max(int(len(grams) * share), 1), len(grams) + 1)
        return [kept for size in sizes for kept in combinations(grams, size)]

    expected = indexed(values, sub_lists, inputs.scope, largest)
    assert found(inputs, "qgram", q=q, share=share, largest=largest) == expected


def test_qgram_index_forgives_an_end_letter_by_default():
    assert found(dedupe(x=["baxter", "baxtel", "barton"]), "qgram") == [(0, 1)]


@SEEDED
@given(
    jobs(st.lists(st.sampled_from("abcdef"), max_size=4).map(" ".join)), st.integers(2, 9), st.integers(2, 9)
)
@pytest.mark.full
def test_canopies_follow_the_plain_algorithm(job, commonest, largest):
    values, inputs = job
    words = [set(value.split()) for value in values]
    holders = Counter(word for some in words for word in some)

    def cosine(one, other):
        def squared(some):
            return sum(math.log(1 + len(values) / holders[word]) ** 2 for word in some)

        return round(squared(one & other) / math.sqrt(squared(one) * squared(other)), 10)

    waiting, canopies = set(range(len(values))), []
    for centre in sorted(waiting, key=lambda row: (values[row].replace(" ", ""), row)):
        if centre in waiting:
            rare = {word for word in words[centre] if holders[word] <= commonest}
            near = {row: cosine(words[centre], words[row]) for row in waiting if rare & words[row]}
            first_out = [*sorted(near.values(), reverse=True), *[0] * 10][largest]
            canopies.append([row for row, c in near.items() if c >= 0.8 or (c >= 0.3 and c > first_out)])
            waiting -= {row for row, c in near.items() if c >= 0.8}
    expected = within(canopies, inputs.scope)
    assert found(inputs, "canopy", loose=0.3, commonest=commonest, largest=largest) == expected


def test_canopies_of_grams_forgive_a_typo_in_the_only_word():
    inputs = dedupe(x=["margaret", "margarat", "quincy"])
    assert (found(inputs, "canopy"), found(inputs, "canopy", q=3)) == ([], [(0, 1)])


@pytest.fixture(scope="module")
def people():
    made = generate(1_500, 3)
    return dedupe(made.pairs(), **made.table.cells.drop_columns("id").to_pydict())


@pytest.mark.parametrize("name", CLASSIC[1:])
def test_defaults_keep_most_true_pairs_and_few_others(people, name):
    seen = preview(people, spec_for(people, name))
    assert seen.true_share > 0.97
    assert seen.reduction_ratio > 0.9


@pytest.mark.parametrize("name", CLASSIC[1:])
def test_row_order_does_not_matter(people, name):
    rows = sorted({tuple(row.values()) for row in people.tables[0].cells.to_pylist()})

    def pairs_of(rows):
        inputs = dedupe(**dict(zip(people.tables[0].columns, zip(*rows, strict=True), strict=True)))
        return {frozenset((rows[left], rows[right])) for left, right in found(inputs, name)}

    assert pairs_of(rows) == pairs_of(rows[::-1])


@pytest.mark.parametrize("name", CLASSIC[1:])
def test_empty_cells_pair_nothing(name):
    assert found(dedupe(x=["", " ", ""], y=["", "-", "-"]), name) == []


@pytest.mark.parametrize("name", CLASSIC)
def test_too_many_pairs_are_refused(people, name, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_PAIRS", 10)
    with pytest.raises(InputError, match="the limit is 10"):
        found(people, name)


def test_a_huge_block_is_refused_by_counting_and_named():
    inputs = dedupe(city=["York"] * 200_000 + ["Hull"])
    seen = preview(inputs, spec_for(inputs, "keys", keys="city"))
    assert "200,000 rows are in the block 'york' of city" in seen.refusal
    assert seen.largest == (Block("city", "york", 200_000, 19_999_900_000),)


def test_a_qgram_index_that_would_explode_is_refused():
    with pytest.raises(InputError, match="Raise share"):
        found(dedupe(x=["a" * 100, "b"]), "qgram", length=100, share=0.5)


def test_passes_are_pooled_and_previewed():
    inputs = dedupe(Pairs.of(np.array([0, 1]), np.array([1, 4])), x=list("aaabb"), y=list("pqrrs"))
    spec = Spec(columns=["x", "y"], blocking=[Choice(name="keys", parameters={"keys": key}) for key in "xyx"])
    assert listed(candidate_pairs(inputs, spec)) == [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)]
    seen = preview(inputs, spec)
    assert (seen.pairs, seen.all_pairs, seen.reduction_ratio, seen.true_share) == (5, 10, 0.5, 0.5)
    assert seen.largest[0] == Block("x", "a", 3, 3)


@pytest.mark.skipif(not FEBRL.is_dir(), reason="The Febrl files are not in ../shared")
@pytest.mark.parametrize("name", CLASSIC)
def test_defaults_reach_f1_of_95_percent_on_febrl(name):
    files = FEBRL / "originals_500.csv", FEBRL / "duplicates_500.csv"
    links = link(*files, id="rec_id", method="tolerance", blocking=[name]).links
    linked = set(zip(links.id_a[links.decision == "link"], links.id_b[links.decision == "link"], strict=True))
    true = {tuple(row.values()) for row in read_table(FEBRL / "truth_500.csv").cells.to_pylist()}
    assert 2 * len(linked & true) / (len(linked) + len(true)) >= 0.95
