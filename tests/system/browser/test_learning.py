from playwright.sync_api import expect

from linkwright.models.classic.labels import QUESTIONS
from linkwright.synth.people import generate
from tests.system.browser.actions import (
    begin_job,
    check_usable,
    csv_rows,
    download,
    press,
    saved_as_csv,
    shown_pair,
    wait_for_result,
)


def test_a_supervised_model_asks_for_examples_and_learns_from_the_answers(page, tmp_path):
    people = generate(600, seed=4)
    entity = dict(zip(people.ids.to_pylist(), people.entities, strict=True))
    begin_job(page, "Find duplicates", saved_as_csv(people.table.cells, tmp_path / "people.csv"))
    page.get_by_text("More methods").click()
    page.get_by_label("Logistic regression").check()
    for button in ("Next", "Next", "Next", "Run"):
        press(page, button)
    wait_for_result(page)
    expect(page.locator("[data-links]")).to_have_text("0")
    check_usable(page)

    for _ in range(2):
        press(page, "Start reviewing")
        for _ in range(QUESTIONS):
            one, other = shown_pair(page)
            page.keyboard.press("s" if entity[one] == entity[other] else "d")
        press(page, "Learn from my decisions")
        wait_for_result(page)
    expect(page.get_by_text("Train it again")).to_be_visible()

    links = [line for line in csv_rows(download(page, "Linked pairs as CSV")) if line["decision"] == "link"]
    right = sum(entity[line["id_a"]] == entity[line["id_b"]] for line in links)
    assert 2 * right / (len(links) + len(people.truth())) > 0.8
