import csv
import json
import os
import pty
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import linkwright
from linkwright.cli import main
from linkwright.results.folder import EXTRAS
from linkwright.results.report import report_html

ENGINE = "from linkwright.cli import main; main(sys.argv[1:], standalone_mode=False)"


def run(command, expect=0):
    done = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done


def rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


@pytest.fixture(autouse=True)
def _people(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("generate 120 --rows-b 80 --out .")


def test_link_writes_its_six_files_with_every_row_once():
    run("link a.csv b.csv --id id --out out")
    assert sorted(os.listdir("out")) == [
        "entities.csv",
        "links.csv",
        "merged.csv",
        "output.log",
        "stats.csv",
        "summary.json",
    ]
    expected = [(side, row["id"]) for side in "ab" for row in rows(f"{side}.csv")]
    assert [(row["source"], row["id"]) for row in rows("out/entities.csv")] == expected
    assert list(rows("out/links.csv")[0])[:7] == [
        "id_a",
        "id_b",
        "score",
        "decision",
        "source_a",
        "source_b",
        "given_name",
    ]


@pytest.mark.full
def test_a_summary_runs_the_job_again_at_the_level_that_truth_chose():
    run("link a.csv b.csv --id id --metric qgram --q 3 --truth truth.csv --penalty 0.01 --out one")
    run("link a.csv b.csv --spec one/summary.json --out two")
    assert summary("two")["spec"]["metric"]["parameters"]["q"] == 3
    assert rows("one/links.csv") == rows("two/links.csv") != []


def test_columns_can_have_other_names_and_their_own_metrics():
    Path("a.csv").write_text('first,last,"town, county"\nAnn,Smith,Ely\nBo,Day,Rye\n')
    Path("b.csv").write_text('name,"town, county"\nAnne Smith,Ely\n')
    run(
        """link a.csv b.csv --columns 'first+last=name:jaro:threshold=0.9,"town, county"'"""
        " --level 1 --out out"
    )
    assert [list(row.values()) for row in rows("out/links.csv")] == [
        ["1", "1", "1", "link", "a", "b", "similar", "same", "1"]
    ]


def test_a_blocking_key_may_hold_colons():
    run("link a.csv --method tolerance --blocking 'qgram:keys=surname:soundex + city:4:q=3' --out out")
    (chosen,) = summary("out")["spec"]["blocking"]
    assert chosen["parameters"].items() >= {"keys": "surname:soundex + city:4", "q": 3}.items()


def test_an_update_from_the_merged_list_keeps_its_ids_and_the_sheets_verdicts():
    run("link a.csv --id id --method tolerance --review-from 0.3 --also to_review --out one")
    sheet = rows("one/to_review.csv")
    with open("sheet.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [sheet[0], (sheet[0] | {"verdict": "Same"}).values(), sheet[1].values()]
        )
    run("link a.csv --spec one/summary.json --decisions sheet.csv --out two")
    assert len(rows("two/merged.csv")) == len(rows("one/merged.csv")) - 1
    run(
        "link two/merged.csv b.csv --kind update --id entity_id --id-b id "
        "--decisions two/decisions.csv --out three"
    )
    before, after = ([row["entity_id"] for row in rows(f"{name}/merged.csv")] for name in ("two", "three"))
    assert after[: len(before)] == before
    assert {row["change"] for row in rows("three/changes.csv")} >= {"added", "matched", "unseen"}
    assert len(rows("three/decisions.csv")) == 1


def test_an_update_with_the_earlier_jobs_summary_keeps_the_entity_ids():
    run("link a.csv --id id --out one")
    run("link one/merged.csv b.csv --kind update --spec one/summary.json --out two")
    before, after = ([row["entity_id"] for row in rows(f"{name}/merged.csv")] for name in ("one", "two"))
    assert after[: len(before)] == before
    assert rows("two/entities.csv")[-1]["id"] == rows("b.csv")[-1]["id"]


def test_a_result_is_written_even_if_it_has_no_model_to_save():
    assert "no model" in run("link a.csv --method tolerance --also model --out out", expect=2).stderr
    assert len(rows("out/entities.csv")) == 120


def test_mutated_copies_link_to_their_originals_by_the_oracle():
    run("mutate a.csv id copies 20:1:2 10:2:1 -s 3 -e sex")
    run("link a.csv copies.csv --id id --method tolerance --truth copies.oracle.json --out out")
    assert summary("out")["accuracy"]["links"]["f1"] > 0.95
    per_link = json.loads(run("profit out/stats.csv --penalty 1 --reward 1 --json").stdout)["per_link"]
    assert per_link["level"] == summary("out")["level"]


@pytest.mark.parametrize("file_format", ["json", "xlsx"])
def test_the_tables_come_in_other_formats(file_format):
    import pandas

    # This job has no third file, Bayesian draws, companies or suppression list.
    extras = [
        name
        for name in EXTRAS
        if not re.fullmatch("(unmatched|original)_[c-z]|draws|related|(un)?suppressed", name)
    ]
    run(f"link a.csv b.csv --id id --format {file_format} --also {','.join(extras)} --out out")
    frame = (
        pandas.read_json("out/entities.json")
        if file_format == "json"
        else pandas.read_excel("out/result.xlsx", "entities", engine="openpyxl")
    )
    assert frame.shape == (200, 3)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("link absent.csv --out out", "absent.csv"),
        ("link a.csv", "--out"),
        ("link a.csv --out a.csv/inside", "not a folder"),
        ("link a.csv --id sex --out out", "sex"),
        ("link a.csv --metric jarro --out out", "jarro"),
        ("link a.csv --metric jaro --q 2 --out out", "no parameter q"),
        ("link a.csv --metric edit --threshold 0.5 --out out", "whole number"),
        ("link a.csv --method auto --metric jaro --out out", "takes no metric"),
        ("link a.csv --metric jaro --upper 0.5 --out out", "at least threshold"),
        ("link a.csv --metric smith-waterman --lower 9 --upper 3 --out out", "at least lower"),
        ("link a.csv --blocking canopy:loose=0.9 --out out", "at least loose"),
        ("link a.csv --columns surname,city,Surname --out out", "twice"),
        ("link a.csv --level nan --out out", "level"),
        ("link a.csv --costs wrong=1 --out out", "costs.wrong"),
        ("link a.csv --action merge:link --out out", "--action"),
        ("link a.csv --columns =surname --out out", "needs the name of a column"),
        ("link a.csv --also attached --out out", "two files"),
        ("link a.csv --spec a.csv --out out", "not valid JSON"),
        ("link a.csv --truth b.csv --out out", "id_a and id_b"),
        ("link b.csv a.csv --id id --truth truth.csv --out out", "files' order"),
        ("link a.csv --decisions b.csv --out out", "id_a, id_b and verdict"),
        ("profit a.csv", "true_positives"),
        ("mutate a.csv id a 1:1:1", "overwrite"),
        ("mutate a.csv id copies 1:1", "not a group"),
        ("generate 0 --out out", "rows"),
        ("lnk", "lnk"),
    ],
)
def test_bad_input_exits_2_with_one_line_naming_the_cause(command, cause):
    (line,) = run(command, expect=2).stderr.splitlines()
    assert cause in line
    assert not Path("out").exists()


def test_the_result_never_overwrites_a_file_that_it_is_made_from():
    run("link a.csv --id id --out out")
    before = Path("out/merged.csv").read_bytes()
    Path("alias").symlink_to("out")
    assert (
        "overwrite" in run("link out/merged.csv b.csv --kind update --id-b id --out alias", expect=2).stderr
    )
    with pytest.raises(linkwright.InputError, match="overwrite"):
        linkwright.link("out/merged.csv", method="tolerance").save("out")
    assert Path("out/merged.csv").read_bytes() == before


def test_files_left_from_an_earlier_result_are_named_and_kept():
    assert "earlier" not in run("link a.csv --id id --also lost --out out").stderr
    assert "from an earlier result: lost.csv." in run("link a.csv --id id --out out").stderr
    assert Path("out/lost.csv").exists()


def test_the_report_holds_values_only_when_asked_and_text_stays_text():
    Path("a.csv").write_text(Path("a.csv").read_text().replace("surname", "<i>surname", 1))
    Path("b.csv").write_text(Path("a.csv").read_text())
    phones = {row["phone"] for row in rows("a.csv")} - {""}
    for extra, shown in (("report", False), ("report_with_values", True)):
        run(f"link a.csv b.csv --id id --also {extra} --out out")
        page = Path("out/report.html").read_text().partition("<script>")[0]
        assert any(phone in page for phone in phones) == shown
        assert "&lt;i&gt;surname" in page
        assert not re.search("<i>|src=|href=", page)
        assert "Pairs by probability" in page
        assert "Accuracy has not been measured" in page
        assert summary("out")["concluded"][:10] in page
        assert all(words in page for words in ("Link two files", "as date of birth", "The commonest value"))


def test_the_report_withholds_warnings_that_quote_values():
    run("link a.csv --id id --method tolerance --out out")
    warnings = ["The columns can't tell 1,200 rows apart.", "'Poe' is overused.", "So is 555-0142."]
    page = report_html(summary("out") | {"warnings": warnings}).partition("<script>")[0]
    assert [text in page for text in ("tell 1,200 rows", "Poe", "555-0142")] == [True, False, False]


@pytest.mark.full
def test_a_small_job_loads_neither_pandas_nor_django_and_shows_progress_on_a_terminal():
    script = f"import sys; {ENGINE}; print('loaded:', *(sys.modules.keys() & {{'pandas', 'django'}}))"
    terminal, stderr = pty.openpty()
    command = [sys.executable, "-c", script, "link", "a.csv", "b.csv", "--id", "id", "--out", "out"]
    size = {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=stderr, text=True, check=True, env=os.environ | size
    )
    os.close(stderr)
    assert done.stdout.endswith("loaded:\n")
    assert b"% |" in os.read(terminal, 4096)
    os.close(terminal)


@pytest.mark.full
def test_a_second_job_starts_without_the_compiler_or_fakers_names():
    unneeded = "{'numba.np.random.generator_methods', 'scipy', 'faker'}"
    script = f"import sys; {ENGINE}; print('loaded:', *(sys.modules.keys() & {unneeded}))"
    command = [sys.executable, "-c", script, "link", "a.csv", "b.csv", "--id", "id", "--out", "out"]
    runs = [subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True) for _ in range(2)]
    assert runs[1].stdout.endswith("loaded:\n")
