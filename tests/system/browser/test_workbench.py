import re

from playwright.sync_api import expect

from tests.system.browser.actions import check_usable, press, traces

QGRAMS, NYSIIS = "Tolerance, Q-grams (q 1)", "Tolerance, NYSIIS"


def test_the_mutation_study_finds_qgrams_degrading_more_slowly_than_nysiis(page):
    page.locator("#more").click()
    press(page, "Experiments")
    page.get_by_label("People", exact=True).select_option("200")
    press(page, "Run the study")
    expect(page.locator("#tally")).to_have_text("20 of 20 jobs complete")
    page.reload()
    f1 = {name: trace["y"] for name, trace in traces(page, "across").items()}
    assert len(f1["Automatic"]) == 4
    for name in (QGRAMS, NYSIIS):
        assert f1[name] == sorted(f1[name], reverse=True)
    for band in (1, 2, 3):
        assert f1[QGRAMS][band] / f1[QGRAMS][0] > f1[NYSIIS][band] / f1[NYSIIS][0] + 0.2
    for chart in ("roc", "precision", "profit"):
        assert traces(page, chart).keys() >= f1.keys()
    check_usable(page)

    page.get_by_label("Reward for a right link").fill("2")
    page.keyboard.press("Tab")
    expect(page.locator(".lead")).to_contain_text("earns the most: 400")
    page.get_by_role("link", name="Best F1").click()
    expect(page.locator("#figures tbody tr").last).to_contain_text(f"{NYSIIS} 32–41 mutations")
    expect(page.get_by_label("Reward for a right link")).to_have_value("2")

    for name in (QGRAMS, NYSIIS):
        page.get_by_label(f"{name} on 12–21 mutations").check()
    press(page, "See where two disagree")
    expect(page.locator(".pairs tbody")).to_have_count(25)
    check_usable(page)

    page.go_back()
    page.get_by_label("Penalty for a wrong link").fill("7")
    page.keyboard.press("Tab")
    expect(page).to_have_url(re.compile("penalty=7"))
    best = page.locator(".lead").inner_text()
    press(page, "Use this cut-off in its job")
    expect(page.get_by_label("Penalty for a wrong link")).to_have_value("7")
    assert best.endswith(f"linking from {page.locator('#level').input_value()}.")


def test_people_are_made_prepared_and_have_their_pairs_counted_before_the_run(page):
    page.goto("/datasets/make/")
    page.get_by_label("Rows", exact=True).fill("300")
    check_usable(page)
    press(page, "Make the people")
    expect(page.get_by_role("heading", name="How it was made")).to_be_visible()

    press(page, "Prepare")
    page.get_by_label("What to do").select_option("split-address")
    page.get_by_label("Column", exact=True).select_option("address")
    press(page, "Add this step")
    expect(page.locator("#after thead")).to_contain_text("address_house_number")
    check_usable(page)
    press(page, "Save as a new dataset")
    expect(page.get_by_role("heading", name="How it was made")).to_be_visible()

    for button in ("Start a job with it", "Next", "Next"):
        press(page, button)
    page.get_by_text("More methods").click()
    press(page, "Choose which pairs are compared")
    page.get_by_role("combobox", name="Pass 1").select_option("full")
    press(page, "Count the pairs")
    expect(page.locator("#pair-count")).to_contain_text("44,850 of 44,850 possible", use_inner_text=True)
    expect(page.locator("#pair-count")).to_contain_text("True pairs kept")
    check_usable(page)

    page.goto("/experiments/new/")
    page.get_by_role("group", name="Edit distance").get_by_label("Threshold").fill("0 to 3")
    expect(page.locator("#count")).to_contain_text("5 jobs")
    check_usable(page)
