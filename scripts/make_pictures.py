"""Remake the tutorial's pictures, by following it in Chromium on a server of its own.

Run it from the project's root, after `make test` has installed the tools:
`.venv/bin/python -m scripts.make_pictures`.
"""

import tempfile
from pathlib import Path

import click
from playwright.sync_api import Page, expect, sync_playwright

from linkwright.synth.people import generate
from tests.servers import program
from tests.stack import Stack
from tests.system.browser.actions import begin_job, press, saved_as_csv, traces, wait_for_result

PASSWORD = "only for these pictures"
WIDTH = 1366
PEOPLE, JANUARY = 20_000, 18_000  # As in the tutorial.
PATIENCE = 180_000  # Milliseconds. A first job compiles the engine.


@click.command(help=__doc__)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="docs/pictures", show_default=True
)
def main(out: Path) -> None:
    expect.set_options(timeout=PATIENCE)
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack(Path(folder)) as stack,
        sync_playwright() as playwright,
    ):
        stack.serve()
        stack.add_user("tutorial", PASSWORD)
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(base_url=stack.url, viewport={"width": WIDTH, "height": 800})
        page.set_default_timeout(PATIENCE)
        page.goto("/")
        page.get_by_label("Username").fill("tutorial")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        january = saved_as_csv(generate(PEOPLE).table.cells[:JANUARY], Path(folder, "january.csv"))
        _clear_duplicates(page, january, out)
        _compare_methods(page, out)


def _clear_duplicates(page: Page, file: Path, out: Path) -> None:
    begin_job(page, "Find duplicates in one file", file)
    press(page, "Next")
    _save(page, out / "columns.png", 800)
    press(page, "Next", "Run")
    wait_for_result(page)
    job = page.url
    traces(page, "histogram")
    _save(page, out / "overview.png", 1140)

    press(page, "Start reviewing")
    expect(page.locator("[data-pair]")).to_be_visible()
    _save(page, out / "review.png", 800)
    page.goto(page.get_by_role("link", name="Why?").get_attribute("href") or "")
    traces(page, "waterfall")
    _save(page, out / "pair.png", 1430)

    page.goto(job)
    press(page, "Review", "Groups")
    with page.expect_navigation():
        page.locator("tbody th a").first.click()
    _save(page, out / "group.png", 1300)
    press(page, "Merged list", "Merged from several")
    _save(page, out / "merged.png", 860)


def _compare_methods(page: Page, out: Path) -> None:
    page.goto("/datasets/make/")
    page.get_by_label("Rows", exact=True).fill("2000")
    page.get_by_label("Duplicates, in % of the rows").fill("0")
    press(page, "Make the people", "Test copies")
    page.locator("[name=groups]").fill("1000:6:1")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="How it was made")).to_be_visible()

    page.goto("/experiments/new/")
    for case in page.get_by_role("checkbox", name="Known matches").all():
        case.set_checked("test copies" in case.locator("..").inner_text())
    for metric, is_wanted in (("Edit distance", False), ("Jaro", True), ("Soundex", True)):
        page.get_by_role("checkbox", name=metric, exact=True).set_checked(is_wanted)
    with page.expect_navigation():
        page.locator("button.btn-primary").click()
    expect(page.locator("#tally")).to_have_text("3 of 3 jobs complete")
    page.goto(f"{page.url}?reward=2&penalty=7")
    traces(page, "roc")
    _save(page, out / "experiment.png", 1130)


def _save(page: Page, path: Path, height: int) -> None:
    """The top of the page, as a window of this height shows it."""
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.mouse.move(0, 0)
    page.evaluate("document.fonts.ready")
    page.screenshot(path=path, animations="disabled")
    click.echo(path)


if __name__ == "__main__":
    main()
