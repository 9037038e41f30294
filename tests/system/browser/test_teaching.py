"""Two invented jobs that need teaching, from upload to download. They skip without the scenarios' files."""

from collections import defaultdict
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.paths import SHARED
from tests.system.browser.actions import begin_job, check_usable, csv_rows, download, press, wait_for_result

VENDORS, COHORT = SHARED / "scenarios/vendors", SHARED / "scenarios/cohort"
pytestmark = pytest.mark.skipif(not VENDORS.exists(), reason="The scenarios are not beside the project.")

# With the two that are typed, there are ten entries.
VOCABULARY = """kind,text,means
synonym,EQPT,Equipment
synonym,ENGRG,Engineering
synonym,CONSTR,Construction
synonym,IBM,International Business Machines
synonym,FedEx,Federal Express
synonym,Fed Ex,Federal Express
synonym,PwC,PricewaterhouseCoopers
noise,DO NOT USE,
"""


def pairs_within(rows, group):
    members = defaultdict(list)
    for row in rows:
        members[row[group]].append(row["id"])
    return {pair for ids in members.values() for pair in combinations(sorted(ids), 2)}


def precision_and_recall(found, true):
    return len(found & true) / len(found), len(found & true) / len(true)


def go_to_last_step(page):
    while not page.get_by_role("button", name="Run", exact=True).count():
        press(page, "Next")


def test_vendors_with_a_trusted_tax_id_and_a_vocabulary(page, tmp_path):
    begin_job(page, "Find duplicates", VENDORS / "vendors.csv")
    go_to_last_step(page)
    press(page, "Edit: Vocabulary")
    (tmp_path / "words.csv").write_text(VOCABULARY)
    page.get_by_label("Add the entries of a file").set_input_files(tmp_path / "words.csv")
    page.locator("[name=text0]").fill("SPLY")
    page.locator("[name=means0]").fill("Supply")
    page.locator("[name=text1]").fill("* Branch")
    page.locator("[name=kind1]").select_option("noise")
    press(page, "Save the entries")
    expect(page.get_by_role("heading", name="10 entries")).to_be_visible()
    check_usable(page)
    go_to_last_step(page)
    press(page, "Edit: Rules")
    page.get_by_label("Trust tax_id").check()
    press(page, "Preview the rules")
    expect(page.get_by_role("heading", name="Always link if tax_id is the same in both rows")).to_be_visible()
    check_usable(page)
    go_to_last_step(page)
    press(page, "Run")
    wait_for_result(page)

    found = pairs_within(csv_rows(download(page, "Each row's merged id as CSV")), "entity_id")
    precision, recall = precision_and_recall(found, pairs_within(csv_rows(VENDORS / "truth.csv"), "entity"))
    assert precision >= 0.95
    assert recall >= 0.80

    press(page, "Review", "Answer many at once")
    check_usable(page)
    press(page, "Review", "Start reviewing")
    expect(page.locator("[data-pair]")).to_be_visible()
    page.keyboard.press("n")
    page.keyboard.type("Sued us\n")  # No letter of a note is taken for an answer.
    expect(page.get_by_text("0 answered")).to_be_visible()
    check_usable(page)
    page.keyboard.press("d")
    press(page, "Stop for now", "Review")
    expect(page.get_by_text("Sued us")).to_be_visible()


def test_cohort_with_no_death_before_enrolment(page):
    begin_job(page, "Link two", COHORT / "cohort.csv", COHORT / "deaths.csv")
    go_to_last_step(page)
    press(page, "Edit: Rules")
    page.get_by_label("If", exact=True).select_option(label="date_of_death in deaths.csv")
    page.locator("[name=test0]").select_option(label="is before, or less than")
    page.locator("[name=other0]").select_option(label="enrolled in cohort.csv")
    check_usable(page)
    press(page, "Preview the rules")
    expect(page.get_by_role("region", name="Examples of rule 1")).to_contain_text("date_of_death")
    check_usable(page)
    go_to_last_step(page)
    press(page, "Run")
    wait_for_result(page)

    found = {(row["id_a"], row["id_b"]) for row in csv_rows(download(page, "Linked pairs as CSV"))}
    enrolled = {row["study_id"]: row["enrolled"] for row in csv_rows(COHORT / "cohort.csv")}
    died = {row["death_id"]: row["date_of_death"].split("/") for row in csv_rows(COHORT / "deaths.csv")}
    assert [(one, other) for one, other in found if "-".join(died[other][::-1]) < enrolled[one]] == []
    true = {(row["id_a"], row["id_b"]) for row in csv_rows(COHORT / "truth.csv")}
    precision, recall = precision_and_recall(found, true)
    assert precision >= 0.96
    assert recall >= 0.97
