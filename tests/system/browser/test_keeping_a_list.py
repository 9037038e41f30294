"""The charity's four files as one list, through its second month."""

from playwright.sync_api import expect

from tests.lists import charity
from tests.system.browser.actions import (
    begin_job,
    check_usable,
    csv_rows,
    download,
    press,
    upload,
    wait_for_result,
)


def crosswalk(page):
    return charity.crosswalk(download(page, "The crosswalk as CSV").read_bytes())


def shown_counts(page):
    return tuple(int(page.locator(f"[data-count={n}]").inner_text()) for n in ("added", "changed", "deleted"))


def keep_first_month(page):
    crm, *others = charity.first_month().values()
    begin_job(page, "Link two or more files", crm)
    for path, button in zip(others, ["Add another file", "Add another file", "Next"], strict=True):
        upload(page, path)
        expect(page.get_by_role("heading", name=f"How {path.name} was read")).to_be_visible()
        press(page, button)
    press(page, "Next", "Next", "Run")
    wait_for_result(page)
    press(page, "Keep this as a list")
    page.get_by_label("Name of the list").fill("Supporters")
    check_usable(page)
    press(page, "Make the list")
    expect(page.locator("[data-counts]")).to_contain_text("from 4 sources")


def preview(page, path, source, *, append=False):
    press(page, "Load a file")
    upload(page, path)
    expect(page.get_by_role("radio", name=source)).to_be_checked()
    if append:
        page.get_by_label("Only new and changed rows").check()
    press(page, "See what would change")
    expect(page.get_by_role("heading", name=f"What {path.name} would change")).to_be_visible()


def test_four_files_are_kept_as_a_list_that_takes_a_second_month(page, tmp_path):
    keep_first_month(page)
    check_usable(page)
    before, second_month = crosswalk(page), charity.second_month(tmp_path)

    # A month's gifts, taken for all gifts, would delete the rest. That is held, and can be undone.
    preview(page, second_month["donations"][0], "donations")
    expect(page.get_by_role("alert").filter(has_text="This is unusual")).to_be_visible()
    check_usable(page)
    press(page, "Load it all the same")
    expect(page.get_by_role("heading", name="is loaded into donations")).to_be_visible()
    press(page, "Undo this load", "Undo it")
    expect(page.get_by_text("Undid the last load")).to_be_visible()
    assert crosswalk(page) == before

    for source, (path, append, counts) in second_month.items():
        preview(page, path, source, append=append)
        assert shown_counts(page) == counts
        page.get_by_role("button", name="Load it", exact=True).dblclick()
        expect(page.get_by_role("heading", name=f"is loaded into {source}")).to_be_visible()
        assert shown_counts(page) == counts
    after = crosswalk(page)
    charity.assert_ids_are_kept(before, after, csv_rows(download(page, "Retired ids as CSV")))
    merged = csv_rows(download(page, "The merged list as CSV"))
    assert sorted(row["entity_id"] for row in merged) == sorted(set(after.values()))

    press(page, "Match")
    page.get_by_label("Email", exact=True).fill(charity.NEWCOMER["Email"])
    page.get_by_label("First Name + Surname").fill("Ottoline Quarie")
    press(page, "Find matches")
    check_usable(page)
    newcomer = after["crm", "C900000"]
    press(page, newcomer)
    expect(page.locator("#why")).to_contain_text("newsletter")
    press(page, "Edit Town")
    page.get_by_label("New value of Town").fill("Ely")
    press(page, "Save")
    expect(page.locator("#merged-row")).to_contain_text("Edited by")
    check_usable(page)

    page.get_by_label("Split off newsletter").check()
    press(page, "Split off the ticked rows", "Join with another group")
    check_usable(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Join with").first.click()
    expect(page.locator("[data-entity]")).to_have_text(newcomer)
    expect(page.locator("#why")).to_contain_text("decided that they are the same")
    assert crosswalk(page) == after
    for names in (
        ["Groups"],
        ["Questions"],
        ["Patterns"],
        ["Settings"],
        ["Rules"],
        ["Vocabulary"],
        ["Match", "A whole file"],
        ["Lists"],
    ):
        press(page, *names)
        check_usable(page)
