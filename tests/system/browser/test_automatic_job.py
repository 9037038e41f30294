import re

from playwright.sync_api import expect

from linkwright.synth.people import generate
from tests.system.browser.actions import begin_job, check_usable, press, saved_as_csv, traces, wait_for_result


def test_a_newcomer_reaches_charts_and_reasons_from_sample_data_by_keyboard(page):
    button = page.get_by_role("button", name="Try with sample data")
    for _ in range(12):
        page.keyboard.press("Tab")
        if button.evaluate("button => button === document.activeElement"):
            break
    page.keyboard.press("Enter")
    wait_for_result(page)
    expect(page.locator(".lead")).to_contain_text(re.compile(r"of the 1,500 rows.*have a match in", re.S))
    assert traces(page, "roc")["Your cut-off"]["y"][0] > 0.9

    press(page, "Review", "Pairs")
    with page.expect_navigation():
        page.locator(".pairs tbody a").first.click()
    expect(page.get_by_role("heading", name="These rows are in one group")).to_be_visible()
    assert traces(page, "waterfall")["Evidence"]["x"][-1] > 0
    check_usable(page)

    press(page, "Accuracy", "Model")
    assert max(traces(page, "learned")["For a match"]["x"]) > 2
    check_usable(page)


def test_a_list_is_deduplicated_with_no_settings_and_any_two_rows_are_explained(page, tmp_path):
    people = generate(300, seed=2)
    cells = people.table.cells
    marked_up = '<a href="/x">town</a>'
    path = saved_as_csv(cells.rename_columns({"city": marked_up}), tmp_path / "people.csv")
    begin_job(page, "Find duplicates", path)
    press(page, "Next")

    born = page.get_by_role("group", name="date_of_birth")
    expect(born.get_by_label("What it holds")).to_have_value("birth_date")
    born.get_by_label("What it holds").select_option("category")
    expect(born.get_by_label("Order of dates")).to_be_hidden()
    born.get_by_label("What it holds").select_option("birth_date")
    expect(born.get_by_label("Order of dates")).to_be_visible()
    press(page, "Next")
    press(page, "Run")
    wait_for_result(page)

    press(page, "Review", "Groups")
    check_usable(page)
    press(page, "Why not?")
    stranger = next(row for row in range(300) if people.entities[row] != people.entities[0])
    page.get_by_label("One row").fill(people.ids[0].as_py())
    page.get_by_label("Another row").fill(people.ids[stranger].as_py())
    press(page, "Explain")
    expect(page.get_by_role("heading", name="These rows are not grouped together")).to_be_visible()
    assert traces(page, "waterfall")["Evidence"]["x"][-1] < 0
    expect(page.locator("#chart-waterfall")).to_contain_text(marked_up)
    expect(page.locator("#chart-waterfall a")).to_have_count(0)


def test_a_dropped_file_is_uploaded_and_previewed(page):
    press(page, "Datasets")
    dropped = page.evaluate_handle("""() => {
        const dragged = new DataTransfer();
        dragged.items.add(new File(["name;city\\nZoë;Bern\\nBob;Zug\\n"], "dropped.csv"));
        return dragged;
    }""")
    page.locator(".dropzone").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_text("separated by semicolons")).to_be_visible()
    expect(page.get_by_role("cell", name="Zoë")).to_be_visible()
    check_usable(page)
    press(page, "Columns")
    check_usable(page)
