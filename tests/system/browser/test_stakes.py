"""A penalty takes effect however it is entered, and the level that is applied is that penalty's."""

from playwright.sync_api import expect

from tests.system.browser.actions import check_usable, press, wait_for_result


def test_the_best_level_follows_a_penalty_that_was_only_just_typed(page):
    page.goto("/datasets/make/")
    page.get_by_label("Rows", exact=True).fill("300")
    press(page, "Make the people")
    expect(page.get_by_role("heading", name="How it was made")).to_be_visible()
    expect(page.get_by_role("link", name="Start a job with it")).to_be_visible()
    page.goto("/experiments/new/")
    page.get_by_role("checkbox", name="Automatic").uncheck()
    press(page, "Run the experiment")
    expect(page.locator("#tally")).to_have_text("1 of 1 job complete")
    penalty, best = page.get_by_label("Penalty for a wrong link"), page.locator(".lead")

    def best_level_at(typed):
        before = best.inner_text()
        penalty.fill(typed)
        penalty.press("Enter")
        expect(best).not_to_have_text(before)
        return best.inner_text().removesuffix(".").rpartition(" ")[2]

    strict, lenient = best_level_at("1000"), best_level_at("0")
    assert float(strict) > float(lenient)

    penalty.fill("1000")
    press(page, "Use this cut-off in its job")
    wait_for_result(page)
    expect(page.locator("#level")).to_have_value(strict)
    expect(penalty).to_have_value("1000")
    check_usable(page)

    penalty.fill("0.001")
    by_rates = page.get_by_role("row", name="By rates")
    with page.expect_navigation():
        by_rates.get_by_role("button").click()
    wait_for_result(page)
    expect(by_rates).to_contain_text("In use")
    expect(penalty).to_have_value("0.001")
