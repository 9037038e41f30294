import pandas as pd
import pytest

import linkwright
from linkwright.errors import InputError

# Rows link at three agreeing columns of four, and are doubtful at two.
ROWS = """id,name,town,phone,born
a1,Ann,Ely,111,1950
a2,Ann,Ely,111,1951
b1,Ann,Ely,222,1960
b2,Ann,Ely,222,1961
b3,Ann,Ely,222,1962
c,Cy,Rye,333,1970
d,Cy,Rye,444,1980
e,Di,Hull,555,1990
f,Di,Hull,666,1991
g,Ed,Bath,777,1992
h,Ed,York,777,1993
"""
SETTINGS = {"id": "id", "metric": "exact", "level": 0.75, "review_from": 0.5}


def frame(text):
    header, *lines = (line.split(",") for line in text.splitlines())
    return pd.DataFrame(lines, columns=header)


def linked(text=ROWS, **settings):
    rows = frame(text)
    return linkwright.link(rows, **(SETTINGS | {"columns": list(rows.columns[1:])} | settings))


def groups(linkage):
    members = linkage.entities.groupby("entity_id").id.agg(" ".join)
    return sorted(each for each in members if " " in each)


def test_the_pairs_between_two_groups_are_one_question_with_all_their_values():
    linkage = linked()
    questions = linkage.table("questions")
    assert (len(linkage.table("to_review")), questions.pairs.tolist()) == (9, [6, 1, 1, 1])
    assert sorted(questions["born (b)"][0].split(" | ")) == ["1960", "1961", "1962"]


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [("same", ["a1 a2 b1 b2 b3"]), ("different", ["a1 a2", "b1 b2 b3"]), ("unsure", ["a1 a2", "b1 b2 b3"])],
)
@pytest.mark.parametrize("in_a_sheet", [False, True])
def test_one_answer_settles_both_groups_and_keeps_its_note(verdict, expected, in_a_sheet):
    linkage = linked()
    if in_a_sheet:
        sheet = linkage.table("questions")
        sheet.loc[0, ["verdict", "note"]] = verdict, "Rang her"
        answered = linkage.review(sheet)
    else:
        answered = linkage.answer(0, verdict, note="Rang her")
    assert (groups(answered), answered.table("questions").pairs.tolist()) == (expected, [1, 1, 1])
    assert [note for note in answered.table("decisions").note if note] == ["Rang her"]


def test_a_pattern_is_answered_at_once():
    linkage = linked()
    answered = linkage.answer(linkage.table("questions").pattern[0], "same")
    assert groups(answered) == ["a1 a2 b1 b2 b3", "c d", "e f"]
    with pytest.raises(InputError, match="no question or pattern"):
        linkage.answer("Not linked. name: rhymes", "same")


def test_a_pattern_never_joins_rivals():
    linkage = linked(ROWS + "i,Cy,Rye,888,1999\n")
    answered = linkage.answer(linkage.table("questions").pattern[0], "same")
    assert groups(answered) == ["a1 a2 b1 b2 b3", "e f"]


def with_tax_ids(*ids):
    rows = frame(ROWS).assign(tax=[*ids, *[""] * (11 - len(ids))])
    columns = ["name", "town", "phone", "born", "tax:kind=identifier"]
    return linkwright.link(rows, **(SETTINGS | {"level": 0.6, "review_from": 0.4}), columns=columns)


@pytest.mark.parametrize(("verdict", "expected"), [("different", "b1 b2"), ("same", "b1 b2 b3")])
def test_an_entity_with_two_identifiers_comes_first(verdict, expected):
    linkage = with_tax_ids("45-5380722", "45-5380723", "83-2487862", "832487862", "71-6816957")
    assert linkage.table("questions").asked.tolist()[:2] == ["two values of tax", "not linked"]
    answered = linkage.answer(0, verdict)
    assert groups(answered) == ["a1 a2", expected]
    assert "two values of tax" not in answered.table("questions").asked.tolist()


def test_a_very_large_entity_is_asked_about_at_its_weakest_link():
    small = [f"s{n},Jo{n // 2},T{n // 2},{n // 2},1900" for n in range(10)]
    large = [f"x{n},Al,Ely,111,1950" for n in range(15)] + [f"y{n},Al,Ely,111,1999" for n in range(10)]
    linkage = linked("\n".join(["id,name,town,phone,born", *small, *large]))
    assert linkage.table("questions").asked.tolist() == ["very large"]
    sizes = linkage.answer(0, "different").entities.entity_id.value_counts()
    assert sizes.tolist()[:3] == [15, 10, 2]


def test_answers_suggest_entries_that_are_then_not_suggested_again():
    answers = [
        ("Morris Supply Intl", "MORRIS SPLY INTERNATIONAL LLC", "same"),
        ("Ash Tools", "Ash Tools (dormant)", "same"),
        ("Quist Dairy dormant", "Quist Dairy", "same"),
        ("Orr Mill - North Ely Branch", "Orr Mill", "same"),
        ("Kay Inks", "Kay Inks (Rye Branch)", "same"),
        ("FedEx", "Federal Express", "same"),
        ("Lee Foods North", "Lee Foods", "same"),
        ("Poe Foods North", "Poe Foods", "same"),
        ("Orr Foods North", "Orr Foods", "different"),
        ("Kay Print", "Zed Haulage", "different"),
    ]
    rows = pd.DataFrame({"company": [name for each in answers for name in each[:2]]})
    rows["tax_id"] = [f"45-53807{n}{n}" for n in range(16)] + ["10-2030405"] * 4
    decided = pd.DataFrame([(2 * n + 1, 2 * n + 2, each[2]) for n, each in enumerate(answers)])
    decided.columns = ["id_a", "id_b", "verdict"]
    settings = {"method": "tolerance", "columns": ["company", "tax_id"], "decisions": decided}
    found = linkwright.link(rows, **settings).table("suggestions")
    assert found[["kind", "text", "means", "answers"]].to_numpy().tolist() == [
        ["noise", "* Branch", "", 2],
        ["stand-in", "10-2030405", "", 2],
        ["noise", "dormant", "", 2],
        ["synonym", "FedEx", "Federal Express", 1],
        ["synonym", "SPLY", "Supply", 1],
    ]
    assert linkwright.link(rows, vocabulary=found, **settings).table("suggestions").empty
