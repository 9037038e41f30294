from itertools import combinations

import pytest

from linkwright import InputError
from tests.engine.scored import answers, concluded, lines, named, table


def one_entity(a, b=None, **settings):
    ids = [*a.cells["id"].to_pylist(), *(b.cells["id"].to_pylist() if b else [])]
    pairs = [(x, y) for x, y in combinations(ids, 2) if not b or (x in ids[: len(a)] and y in ids[len(a) :])]
    return concluded(a, b, pairs=dict.fromkeys(pairs, 1), **settings)


def merged(*tables, **settings):
    (row,) = lines(one_entity(*tables, **settings), "merged")
    return row


NAMES = table("""id,name,seen
1,Jon,13/02/2020
2,Jon,01/03/2020
3,Jonathan,2019-12-31
4,Jo,2 Mar 2020
5,,2024-01-01""")


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("commonest", "Jon"), ("longest", "Jonathan"), ({"rule": "newest", "by": "Seen"}, "Jo")],
)
def test_each_rule_picks_its_value_and_never_an_empty_one(rule, expected):
    assert merged(NAMES, merge_rules={"Name": rule})["name"] == expected


@pytest.mark.parametrize("nothing", ["NULL", "nan", "\\N", "N/A", "None", "(blank)", "-", "?"])
def test_a_word_for_nothing_beats_no_kind_of_value(nothing):
    real = {"surname": "Null", "birth_date": "1980-02-03", "phone": "5550142", "sex": "F", "city": "Ely"}
    empty = ",".join([nothing] * len(real))
    rows = table(f"id,{','.join(real)}\n1,{empty}\n2,{empty}\n3,{','.join(real.values())}")
    assert merged(rows, columns=[{"a": "surname", "kind": "surname"}]).items() >= real.items()


def test_a_rare_stand_in_in_a_long_list_does_not_replace_the_masters_value():
    towns = [f"Town {n // 2}" for n in range(1200)]
    master = table("id,name,city\n" + "\n".join(f"m{n},Al,{town}" for n, town in enumerate(towns)))
    new = table("id,name,city\n" + "\n".join(f"x{n},Al,{t}" for n, t in enumerate(["Unknown", *towns[1:]])))
    result = concluded(master, new, pairs={(f"m{n}", f"x{n}"): 1 for n in range(1200)}, kind="update")
    assert [row["city"] for row in lines(result, "merged")] == towns


def test_newest_tells_times_of_one_day_apart():
    rows = table("id,name,at\n1,Morning,2020-01-01 11:30 AM\n2,Day,2020-01-01 1:05 PM\n3,Midnight,2020-01-01")
    assert merged(rows, merge_rules={"name": {"rule": "newest", "by": "at"}})["name"] == "Day"


def test_keep_all_lists_each_value_once_even_if_it_was_kept_before():
    rows = table("id,name\n1,Al | Bo\n2,Bo\n3,\n4,Cy")
    assert sorted(merged(rows, merge_rules={"name": "keep-all"})["name"].split(" | ")) == ["Al", "Bo", "Cy"]


@pytest.mark.parametrize(("rule", "expected"), [("prefer-a", "Al"), ("prefer-b", "Albert")])
def test_a_preferred_file_wins_where_it_has_a_value(rule, expected):
    a, b = table("id,name,phone\na,Al,"), table("id,called,phone,age\nb,Albert,5550142,40")
    row = merged(a, b, columns=[{"a": "name", "b": "called"}], merge_rules={"name": rule, "phone": rule})
    assert list(row.items())[1:] == [
        ("id", "a"),
        ("name", expected),
        ("phone", "5550142"),
        ("id_b", "b"),
        ("age", "40"),
    ]


def test_a_stand_in_never_beats_a_real_value():
    rows = table("id,surname,dob\n1,Unknown,1900-01-01\n2,Unknown,1900-01-01\n3,Li,3/4/1971")
    assert merged(rows).items() >= {"surname": "Li", "dob": "3/4/1971"}.items()


def test_the_parts_of_an_address_come_from_one_row():
    rows = table("""id,name,street,city,zip,birth_place
    1,Al,1 Oak St,Ely,,
    2,Al,1 Oak St,Ely,,
    3,Al,200 Long Lane,Ryeford,12345,Bath""")
    assert list(merged(rows).values())[3:] == ["1 Oak St", "Ely", "", "Bath"]
    assert list(merged(rows, merge_rules={"city": "longest"}).values())[3:6] == [
        "200 Long Lane",
        "Ryeford",
        "12345",
    ]


def test_an_address_is_taken_from_the_row_that_has_it_in_full():
    a, b = table("id,name,street,city\na,Al,1 Oak St,Ely"), table("id,name,street,city\nb,Al,,Ely")
    assert merged(a, b, merge_rules={"city": "prefer-b"})["street"] == "1 Oak St"


def test_every_value_is_either_kept_with_its_source_or_listed_as_lost():
    result = one_entity(NAMES, merge_rules={"name": "longest"})
    assert lines(result, "sources")[0]["name"] == "a:3"
    lost = sorted(
        (row["id"], row["lost"], row["kept"]) for row in lines(result, "lost") if row["column"] == "name"
    )
    assert lost == [("1", "Jon", "Jonathan"), ("2", "Jon", "Jonathan"), ("4", "Jo", "Jonathan")]


@pytest.mark.parametrize(
    ("rules", "message"),
    [({"nome": "longest"}, "no column 'nome'"), ({"name": "newest"}, "needs a date column")],
)
def test_a_rule_that_cannot_apply_is_refused(rules, message):
    with pytest.raises(InputError, match=message):
        one_entity(NAMES, merge_rules=rules)


def test_columns_named_like_the_results_own_are_renamed_and_kept():
    assert merged(table("id,name,entity_id\n1,Al,x\n2,Al,x"))["entity_id_a"] == "x"


def test_a_users_own_review_columns_are_not_written_over():
    rows = table("id,name,reviewed_by,reviewed_at\n1,Al,Audit,2020-01-01\n2,Al,Audit,2020-01-01")
    row = merged(rows, decisions=answers(one_entity(rows), ("1", "2", "same")))
    assert (row["reviewed_by"], row["reviewed_at"], row["reviewed_by_linked"]) == (
        "Audit",
        "2020-01-01",
        "ana",
    )


def test_a_keeps_its_rows_with_the_best_of_b_attached_and_the_rest_are_unmatched():
    result = concluded(named(*"ab"), named(*"xyz"), pairs={"ax": 0.8, "ay": 0.9, "bz": 0.2})
    attached = [(row["id"], row["name_b"], row["partners"]) for row in lines(result, "attached")]
    assert attached == [("a", "Name y", 2), ("b", "", 0)]
    assert [[row["id"] for row in lines(result, f"unmatched_{side}")] for side in "ab"] == [["b"], ["z"]]


@pytest.mark.parametrize("ids", ["ab", "ba"])
def test_a_tie_between_two_files_goes_to_a_but_not_to_an_initial(ids):
    a = table(f"id,first_name,dob,gender,city\n{ids[0]},J,1961-07-18,F,Ely")
    b = table(f"id,first_name,dob,gender,city\n{ids[1]},Jana,18.07.1961,weiblich,Ryeford")
    assert list(merged(a, b).values())[2:6] == ["Jana", "1961-07-18", "F", "Ely"]


def test_a_tie_in_what_can_change_goes_to_the_latest_row():
    rows = table("""id,surname,street,last_gift_date
    1,Poe,100 Longest Avenue,12 September 2021
    2,Po,1 Oak St,2024-03-01
    3,Pow,20 Long Lane,2022-01-01""")
    assert list(merged(rows).values())[3:] == ["1 Oak St", "2024-03-01"]
    assert merged(rows)["surname"] != "Po"


def test_spellings_of_one_value_vote_together():
    rows = table("id,phone\n1,348-651-0063\n2,3486510063\n3,(348) 6510063\n4,555 010 2222\n5,555 010 2222")
    assert "348" in merged(rows)["phone"]


@pytest.mark.parametrize("rule", ["commonest", "prefer-a"])
def test_zeros_that_a_spreadsheet_dropped_come_back(rule):
    a, b = table("id,city,zip\n1,Ely,3959\n2,Ely,3959"), table("id,city,zip\n3,Ely,03959")
    assert merged(a, b, merge_rules={"zip": rule})["zip"] == "03959"
