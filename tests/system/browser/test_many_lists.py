"""Three lists, from their upload to the merged list."""

import re

from playwright.sync_api import expect

from linkwright.synth.people import generate
from tests.system.browser.actions import (
    begin_job,
    check_usable,
    csv_rows,
    download,
    press,
    saved_as_csv,
    upload,
    wait_for_result,
)


def test_three_lists_are_mapped_in_one_grid_and_merged(page, tmp_path):
    people = generate(120, duplicates=0, households=False).table.cells
    renamed = people.rename_columns({"surname": "Last name"})
    lists = {"crm": people[:80], "gifts": renamed[40:], "events": people[60:100].drop_columns("phone")}
    first, *others = (saved_as_csv(cells, tmp_path / f"{name}.csv") for name, cells in lists.items())
    begin_job(page, "Link two or more files", first)
    for path, button in zip(others, ["Add another file", "Next"], strict=True):
        upload(page, path)
        expect(page.get_by_role("heading", name=f"How {path.name} was read")).to_be_visible()
        press(page, button)
    press(page, "Next")

    surname = page.get_by_role("group", name="surname", exact=True)
    expect(surname.get_by_label("gifts.csv")).to_have_value('["Last name"]')
    expect(surname.locator("[data-reason]")).to_contain_text("Suggested")
    expect(page.get_by_role("group", name="phone", exact=True).get_by_label("events.csv")).to_have_value("")
    page.get_by_label("Duplicates within crm.csv").select_option("unique")
    check_usable(page)
    press(page, "Next")
    press(page, "Run")
    wait_for_result(page)

    expect(page.get_by_label("Summary")).to_contain_text(
        "200 rows of your 3 files make one merged list of 120"
    )
    check_usable(page)
    merged = csv_rows(download(page, re.compile("^The merged list as CSV")))
    assert sorted(row["surname"] for row in merged) == sorted(people["surname"].to_pylist())
