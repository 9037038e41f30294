"""Records that fit two entities about equally, and things that stand out from their rivals."""

import pandas as pd
import pytest

from tests.engine.lists.conftest import ANN, crosswalk
from tests.engine.lists.test_messy_use import catalogues

FATHER = ANN | {"given_name": "Bertram", "sex": "M", "date_of_birth": "1950-02-11"}
SON = FATHER | {"date_of_birth": "1984-09-30", "phone": "617-555-0177"}
EITHER = {name: FATHER[name] for name in ("given_name", "surname", "address", "postcode")}


@pytest.fixture
def family(kept):
    """The entity ids of a father, who has three records, and of his son."""
    [father] = {kept.put("crm", f"father{number}", FATHER) for number in range(3)}
    son = kept.put("crm", "son", SON)
    assert son != father
    return father, son


def doubted(kept, own_id):
    pairs = [(each.one, each.other) for each in kept.doubts(1000)]
    return {one.entity_id for pair in pairs for one, other in (pair, pair[::-1]) if other.id == own_id}


def test_a_name_that_father_and_son_share_is_doubtful_for_both(kept, family):
    found = kept.match(EITHER)
    assert found[0].probability > 0.5
    assert [(each.entity_id, each.decision, each.tied) for each in found] == [
        (each, "review", True) for each in family
    ]
    [line] = kept.match_table(pd.DataFrame([EITHER])).to_pylist()
    assert (line["entity_id"], line["tied_with"], line["decision"]) == (*family, "review")
    best = kept.match(EITHER | {"date_of_birth": SON["date_of_birth"]})[0]
    assert (best.entity_id, best.decision, best.tied) == (family[1], "link", False)


@pytest.mark.parametrize("write", ["put", "load"])
def test_a_tied_record_joins_neither_until_a_reviewer_says(kept, family, write):
    if write == "put":
        kept.put("crm", "who", EITHER)
    else:
        kept.load("crm", pd.DataFrame([EITHER | {"id": "who"}]), append=True)
    own = kept.record("crm", "who").entity_id
    assert own not in family
    assert doubted(kept, "who") == {*family}
    kept.put("crm", "father3", FATHER)
    kept.refit()
    assert (kept.record("crm", "who").entity_id, doubted(kept, "who")) == (own, {*family})
    kept.decide(("crm", "who"), ("crm", "son"), "same")
    assert kept.record("crm", "who").entity_id == family[1]


def test_ruling_out_one_rival_leaves_the_other(kept, family):
    kept.put("crm", "who", EITHER)
    kept.decide(("crm", "who"), ("crm", "son"), "different")
    assert kept.record("crm", "who").entity_id == family[0]


def test_a_second_tied_record_joins_neither(kept, family):
    for own_id in ("who", "again"):
        kept.put("web", own_id, EITHER)
    assert {crosswalk(kept)["web", own_id] for own_id in ("who", "again")}.isdisjoint(family)


def test_a_lone_product_is_linked_by_its_margin_and_a_put_agrees_with_a_match(empty):
    one, other = catalogues()
    empty.load("a", one[:200], id="id")
    ids, records = crosswalk(empty), other.drop(columns="price").set_index("id").to_dict("index")
    linked = {
        number: found[0].entity_id
        for number in [*range(40), *range(201, 240, 2)]  # The odd ones have their codes.
        if (found := empty.match(records[number])) and found[0].decision == "link"
    }
    right = [number for number in linked if linked[number] == ids.get(("a", str(number)))]
    assert len(right) == len(linked) > 30
    right = [number for number in right if number % 2 == 0]
    for number in right[:4]:
        assert empty.put("b", number, records[number]) == linked[number]
    empty.refit()
    assert all(empty.record("b", number).entity_id == linked[number] for number in right[:4])
