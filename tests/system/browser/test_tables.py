"""The five tabs, sorting and filtering, and a group's graph."""

from playwright.sync_api import expect

from linkwright.synth.people import generate
from tests.system.browser.actions import begin_job, check_usable, press, saved_as_csv, wait_for_result


def test_a_result_is_sorted_filtered_and_split_at_its_weakest_link(page, tmp_path):
    begin_job(
        page, "Find duplicates in one file", saved_as_csv(generate(500).table.cells, tmp_path / "a.csv")
    )
    press(page, "Next", "Next", "Run")
    wait_for_result(page)
    expect(page.get_by_label("This job").get_by_role("link")).to_have_count(5)
    rows, removed, merged = (
        int(page.locator(f"[data-{name}]").inner_text().replace("−", "-"))
        for name in ("rows", "removed", "merged")
    )
    assert (rows, rows + removed) == (500, merged)

    press(page, "Merged list", "surname", "surname")
    page.get_by_label("Filter by column").check()
    page.get_by_label("Filter sex").fill("=F")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    headings = page.locator("thead th").all_inner_texts()
    surnames, sexes = (
        page.locator(f"tbody tr > :nth-child({headings.index(name) + 1})").all_inner_texts()
        for name in ("surname", "sex")
    )
    assert set(sexes) == {"F"}
    assert surnames == sorted(surnames, key=str.lower, reverse=True)
    check_usable(page)

    press(page, "Review", "Groups")
    check_usable(page)
    with page.expect_navigation():
        page.locator("tbody th a").first.click()
    size = page.locator(".graph circle").count()
    assert size >= 3
    expect(page.locator(".graph .weakest")).to_have_count(1)
    check_usable(page)
    page.get_by_role("checkbox", name="Split off").last.check()
    press(page, "Split off the ticked rows")
    assert page.get_by_role("checkbox", name="Split off").count() == size - 1
    press(page, "Overview")
    assert page.locator("[data-merged]").inner_text() == str(merged + 1)
