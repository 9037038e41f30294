import pytest

from linkwright import InputError
from linkwright.results.folder import download
from linkwright.sources.decisions import join, read_decisions, split
from linkwright.tables.read import read_table
from linkwright.tables.write import write_csv
from tests.engine.scored import answers, concluded, decided, groups, lines, named, table

ROWS = named(*"abcde")
TRIANGLE = {"ab": 0.99, "bc": 0.95, "ac": 0.9}


def reviewed(*verdicts, rows=ROWS, pairs=TRIANGLE, **settings):
    decisions = answers(concluded(rows, pairs=pairs), *verdicts)
    return concluded(rows, pairs=pairs, decisions=decisions, **settings)


def test_a_pair_is_a_link_exactly_when_its_rows_share_an_entity():
    result = concluded(ROWS, pairs={"ab": 0.99, "bc": 0.99, "ac": 0.05, "cd": 0.4, "de": 0.02})
    assert groups(result) == ["a b c"]
    assert decided(result) == dict.fromkeys(map(tuple, ["ab", "bc", "ac"]), "link") | {("c", "d"): "review"}
    counts = result.summary["counts"]
    assert [counts[name] for name in ("sure_links", "doubtful_links", "review", "to_review")] == [2, 1, 1, 2]


def test_two_rows_called_different_are_not_joined_through_a_third():
    result = reviewed(("a", "c", "different"))
    assert groups(result) == ["a b"]
    assert decided(result) == {("a", "b"): "link", ("a", "c"): "no link"}


def test_rows_that_were_never_compared_can_be_called_the_same():
    result = reviewed(("d", "e", "same"))
    assert groups(result) == ["a b c", "d e"]
    assert lines(result, "links")[-1].items() >= {"id_a": "d", "score": None, "decision": "link"}.items()


@pytest.mark.parametrize("name", ["links", "entities", "merged", "decisions"])
def test_downloads_say_who_decided_and_when(name):
    marks = {(row["reviewed_by"], row["reviewed_at"]) for row in lines(reviewed(("d", "e", "same")), name)}
    assert marks - {("", "")} == {("ana", "2030-01-01T00:00:00Z")}


def test_the_latest_decision_on_a_pair_holds_and_unsure_leaves_it_to_the_model():
    assert groups(reviewed(("d", "e", "same"), ("e", "d", "different"))) == ["a b c"]
    assert groups(reviewed(("a", "c", "different"), ("a", "c", "unsure"))) == ["a b c"]


def test_of_decisions_that_contradict_each_other_the_oldest_gives_way():
    result = reviewed(("a", "b", "same"), ("b", "c", "same"), ("a", "c", "different"))
    assert groups(result) == ["b c"]
    assert "contradict them: 1" in result.summary["warnings"][0]


def test_an_entity_can_be_split_and_joined_again():
    before = concluded(ROWS, pairs=TRIANGLE)
    a, b, c, d, _ = before.names(range(5))
    decisions = split([a, c], [b], "ana")
    assert groups(concluded(ROWS, pairs=TRIANGLE, decisions=decisions)) == ["a c"]
    decisions += join([a, c], [b], "ana") + join([a, b, c], [d], "ana")
    assert groups(concluded(ROWS, pairs=TRIANGLE, decisions=decisions)) == ["a b c d"]


def test_exported_decisions_find_their_rows_under_new_ids_and_in_another_order(tmp_path):
    first = reviewed(("1", "2", "same"), rows=table("id,name,town\n1,Al,Ely\n2,Bo,Rye\n3,Cy,Ely"), pairs={})
    write_csv(download(first, "decisions"), tmp_path / "decisions.csv")
    again = table("id,Town,Name,note\n1,Ely,Cy,\n2,Rye,Bo ,\n3,Ely,Al,")
    decisions = read_decisions(read_table(tmp_path / "decisions.csv"))
    assert groups(concluded(again, pairs={}, decisions=decisions)) == ["2 3"]


def test_identical_rows_can_be_called_different():
    twins = table("id,name\n1,Al\n2,Al\n3,Al")
    pairs = {"12": 0.99, "13": 0.99, "23": 0.99}
    assert groups(reviewed(("2", "3", "different"), ("1", "3", "same"), rows=twins, pairs=pairs)) == ["1 3"]


def test_a_decision_about_absent_rows_is_kept_and_reported():
    decisions = reviewed(("d", "e", "same")).decisions
    result = concluded(named(*"abd"), pairs={}, decisions=decisions)
    assert (groups(result), len(lines(result, "decisions"))) == ([], 1)
    assert "not in these files: 1" in result.summary["warnings"][0]


def test_a_bad_verdict_is_refused_with_its_row(tmp_path):
    write_csv(download(reviewed(("d", "e", "same")), "decisions"), tmp_path / "d.csv")
    (tmp_path / "d.csv").write_text((tmp_path / "d.csv").read_text().replace("same", "maybe"))
    with pytest.raises(InputError, match=r"d\.csv, row 1: verdict"):
        read_decisions(read_table(tmp_path / "d.csv"))


def test_the_most_doubtful_pairs_come_first_and_answered_ones_leave_the_queue():
    rows, pairs = named(*"abcdefghij"), {"ab": 0.15, "cd": 0.48, "ef": 0.7, "gh": 0.99, "ij": 0.49}
    queue = reviewed(("i", "j", "unsure"), rows=rows, pairs=pairs).table("queue")
    assert queue["id_a"].to_pylist() == ["c", "e", "a"]
