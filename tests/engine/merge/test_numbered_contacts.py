"""Numbered phones and e-mail addresses are one list, of which the merged list loses nothing."""

from tests.engine.merge.test_merging import merged, one_entity
from tests.engine.scored import lines, table

MOBILE, HOME, WORK = "07700 900123", "0113 496 0001", "0113 496 0002"


def phones(*rows, headers="phone,phone_2", **settings):
    text = "\n".join([f"id,name,{headers}", *(f"{n},Al,{row}" for n, row in enumerate(rows, 1))])
    row = merged(table(text), **settings)
    return [row[name] for name in headers.split(",")]


def test_a_second_number_moves_to_a_free_column():
    assert sorted(phones(f"{MOBILE},", f"{HOME},")) == [HOME, MOBILE]


def test_numbers_in_another_order_and_spelling_are_listed_once():
    found = phones(f"{MOBILE},{HOME}", f"{HOME},+44 7700 900123")
    assert sorted(number[-4:] for number in found) == ["0001", "0123"]
    assert not any("|" in number for number in found)


def test_numbers_share_a_cell_only_when_no_column_is_free():
    assert phones(f"{MOBILE} ::: {WORK},{HOME}") == [f"{MOBILE} | {WORK}", HOME]
    assert phones(f"{MOBILE} ::: {WORK},{HOME},", headers="tel1,tel2,tel3") == [MOBILE, HOME, WORK]


def test_a_row_keeps_its_numbers_where_they_are():
    assert phones(f",{HOME}") == ["", HOME]


def test_a_number_never_moves_to_a_column_that_means_something_else():
    for headers in ("Mobile Phone,Home Phone", "Parent 1 Phone,Parent 2 Phone"):
        assert phones(f"{MOBILE},", f"{MOBILE},", f"{HOME},", headers=headers) == [MOBILE, ""]


def test_a_rule_of_the_user_s_holds():
    rows = f"{MOBILE},", f"{MOBILE},", f"{HOME},"
    assert phones(*rows, merge_rules={"phone": {"rule": "commonest"}}) == [MOBILE, ""]


def test_a_moved_address_names_its_row_and_is_not_lost():
    a = table("id,name,E-mail 1 - Value,E-mail 2 - Value\n1,Al,al@example.org,")
    b = table("id,name,E-mail 1 - Value\n2,Al,al@example.com")
    result = one_entity(a, b)
    assert lines(result, "merged")[0]["E-mail 2 - Value"] == "al@example.com"
    assert lines(result, "sources")[0]["E-mail 2 - Value"] == "b:2"
    assert lines(result, "lost") == []
