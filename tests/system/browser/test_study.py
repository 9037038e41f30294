"""A researcher links a cohort by Bayesian matching, and looks at who gets linked."""

from playwright.sync_api import expect

from tests.paths import ROOT
from tests.system.browser.actions import begin_job, check_usable, csv_rows, press, traces, wait_for_result

COHORT = ROOT / "tests/scenarios/cohort"


def test_a_cohort_is_linked_with_draws_and_its_groups_are_compared(page):
    begin_job(page, "Link two or more files", COHORT / "cohort.csv", COHORT / "deaths.csv")
    page.get_by_text("More methods").first.click()
    page.get_by_label("Bayesian matching").check()
    press(page, "Next")
    page.get_by_label("Draws").fill("5")
    press(page, "Next", "Next", "Run")
    wait_for_result(page)

    press(page, "Accuracy", "Who gets linked")
    expect(page.locator("#uneven ul")).to_contain_text("date_of_death")
    page.get_by_label("Break the rates down by").select_option("a:ethnicity")
    press(page, "Show")
    assert len(traces(page, "groups")["Rows linked"]["x"]) == 3
    expect(page.locator("#methods")).to_contain_text("Gibbs sampling")
    check_usable(page)
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the linkages").click()
    assert {line["draw"] for line in csv_rows(started.value.path())} == set("12345")
