import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import linkwright
from benchmarks.quality import planted
from linkwright.cli import main
from linkwright.quality.findings import check_table
from linkwright.tables.read import from_frame


@pytest.mark.parametrize(("rows", "share"), [(1000, 0.04), (6000, 0.01)])
def test_planted_violations_are_found_with_few_false_alarms(rows, share):
    people, wrong = planted(rows, seed=5, share=share)
    found = linkwright.profile(people, id="id")
    flagged = set(found.exceptions.id)
    assert len(flagged & wrong) >= 0.95 * len(wrong)
    assert len(flagged - wrong) <= 0.05 * len(wrong)
    rules = {tuple(line) for line in found.rules.iloc[:, :4].values}
    assert {("postcode", "", "city", ""), ("title", "Mr", "sex", "M")} <= rules
    assert "Dr" not in set(found.rules.if_value)


def test_a_rule_and_its_exception_are_as_counted_by_hand():
    frame = pd.DataFrame(
        {"title": ["Mr"] * 40 + ["Mrs"] * 30, "sex": ["F", "", "male"] + ["M"] * 37 + ["F"] * 30}
    )
    found = linkwright.profile(frame)
    assert found.rules.query("if_value == 'Mr'").iloc[0, 4:].tolist() == [39, round(38 / 39, 4), 1]
    assert found.exceptions.query("column == 'sex'").iloc[0].tolist() == [
        1,
        1,
        "sex",
        "F",
        "male",
        "title",
        "Mr",
        38,
    ]


def test_independent_columns_follow_no_rule():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {f"c{size}": random.zipf(1.2 + size / 20, 5000) % size for size in (2, 3, 10, 50, 90)}
    )
    found = linkwright.profile(frame)
    assert (len(found.rules), len(found.exceptions)) == (0, 0)


def test_what_harms_matching_is_counted():
    people = planted(500)[0].assign(
        country="UK", notes="", email=[f"p{row}@example.org" for row in range(500)]
    )
    people["date_of_birth"] = pd.date_range("1950-01-02", periods=500, freq="29D").strftime("%Y-%m-%d")
    people.loc[:2, "date_of_birth"] = ["1980-02-31", "2999-05-05", "1980-13-45"]
    people.loc[3:12, "date_of_birth"] = "1900-01-01"
    people.loc[:1, "email"] = ["n/a", "ann.example.org"]
    people.loc[20, "surname"] = "MÃ¼ller"
    found = linkwright.profile(people)
    quality = found.quality.set_index("column")
    assert quality.loc[["date_of_birth", "email"], ["stand_ins", "invalid"]].values.tolist() == [
        [10, 3],
        [1, 1],
    ]
    assert set(found.invalid.value) == {
        "1980-02-31",
        "2999-05-05",
        "1980-13-45",
        "ann.example.org",
        "MÃ¼ller",
    }
    assert (quality.bits["country"], quality.problems["notes"]) == (0, "Empty in every row.")
    assert quality.bits["id"] > quality.bits["city"] > quality.bits["sex"] == 1


def test_saved_findings_hold_no_value(tmp_path):
    people, _ = planted(1000, share=0.04)
    findings = check_table(from_frame(people, "people"))
    findings.save(tmp_path / "found.npz")
    assert len(findings.exceptions)
    assert [
        town for town in people.city.unique() if town.encode() in (tmp_path / "found.npz").read_bytes()
    ] == []


@pytest.mark.parametrize(("text", "status"), [("name\nAnn\n", 0), ("name,town\n", 2), ("", 2)])
def test_the_command_takes_the_smallest_file_and_refuses_one_without_rows(tmp_path, text, status):
    (tmp_path / "a.csv").write_text(text)
    done = CliRunner().invoke(main, ["profile", str(tmp_path / "a.csv"), "--out", str(tmp_path / "out")])
    assert done.exit_code == status, done.output
    assert len(list(tmp_path.glob("out/*.csv"))) == (0 if status else 4)


def test_a_few_stray_codes_do_not_make_stand_ins_of_a_columns_words():
    frame = pd.DataFrame({"gender": ["male", "female"] * 1000 + [f"t222794995{digit}" for digit in range(5)]})
    assert linkwright.profile(frame).quality.stand_ins[0] == 0


def test_postcodes_of_a_few_houses_each_still_have_one_town():
    rows = np.r_[np.arange(300), np.arange(100), np.arange(50)]
    frame = pd.DataFrame({"postcode": [f"LS{row // 9} {row % 9}AB" for row in rows]})
    frame["town"] = np.array(["Leeds", "Otley", "Ilkley"])[rows % 3]
    frame.loc[0, "town"] = "Otley"
    assert list(linkwright.profile(frame).exceptions.row) == [1]


def test_a_zero_among_numbers_is_a_value_and_follows_rules():
    frame = pd.DataFrame({"status": ["lapsed"] * 50 + ["active"] * 50, "amount": [5] + [0] * 49 + [20] * 50})
    found = linkwright.profile(frame)
    assert found.quality[["type", "stand_ins"]].iloc[1].tolist() == ["number", 0]
    assert found.exceptions[["row", "value", "expected"]].values.tolist() == [[1, "5", "0"]]


def test_rows_that_all_differ_are_not_said_to_agree_by_chance():
    assert list(linkwright.profile(pd.DataFrame({"surname": ["Okafor", "Birch"]})).quality.problems) == [""]
