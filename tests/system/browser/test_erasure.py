"""A list that is fed by a database and a job, and one person's erasure from all of it."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.privacy import traces
from tests.privacy.people import COLUMNS, EMAIL, VALUES, people
from tests.system.browser.actions import (
    begin_job,
    check_usable,
    csv_rows,
    press,
    saved_as_csv,
    wait_for_result,
)


def test_a_person_is_found_exported_and_erased_from_the_whole_home_folder(page, stack, tmp_path):
    begin_job(page, "Find duplicates in one file", saved_as_csv(people(), tmp_path / "members.csv"))
    press(page, "Next", "Next", "Run")
    wait_for_result(page)
    job = page.url
    assert len(traces.in_folder(stack.home, VALUES)) > 4

    page.get_by_text("More", exact=True).click()
    press(page, "Find or erase a person")
    check_usable(page)
    page.get_by_label("Their name").fill(EMAIL)
    press(page, "Search")
    expect(page.get_by_text("Person 1: 3 records")).to_be_visible()
    check_usable(page)
    page.get_by_label("Person 1").uncheck()
    press(page, "Erase…")
    expect(page.get_by_text("Tick the records that are this person first.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download what is held").click()
    held = csv_rows(download.value.path())
    assert {line["record"] for line in held} == {"row 41", "row 42", "row 43", "merged row"}
    press(page, "Erase…")
    check_usable(page)
    page.get_by_role("button", name="Erase for good").dblclick()
    expect(page.get_by_role("heading", name="Receipt of erasure")).to_be_visible()
    check_usable(page)

    assert traces.in_folder(stack.home, VALUES) == {}
    assert traces.held_in(stack.server.output.encode(), VALUES) == []
    page.goto(job)
    wait_for_result(page)
    page.goto("/retention/")
    check_usable(page)


def test_a_list_reads_from_a_database_and_writes_its_ids_back(page, tmp_path):
    with closing(sqlite3.connect(tmp_path / "crm.db", isolation_level=None)) as crm:
        crm.execute(f"CREATE TABLE people (id PRIMARY KEY, {', '.join(COLUMNS[1:])})")
        crm.executemany(f"INSERT INTO people VALUES (:{', :'.join(COLUMNS)})", people([]).to_pylist())
        page.goto("/connections/new/")
        check_usable(page)
        page.goto("/connections/")
        press(page, "Add an SQLite file")
        page.get_by_label("Name").fill("CRM")
        page.get_by_label("File", exact=True).fill(str(tmp_path / "crm.db"))
        page.get_by_label("Lists may write").check()
        press(page, "Test and save")
        check_usable(page)

        page.goto("/lists/new/")
        page.get_by_label("Name").fill("Supporters")
        with page.expect_navigation():
            page.get_by_label("Name").press("Enter")
        address = page.url.removesuffix("load/")
        page.goto(address)
        press(page, "Load from a database")
        page.get_by_label("Table").select_option("people")
        check_usable(page)
        press(page, "See what would change")
        with page.expect_navigation():
            page.locator("form[action$='/confirm/'] button").click()
        page.goto(address)
        expect(page.get_by_text("Last loaded")).to_be_visible()
        press(page, "Write the ids back", "Save and write")
        expect(page.get_by_text("Last written")).to_be_visible()
        assert crm.execute("SELECT count(*) FROM linkwright_crosswalk").fetchone() == (150,)

        crm.execute("DELETE FROM people WHERE rowid > 20")
        press(page, "Refresh now")
        page.goto(address)
        expect(page.locator("[data-attention]")).to_contain_text("was held")
        check_usable(page)
