from itertools import combinations

import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein

import linkwright
from tests.engine.people import f1, frame, groups, linked, people

ROWS = frame("""
    id,first name,ssn,sex,town
    1,Robert,111-22,m,Rye
    2,Rupert,11122,,Rye
    3,ROBERT,11122,f,Ely
    4,Zacharias,555,m,Leeds
    5,Penelope,555,m,Bath
    6,Penelope,,f,Bath
    7,Bartholomew,,m,Hull
""")
# Each row shares a column with the next, and with no other.
CHAIN = frame("id,x,y\n1,a,p\n2,a,q\n3,b,q\n4,b,r\n5,c,r")


def by_rules(rules, rows=ROWS, **settings):
    return linkwright.link(rows, id="id", method="rules", rules=rules, **settings)


@pytest.mark.parametrize(
    ("rules", "wanted"),
    [
        ("ssn", ["1 2 3", "4 5"]),
        ("SSN same + Town", ["1 2"]),
        ("ssn + sex differs", ["1 3"]),
        ("ssn + first name similar", ["1 2 3"]),
        ("ssn + first name dissimilar", ["4 5"]),
        ("first name:soundex + town", ["1 2", "5 6"]),
        ("first name:edit:threshold=0", ["1 3", "5 6"]),
        ("ssn + sex\nfirst name + town differs,", ["1 3", "4 5"]),
    ],
)
def test_a_pair_links_when_it_meets_every_condition_of_any_rule(rules, wanted):
    assert groups(by_rules(rules)) == wanted


def test_rules_find_what_a_loop_over_all_pairs_does():
    rows, _ = people(250)

    def same(one, other):
        return one and "".join(filter(str.isalnum, one.lower())) == "".join(
            filter(str.isalnum, other.lower())
        )

    wanted = {
        frozenset((x.id, y.id))
        for x, y in combinations(rows.itertuples(), 2)
        if (same(x.surname, y.surname) and same(x.city, y.city))
        or (
            same(x.sex, y.sex)
            and x.given_name
            and y.given_name
            and Levenshtein.distance(x.given_name.lower(), y.given_name.lower()) <= 1
        )
    }
    job = by_rules("surname + city, sex + given_name:edit:threshold=1", rows, grouping="transitive")
    assert linked(job) == wanted


@pytest.mark.parametrize("method", ["auto", "tolerance", "rules", "fellegi-sunter", "logistic"])
def test_always_link_and_never_link_overrule_any_method(method):
    rows = people(250)[0].assign(ssn="", flag="")
    rows.loc[[0, 1], "ssn"] = "7"
    twins = rows.iloc[[2, 2]].assign(id=["x", "y"], flag=["p", "q"])
    rows = pd.concat([rows, twins])
    compared = [name for name in rows if name not in ("id", "ssn", "flag")]
    job = linkwright.link(
        rows, id="id", method=method, columns=compared, always_link="ssn", never_link="flag differs"
    )
    entity, (one, other) = job.entities.set_index("id").entity_id, rows.id[rows.ssn == "7"]
    assert entity[one] == entity[other]
    assert entity["x"] != entity["y"]
    assert job.links[job.links.rule == "always link"][["score", "decision"]].values.tolist() == [[1, "link"]]


def test_never_link_holds_between_rows_that_only_a_chain_connects():
    rows = CHAIN.assign(sex=["m", "", "", "", "f"])
    assert groups(by_rules("x, y", rows, grouping="transitive")) == ["1 2 3 4 5"]
    entity = by_rules("x, y", rows, grouping="transitive", never_link="sex differs").entities.entity_id
    assert (entity.nunique(), entity[0] == entity[4]) == (2, False)


def test_never_outranks_always_and_a_reviewer_outranks_both():
    job = by_rules("ssn + town", always_link="ssn, first name", never_link="sex differs")
    assert groups(job) in (["1 2", "4 5"], ["2 3", "4 5"])
    assert groups(job.decide(4, 5, "different").decide(5, 6, "same"))[1] == "5 6"


def test_an_always_link_rule_never_merges_master_rows():
    master, new = frame("entity_id,name,ssn\nE1,Ann,1\nE2,Bob,1\nE3,Cy,2"), frame("name,ssn\nZed,1\nYves,2")
    job = linkwright.link(master, new, kind="update", method="rules", rules="name", always_link="ssn")
    assert sorted(job.links[["id_a", "decision"]].values.tolist()) == [
        ["E1", "review"],
        ["E2", "review"],
        ["E3", "link"],
    ]


@pytest.mark.parametrize(
    "settings", [{"method": "rules", "rules": "x, y"}, {"metric": "exact", "level": 0.5}]
)
def test_transitive_closure_joins_a_chain_that_average_linkage_breaks(settings):
    job = linkwright.link(CHAIN, id="id", **settings)
    assert len(groups(job)) == 2
    assert groups(job.change(grouping="transitive")) == ["1 2 3 4 5"]


def test_fellegi_sunter_warns_of_relatives_and_a_never_link_rule_parts_them():
    rows, truth = people(500)
    job = linkwright.link(rows, id="id", method="fellegi-sunter", estimate="em", threshold=2)
    assert "differ in given_name and date_of_birth" in job.summary["warnings"][0]
    parted = job.change(never_link="given_name dissimilar + date_of_birth differs")
    assert f1(job, truth) < 0.6 < 0.8 < f1(parted, truth)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("ssn + ", "a condition with no column"),
        ("nope", "nope"),
        ("town:nope", "no metric 'nope'"),
        ("town:jaro:threshold=7", "at most 1"),
    ],
)
def test_a_bad_rule_is_refused_with_the_cause(rule, cause):
    with pytest.raises(linkwright.InputError, match=cause):
        linkwright.link(ROWS, id="id", never_link=rule)
