import pytest

from tests.engine.scored import answers, concluded, groups, lines, named


def test_one_answer_settles_the_other_pairs_between_two_groups():
    rows, pairs = named(*"abcd"), {"ab": 0.99, "cd": 0.99, "ac": 0.4, "bd": 0.3}
    unreviewed = concluded(rows, pairs=pairs)
    assert len(unreviewed.table("queue")) == 2
    reviewed = concluded(rows, pairs=pairs, decisions=answers(unreviewed, ("a", "c", "same")))
    assert (reviewed.summary["counts"]["entities"], len(reviewed.table("queue"))) == (1, 0)


@pytest.mark.parametrize(
    ("link", "others", "expected"),
    [(0.95, [], ["a b c d"]), (0.6, [], ["b c d"]), (0.95, [("a", "d", "different")], ["b c"])],
)
def test_a_confirmed_row_brings_its_sure_links_unless_they_are_kept_apart(link, others, expected):
    rows, pairs = named(*"abcd"), {"ab": link, "cd": 0.95}
    decisions = answers(concluded(rows, pairs=pairs), ("b", "c", "same"), *others)
    assert groups(concluded(rows, pairs=pairs, decisions=decisions)) == expected


def test_each_listed_pair_names_its_cheapest_action():
    costs = [("leave", "no link", 20, 0), ("write", "review", 6, 1), ("visit", "review", 3, 3)]
    actions = [
        dict(zip(("name", "decision", "if_match", "if_not"), action, strict=True))
        for action in [*costs, ("merge", "link", 0, 30)]
    ]
    result = concluded(named(*"abcdef"), pairs={"ab": 0.95, "cd": 0.6, "ef": 0.2}, actions=actions)
    assert [line["action"] for line in lines(result, "links")] == ["merge", "visit", "write"]
