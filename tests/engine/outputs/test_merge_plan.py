import pytest

from linkwright import InputError
from tests.engine.outputs.jobs import job
from tests.engine.scored import concluded, lines, table

RECORDS = """id,name,email,added,given
1a,Ann Cole,,2021-05-01,£900
1b,Ann Cole,ann@example.org,2023-01-01,£20
1c,A Cole,,2019-02-02,"£1,000"
2,Bob Shaw,,2020-01-01,£5"""


@pytest.mark.parametrize(
    ("survivor", "kept"),
    [
        ("fullest", "1b"),
        ("first", "1a"),
        ("last", "1c"),
        ("oldest:added", "1c"),
        ("newest:Added", "1b"),
        ("max:given", "1c"),
        ("min:given", "1b"),
    ],
)
def test_every_other_record_is_merged_into_the_survivor(survivor, kept):
    plan = lines(job(RECORDS, survivor=survivor), "merge_plan")
    assert sorted((line["keep_id"], line["merge_id"]) for line in plan) == [
        (kept, other) for other in ("1a", "1b", "1c") if other != kept
    ]
    assert {(line["probability"], line["reason"]) for line in plan} == {(0.99, "name: same")}


def test_a_record_that_was_not_paired_with_the_survivor_names_its_link():
    pairs = {("1a", "1b"): 0.9, ("1a", "1c"): 0.8}
    plan = lines(concluded(table(RECORDS), pairs=pairs, grouping="transitive"), "merge_plan")
    [line] = [line for line in plan if line["merge_id"] == "1c"]
    assert (line["keep_id"], line["probability"], line["reason"]) == ("1b", 0.8, "Through a:1a. name: same")


@pytest.mark.parametrize(("ranking", "kept"), [([], ("1", "a")), (["b"], ("2", "b"))])
def test_the_survivor_is_from_the_best_source(ranking, kept):
    one, other = table("id,name\n1,Ann"), table("id,name,town\n2,Ann,York", "b.csv")
    [line] = lines(concluded(one, other, pairs={("1", "2"): 0.9}, ranked_sources=ranking), "merge_plan")
    assert (line["keep_id"], line["keep_source"]) == kept


def test_a_list_without_duplicates_has_an_empty_plan():
    assert lines(job("id,name\n1,Ann\n2,Bob"), "merge_plan") == []


@pytest.mark.parametrize("survivor", ["oldest", "oldest:name", "max:name", "max:nothing", "best"])
def test_a_survivor_rule_that_cannot_rank_is_refused(survivor):
    with pytest.raises(InputError):
        job(RECORDS, survivor=survivor)


def test_an_original_keeps_its_rows_cells_and_own_entity_id():
    result = job("id,name,entity_id\n1a, Ann ,007\n2,Bob,008\n1b,Ann,009")
    original, entities = lines(result, "original_a"), lines(result, "entities")
    assert [row.pop("entity_id_linked") for row in original] == [row["entity_id"] for row in entities]
    assert original == result.inputs.tables[0].cells.to_pylist()


def test_a_plain_job_stores_no_extra_table():
    plain, asking = job(RECORDS), job(RECORDS, outputs=["merge_plan", "originals"])
    assert set(asking.table_names) - set(plain.table_names) == {"merge_plan", "original_a"}
    assert plain.summary["counts"]["entities"] == 2
    assert "outputs" not in vars(plain)
