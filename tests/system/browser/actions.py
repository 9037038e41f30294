"""What a user does, and what can be checked of any page."""

import csv

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from linkwright.tables.write import write_csv

PHONE = {"width": 375, "height": 720}


def saved_as_csv(table, path):
    write_csv(table, path)
    return path


def press(page, *names):
    """Buttons or links that each lead to another page, such as a tab and then one of its pages."""
    for name in names:
        target = page.get_by_role("button", name=name, exact=True).or_(
            page.get_by_role("link", name=name, exact=True)
        )
        with page.expect_navigation():
            target.first.click()


def upload(page, path):
    with page.expect_navigation():
        page.locator("input[type=file]").set_input_files(path)


def begin_job(page, task, *files):
    """Walk the wizard as far as the method step, uploading each file."""
    page.goto("/jobs/new/")
    page.get_by_label(task).check()
    press(page, "Next")
    for path in files:
        upload(page, path)
        expect(page.get_by_role("heading", name=f"How {path.name} was read")).to_be_visible()
        press(page, "Next")


def wait_for_result(page):
    expect(page.locator("[data-status].badge")).to_have_text("Complete")
    expect(page.get_by_text("Updating the result")).to_be_hidden()


def shown_pair(page):
    return tuple(page.locator("[data-pair]").get_attribute("data-pair").split(" and "))


def traces(page, key):
    """What a chart has drawn, by the name of each trace."""
    chart = page.locator(f"#chart-{key}")
    expect(chart.locator("svg .trace").first).to_be_attached()
    return {trace.get("name"): trace for trace in chart.evaluate("chart => chart.data")}


def download(page, name):
    """The path of what a link on the Downloads tab gives."""
    press(page, "Downloads")
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path()


def csv_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def check_usable(page):
    """axe finds nothing, and the page fits a phone without scrolling sideways."""
    found = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    laptop = page.viewport_size
    page.set_viewport_size(PHONE)
    width = page.evaluate("document.documentElement.clientWidth")
    expect(page.locator("html")).to_have_js_property("scrollWidth", width)
    page.set_viewport_size(laptop)
