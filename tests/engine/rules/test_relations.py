import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import linkwright
from linkwright import pipeline
from linkwright.cli import main
from linkwright.core.pairs import Pairs
from linkwright.errors import InputError
from linkwright.rules.conditions import Rules, read_clauses
from linkwright.rules.grammar import Agreement, each_rule, rule_text
from linkwright.spec import Spec
from linkwright.synth.people import generate
from linkwright.tables.read import from_frame

STUDY = {
    "id": ["s1", "s2", "s3"],
    "enrolled": ["2010-01-31", "2015", "1900-01-01"],
    "paid": ["£1,250.00", "0.1", ""],
    "name": ["Ann, Ltd", "Bo", "N/A"],
}
DEATHS = {
    "id": ["d1", "d2", "d3"],
    "died": ["28/02/2010", "13/06/2015", "31/12/2009"],
    "owed": ["1.250,00", "0,3", "7"],
    "alias": ["BO", "ann ltd", "N/A"],
}


def inputs_of(*frames):
    return pipeline.load(Spec(id_a="id"), *(from_frame(pd.DataFrame(each), "file") for each in frames))


def meeting(written, *frames, among=None):
    inputs = inputs_of(*frames)
    rules = Rules.read(inputs, Spec(), written)
    rules.check()
    pairs = rules.candidates() if among == "candidates" else Pairs.of(*np.triu_indices(inputs.scope.rows))
    pairs = pairs[inputs.scope.contains(pairs.left, pairs.right)]
    met, ids = pairs[rules.met(pairs)], inputs.ids.to_pylist()
    return " ".join(ids[one] + ids[other] for one, other in zip(met.left, met.right, strict=True))


@pytest.mark.parametrize(
    ("rule", "met"),
    [
        # 2015 may be before or after 13 June 2015, and 1900-01-01 stands in for no date.
        ("b.died < a.enrolled", "s1d3 s2d1 s2d3"),
        ("died<enrolled", "s1d3 s2d1 s2d3"),
        ("a.enrolled <= B.Died", "s1d1 s1d2"),
        ("b.died = a.enrolled + 1 month", "s1d1"),
        ("b.died < a.enrolled - 5 years", "s2d3"),
        ("b.died within 28 days of a.enrolled", "s1d1"),
        ("b.died not within 30 days of a.enrolled + a.paid > 1,000", "s1d2 s1d3"),
        ("a.paid = b.owed", "s1d1"),
        ("b.owed = a.paid + 0.2", "s2d2"),
        ("a.name = b.alias", "s1d2 s2d1"),
        ("a.name != b.alias", "s1d1 s2d2"),
        ('a.name = "Ann, Ltd" + b.died >= 2015-01-01, a.paid < 1 + b.owed = 7', "s1d2 s2d3"),
    ],
)
def test_a_condition_compares_dates_numbers_and_text_across_columns(rule, met):
    assert meeting(rule, STUDY, DEATHS) == met


def test_the_conditions_of_a_rule_agree_on_which_row_is_which():
    stays = {"id": ["x", "y", "z"], "start": [1, 5, 20], "end": [10, 15, 30]}
    assert meeting("a.start <= b.end + b.start <= a.end", stays) == "xy"
    assert meeting("end < start", stays) == "xz yz"


def test_a_rule_across_columns_finds_its_own_pairs():
    firms = {"id": list("wxyz"), "name": ["Acme", "Zed", "Acme", "zed"], "dba": ["Zed", "", "", ""]}
    assert meeting("dba = name", firms, among="candidates") == "wx wz"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a.name < b.died", "needs dates, and name holds values such as 'Ann, Ltd'"),
        ("a.died < b.died", "has no column 'died'"),
        ("c.died < a.enrolled", "no file C"),
        ("name = closed", "A value needs quotes"),
        ("1 < 2", "compares no column"),
    ],
)
def test_a_condition_that_cannot_work_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        meeting(rule, STUDY, DEATHS)


def test_rules_of_the_first_release_read_as_they_did():
    inputs = inputs_of({"id": [1], "age > 18": [1], "name": [1], "mother's name": [1]})
    written = "age > 18 differs; name:jaro:threshold=0.9 + mother's name\nname Similar"
    assert [read_clauses(inputs, rule) for rule in each_rule(written)] == [
        [Agreement("age > 18", "differs")],
        [Agreement("name", "same", "jaro:threshold=0.9"), Agreement("mother's name")],
        [Agreement("name", "similar")],
    ]


@pytest.mark.parametrize(
    "rule",
    ["b.died < a.enrolled - 30 days", 'name = "a, b + c" + paid > owed + 2.5', "died not within 100 of paid"],
)
def test_clauses_write_themselves_as_they_were_read(rule):
    assert rule_text(read_clauses(inputs_of(STUDY, DEATHS), rule)) == rule


@pytest.fixture(scope="module")
def study_and_deaths():
    """The first participant has two deaths that are equal in every compared column. One is too early."""
    people = generate(300, seed=3).table.cells.to_pandas().drop_duplicates("surname")
    study = people.assign(enrolled="2010-06-01")
    deaths = people.head(80).assign(died="2020-01-01")
    early = deaths.head(1).assign(id="early", died="2001-01-01")
    return study, pd.concat([early, deaths]), [name for name in people if name != "id"]


@pytest.mark.parametrize("method", ["auto", "logistic"])
def test_a_forbidden_rival_takes_nothing_from_the_true_partner(study_and_deaths, method):
    study, deaths, columns = study_and_deaths
    settings = {"id": "id", "columns": columns, "method": method, "partners": "one-to-one"}
    truth = pd.DataFrame({"id_a": study.id[:80], "id_b": study.id[:80]})
    links = linkwright.link(study, deaths, truth=truth, never_link="b.died < a.enrolled", **settings).links
    own = links[links.id_a == study.id.iloc[0]]
    assert (own.id_b.tolist(), own.score.min() > 0.8) == ([study.id.iloc[0]], True)


def test_a_forced_pair_leaves_nothing_for_its_rivals(study_and_deaths):
    study, deaths, columns = study_and_deaths
    study, deaths = study.assign(case=""), deaths.assign(case="")
    study.iloc[1, -1] = deaths.iloc[-1, -1] = "K-17"
    linked = linkwright.link(
        study, deaths, id="id", columns=columns, always_link="case", partners="one-to-one"
    )
    assert linked.links[linked.links.id_a == study.id.iloc[1]].id_b.tolist() == [deaths.id.iloc[-1]]


def test_rules_are_tried_on_the_command_line_and_nothing_is_written(tmp_path):
    names = ["Okafor Freight", "Okafor Freight", "Blackburn Services", "BIS"]
    firms = {"name": names, "tax": ["83-2487862", "71-6816957", "45-5380722", "455380722"]}
    pd.DataFrame(firms).to_csv(tmp_path / "firms.csv", index=False)
    arguments = [
        "link",
        str(tmp_path / "firms.csv"),
        "--columns",
        "name",
        "--method",
        "tolerance",
        "--level",
        "1",
    ]
    said = CliRunner().invoke(main, [*arguments, "--trust", "tax", "--try-rules"]).output
    assert "Always link if tax is the same in both rows.\nPairs that it joins: 1, of which 1 are new." in said
    assert "Pairs that it parts: 1.\nFor example (tax | name):\n  - 83-2487862 | Okafor Freight" in said
    assert [path.name for path in tmp_path.iterdir()] == ["firms.csv"]


@pytest.mark.parametrize(
    "written", ["May 21, 2023", "May 21st 2023", "21 May 2023", "21MAY2023", "21-May-23", "5/21/2023 9:30"]
)
def test_dates_are_known_by_their_spelling_under_any_header(written):
    members = {"id": ["m1", "m2"], "since": ["20/05/2023", "22/05/2023"]}
    assert meeting("b.came < a.since", members, {"id": ["e1"], "came": [written]}) == "m2e1"


def test_a_rule_reads_amounts_as_a_total_does():
    gifts = {"id": ["g1", "g2", "g3"], "paid": ["(20,00)", "EUR 1.250,00", "5,- €"]}
    assert meeting("a.paid < b.due", gifts, {"id": ["d"], "due": ["10"]}) == "g1d g3d"
