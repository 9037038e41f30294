from playwright.sync_api import expect

from tests.system.browser.actions import begin_job, check_usable, csv_rows, press, wait_for_result

FIRMS = """vendor_no,vendor_name,tax_id,city,Do not contact
V1,Blackburn International Services,45-5380722,Ely,N
V2,BIS,45-5380722,Rye,Y
V3,Harper Tools,PENDING,Hull,N
V4,Quist Dairy,PENDING,Bath,N
V5,Okafor Freight,83-2487862,Leeds,N
V6,Okafor Freight,71-6816957,Leeds,N
"""


def test_rules_are_previewed_and_the_joined_rows_keep_their_opt_out(page, tmp_path):
    (tmp_path / "firms.csv").write_text(FIRMS)
    begin_job(page, "Find duplicates", tmp_path / "firms.csv")
    page.get_by_text("More methods").click()
    press(page, "Add rules, or group by chains")
    page.get_by_text("Write the rules as text").click()
    page.get_by_label("Always link a pair if").fill("tax_id")
    page.get_by_label("Never link a pair if").fill("tax_id differs")
    press(page, "Preview the rules")
    expect(page.get_by_text("It joins 2 rows in 1 pair.")).to_be_visible()
    expect(page.get_by_text("'PENDING' (2)").first).to_be_visible()
    check_usable(page)

    for button in ("Next", "Next", "Run"):
        press(page, button)
    wait_for_result(page)
    press(page, "Merged list")
    expect(page.locator("#cautious")).to_contain_text("Do not contact is yes if any row says yes")
    check_usable(page)
    with page.expect_download() as started:
        page.locator("#merged-csv").click()
    merged = csv_rows(started.value.path())
    assert [row["Do not contact"] for row in merged] == ["Y", "N", "N", "N", "N"]
