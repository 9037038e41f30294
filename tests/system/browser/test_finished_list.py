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
    shown_pair,
    upload,
    wait_for_result,
)

MERGED = re.compile("^The merged list as CSV")


def entity_of(page):
    rows = csv_rows(download(page, "Each row's merged id as CSV"))
    return {row["id"]: row["entity_id"] for row in rows if row["source"] == rows[-1]["source"]}


def test_a_list_is_reviewed_costed_merged_and_updated_with_its_ids_and_decisions_intact(page, tmp_path):
    cells = generate(3000, seed=4).table.cells  # Its first 2,500 rows raise several questions.
    begin_job(page, "Find duplicates", saved_as_csv(cells[:2500], tmp_path / "january.csv"))
    for button in ("Next", "Next", "Run"):
        press(page, button)
    wait_for_result(page)
    first_job = page.url

    press(page, "Start reviewing")
    same = shown_pair(page)
    check_usable(page)
    page.keyboard.press("d")
    assert shown_pair(page) != same
    page.keyboard.press("z")
    expect(page.get_by_text("Took back your answer")).to_be_visible()
    assert shown_pair(page) == same
    page.keyboard.press("s")
    different = shown_pair(page)
    page.keyboard.press("d")
    assert shown_pair(page) != different
    page.keyboard.press("u")
    expect(page.locator("[data-count]")).to_contain_text("3 answered")
    press(page, "Stop for now")
    with page.expect_download() as at_once:
        page.get_by_role("link", name="Download the merged list as CSV").click()
    page.goto(first_job)
    wait_for_result(page)
    settled = csv_rows(download(page, MERGED))
    assert csv_rows(at_once.value.path()) == settled
    assert any(row["reviewed_by"] for row in settled)

    press(page, "Accuracy")
    expect(page.locator("#estimate")).to_contain_text("not measured")
    press(page, "Costs")
    for label, amount in (
        ("A wrong link costs", "10"),
        ("A missed link costs", "5"),
        ("A review costs", "1"),
    ):
        page.get_by_label(label).fill(amount)
    page.get_by_label("Currency").fill("EUR")
    press(page, "Use these costs")
    expect(page.locator("[data-link-from]")).to_have_text("90%")
    expect(page.locator("[data-review-from]")).to_have_text("20%")
    expect(page.locator("[data-total]")).to_contain_text("EUR")
    check_usable(page)

    master, before = csv_rows(download(page, MERGED)), entity_of(page)
    assert {row["entity_id"] for row in master} == set(before.values())
    assert before[same[0]] == before[same[1]]
    assert before[different[0]] != before[different[1]]

    # The reviewed rows come again, among 500 that the list has never seen.
    ids, reviewed = cells["id"].to_pylist(), sorted({*same, *different})
    february = cells.take([*range(2500, 3000), *map(ids.index, reviewed)])
    press(page, "Overview")
    press(page, "Keep this as a list", "Make the list", "Load a file")
    upload(page, saved_as_csv(february, tmp_path / "february.csv"))
    page.get_by_label("Only new and changed rows").check()
    press(page, "See what would change", "Load it")
    expect(page.get_by_role("heading", name="february.csv is loaded")).to_be_visible()

    updated = {row["entity_id"] for row in csv_rows(download(page, MERGED))}
    after = {line["id"]: line["entity_id"] for line in csv_rows(download(page, "The crosswalk as CSV"))}
    retired = {line["entity_id"] for line in csv_rows(download(page, "Retired ids as CSV"))}
    assert {row["entity_id"] for row in master} - updated == retired
    assert len(master) < len(updated) < len(master) + 500
    assert [after[row] for row in reviewed] == [before[row] for row in reviewed]
    page.get_by_text("Mailing files, merge plans and more").click()
    with page.expect_download() as started:
        page.get_by_role("link", name="Review decisions as CSV").click()
    decisions = [((line["id_a"], line["id_b"]), line["verdict"]) for line in csv_rows(started.value.path())]
    answers = [(pair, verdict) for pair, verdict in decisions if pair in (same, different)]
    assert answers == [(same, "same"), (different, "different")]
    # "Same" also has a line for each other row of the two groups that it joined.
    joined = {before[row] for pair, verdict in decisions if verdict == "same" for row in pair}
    assert joined == {before[same[0]]}
    assert [pair for pair, verdict in decisions if verdict == "different"] == [different]

    page.goto(first_job)
    assert csv_rows(download(page, MERGED)) == master
