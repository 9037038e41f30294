import json

import openpyxl
from playwright.sync_api import expect

from linkwright.synth.people import generate_two
from tests.system.browser.actions import (
    begin_job,
    check_usable,
    csv_rows,
    download,
    press,
    saved_as_csv,
    traces,
    upload,
    wait_for_result,
)


def linked(page):
    return {
        (row["id_a"], row["id_b"]): float(row["score"])
        for row in csv_rows(download(page, "Linked pairs as CSV"))
    }


def test_two_uploaded_files_go_through_the_wizard_to_charts_and_links(page, tmp_path):
    people = generate_two(400, 300, seed=1)
    truth = {tuple(pair.values()) for pair in people.truth().to_pylist()}
    check_usable(page)
    a, b = (saved_as_csv(side.table.cells, tmp_path / side.table.name) for side in (people.a, people.b))
    begin_job(page, "Link two or more files", a, b)

    page.get_by_label("Tolerance").check()
    page.locator("[name=metric][value=jaro]").check()
    page.get_by_label("One value", exact=True).fill("Stasha")
    page.get_by_label("Another", exact=True).fill("Satsha")
    expect(page.locator(".trial")).to_contain_text("They agree Similarity 0.944", use_inner_text=True)
    check_usable(page)
    press(page, "Next")

    page.get_by_label("Threshold", exact=True).fill("0.95")
    expect(page.locator(".trial")).to_contain_text("agree")
    page.get_by_label("Threshold", exact=True).fill("0.9")
    press(page, "Back")
    expect(page.locator("[name=metric][value=jaro]")).to_be_checked()
    press(page, "Next")
    expect(page.get_by_label("Threshold", exact=True)).to_have_value("0.9")
    page.get_by_label("Threshold", exact=True).press("Enter")

    expect(page.get_by_label("A row of a.csv is known by")).to_have_value("id")
    check_usable(page)
    press(page, "Next")
    press(page, "Edit: Known matches")
    upload(page, saved_as_csv(people.truth(), tmp_path / "truth.csv"))
    expect(page.get_by_role("heading", name="How truth.csv was read")).to_be_visible()
    press(page, "Next")
    expect(page.get_by_text("120,000 comparisons")).to_be_visible()
    check_usable(page)

    press(page, "Keep for later")
    expect(page.locator(".list .badge")).to_have_text("Ready")
    press(page, "Run")
    expect(page.locator(".list .badge")).to_have_text("Complete")  # With no reload.
    check_usable(page)
    press(page, "a.csv and b.csv")

    assert {"Guessing", "Profit line", "ROC", "Your cut-off"} <= set(traces(page, "roc"))
    histogram = traces(page, "histogram")
    assert sum(histogram["True matches"]["y"]) == len(truth)
    assert sum(histogram["Non-matches"]["y"]) == 120_000 - len(truth)
    [recall] = traces(page, "precision")["Your cut-off"]["x"]
    best_profit = max(traces(page, "profit")["Profit"]["y"])
    check_usable(page)

    links = linked(page)
    right = len(links.keys() & truth)
    assert right / len(truth) == recall > 0.8
    assert right - (len(links) - right) == best_profit

    press(page, "Overview")
    page.get_by_label("Level", exact=True).fill("1")
    page.get_by_label("Level", exact=True).press("Enter")
    expect(page.get_by_text("You chose this")).to_be_visible()
    wait_for_result(page)
    certain = linked(page)
    assert certain == {pair: score for pair, score in links.items() if score == 1} != links

    assert len(json.loads(download(page, "Linked pairs as JSON").read_text())) == len(certain)
    with download(page, "Download XLSX").open("rb") as book:
        assert openpyxl.load_workbook(book)["links"].max_row == len(certain) + 1
    assert "a.csv" in download(page, "output.log").read_text()

    press(page, "Overview")
    page.get_by_label("Reward for a right link").fill("3")
    page.keyboard.press("Tab")
    expect(page.get_by_role("row", name="Per link")).not_to_contain_text(
        f" {best_profit:g}", use_inner_text=True
    )
    expect(page.get_by_label("Penalty for a wrong link")).to_be_focused()

    press(page, "Review", "Pairs")
    expect(page.locator(".pairs tbody")).to_have_count(20)
    expect(page.locator(".pairs mark").first).to_be_visible()
    check_usable(page)
