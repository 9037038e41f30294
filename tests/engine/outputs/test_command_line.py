import csv

import pytest
from click.testing import CliRunner

from linkwright.cli.link import link

SUPPORTERS = """id,first name,surname,address,postcode,email,gift,spend
1,Arthur,Martin,83 Hopkins Street,N4 2WA,arthur@example.org,£10.00,10250
2,Arthur,Martin,83 Hopkins St,N4 2WA,arthur@example.org,"£1,250.00",31400
3,Eleanor,Martin,83 Hopkins Street,N4 2WA,eleanor@example.org,a tenner,77692
4,Cyril,Dunn,9 Hill Street,BA1 1AA,cyril@example.org,£5.00,66927
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(SUPPORTERS, "utf-8")
    (tmp_path / "dead.csv").write_text("Name;Address\nC Dunn;9 Hill St\nZoe Quill;5 Far Lane\n")
    (tmp_path / "edits.csv").write_text("id,column,value\n3,first name,Ellie\n")
    return lambda line: CliRunner().invoke(link, f"a.csv {line}".split())


def lines(name):
    with open(f"out/{name}.csv", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_one_run_writes_every_output(run):
    asked = "--also households,mailing,merge_plan,originals --merge-rules gift=sum --survivor last"
    done = run(f"--id id --out out {asked} --suppress dead.csv --hand-edits edits.csv")
    assert "Cells of gift that are not numbers, and are in no total: 1." in done.output
    assert "On a suppression list: 1." in done.output
    [letter] = lines("mailing")
    assert list(letter) == [
        "household_id",
        "salutation",
        "address",
        "postcode",
        "gift",
        "people",
        "entity_ids",
    ]
    assert letter["gift"] == "1260.00"
    assert letter["salutation"] == "Arthur and Ellie Martin"
    assert [row["gift"] for row in lines("merged")] == ["1260.00", "", "5.00"]
    assert [row["list_Name"] for row in lines("suppressed")] == ["C Dunn"]
    assert [row["keep_id"] for row in lines("merge_plan")] == ["2"]
    assert len(lines("households")) == len(lines("original_a")) == 4


def test_a_job_is_not_run_again_without_its_suppression_list(run):
    run("--id id --out out --also mailing --suppress dead.csv")
    assert "Give the list again" in str(run("--spec out/summary.json --out again").exception)
    assert run("--spec out/summary.json --out again --suppress dead.csv").exit_code == 0
