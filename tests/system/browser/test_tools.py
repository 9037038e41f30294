"""A dataset's Quality and Tools tabs, and a job on the files that they encode."""

from playwright.sync_api import expect

from benchmarks.geocoding import region
from benchmarks.quality import planted
from linkwright.synth.people import generate_two
from tests.system.browser.actions import (
    begin_job,
    check_usable,
    csv_rows,
    download,
    press,
    upload,
    wait_for_result,
)


def open_dataset(page, frame, path):
    frame.to_csv(path, index=False)
    page.goto("/datasets/")
    upload(page, path)
    expect(page.locator("#tab-quality")).to_be_visible()


def saved(page, role, name, path):
    with page.expect_download() as started:
        page.get_by_role(role, name=name).click()
    started.value.save_as(path)
    return path


def test_the_rows_that_break_a_rule_are_shown_and_downloaded(page, tmp_path):
    people, wrong = planted(1000, share=0.04)
    open_dataset(page, people, tmp_path / "people.csv")
    press(page, "Quality", "Check the quality")
    expect(page.get_by_role("heading", name="Columns")).to_be_visible()
    check_usable(page)
    page.get_by_role("link", name="Cells that break a rule").click()
    expect(page.get_by_role("columnheader", name="Because")).to_be_visible()
    lines = csv_rows(saved(page, "link", "Download", tmp_path / "found.csv"))
    assert len({line["id"] for line in lines} & wrong) >= 0.95 * len(wrong)


def test_addresses_are_geocoded(page, tmp_path):
    asked, reference = region(200)
    open_dataset(page, reference, tmp_path / "reference.csv")
    open_dataset(page, asked[["id", "address"]], tmp_path / "addresses.csv")
    press(page, "Tools")
    press(page, "Find coordinates")
    check_usable(page)
    page.get_by_label("Reference file").select_option(label="reference.csv")
    press(page, "Find the coordinates")
    expect(page.get_by_role("columnheader", name="latitude").first).to_be_visible()
    lines = csv_rows(saved(page, "link", "Download", tmp_path / "found.csv"))
    assert (asked.best == [line["geocode_precision"] for line in lines]).mean() > 0.95


def test_two_files_are_encoded_and_another_user_links_them(page, sign_in, tmp_path):
    people, files = generate_two(600, 600, seed=2, overlap=0.5), []
    for name, side in (("a", people.a), ("b", people.b)):
        open_dataset(page, side.table.cells.to_pandas(), tmp_path / f"{name}.csv")
        press(page, "Tools", "Encode it")
        page.get_by_label("Shared secret").fill("plum kettle harbour 91")
        files.append(saved(page, "button", "Download the encoded file", tmp_path / f"{name}-encoded.csv"))
    check_usable(page)

    linker = sign_in()
    begin_job(linker, "Link two or more files", *files)
    press(linker, "Run")
    wait_for_result(linker)
    links = {(line["id_a"], line["id_b"]) for line in csv_rows(download(linker, "Linked pairs as CSV"))}
    assert len(links & {(pair["id_a"], pair["id_b"]) for pair in people.truth().to_pylist()}) > 280
