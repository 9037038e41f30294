"""Jobs with three files or more."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

import linkwright
from linkwright import InputError
from linkwright.cli import main

CRM = """ref,First Name,Surname,Street,Town,Postcode,Email,Opt out
1,Ann,Cole,4 High Street,Ely,CB7 4AA,ann@example.org,Y
2,Bob,Hart,9 Mill Lane,Diss,IP22 4BB,bob@example.org,N
"""
GIFTS = """gift,Full name,Address,Email,Amount
1,MRS A COLE,"4 High Street, Ely, CB7 4AA",ann@example.org,5
2,MRS A COLE,"4 High Street, Ely, CB7 4AA",ann@example.org,5
g3,"van Dyke, Cy","7 Fen Road, March, PE15 8CC",cy@example.org,9
"""
EVENTS = """Full name,Postcode,Email,Amount,Opt out
Ann Cole,cb74aa,ann@example.org,,N
Di Moss,NR1 1DD,di@example.org,3,N
"""
COLUMNS = [
    "First Name+Surname=Full name=Full name:kind=full_name",
    "Street+Town+Postcode=Address=Postcode:kind=address",
    "Email",
]
SETTINGS = {"id": "ref", "id_b": "gift", "id_c": "", "columns": COLUMNS, "always_link": "Email", "level": 1}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for name, text in (("crm", CRM), ("gifts", GIFTS), ("events", EVENTS)):
        (folder / f"{name}.csv").write_text(text)
    return [folder / f"{name}.csv" for name in ("crm", "gifts", "events")]


@pytest.fixture(scope="module")
def job(files):
    return linkwright.link(*files, **SETTINGS)


def entity_of(job):
    return {f"{row.source}:{row.id}": row.entity_id for row in job.entities.itertuples()}


def test_every_row_is_named_by_its_file(job):
    entity = entity_of(job)
    assert list(entity) == ["a:1", "a:2", "b:1", "b:2", "b:g3", "c:1", "c:2"]
    assert entity["a:1"] == entity["b:2"] == entity["c:1"] != entity["c:2"]
    assert set(job.links.source_b) == {"b", "c"}
    counts = job.summary["counts"]
    assert [counts[f"rows_{name}"] for name in "abc"] == [2, 3, 2]
    assert [counts[f"unmatched_{name}"] for name in "abc"] == [1, 1, 1]
    assert list(job.table("unmatched_c")["Full name"]) == ["Di Moss"]


def test_the_merged_list_has_one_set_of_columns_with_names_and_addresses_in_parts(job):
    merged = job.merged.drop(columns=["entity_id", "ref", "gift"])
    assert list(merged.pop("Title")) == ["MRS", "", "", ""]
    assert list(merged) == [
        "First Name",
        "Surname",
        "Street",
        "Town",
        "Postcode",
        "Email",
        "Opt out",
        "Amount",
    ]
    assert merged.to_numpy().tolist() == [
        ["Ann", "Cole", "4 High Street", "Ely", "CB7 4AA", "ann@example.org", "Y", "5"],
        ["Bob", "Hart", "9 Mill Lane", "Diss", "IP22 4BB", "bob@example.org", "N", ""],
        ["Cy", "van Dyke", "7 Fen Road", "March", "PE15 8CC", "cy@example.org", "", "9"],
        ["Di", "Moss", "", "", "NR1 1DD", "di@example.org", "N", "3"],
    ]


def test_a_merge_rule_can_prefer_any_file(job, tmp_path):
    preferring = job.change(merge_rules={"Opt out": "prefer-c"})
    assert (job.merged["Opt out"][0], preferring.merged["Opt out"][0]) == ("Y", "N")
    preferring.save(tmp_path, also="report")
    assert "The value of file C" in (tmp_path / "report.html").read_text()
    updated = preferring.update(pd.DataFrame({"Surname": ["Moss"], "Email": ["di@example.org"]}))
    assert updated.summary["merge_rules"]["Opt out"]["rule"] == "any"


def test_the_parts_are_kept_whichever_file_comes_first(files):
    columns = ["Full name=First Name+Surname=Full name:kind=full_name", "Email"]
    merged = linkwright.link(files[2], files[0], files[1], columns=columns, always_link="Email").merged
    assert "Full name" not in merged
    assert sorted(merged["Surname"]) == ["Cole", "Hart", "Moss", "van Dyke"]


@pytest.mark.parametrize(
    "truth",
    [
        {"id_a": ["a:1", "b:1", "b:2"], "id_b": ["b:1", "b:2", "c:1"]},
        {"id_a": ["1", "1", "2"], "source_a": list("abb"), "id_b": ["1", "2", "1"], "source_b": list("bbc")},
    ],
)
def test_a_truth_names_each_rows_file(files, truth):
    summary = linkwright.link(*files, truth=pd.DataFrame(truth), **SETTINGS).summary
    assert summary["accuracy"]["entities"] == {"precision": 1, "recall": 1, "f1": 1}


def test_an_id_that_several_files_have_is_refused_without_its_file(files, job):
    pairs = pd.DataFrame({"id_a": ["g3"], "id_b": ["2"], "verdict": ["same"]})
    with pytest.raises(InputError, match="'2' is an id in several files"):
        linkwright.link(*files, truth=pairs, **SETTINGS)
    with pytest.raises(InputError, match="'2' is an id in several files"):
        job.review(pairs)
    with pytest.raises(InputError, match="Several files have the id"):
        job.decide("g3", "2", "same")


def test_decisions_about_a_later_file_hold_in_the_next_job(files, job):
    reviewed = job.decide("g3", ("c", 2), "same")
    again = linkwright.link(*files, decisions=reviewed.table("decisions"), **SETTINGS)
    by_ids = job.review(pd.DataFrame({"id_a": ["g3"], "id_b": ["c:2"], "verdict": ["same"]}))
    for each in (reviewed, again, by_ids):
        assert entity_of(each)["b:g3"] == entity_of(each)["c:2"]


def test_the_merged_list_can_be_updated(job):
    new = pd.DataFrame({"First Name": ["Di"], "Surname": ["Moss"], "Email": ["di@example.org"]})
    updated = job.update(new)
    assert list(updated.merged) == list(job.merged)
    assert list(updated.merged.entity_id) == list(job.merged.entity_id)


def test_the_log_says_which_columns_of_which_file_were_left_out(files, tmp_path):
    job = linkwright.link(*files[:2], pd.read_csv(files[2]).assign(Notes=""), id="ref", id_b="gift", id_c="")
    job.save(tmp_path / "chosen")
    job.change(columns=["Email"]).save(tmp_path / "given")
    assert "Left out of C: Notes." in (tmp_path / "chosen" / "output.log").read_text()
    assert "Left out" not in (tmp_path / "given" / "output.log").read_text()


def test_the_command_takes_each_files_own_options(files, tmp_path):
    options = ["--id", "ref", "--id-b", "gift", "--id-c", "", "--unique", "a,c", "--has-duplicates", "b"]
    options += [
        "--columns",
        ",".join(COLUMNS),
        "--header-row-c",
        "1",
        "--also",
        "unmatched_c,report,to_check",
    ]
    outcome = CliRunner().invoke(main, ["link", *map(str, files), *options, "--out", str(tmp_path)])
    assert outcome.exit_code == 0, outcome.output
    spec = json.loads((tmp_path / "summary.json").read_text())["spec"]
    assert (spec["unique"], spec["has_duplicates"], spec["more_ids"]) == (["a", "c"], ["b"], [""])
    assert "Rows: 7." in outcome.output
    assert "Link 3 files" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"unique": "d"}, "a file D, and this job has none"),
        ({"sheet_d": "Sheet 1"}, "a file D, and this job has none"),
        ({"id_d": "ref"}, "a file D, and this job has none"),
        ({"merge_rules": {"Email": "prefer-d"}}, "a file D, and this job has none"),
        ({"unique": "crm.csv"}, "by the letter of its place"),
        ({"unique": "b", "has_duplicates": "b"}, "can't both be unique and have duplicates"),
        ({"columns": ["Street=Address"]}, "a name for each of the 3 files"),
        ({"kind": "update"}, "An update takes two files"),
    ],
)
def test_settings_that_do_not_fit_the_files_are_refused(files, settings, message):
    with pytest.raises(InputError, match=message):
        linkwright.link(*files, **settings)
